// Runs checks.cpp for each instruction set of this build.
#include <gtest/gtest.h>

#include <vector>

#include "kernels/src/common/cpu.h"
#include "kernels/src/per_isa/simd/checks.h"

namespace neonpool::detail {

#define NEONPOOL_FURTHER_KERNELS(...)
#define NEONPOOL_INSTRUCTION_SET(isa, prefix, backend, is_available) \
  namespace isa {                                                    \
  extern const SimdCheck kChecks[kSimdChecks];                       \
  void load_vector(const void* from);                                \
  void store_vector(void* to);                                       \
  }
#include "instruction_sets.inc"
#undef NEONPOOL_INSTRUCTION_SET

namespace {

struct InstructionSet {
  const char* name;
  bool available;
  const SimdCheck* checks;
  void (*load_vector)(const void*);
  void (*store_vector)(void*);
};

const InstructionSet kInstructionSets[] = {
#define NEONPOOL_INSTRUCTION_SET(isa, prefix, backend, is_available) \
  {#isa, cpu::is_available(), isa::kChecks, isa::load_vector, isa::store_vector},
#include "instruction_sets.inc"
#undef NEONPOOL_INSTRUCTION_SET
};

void PrintTo(const InstructionSet& set, std::ostream* out) { *out << set.name; }

class Simd : public testing::TestWithParam<InstructionSet> {
 protected:
  void SetUp() override {
    if (!GetParam().available) GTEST_SKIP() << "This CPU lacks the instructions.";
  }
};

int comparisons = 0;

void expect(bool holds, const char* operation, int element_bytes, int lane) {
  ++comparisons;
  if (holds || testing::Test::HasFailure()) return;
  ADD_FAILURE() << operation << " is wrong in lane " << lane << " of " << element_bytes
                << "-byte elements";
}

TEST_P(Simd, EachOperationMatchesItsScalarMeaning) {
  for (int i = 0; i < kSimdChecks; ++i) {
    const SimdCheck& check = GetParam().checks[i];
    SCOPED_TRACE(check.name);
    comparisons = 0;
    check.check(expect);
    EXPECT_GT(comparisons, 0);
  }
}

#ifdef NEONPOOL_TEST_UNDER_ASAN
// With GCC on NEON these two are inline assembly.
TEST_P(Simd, AddressSanitizerSeesSteppingLoadsAndStores) {
  std::vector<char> too_short(8);
  EXPECT_DEATH(GetParam().load_vector(too_short.data()), "AddressSanitizer");
  EXPECT_DEATH(GetParam().store_vector(too_short.data()), "AddressSanitizer");
}
#endif

INSTANTIATE_TEST_SUITE_P(Each, Simd, testing::ValuesIn(kInstructionSets),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace neonpool::detail
