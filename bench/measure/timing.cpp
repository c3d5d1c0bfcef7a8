#include "measure/timing.h"

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <sstream>

namespace poolbench {
namespace {

/// A call this long evens out its own noise, and the caches' state hardly matters to it: it gets
/// one sample in a pass, and no warm-up.
constexpr double kLongCall = 0.03;

double rough_seconds(const std::function<void()>& call) {
  constexpr std::chrono::microseconds kEnough{200};
  const auto start = std::chrono::steady_clock::now();
  for (int calls = 1;; calls *= 2) {
    for (int i = calls / 2; i < calls; ++i) call();
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    if (spent >= kEnough) return spent.count() / calls;
  }
}

long sleeps_so_far() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

/// Passes the runs on to Google Benchmark's JSON, and keeps a sample from each.
class Collector : public benchmark::JSONReporter {
 public:
  Collector(std::vector<TimedCall*> order, int threads)
      : order_(std::move(order)), threads_(threads) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    Run run = runs.front();
    TimedCall& timed = *order_.at(run.family_index);
    // One thread that never slept was only ever stopped by other processes, whose turns the CPU
    // clock leaves out. Anything else has to go by the wall clock.
    const bool always_busy = threads_ == 1 && run.counters.at("sleeps") == 0;
    const double seconds = always_busy
                               ? std::min(run.cpu_accumulated_time, run.real_accumulated_time)
                               : run.real_accumulated_time;
    run.repetition_index = std::ssize(timed.samples);
    run.run_name.iterations.clear();
    timed.samples.push_back(seconds / run.iterations);
    JSONReporter::ReportRuns({run});
  }

 private:
  std::vector<TimedCall*> order_;
  int threads_;
};

void take_sample(benchmark::State& state, const TimedCall* timed, bool warm_up) {
  timed->announce();
  if (warm_up) timed->call();
  const long sleeps = sleeps_so_far();
  for ([[maybe_unused]] auto turn : state) timed->call();
  state.counters["sleeps"] = static_cast<double>(sleeps_so_far() - sleeps);
  state.SetBytesProcessed(std::llround(timed->bytes * state.iterations()));
  state.SetItemsProcessed(std::llround(timed->elements * state.iterations()));
}

}  // namespace

std::string time_calls(std::vector<TimedCall>& calls, const Job& job) {
  std::vector<double> seconds;
  for (const TimedCall& timed : calls) {
    timed.announce();
    seconds.push_back(rough_seconds(timed.call));
  }
  std::vector<TimedCall*> order;
  for (int repetition = 0; repetition < job.repetitions; ++repetition) {
    for (std::size_t turn = 0; turn < calls.size(); ++turn) {
      const std::size_t i = (turn + repetition) % calls.size();
      const bool is_long = seconds[i] > kLongCall;
      if (is_long && repetition > 0) continue;
      order.push_back(&calls[i]);
      benchmark::RegisterBenchmark(calls[i].name.c_str(), take_sample, &calls[i], !is_long)
          ->Iterations(std::llround(std::ceil(job.sample_seconds / seconds[i])))
          ->Repetitions(1)
          ->UseRealTime();
    }
  }
  std::ostringstream json;
  Collector collector(order, job.threads);
  collector.SetOutputStream(&json);
  benchmark::RunSpecifiedBenchmarks(&collector, ".");
  benchmark::ClearRegisteredBenchmarks();
  return json.str();
}

}  // namespace poolbench
