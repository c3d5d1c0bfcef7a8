#include "bench/measure/supervisor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bench/emulator/guest.h"
#include "bench/emulator/marker.h"
#include "bench/emulator/tools.h"
#include "bench/results/result_file.h"
#include "harness/io/input_error.h"

namespace poolbench {

using harness::InputError;
using harness::Program;

void Supervisor::measure(const std::vector<std::string>& descriptors) {
  job_ = options_.job;
  job_.descriptors = descriptors;
  job_.exclusions = tally_.exclusions();
  while (!job_.descriptors.empty()) follow_worker();
}

void Supervisor::follow_worker() {
  activity_ = {};
  has_time_limit_ = false;
  rows_.clear();
  regions_.clear();
  counted_.clear();
  Program worker(command_, {.input = job_text(job_), .channel = kEventDescriptor});
  auto deadline = Program::Clock::time_point::max();
  while (const auto line = worker.read_line(deadline)) {
    std::visit([this](const auto& event) { handle(event); }, parse_event(*line));
    const std::chrono::duration<double> limit(time_limit());
    deadline = has_time_limit_
                   ? Program::Clock::now() + duration_cast<Program::Clock::duration>(limit)
                   : Program::Clock::time_point::max();
  }
  const Program::End end = worker.wait(deadline);
  if (!job_.descriptors.empty()) blame(end);
}

/// In seconds: --timeout, as much again for each kNativeTaps or kEmulatedTaps, and a few samples.
double Supervisor::time_limit() const {
  constexpr double kNativeTaps = 20e6, kEmulatedTaps = 2e6, kSamplesOfSlack = 10;
  if (!std::holds_alternative<Running>(activity_)) return options_.timeout;
  return options_.timeout * (1 + taps_ / (job_.timed ? kNativeTaps : kEmulatedTaps)) +
         kSamplesOfSlack * job_.sample_seconds;
}

/// Takes what killed the worker out of the job.
void Supervisor::blame(const Program::End& end) {
  std::string how = end.failure.empty() ? "ended the process" : "crashed: " + end.failure;
  if (end.timed_out)
    how = fmt::format("did not return within {:.0f} s (see --timeout)", time_limit());

  if (const auto* loading = std::get_if<Loading>(&activity_)) {
    const std::string reason = fmt::format("plug-in {}: loading it {}", loading->file, how);
    if (loading->optional_peer.empty()) throw InputError(reason);
    tally_.skip({.name = loading->optional_peer, .reason = reason});
    job_.exclusions.everywhere.insert(loading->optional_peer);
    return;
  }
  const auto* running = std::get_if<Running>(&activity_);
  if (running == nullptr ||
      !job_.exclusions.here.emplace(job_.descriptors.front(), running->kernel).second) {
    throw InputError("the measuring process " + how);
  }
  Row row{.descriptor = job_.descriptors.front(),
          .library = running->library,
          .backend = running->backend,
          .threads = job_.threads,
          .kernel = running->kernel,
          .outcome = Outcome::failed,
          .detail = fmt::format("{} {}", running->step, how)};
  // Waiting as long again for each of the other configurations would take hours.
  if (end.timed_out) {
    row.detail += ", and the kernel was not run again";
    job_.exclusions.everywhere.insert(row.kernel);
    tally_.exclude_everywhere(row.kernel);
  }
  keep_without_value(row, crashes_);
}

void Supervisor::keep_without_value(const Row& row, std::vector<Row>& rows) const {
  std::ranges::move(for_each_metric(row, options_), std::back_inserter(rows));
}

void Supervisor::handle(const Loading& loading) {
  activity_ = loading;
  has_time_limit_ = true;
}

void Supervisor::handle(const Running& running) {
  if (!std::holds_alternative<Running>(activity_))
    taps_ = taps_of(description_of(job_.descriptors.at(0)));
  activity_ = running;
  has_time_limit_ = true;
  regions_.clear();
}

void Supervisor::handle(CounterCheck /*event*/) {
  if (regions_.size() != 2 || regions_[1].instructions - regions_[0].instructions != kKnownLength) {
    throw InputError(
        fmt::format("{} miscounts a loop of {} instructions", command_of(kEmulator), kKnownLength));
  }
}

void Supervisor::handle(const Row& row) {
  if (!row.measured()) {
    keep_without_value(row, rows_);
  } else if (job_.timed) {
    rows_.push_back(row);
  } else {
    counted_.add(row, std::exchange(regions_, {}));
  }
}

void Supervisor::handle(const Finished& finished) {
  std::vector<Row> rows = counted_.evaluate();
  for (auto* more : {&crashes_, &rows_})
    std::ranges::move(std::exchange(*more, {}), std::back_inserter(rows));
  tally_.add(rows, {.descriptor = finished.descriptor, .hot_blocks = counted_.hot_blocks()});
  counted_.clear();
  std::erase(job_.descriptors, finished.descriptor);
  activity_ = {};
  // A plug-in can still hang at the worker's exit.
  has_time_limit_ = job_.descriptors.empty();
}

void Supervisor::handle(const Refusal& refusal) { throw InputError(refusal.message); }

}  // namespace poolbench
