// What the checking commands share: their kernels, and how a failure reaches the user.
#pragma once

#include "cases/case_file.h"
#include "generate/generator.h"
#include "poolcheck/commands.h"
#include "report/failure_report.h"

namespace poolcheck {

/// Writes to standard output at once. Errors show in `ferror`.
void print(std::string_view text);
/// Replaces the line of progress on a terminal; an empty text removes it.
void show_progress(std::string_view text);

/// Visits a file's entries. A case whose gaps are past the limits counts as refused.
void for_each_entry(const std::filesystem::path& file, const Limits& limits,
                    const CaseVisitor& visit);

/// Throws `InputError` if the generator reaches none of some plug-in's kernels.
void refuse_idle_plugins(std::span<const Subject> subjects, const Generator& generator);

class Session {
 public:
  explicit Session(const Options& options);

  /// The case as this kernel can run it: with its gaps, or else dense; nothing if neither.
  std::optional<Trial> trial_for(std::size_t subject, const Case& value) const;
  /// Checks a trial against the selected properties.
  std::vector<Finding> findings(std::size_t subject, const Trial& trial);
  bool has_new_failure() const;

  const Invocation invocation;
  Lab lab;
  Triage triage;

 private:
  void announce(Report& report) const;

  std::filesystem::path out_;
  /// The kernels that `--kernel` left out may still be siblings.
  std::vector<Subject> unfiltered_;
};

}  // namespace poolcheck
