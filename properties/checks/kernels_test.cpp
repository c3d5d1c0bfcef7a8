// Each property, on each kernel of the library that this CPU can run, through neonpool::testing.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "harness/cases/descriptor.h"
#include "harness/subjects/select.h"
#include "neonpool/testing.h"
#include "properties/checks/check.h"
#include "properties/generate/generator.h"

namespace poolcheck {
namespace {

/// Drawing a case that a kernel supports costs more than checking it, so a group of properties
/// shares its cases.
constexpr int kGroups = 3;

class KernelProperties : public testing::TestWithParam<int> {};

TEST_P(KernelProperties, Hold) {
  const auto all = all_of<Property>();
  Properties group = 0, applied = 0;
  for (std::size_t i = GetParam(); i < all.size(); i += kGroups) group |= bit(all[i]);
  Progress progress;
  Executor executor(progress);
  for (const Subject& subject : select_subjects({.backend = POOLCHECK_BACKEND})) {
    const auto supported = cases(subject.supports);
    const auto hold = [&] {
      const Checked checked = check(executor, subject, *supported, {.properties = group});
      applied |= checked.applied;
      for (const Finding& finding : checked.findings)
        RC_FAIL(fmt::format("{}: {}", name_of(finding.property), finding.message));
    };
    EXPECT_TRUE(rc::check(subject.name, hold));
  }
  EXPECT_EQ(applied & group, group);
}

INSTANTIATE_TEST_SUITE_P(Group, KernelProperties, testing::Range(0, kGroups));

// The scans' buffers are full only on such layers, which the generator seldom draws.
TEST(Scans, LongWindowsAlongAFewRowsAreRight) {
  Progress progress;
  Executor executor(progress);
  int runs = 0;
  for (const Subject& subject : select_subjects({.backend = POOLCHECK_BACKEND})) {
    for (const char* kind : {"max u8", "max f16", "avg f32", "avg u8"}) {
      for (const int rows : {4, 5, 8, 16, 17}) {
        const std::string layer = fmt::format("{} nchw 1x1x{}x150 k=1x26 s=1x1 p=0x13", kind, rows);
        const Description description = parse_descriptor(layer);
        if (!subject.supports(description)) continue;
        const Case example = generate_like({description}, {subject.name}, 1, runs++);
        const Checked checked =
            check(executor, subject, example, {.properties = bit(Property::reference)});
        for (const Finding& finding : checked.findings)
          ADD_FAILURE() << subject.name << " on " << layer << ": " << finding.message;
      }
    }
  }
  EXPECT_GT(runs, 0);
}

TEST(MachineState, AWindowOfFlushedSubnormalsStillHasAWinner) {
  Progress progress;
  Executor executor(progress);
  constexpr int kTaps = 40;
  Case example{.description = {.shape = {1, 1, 2, 1, kTaps},
                               .kernel = {1, 1, kTaps},
                               .indices = Indices::flat},
               .input = Elements(kTaps, 1)};
  // The next window has true zeros, which a search that goes too far would find.
  example.input.insert(example.input.end(), kTaps, 0);
  int runs = 0;
  for (const Subject& subject : select_subjects({.backend = POOLCHECK_BACKEND})) {
    if (!subject.supports(example.description)) continue;
    ++runs;
    // The contract leaves open which of them wins.
    const Elements indices = executor.run(subject, example, {.unusual_mode = true}).outputs.indices;
    EXPECT_LT(indices.at(0), kTaps) << subject.name;
  }
  EXPECT_GT(runs, 0);
}

}  // namespace
}  // namespace poolcheck
