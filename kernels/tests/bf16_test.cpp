// On NEON, max of bf16 borrows the instructions for f16, whose NaNs and subnormals are other bits.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "kernels/tests/layers.h"

namespace neonpool {
namespace {

constexpr std::int64_t kLayerChannels = 64;

float value_of(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

/// Pools every bit pattern with `other`, in runs of so few that most hold no unusual one.
void expect_maxima_with(std::uint16_t other) {
  const Plan plan = *Plan::create(
      {.type = Type::bf16, .layout = Layout::nhwc, .shape = {1, kLayerChannels, 2}, .kernel = {2}});
  Bytes workspace(plan.workspace_size());
  std::vector<std::uint16_t> input(2 * kLayerChannels, other), output(kLayerChannels);
  for (int first = 0; first < 1 << 16; first += kLayerChannels) {
    std::iota(input.begin(), input.begin() + kLayerChannels, static_cast<std::uint16_t>(first));
    ASSERT_TRUE(plan.run({input.data(), output.data()}, workspace));
    for (int c = 0; c < kLayerChannels; ++c) {
      const float tap = value_of(input[c]), got = value_of(output[c]);
      ASSERT_TRUE(std::isnan(tap) ? std::isnan(got) : got == std::max(tap, value_of(other)))
          << std::hex << input[c] << " and " << other << " gave " << output[c];
    }
  }
}

TEST(Bf16, MaxOrdersEveryValue) {
  // 1, the limits of what f16 takes for numbers and their neighbours, and the infinities.
  for (const int other : {0x3F80, 0x7C00, 0x7C01, 0xFC00, 0xFC01, 0x7F80, 0xFF80, 0x0100, 0x8100}) {
    expect_maxima_with(other);
  }
}

// Only f16 has a kernel of its own for this layer.
TEST(Bf16, AnImageWithAnInfinityIsPooledAgain) {
  const Plan plan = *Plan::create(
      {.type = Type::bf16, .layout = Layout::nhwc, .shape = {1, 3, 200, 200}, .kernel = {2, 2}});
  std::vector<std::uint16_t> input(count({3, 200, 200}), 0x3F80), output(count({3, 100, 100}));
  std::vector<std::uint16_t> expected(output.size(), 0x3F80);
  input[4] = expected[1] = 0x7F80;
  ASSERT_TRUE(plan.run({input.data(), output.data()}));
  EXPECT_TRUE(output == expected);
}

TEST(Bf16, AHugeValueIsNoticedInEveryOutput) {
  constexpr std::uint16_t kHuge = 0x7C01;  // As f16 it is a NaN, whose bits max would change.
  for (const std::int64_t channels : {9, 31, 63}) {
    // So many rows leave no script, and their gaps keep them apart.
    constexpr std::int64_t kRows = 3000;
    const Plan plan = *Plan::create({.type = Type::bf16,
                                     .layout = Layout::nhwc,
                                     .shape = {1, channels, 2 * kRows},
                                     .kernel = {2},
                                     .output_strides = {64 * kRows, 1, 64}});
    std::vector<std::uint16_t> input(2 * kRows * channels), output(64 * kRows);
    for (std::int64_t c = 0; c < channels; ++c) {
      input[c] = kHuge;
      ASSERT_TRUE(plan.run({input.data(), output.data()}));
      ASSERT_EQ(output[c], kHuge) << c << " of " << channels;
      input[c] = 0;
    }
  }
}

#if defined(__aarch64__)
void while_flushing_f16(const auto& body) {
  constexpr std::uint64_t kFz16 = 1 << 19;
  std::uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  asm volatile("msr fpcr, %0" : : "r"(control | kFz16));
  body();
  asm volatile("msr fpcr, %0" : : "r"(control));
}

TEST(Bf16, FlushingF16LosesNoNormalNumber) {
  while_flushing_f16([] { expect_maxima_with(0x8100); });
}

TEST(Bf16, NorDoesAPoolWhoseThreadsFlush) {
  const Plan plan = *Plan::create({.type = Type::bf16, .shape = {1, 1, 600'000}, .global = true});
  ASSERT_EQ(plan.useful_threads(), 8);
  std::vector<std::uint16_t> input(600'000, 0x0100);
  input[400'000] = 0x0101;
  const auto run = [](void*, int count, void (*task)(void*, int), void* context) {
    for (int i = 0; i < count; ++i) while_flushing_f16([&] { task(context, i); });
  };
  std::uint16_t output = 0;
  ASSERT_TRUE(plan.run_on({run}, {input.data(), &output}, 8));
  EXPECT_EQ(output, 0x0101);
}
#endif

}  // namespace
}  // namespace neonpool
