#include "bench/measure/driver.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <future>
#include <random>
#include <thread>

#include "bench/emulator/tools.h"
#include "bench/installation.h"
#include "bench/measure/supervisor.h"
#include "bench/measure/worker_command.h"
#include "harness/io/input_error.h"
#include "harness/os/machine.h"

namespace poolbench {
namespace {

using harness::InputError;
using Clock = std::chrono::steady_clock;

void refuse_conflicts(const RunOptions& options) {
  const Job& job = options.job;
  if (harness::is_emulated()) {
    throw InputError(
        "this program is running under an emulator, where time says nothing about speed; run the "
        "host's poolbench with --metric instructions or --metric cycles");
  }
  if (job.timed && (options.measures(Metric::instructions) || options.measures(Metric::cycles))) {
    throw InputError("--metric time needs a run of its own");
  }
  if (!job.timed && job.threads != 1) throw InputError("only --metric time takes --threads");
  if (!job.timed && !job.cpus.empty()) throw InputError("only --metric time takes --cpu");
#ifndef _OPENMP
  if (job.threads != 1) throw InputError("--threads needs a build with NEONPOOL_OPENMP");
#endif
  if (!job.timed && !backend_traits(job.backend).countable) {
    throw InputError(fmt::format(
        "instructions and cycles are counted for the back ends neon and portable, not \"{}\"",
        job.backend));
  }
  if (!job.on_device() && !job.device.empty()) throw InputError("--device needs --backend opencl");
  if (job.on_device() && (job.threads != 1 || !job.plugins.empty() || !job.kernel.empty() ||
                          job.planning || !job.cpus.empty())) {
    throw InputError(
        "--backend opencl takes no --threads, --cpu, --plugin, --kernel or --planning");
  }
}

/// One thread gets one of the most powerful CPUs. Several share the fewest kinds that suffice.
std::vector<int> choose_cpus(const Job& job) {
  std::vector<int> cpus;
  for (const std::vector<int>& equals : harness::cpus_by_power()) {
    if (job.cpus.empty() && std::ssize(cpus) >= job.threads) break;
    cpus.insert(cpus.end(), equals.begin(), equals.end());
  }
  for (const int cpu : job.cpus) {
    if (std::ranges::count(cpus, cpu) != 0) continue;
    std::ranges::sort(cpus);
    throw InputError(
        fmt::format("--cpu {} is not available; there are {}", cpu, fmt::join(cpus, ", ")));
  }
  if (!job.cpus.empty()) return job.cpus;
  if (job.threads == 1 && !cpus.empty()) cpus.resize(1);
  return cpus;
}

Facts machine_facts(const Job& job) {
  Facts facts{.context = {{"date", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))}}};
  if (!job.timed) {
    facts.context["cpu"] = fmt::format("{} emulated by QEMU", emulated_cpu());
    return facts;
  }
  std::set<std::string> names;
  for (const int cpu : job.cpus.empty() ? std::vector{0} : job.cpus)
    names.insert(harness::cpu_name(cpu));
  facts.context["cpu"] = fmt::to_string(fmt::join(names, " and "));
  facts.context["cores"] = std::to_string(std::thread::hardware_concurrency());
  facts.context["load"] = fmt::format("{:.1f}", harness::machine_load());
  return facts;
}

/// Emulators take ever smaller batches from a shuffled list, so that they start seldom and still
/// end together. The shuffle also makes the part that is done a fair guide to the rest.
void count(std::vector<std::string> left, const RunOptions& options,
           const harness::CommandLine& command, Tally& tally) {
  constexpr std::size_t kSmallestBatch = 4;
  std::shuffle(left.begin(), left.end(), std::minstd_rand());
  std::mutex mutex;
  const auto next_batch = [&] {
    const std::lock_guard lock(mutex);
    const std::size_t share =
        options.workers == 1 ? left.size() : left.size() / (2 * options.workers);
    const auto first = left.end() - std::min(std::max(share, kSmallestBatch), left.size());
    std::vector<std::string> batch(first, left.end());
    left.erase(first, left.end());
    return batch;
  };
  const auto work = [&] {
    Supervisor supervisor(options, command, tally);
    try {
      for (auto batch = next_batch(); !batch.empty(); batch = next_batch())
        supervisor.measure(batch);
    } catch (...) {
      const std::lock_guard lock(mutex);
      left.clear();
      throw;
    }
  };
  std::vector<std::future<void>> threads(options.workers);
  for (auto& thread : threads) thread = std::async(std::launch::async, work);
  for (auto& thread : threads) thread.get();
}

void take_times(const RunOptions& options, const harness::CommandLine& command, Tally& tally) {
  const auto start = Clock::now();
  Supervisor supervisor(options, command, tally);
  for (int pass = 1; pass <= options.passes; ++pass) supervisor.measure(tally.short_of(pass));
  if (!options.until_steady || options.job.on_device()) return;

  // A busy spell of the machine can outlast a short run, so every run gets a few seconds. After
  // that, the noisy configurations get at most as long again as the run has taken.
  constexpr std::chrono::seconds kLeast{3};
  const auto deadline = start + 2 * std::max<Clock::duration>(Clock::now() - start, kLeast);
  while (Clock::now() < deadline) {
    const auto descriptors =
        Clock::now() > start + kLeast ? tally.noisy() : tally.short_of(INT_MAX);
    if (descriptors.empty()) return;
    supervisor.measure(descriptors);
  }
}

}  // namespace

Findings measure(const Suite& suite, RunOptions options) {
  Job& job = options.job;
  job.timed = options.measures(Metric::time);
  refuse_conflicts(options);
  job.module_folder = module_folder(worker_program(options));
  const harness::CommandLine command = worker_command(options);
  Journal journal(suite, options);
  if (job.timed && !job.on_device()) job.cpus = choose_cpus(job);

  Tally tally(suite, job.timed ? options.passes : 1, journal);
  if (job.timed) {
    take_times(options, command, tally);
  } else {
    count(tally.short_of(1), options, command, tally);
  }
  tally.add(machine_facts(job));
  return tally.conclude();
}

}  // namespace poolbench
