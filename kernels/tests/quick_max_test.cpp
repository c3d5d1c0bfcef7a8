// On AVX2, max of f32 relies on the flag for invalid operations, which belongs to the caller.
#include <gtest/gtest.h>

#include "kernels/tests/layers.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace neonpool {
namespace {

constexpr std::uint32_t kMinusZero = 0x80000000, kNan = 0x7FC00000, kOne = 0x3F800000;

/// Pools a layer that is too large for a script. All taps are `usual` but one, which takes each
/// place of a window in turn and must win.
void expect_to_win(std::uint32_t rare, std::uint32_t usual) {
  constexpr std::int64_t kChannels = 40, kTaps = 3, kWindows = 400;
  for (const Layout layout : {Layout::nhwc, Layout::nchw}) {
    const Plan plan = *Plan::create(
        {.layout = layout, .shape = {1, kChannels, kTaps * kWindows}, .kernel = {kTaps}});
    std::vector<std::uint32_t> expected(kChannels * kWindows, usual), output(expected.size());
    expected[0] = rare;
    for (std::int64_t tap = 0; tap < kTaps; ++tap) {
      std::vector<std::uint32_t> input(kTaps * output.size(), usual);
      input[layout == Layout::nhwc ? tap * kChannels : tap] = rare;
      ASSERT_TRUE(plan.run({input.data(), output.data()}));
      ASSERT_TRUE(output == expected) << plan.kernel().name << " gave " << output[0];
    }
  }
}

TEST(QuickMax, OneNanOrOnePositiveZeroIsNoticed) {
  expect_to_win(kNan, kOne);
  expect_to_win(0, kMinusZero);
}

#if defined(__x86_64__)
TEST(QuickMax, TheCallersFlagsTrapsAndFlushingNeitherChangeNorMatter) {
  if (Plan::create({.shape = {1, 1, 1}, .global = true})->kernel().backend != Backend::avx2)
    GTEST_SKIP() << "needs AVX2";
  constexpr unsigned kUsual = _MM_MASK_MASK, kSubnormalsAreZero = 1 << 6;
  const unsigned before = _mm_getcsr();
  // Planning raises the flag for inexact results.
  for (unsigned mode : {kUsual, kUsual | _MM_EXCEPT_INVALID, kUsual | kSubnormalsAreZero,
                        kUsual & ~(_MM_MASK_INVALID | _MM_MASK_DENORM)}) {
    mode |= _MM_EXCEPT_INEXACT;
    _mm_setcsr(mode);
    expect_to_win(kNan, kOne);
    expect_to_win(0, kMinusZero);
    expect_to_win(2, 1);
    const unsigned after = _mm_getcsr();
    _mm_setcsr(before);
    EXPECT_EQ(after, mode);
  }
}
#endif

}  // namespace
}  // namespace neonpool
