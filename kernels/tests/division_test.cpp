// Bytes are divided by multiplications. Every divisor must still round each sum exactly.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "kernels/tests/layers.h"

namespace neonpool {
namespace {

/// Each channel of one window sums to a tie or to one of its neighbours, between any two codes.
template <class T>
void expect_exact(Type type, int taps, int zero_point, Ties ties) {
  constexpr int kLowest = std::is_signed_v<T> ? -128 : 0, kChannels = 3 * 255;
  std::vector<T> input(std::size_t{kChannels} * taps), expected(kChannels), output(kChannels);
  for (int c = 0; c < kChannels; ++c) {
    const int code = kLowest + c / 3, raised = std::max(taps / 2 + c % 3 - 1, 0);
    for (int t = 0; t < taps; ++t) input[t * kChannels + c] = static_cast<T>(code + (t < raised));
    const double mean = code + static_cast<double>(raised) / taps;
    expected[c] = static_cast<T>(
        ties == Ties::away ? std::round(mean) : std::nearbyint(mean - zero_point) + zero_point);
  }
  const Plan plan = *Plan::create({.op = Op::avg,
                                   .type = type,
                                   .layout = Layout::nhwc,
                                   .shape = {1, kChannels, taps},
                                   .global = true,
                                   .input_quant = {0.3F, zero_point},
                                   .ties = ties});
  ASSERT_TRUE(plan.run({input.data(), output.data()}));
  EXPECT_TRUE(output == expected) << taps << " taps, zero point " << zero_point;
}

void expect_exact(int taps) {
  for (const auto& [ties, zero_point] :
       {std::pair{Ties::even, 6}, {Ties::even, 7}, {Ties::away, 7}}) {
    expect_exact<std::uint8_t>(Type::u8, taps, zero_point, ties);
    expect_exact<std::int8_t>(Type::s8, taps, -zero_point, ties);
  }
}

TEST(Division, OfBytesIsExactAtEveryTie) {
  for (int taps = 1; taps <= 132; ++taps) expect_exact(taps);
}

TEST(Division, OfBytesIsExactWhereTheirSumsGetWider) {
  for (const int taps : {256, 257, 258, 3001, 4094, 4095, 4096, 4097, 4098}) expect_exact(taps);
}

// The lanes of few channels are folded in 16 bits for as long as the largest codes fit there.
TEST(Division, OfExtremeBytesIsExactOnFewChannels) {
  for (const auto& [type, code] : {std::pair{Type::u8, 255}, {Type::s8, 127}, {Type::s8, -128}}) {
    for (int taps = 250; taps < 4500; taps += taps < 1100 ? 1 : 7) {
      const int channels = 2 + taps % 3;
      const std::vector input(std::size_t{1} * taps * channels, static_cast<std::uint8_t>(code));
      std::vector<std::uint8_t> output(channels);
      const Plan plan = *Plan::create({.op = Op::avg,
                                       .type = type,
                                       .layout = Layout::nhwc,
                                       .shape = {1, channels, taps},
                                       .global = true});
      ASSERT_TRUE(plan.run({input.data(), output.data()}));
      EXPECT_EQ(output, std::vector(channels, input[0])) << taps << " taps";
    }
  }
}

}  // namespace
}  // namespace neonpool
