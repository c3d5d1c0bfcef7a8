#include "bench/measure/journal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "bench/measure/worker_command.h"
#include "harness/cases/names.h"
#include "harness/io/files.h"
#include "harness/io/input_error.h"
#include "harness/os/machine.h"

namespace poolbench {
namespace {

constexpr std::string_view kJournalMark = "poolbench journal ";

/// All that the figures depend on: the options, the configurations, the limit on the peers, and the
/// programs' ages.
std::string first_line(const Suite& suite, const RunOptions& options) {
  Job job = options.job;
  for (const Configuration& each : suite) job.descriptors.push_back(each.descriptor);
  std::string run = fmt::format("{} {} {} {} {}", job_text(job), options.passes, options.windows,
                                options.hot_blocks, fmt::join(options.cores, ","));
  for (const Metric metric : options.metrics) run += harness::name_of(metric);
  if (const char* held = std::getenv("NEONPOOL_PEERS_AVX2")) run += held;

  std::vector<std::filesystem::path> programs{harness::own_program(), worker_program(options)};
  programs.insert(programs.end(), job.plugins.begin(), job.plugins.end());
  for (const std::string_view peer : kPeers)
    programs.emplace_back(fmt::format("{}/{}.so", job.module_folder, peer));
  for (const auto& program : programs) {
    std::error_code missing;
    run += fmt::format(" {}", last_write_time(program, missing).time_since_epoch().count());
  }
  return fmt::format("{}{:x}", kJournalMark, std::hash<std::string>()(run));
}

}  // namespace

Journal::Journal(const Suite& suite, const RunOptions& options) : path_(options.journal) {
  if (path_.empty()) return;
  const std::string identity = first_line(suite, options);
  std::string text = identity + '\n';
  if (std::filesystem::exists(path_) && !std::filesystem::is_regular_file(path_)) {
    throw harness::InputError(fmt::format("--journal {} is not a plain file", path_));
  }
  std::ifstream old(path_);
  if (std::string line; std::getline(old, line) && line != identity) {
    if (!line.starts_with(kJournalMark))
      throw harness::InputError(
          fmt::format("--journal {} would replace a file that is no journal", path_));
    fmt::print(stderr, "note: {} is from another command or build; starting anew\n", path_);
  } else {
    std::vector<Event> events;
    // A line that the end of the file cuts short is left out.
    while (std::getline(old, line) && !old.eof()) {
      if (!std::holds_alternative<Finished>(events.emplace_back(parse_event(line)))) continue;
      for (const Event& event : events) text += event_text(earlier_.emplace_back(event));
      events.clear();
    }
  }
  harness::write_file(path_, text);
  file_.open(path_, std::ios::app);
}

void Journal::append(const std::vector<Event>& events) {
  if (path_.empty()) return;
  for (const Event& event : events) file_ << event_text(event);
  if (!file_.flush())
    throw harness::InputError(fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
}

}  // namespace poolbench
