#include "properties/runner/process.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <utility>

namespace poolcheck {
namespace {

constexpr int kTickMilliseconds = 10;
constexpr double kLongestWaitSeconds = 2 * kTickMilliseconds / 1000.0;
/// A child that uses less of a CPU than this is asleep.
constexpr double kIdleShare = 0.02;
/// Enough for a scalar kernel under an emulator and a sanitizer, at a timeout of one second.
constexpr double kTapsPerSecond = 5e5;
/// Planning may generate code. On a device, any call may start a compiler.
constexpr double kPlanningPatience = 10;
constexpr double kCompilerPatience = 60;

}  // namespace

void Process::stop() {
  if (child_ && !busy_) child_->finish();
  child_.reset();
  busy_ = false;
}

void Process::send(const std::string& request, double timeout) {
  if (!child_) {
    new (shared_.get()) Shared{};
    shared_->progress.watched = true;
    child_.emplace([this]() -> Child::Handler {
      record_crashes(shared_->crash);
      keep_freed_memory();
      return [this](const std::string& bytes) { return handler_(bytes, shared_->progress); };
    });
  }
  death.reset();
  timeout_ = timeout;
  change_ = ~std::uint64_t{0};
  busy_ = true;
  child_->send(request);
}

std::optional<std::string> Process::ask(const std::string& request, double timeout,
                                        bool interruptible) {
  send(request, timeout);
  while (busy_ && (!interruptible || interrupted() == 0)) wait(std::array{this});
  const bool answered = !busy_ && !death;
  if (!answered) stop();
  return answered ? std::optional(std::move(answer_)) : std::nullopt;
}

Trouble Process::cause_of_death(Ending ending) const {
  const auto& [progress, crash] = *shared_;
  const int signal = crash.signal != 0 ? crash.signal.load() : ending.signal;
  if (progress.last_symptom) return {*progress.last_symptom, progress.last_words.data()};
  if (crash.in_heap) return trouble_of(*crash.in_heap);
  if (signal == SIGSEGV && progress.stage >= Stage::stage) {
    if (const auto hit = guard_hit(progress, crash.address)) return *hit;
  }
  return trouble_of(progress, Ending{.signal = signal, .exit_code = ending.exit_code});
}

void Process::record_death(Trouble trouble) {
  stop();
  const Progress& progress = shared_->progress;
  const bool early = progress.stage == Stage::load || progress.stage == Stage::supports;
  if (early) trouble.message = fmt::format("{}: {}", progress.announced.data(), trouble.message);
  death = {.finding = {.property = property_of(trouble.symptom, progress.property),
                       .symptom = trouble.symptom,
                       .message = std::move(trouble.message)},
           .before_any_case = early};
}

void Process::receive() {
  auto received = child_->receive();
  if (!received) return record_death(cause_of_death(child_->finish()));
  answer_ = *std::move(received);
  busy_ = false;
}

double Process::time_limit() const {
  const Progress& progress = shared_->progress;
  if (progress.stage == Stage::load) return setup_.load_timeout;
  if (progress.stage == Stage::supports) return setup_.timeout;
  double patience = progress.stage == Stage::prepare ? kPlanningPatience : 1;
  if (progress.needs.warm_process) patience = kCompilerPatience;
  return timeout_ * (patience + static_cast<double>(progress.taps) / kTapsPerSecond);
}

/// Counts the child's own CPU time, or its time asleep, so that a busy machine causes no alarm.
void Process::watch(double waited) {
  // It has crashed, and is slow to give back its memory. That is no hang.
  if (shared_->crash.signal != 0) return record_death(cause_of_death({}));
  const Progress& progress = shared_->progress;
  const double cpu = child_->cpu_seconds();
  idle_ = cpu - std::exchange(cpu_, cpu) < waited * kIdleShare ? idle_ + waited : 0;
  const std::uint64_t change = progress.changes;
  if (std::exchange(change_, change) != change || progress.stage == Stage::harness) {
    cpu_at_change_ = cpu;
    idle_ = 0;
    return;
  }
  // A report looks up its symbols, which may take as long as loading them.
  const double limit = time_limit() + (shared_->crash.reporting ? setup_.load_timeout : 0);
  if (cpu - cpu_at_change_ < limit && idle_ < 2 * limit) return;
  record_death(
      {Symptom::hang, fmt::format("no result after {:.1f} s {}", limit, during(progress.stage))});
}

void Process::wait(std::span<Process* const> processes) {
  if (std::ranges::none_of(processes, &Process::busy)) return;
  std::vector<const Child*> children;
  for (const Process* process : processes) {
    children.push_back(process->busy_ ? &*process->child_ : nullptr);
  }
  const auto start = std::chrono::steady_clock::now();
  const std::vector<bool> ready = Child::wait_for_any(children, kTickMilliseconds);
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
  for (std::size_t i = 0; i < processes.size(); ++i) {
    if (ready[i]) {
      processes[i]->receive();
    } else if (processes[i]->busy_) {
      // A longer wait means that we were all suspended.
      processes[i]->watch(std::min(waited.count(), kLongestWaitSeconds));
    }
  }
}

}  // namespace poolcheck
