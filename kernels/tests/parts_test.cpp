// Large layers split into parts of near-equal size, and long sums stay accurate.
#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/tests/layers.h"

namespace neonpool {
namespace {

/// The bytes of the output that each part writes. The input is zeros, and so are all results.
std::vector<std::int64_t> shares(const Description& d, int parts, PlanOptions options = {}) {
  const Plan plan = *Plan::create(d, options);
  EXPECT_GE(plan.useful_parts(), parts);
  const Bytes input(count(d.shape) * element_size(d.type));
  std::vector<std::uint32_t> indices(count(d.op == Op::unpool ? d.shape : plan.output_shape()));
  std::vector<char> output(count(plan.output_shape()) * element_size(d.type), 1);
  Bytes workspace(plan.workspace_size());
  std::vector<std::int64_t> written;
  auto left = std::ssize(output);
  for (int i = 0; i < parts; ++i) {
    EXPECT_TRUE(plan.run_part({.input = input.data(),
                               .output = output.data(),
                               .output_indices = indices.data(),
                               .input_indices = indices.data()},
                              {i, parts}, workspace));
    const auto before = std::exchange(left, 0);
    // Unoptimized, an algorithm of the library takes ten times as long.
    for (const char *at = output.data(), *end = at + output.size(); at != end; ++at) left += *at;
    written.push_back(before - left);
  }
  EXPECT_EQ(left, 0);
  return written;
}

void expect_even_shares(const Description& d, int parts) {
  const auto [least, most] = std::ranges::minmax(shares(d, parts));
  EXPECT_LE(4 * most, 5 * least);
}

TEST(Parts, LargeLayersSplitEvenly) {
  const Description stem{
      .shape = {1, 64, 112, 112}, .kernel = {3, 3}, .stride = {2, 2}, .pad_begin = {1, 1}};
  const Description unpool{.op = Op::unpool,
                           .shape = {1, 16, 64, 64},
                           .indices = Indices::flat,
                           .output_shape = {1, 16, 128, 128}};
  Description overlapping = unpool;
  overlapping.indices = Indices::kernel;
  overlapping.kernel = {3, 3};
  overlapping.stride = {2, 2};
  overlapping.pad_end = {1, 1};
  const std::pair<Description, int> layers[] = {
      {stem, 8},
      {unpool, 8},
      {overlapping, 8},
      {{.op = Op::avg, .shape = {1, 256, 35, 35}, .global = true}, 8},
      {{.shape = {3, 64, 40, 40}, .kernel = {9, 9}, .stride = {1, 1}}, 8},
      {{.shape = {1, 512, 24, 24}, .global = true, .indices = Indices::flat}, 8},
      {{.type = Type::u8, .shape = {1, 512, 48, 48}, .global = true, .indices = Indices::flat}, 8},
      {{.type = Type::u8, .shape = {21, 1416, 40}, .kernel = {7}}, 8},
      {{.type = Type::u8, .shape = {1, 40, 200, 130}, .kernel = {7, 7}, .stride = {1, 1}}, 8},
      {{.shape = {1, 23, 129, 107}, .kernel = {13, 13}, .stride = {1, 1}}, 8},
      {{.type = Type::u8, .shape = {1, 2048, 90, 90}, .global = true}, 64},
      {{.type = Type::u8, .shape = {1, 64, 500, 500}, .kernel = {10, 10}}, 64}};
  int number = 0;
  for (auto [layer, parts] : layers) {
    ++number;
    for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
      layer.layout = layout;
      SCOPED_TRACE(testing::Message()
                   << "layer " << number << ", layout " << static_cast<int>(layout));
      expect_even_shares(layer, parts);
    }
  }
}

// Their outermost axes are too short to share out.
TEST(Parts, UnpoolingSplitsEvenlyWithinRowsAndPlanes) {
  for (const Dims& shape :
       {Dims{1, 512, 22, 26}, Dims{1, 3, 300, 300}, Dims{1, 13, 4, 70, 70}, Dims{3, 1, 90'000}}) {
    for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
      for (const int side : {2, 3}) {
        const Dims kernel(shape.size() - 2, side), stride(kernel.size(), 2);
        Description d =
            unpooling_of({.layout = layout, .shape = shape, .kernel = kernel, .stride = stride});
        for (const Indices kind : {Indices::flat, Indices::kernel}) {
          SCOPED_TRACE(testing::Message() << shape[1] << " channels, window " << side << ", layout "
                                          << static_cast<int>(layout));
          d.indices = kind;
          expect_even_shares(d, 8);
        }
      }
    }
  }
}

TEST(Parts, EachGetsWorkUpToTheUsefulNumber) {
  for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
    for (const std::size_t tile_bytes : {11'000, 30'000}) {
      const Description d{.layout = layout, .shape = {2, 23, 46, 26}, .kernel = {2, 2}};
      const PlanOptions options{.tile_bytes = tile_bytes};
      const int useful = Plan::create(d, options)->useful_parts();
      ASSERT_GT(useful, 4);
      for (int parts = 1; parts <= useful; ++parts)
        EXPECT_GT(std::ranges::min(shares(d, parts, options)), 0) << parts << " of " << useful;
    }
  }
}

TEST(Parts, UnevenRowsNeedNoMoreTilesThanEvenOnes) {
  const Plan plan =
      *Plan::create({.layout = Layout::nhwc, .shape = {1, 128, 56, 56}, .kernel = {2, 2}});
  EXPECT_EQ(plan.useful_parts(), 8);
}

TEST(Parts, SlidingWindowsOnFewRowsAreCutByChannelsAndNotIntoSlivers) {
  const Description d{.layout = Layout::nhwc,
                      .shape = {1, 1536, 13, 13},
                      .kernel = {3, 3},
                      .stride = {1, 1},
                      .pad_begin = {1, 1},
                      .pad_end = {1, 1}};
  EXPECT_LE(Plan::create(d)->useful_parts(), 16);
  expect_even_shares(d, 8);
}

TEST(Parts, LargeWindowsAreNotCutIntoColumnsThatRepeatEachOther) {
  const Description d{.layout = Layout::nhwc,
                      .shape = {1, 64, 80, 80},
                      .kernel = {31, 31},
                      .stride = {1, 1},
                      .pad_begin = {15, 15},
                      .pad_end = {15, 15}};
  EXPECT_LE(Plan::create(d)->useful_parts(), 32);
  expect_even_shares(d, 8);
}

TEST(Parts, FewLargeWindowsAreCutByChannelsAndKeepTheirBits) {
  const Description d{
      .op = Op::avg, .layout = Layout::nhwc, .shape = {1, 1030, 20, 30}, .kernel = {10, 10}};
  const Plan plan = *Plan::create(d);
  Buffers whole(d);
  std::minstd_rand random(1);
  for (std::size_t at = 0; at < whole.input.size(); at += 4) {  // Any bits, and so some NaNs.
    const auto bits = static_cast<std::uint32_t>(random() << 1);
    std::memcpy(&whole.input[at], &bits, 4);
  }
  Buffers split = whole;
  Bytes workspace(plan.workspace_size());
  ASSERT_TRUE(plan.run(whole.tensors(), workspace));
  ASSERT_GE(plan.useful_parts(), 8);
  for (int i = 0; i < 7; ++i) ASSERT_TRUE(plan.run_part(split.tensors(), {i, 7}, workspace));
  EXPECT_TRUE(split == whole);
}

TEST(Parts, ASmallLayerIsOne) {
  EXPECT_EQ(Plan::create({.shape = {1, 3, 8, 8}, .kernel = {2, 2}})->useful_parts(), 1);
  EXPECT_EQ(Plan::create({.shape = {0, 3, 8, 8}, .kernel = {2, 2}})->useful_parts(), 1);
}

TEST(LongSums, KeepTheirAccuracyInEveryKernel) {
  constexpr std::int64_t kSide = 1024;
  const std::vector<float> input(4 * kSide * kSide, 0.7F);
  for (const Op op : {Op::avg, Op::l2}) {
    for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
      const Description d{
          .op = op, .layout = layout, .shape = {1, 4, kSide, kSide}, .global = true};
      for (const KernelInfo& kernel : kernels()) {
        if (!supports(kernel, d)) continue;
        const Plan plan = *Plan::create(d, {.kernel = &kernel});
        std::vector<float> output(4);
        Bytes workspace(plan.workspace_size());
        ASSERT_TRUE(plan.run({input.data(), output.data()}, workspace));
        for (const float mean : output)
          EXPECT_NEAR(mean, 0.7F, 4098 * 0x1p-24 * 0.7) << kernel.name;
      }
    }
  }
}

}  // namespace
}  // namespace neonpool
