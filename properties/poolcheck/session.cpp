#include "poolcheck/session.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "cases/input_error.h"
#include "cases/names.h"
#include "cases/text.h"
#include "runner/interrupt.h"
#include "trial/guarded_plan.h"

namespace poolcheck {
namespace {

Properties parse_properties(const std::vector<std::string>& list) {
  Properties properties = list.empty() ? kAllProperties : 0;
  for (const std::string& name : list) {
    const auto property = from_name<Property>(name);
    if (!property) {
      throw InputError(fmt::format("--property is {}, but must be one of {}", excerpt(name),
                                   fmt::join(names(Property{}), ", ")));
    }
    properties |= bit(*property);
  }
  return properties;
}

std::vector<Signature> known_failures(const Options& options) {
  if (options.known.empty()) return {};
  return read_known_failures(options.known, options.limits);
}

}  // namespace

void show_progress(std::string_view text) {
  static const bool terminal = isatty(STDERR_FILENO) != 0;
  if (terminal) std::fputs(fmt::format("\r\033[K{}", text).c_str(), stderr);
}

void print(std::string_view text) {
  show_progress("");
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

void for_each_entry(const std::filesystem::path& file, const Limits& limits,
                    const CaseVisitor& visit) {
  for_each_case(file, limits, [&](CaseEntry entry) {
    if (interrupted() != 0) return;
    if (entry.value && entry.value->failure) {
      const double span = footprint(entry.value->description, entry.value->failure->placement);
      if (span > static_cast<double>(limits.elements)) {
        entry.error = fmt::format(
            "{}: failure: with its gaps a tensor spans {:.0f} elements, past the limit of {}; "
            "--limit elements=N raises it",
            entry.place, span, limits.elements);
        entry.value.reset();
      }
    }
    visit(std::move(entry));
  });
}

void refuse_idle_plugins(std::span<const Subject> subjects, const Generator& generator) {
  for (const Subject& subject : subjects) {
    bool reached = subject.plugin.empty();
    for (std::size_t i = 0; i < subjects.size(); ++i) {
      reached |= subjects[i].plugin == subject.plugin && generator.reaches(i);
    }
    if (!reached) {
      throw InputError(fmt::format(
          "plug-in {}: its kernels support none of the descriptions that they were offered",
          subject.plugin));
    }
  }
}

Session::Session(const Options& options)
    : invocation{options.program, options.selection},
      lab{select_subjects(options.selection),
          {},
          parse_properties(options.properties),
          options.timeout},
      triage(lab, known_failures(options), [this](Report& report) { announce(report); }),
      out_(options.out) {
  if (!options.selection.kernel.empty()) {
    Selection all = options.selection;
    all.kernel.clear();
    unfiltered_ = select_subjects(all);
  }
  std::ranges::for_each(lab.subjects, guard_library_kernel);
  for (const Subject& subject : unfiltered_.empty() ? lab.subjects : unfiltered_) {
    lab.siblings.push_back(&subject);
  }
}

std::optional<Trial> Session::trial_for(std::size_t subject, const Case& value) const {
  Trial trial = trial_of(value);
  if (supports(lab.subjects[subject], trial)) return trial;
  Placement& placement = trial.placement;
  placement.input_gaps = placement.output_gaps = placement.index_gaps = {};
  placement.fenced = false;
  if (supports(lab.subjects[subject], trial)) return trial;
  return {};
}

std::vector<Finding> Session::findings(std::size_t subject, const Trial& trial) {
  return triage.sandbox().check(subject, trial, {lab.properties}, lab.timeout).findings;
}

bool Session::has_new_failure() const {
  return !std::ranges::all_of(triage.reports(), &Report::known);
}

/// Saves first, since whoever reads our output may be gone.
void Session::announce(Report& report) const {
  std::string rescue;
  if (report.file.empty() && !report.known) {
    try {
      report.file = save(report, out_);
    } catch (const InputError& error) {
      rescue = indented(
          fmt::format("not saved: {}\ncase:  {}", error.what(), case_text(case_of(report))));
    }
  }
  const std::string text = failure_text(report, lab.subjects[report.subject], invocation) + rescue;
  print(text + "\n");
  if (!rescue.empty() && std::ferror(stdout) != 0) std::fputs(text.c_str(), stderr);
}

}  // namespace poolcheck
