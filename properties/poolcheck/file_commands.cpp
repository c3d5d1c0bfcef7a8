// The commands that list kernels, or work on the cases in files.
#include <fmt/format.h>

#include <algorithm>

#include "cases/descriptor.h"
#include "cases/files.h"
#include "cases/input_error.h"
#include "cases/json.h"
#include "checks/expectation.h"
#include "poolcheck/session.h"
#include "report/gtest_export.h"
#include "report/summary.h"
#include "runner/interrupt.h"

namespace poolcheck {
namespace {

using std::filesystem::path;

/// Visits the entries of all files and folders. An unreadable file is a refused entry.
void for_each_given(const Options& options,
                    const std::function<void(const path&, const CaseEntry&)>& visit) {
  for (const std::string& given : options.files) {
    const auto files = case_files(given);
    if (files.empty())
      visit(given, {.error = fmt::format("{}: the folder has no case file", given)});
    for (const path& file : files) {
      try {
        for_each_entry(file, options.limits, [&](const CaseEntry& entry) { visit(file, entry); });
      } catch (const InputError& error) {
        visit(file, {.error = error.what()});
      }
    }
  }
}

int complain(std::string_view error) {
  fmt::print(stderr, "poolcheck: {}\n", error);
  return kBadInput;
}

std::string origin_of(const CaseEntry& entry) {
  const std::string& name = entry.value->name;
  return name.empty() || entry.value->failure ? entry.place : entry.place + " " + json_string(name);
}

std::string unsupported(const CaseEntry& entry) {
  return fmt::format("{}: no selected kernel supports {}", entry.place,
                     descriptor(entry.value->description));
}

void print_result(std::string_view kernel, const Description& d, const Outputs& outputs) {
  const bool indexed = d.op == Op::max && d.indices != Indices::none;
  print(fmt::format(
      R"({{"kernel": {}, "shape": [{}], "output": {}{}}})"
      "\n",
      json_string(kernel), fmt::join(reference::output_shape(d), ", "),
      elements_json(d.type, outputs.values, NanPayload::drop),
      indexed ? fmt::format(R"(, "indices": [{}])", fmt::join(outputs.indices, ", ")) : ""));
}

int print_error(std::string_view message, int code = kBadInput) {
  print(fmt::format(R"({{"error": {}}})"
                    "\n",
                    json_string(message)));
  complain(message);
  return code;
}

int run_on_reference(const CaseEntry& entry) {
  const Case& value = *entry.value;
  const auto outputs = reference::evaluate(value.description, {value.input, value.input_indices});
  if (!outputs) return print_error(entry.place + ": input_indices: an index names no real place");
  print_result("reference", value.description, *outputs);
  return kPassed;
}

int run_on_first_kernel(Session& session, const CaseEntry& entry) {
  for (std::size_t i = 0; i < session.lab.subjects.size(); ++i) {
    const auto trial = session.trial_for(i, *entry.value);
    if (!trial) continue;
    const std::string& kernel = session.lab.subjects[i].name;
    const auto [outputs, trouble] = session.triage.sandbox().run(i, *trial);
    if (trouble) {
      return print_error(fmt::format("{}: {}: {}", entry.place, kernel, trouble->message),
                         trouble->symptom == Symptom::error ? kBadInput : kFailed);
    }
    print_result(kernel, trial->description, outputs);
    return kPassed;
  }
  return print_error(unsupported(entry));
}

struct Counts {
  int cases = 0, checks = 0, failed = 0, unsupported = 0;
  int code = kPassed;
};

/// Checks each case on each kernel that supports it, and hands `handle` what fails.
Counts check_files(Session& session, const Options& options,
                   const std::function<void(Report)>& handle) {
  Counts counts;
  for_each_given(options, [&](const path& file, const CaseEntry& entry) {
    if (!entry.value && !entry.error_expected) {
      counts.code = complain(entry.error);
      return;
    }
    ++counts.cases;
    if (!entry.value) {
      ++counts.checks;
      return;
    }
    const auto unmet = unmet_expectation(*entry.value);
    if (unmet) {
      print(fmt::format("FAIL  expect  ({})\n{}\n", origin_of(entry),
                        indented(descriptor(entry.value->description) + "\n" + *unmet)));
      counts.code = std::max(counts.code, kFailed);
    }
    bool failed = unmet.has_value();
    const int earlier_checks = counts.checks;
    for (std::size_t i = 0; i < session.lab.subjects.size(); ++i) {
      const auto trial = session.trial_for(i, *entry.value);
      if (!trial) continue;
      ++counts.checks;
      for (Finding& finding : session.findings(i, *trial)) {
        failed = true;
        handle({.subject = i,
                .trial = *trial,
                .finding = std::move(finding),
                .origin = origin_of(entry),
                .file = file});
      }
    }
    counts.failed += failed ? 1 : 0;
    if (counts.checks > earlier_checks) return;
    ++counts.unsupported;
    complain(unsupported(entry));
  });
  if (counts.checks == 0) counts.code = kBadInput;
  if (session.has_new_failure()) counts.code = std::max(counts.code, kFailed);
  return counts;
}

}  // namespace

int list(const Options& options) {
  Selection selection = options.selection;
  selection.include_unavailable = true;
  const auto subjects = select_subjects(selection);
  if (!selection.plugins.empty()) refuse_idle_plugins(subjects, Generator(0, subjects));
  std::size_t width = 0;
  for (const Subject& subject : subjects) width = std::max(width, subject.name.size());
  for (const Subject& subject : subjects) {
    std::string line = fmt::format("{:{}}  {}", subject.name, width,
                                   subject.available ? "available" : "not on this CPU");
    if (!subject.plugin.empty()) line += fmt::format("  {} {}", subject.library, subject.version);
    const auto declared = declared_conventions(subject);
    if (!declared.empty()) line += fmt::format("  declares {}", fmt::join(declared, ", "));
    if (!subject.note.empty()) line += "  " + subject.note;
    print(line + "\n");
  }
  return kPassed;
}

int run(const Options& options) {
  std::optional<Session> session;
  if (options.selection.backend != "reference") {
    session.emplace(options);
  } else if (!options.selection.kernel.empty() || !options.selection.plugins.empty()) {
    throw InputError("--backend reference conflicts with --kernel and --plugin");
  }
  int code = kPassed;
  for_each_given(options, [&](const path& /*file*/, const CaseEntry& entry) {
    code = std::max(code, !entry.value ? print_error(entry.error)
                          : session    ? run_on_first_kernel(*session, entry)
                                       : run_on_reference(entry));
  });
  return code;
}

int replay(const Options& options) {
  Session session(options);
  const Counts counts = check_files(
      session, options, [&](Report report) { session.triage.add_always(std::move(report)); });
  const bool passed = counts.code == kPassed;
  print(fmt::format(
      "{}  cases: {}, checks on kernels: {}, cases that failed: {}, that no kernel supports: {}\n",
      passed ? "PASSED" : "FAILED", counts.cases, counts.checks, counts.failed,
      counts.unsupported));
  return counts.code;
}

int shrink(const Options& options) {
  Session session(options);
  const Counts counts = check_files(session, options, [&](const Report& report) {
    session.triage.add(session.triage.examine(
        {report.subject, report.finding, 0, [&] { return report.trial; }, report.origin}));
  });
  if (counts.code == kPassed && counts.failed == 0 && interrupted() == 0) {
    print("Nothing to shrink: no case fails on the selected kernels.\n");
  }
  return counts.code;
}

int export_test(const Options& options) {
  std::vector<Case> cases;
  int code = kPassed;
  for_each_given(options, [&](const path& /*file*/, const CaseEntry& entry) {
    if (entry.value) {
      cases.push_back(*entry.value);
    } else {
      code = complain(entry.error);
    }
  });
  if (code != kPassed) return code;
  for (const std::string& file : options.files) {
    std::error_code absent;
    if (std::filesystem::equivalent(file, options.source_file, absent)) {
      throw InputError(fmt::format("--out {} would overwrite a case file", file));
    }
  }
  const bool plugin = !options.selection.plugins.empty();
  const std::string source =
      gtest_source(cases, plugin ? ExportTarget::plugin : ExportTarget::library);
  options.source_file.empty() ? print(source) : write_file(options.source_file, source);
  return kPassed;
}

}  // namespace poolcheck
