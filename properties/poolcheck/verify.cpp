// The command that generates cases.
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "cases/files.h"
#include "cases/input_error.h"
#include "cases/names.h"
#include "cases/text.h"
#include "poolcheck/session.h"
#include "report/summary.h"
#include "runner/interrupt.h"

namespace poolcheck {
namespace {

constexpr std::uint64_t kDefaultCasesForEachKernel = 1000;
constexpr std::uint64_t kLeastDefaultCases = 20'000;

Budget budget_of(const Options& options, std::size_t kernels) {
  Budget budget{.seed = options.seed ? *options.seed : std::random_device()(),
                .fail_fast = options.fail_fast,
                .jobs = options.jobs};
  if (options.seconds) budget.seconds = *options.seconds;
  if (options.cases || !options.seconds) {
    budget.cases =
        options.cases.value_or(std::max(kLeastDefaultCases, kDefaultCasesForEachKernel * kernels));
  }
  const auto parts = split(options.shard, "/");
  const auto shard = parse_number<std::uint32_t>(parts.front());
  const auto shards = parse_number<std::uint32_t>(parts.back());
  if (parts.size() != 2 || !shard || !shards || *shard >= *shards) {
    throw InputError(fmt::format("--shard is {}, but must be I/N with I from 0 to N - 1",
                                 excerpt(options.shard)));
  }
  budget.shard = *shard;
  budget.shards = *shards;
  return budget;
}

void replay_saved_failures(Session& session, const Options& options) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(options.out, ignored)) return;
  const auto& subjects = session.lab.subjects;
  for (const auto& file : case_files(options.out)) {
    const auto replay_entry = [&](const CaseEntry& entry) {
      if (!entry.value || !entry.value->failure) return;
      const std::size_t subject =
          std::ranges::find(subjects, entry.value->failure->kernel, &Subject::name) -
          subjects.begin();
      const auto trial =
          subject < subjects.size() ? session.trial_for(subject, *entry.value) : std::nullopt;
      if (!trial) return;
      for (Finding& finding : session.findings(subject, *trial)) {
        session.triage.add({.subject = subject,
                            .trial = *trial,
                            .finding = std::move(finding),
                            .origin = "saved earlier",
                            .file = file});
      }
    };
    try {
      for_each_entry(file, options.limits, replay_entry);
    } catch (const InputError& error) {
      fmt::print(stderr, "poolcheck: warning: {}\n", error.what());
    }
  }
}

void add_problems(Summary& summary, const Options& options, const Generator& generator) {
  if (interrupted() != 0) {
    summary.problems.emplace_back("the run was interrupted");
    return;
  }
  for (std::size_t i = 0; i < summary.lab.subjects.size(); ++i) {
    if (summary.tally.kernels[i].cases > 0) continue;
    summary.problems.push_back(fmt::format(
        "the kernel {} got no case{}", summary.lab.subjects[i].name,
        generator.reaches(i) ? "" : ": it supports none of the descriptions that it was offered"));
  }
  for (const std::string& name : options.properties) {
    if (summary.cases_of(*from_name<Property>(name)) == 0) {
      summary.problems.push_back(fmt::format("the property {} got no case", name));
    }
  }
}

std::function<void(const Tally&)> progress_line(const Session& session) {
  return [&session, shown = 0.0](const Tally& tally) mutable {
    if (tally.seconds < shown + 0.2) return;
    shown = tally.seconds;
    show_progress(fmt::format(
        "{:.0f} s, {} cases, {:.0f} a second, {} distinct failures", tally.seconds, tally.cases,
        static_cast<double>(tally.cases) / tally.seconds, session.triage.reports().size()));
  };
}

/// One file that cannot be written does not keep the other from being.
bool write_summary(const std::string& file, std::string (*render)(const Summary&),
                   const Summary& summary) {
  try {
    if (!file.empty()) write_file(file, render(summary));
    return true;
  } catch (const InputError& error) {
    fmt::print(stderr, "poolcheck: {}\n", error.what());
    return false;
  }
}

}  // namespace

int verify(const Options& options) {
  Session session(options);
  const Budget budget = budget_of(options, session.lab.subjects.size());
  const Generator generator(budget.seed, session.lab.subjects);
  refuse_idle_plugins(session.lab.subjects, generator);
  replay_saved_failures(session, options);

  Summary summary{
      session.lab, session.invocation, budget,
      run_campaign(session.lab, generator, budget, session.triage, progress_line(session)),
      session.triage.reports()};
  summary.unseen_known = session.triage.unseen();
  add_problems(summary, options, generator);
  const bool json_written = write_summary(options.json, summary_json, summary);
  const bool junit_written = write_summary(options.junit, summary_junit, summary);
  print(summary_text(summary));
  if (!summary.passed()) return kFailed;
  return json_written && junit_written ? kPassed : kBadInput;
}

}  // namespace poolcheck
