// The command that turns cases into a test.
#include "cases/files.h"
#include "poolcheck/commands.h"
#include "poolcheck/console.h"
#include "poolcheck/entries.h"
#include "report/gtest_export.h"

namespace poolcheck {

int export_test(const Options& options) {
  std::vector<Case> cases;
  std::vector<std::string> inputs = options.selection.plugins;
  int code = kPassed;
  for_each_entry(options.files, options.limits,
                 [&](const std::filesystem::path& file, const CaseEntry& entry) {
                   if (inputs.empty() || inputs.back() != file) inputs.push_back(file);
                   if (entry.value) return cases.push_back(*entry.value);
                   complain(entry.error);
                   code = kBadInput;
                 });
  if (code != kPassed) return code;
  check_destination(options.source_file, inputs);
  const bool plugin = !options.selection.plugins.empty();
  const std::string source =
      gtest_source(cases, plugin ? ExportTarget::plugin : ExportTarget::library);
  options.source_file.empty() ? print(source) : write_file(options.source_file, source);
  return kPassed;
}

}  // namespace poolcheck
