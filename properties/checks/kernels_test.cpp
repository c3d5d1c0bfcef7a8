// Each property, on each kernel of the library that this CPU can run, through neonpool::testing.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "harness/subjects/select.h"
#include "neonpool/testing.h"
#include "properties/checks/check.h"

namespace poolcheck {
namespace {

class KernelProperty : public testing::TestWithParam<std::string_view> {};

TEST_P(KernelProperty, Holds) {
  const Property property = *from_name<Property>(GetParam());
  Progress progress;
  Executor executor(progress);
  int applied = 0;
  for (const Subject& subject : select_subjects({.backend = POOLCHECK_BACKEND})) {
    const auto supported = cases(subject.supports);
    const auto holds = [&] {
      const Checked checked = check(executor, subject, *supported, {.properties = bit(property)});
      applied += checked.applied != 0 ? 1 : 0;
      if (!checked.findings.empty()) RC_FAIL(checked.findings.front().message);
    };
    EXPECT_TRUE(rc::check(subject.name, holds));
  }
  EXPECT_GT(applied, 0);
}

INSTANTIATE_TEST_SUITE_P(All, KernelProperty, testing::ValuesIn(names(Property{})),
                         [](const auto& test) { return std::string(test.param); });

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
