// Layers that fill vectors badly get the kernels made for them, and the same results.
#include <gtest/gtest.h>

#include "kernels/tests/layers.h"

namespace neonpool {
namespace {

Buffers results(const Description& d, const Plan& plan) {
  Buffers buffers(d);
  Bytes workspace(plan.workspace_size());
  EXPECT_TRUE(plan.run(buffers.tensors(), workspace));
  return buffers;
}

void expect_kernel(const Description& d, const std::string& name) {
  const Plan plan = *Plan::create(d);
  if (plan.kernel().backend == Backend::portable) GTEST_SKIP() << "It has the general loops only.";
  EXPECT_TRUE(plan.kernel().name.ends_with("/" + name)) << plan.kernel().name << ", not " << name;
  // The last kernel that takes a layer is the most general.
  const KernelInfo* general = nullptr;
  for (const KernelInfo& kernel : kernels()) {
    if (supports(kernel, d)) general = &kernel;
  }
  EXPECT_TRUE(results(d, plan) == results(d, *Plan::create(d, {.kernel = general}))) << name;
}

TEST(Choice, BlocksThatFillNoVector) {
  for (const auto& [type, layout] :
       {std::pair{Type::u8, Layout::nc4hw4}, std::pair{Type::s8, Layout::nc8hw8},
        std::pair{Type::f16, Layout::nc4hw4}}) {
    const Description halving{
        .type = type, .layout = layout, .shape = {1, 72, 38, 46}, .kernel = {2, 2}};
    Description stem = halving, sliding = halving, indexed = halving, unpool = halving;
    stem.kernel = sliding.kernel = {3, 3};
    stem.pad_begin = sliding.pad_begin = {1, 1};
    stem.stride = {2, 2};
    sliding.stride = {1, 1};
    sliding.pad_end = {1, 1};
    sliding.shape = {1, 72, 141, 9};
    indexed.indices = Indices::flat;
    unpool.op = Op::unpool;
    unpool.indices = Indices::kernel;
    unpool.output_shape = halving.shape;
    unpool.shape = *output_shape(halving);
    expect_kernel(halving, "nchw_strided");
    expect_kernel(stem, "nchw_strided");
    expect_kernel(sliding, "nchw_packed");
    expect_kernel(indexed, "argmax");
    expect_kernel(unpool, "unpool_tiled");
  }
}

TEST(Choice, IndicesOnShortRows) {
  for (const Indices indices : {Indices::flat, Indices::kernel}) {
    expect_kernel(
        {.type = Type::u8, .shape = {1, 75, 45, 10}, .kernel = {2, 2}, .indices = indices},
        "nchw_packed");
  }
}

TEST(Choice, SmallPlanesWithBorders) {
  for (const Indices indices : {Indices::none, Indices::flat, Indices::kernel}) {
    expect_kernel({.layout = Layout::nhwc,
                   .shape = {3, 3, 5, 7},
                   .kernel = {3, 3},
                   .stride = {3, 3},
                   .pad_begin = {1, 1},
                   .indices = indices},
                  "nhwc_tiny");
  }
}

TEST(Choice, SmallPlanesOfOneChannel) {
  for (const Op op : {Op::max, Op::avg}) {
    expect_kernel({.op = op, .shape = {1, 1, 9, 20}, .kernel = {2, 2}, .stride = {1, 1}},
                  "nchw_tiny");
  }
}

// Their lines are read as one, which for the last window ends the tensor.
TEST(Choice, WindowsOfNearlyAWholePlane) {
  for (const Op op : {Op::max, Op::avg}) {
    for (std::int64_t side = 7; side < 16; ++side) {
      expect_kernel({.op = op,
                     .type = Type::s8,
                     .shape = {1, 131, side, side + 1},
                     .kernel = {side, side},
                     .stride = {1, 1}},
                    "nchw_lines");
    }
    expect_kernel({.op = op,
                   .type = Type::u8,
                   .shape = {1, 72, 7, 7, 8},
                   .kernel = {7, 7, 7},
                   .stride = {1, 1, 1}},
                  "nchw_lines");
  }
}

TEST(Choice, WideRowsOfFewChannels) {
  for (const Op op : {Op::max, Op::avg}) {
    expect_kernel({.op = op,
                   .shape = {1, 3, 70, 150},
                   .kernel = {3, 3},
                   .stride = {1, 1},
                   .pad_begin = {1, 1}},
                  "wide_rows");
  }
}

// The last vector of a row has any number of pixels, and that of the last row ends the tensor.
TEST(Choice, SmallPixelsAtAStride) {
  for (const std::int64_t channels : {2, 5}) {
    for (std::int64_t width = 400; width < 432; width += 2) {
      const Description sums{.op = Op::avg,
                             .type = Type::u8,
                             .layout = Layout::nhwc,
                             .shape = {2, channels, 120, width},
                             .kernel = {2, 2}};
      Description indexed = sums, large = sums;
      indexed.op = large.op = Op::max;
      indexed.indices = width % 4 == 0 ? Indices::flat : Indices::kernel;
      large.kernel = {6, 5};
      large.stride = {2, 2};
      expect_kernel(sums, "picked");
      expect_kernel(indexed, "argmax");
      expect_kernel(large, "rows");
    }
  }
}

TEST(Choice, WindowsThatShareColumns) {
  if (kernels().front().backend != Backend::avx2) GTEST_SKIP() << "Only AVX2 gains from that.";
  for (const auto& [side, stride] : {std::pair{4, 2}, std::pair{5, 3}, std::pair{8, 5}}) {
    for (const Op op : {Op::max, Op::avg}) {
      expect_kernel({.op = op,
                     .type = Type::u8,
                     .layout = Layout::nhwc,
                     .shape = {2, 205, 31, 48},
                     .kernel = {side, side},
                     .stride = {stride, stride},
                     .pad_begin = {1, 1},
                     .pad_end = {1, 1}},
                    "nhwc_overlap");
    }
  }
}

TEST(Choice, ImagesAtStrideTwo) {
  if (kernels().front().backend != Backend::neon) GTEST_SKIP() << "Only NEON parts channels.";
  for (const Op op : {Op::max, Op::avg}) {
    for (const std::int64_t side : {2, 3}) {
      expect_kernel({.op = op,
                     .type = Type::u8,
                     .layout = Layout::nhwc,
                     .shape = {2, 3, 120, 401},
                     .kernel = {side, side},
                     .stride = {2, 2},
                     .pad_begin = {1, 1}},
                    "nhwc_rgb");
    }
  }
}

TEST(Choice, IndicesOfPartedChannels) {
  if (kernels().front().backend != Backend::neon) GTEST_SKIP() << "Only NEON parts channels.";
  for (const Type type : {Type::f32, Type::f16, Type::u8}) {
    for (const Indices indices : {Indices::flat, Indices::kernel}) {
      expect_kernel({.type = type,
                     .layout = Layout::nhwc,
                     .shape = {2, 3, 120, 401},
                     .kernel = {2, 2},
                     .pad_begin = {1, 1},
                     .indices = indices},
                    "argmax");
    }
  }
}

// The first block of a row takes the padded column, and leaves any number of others.
TEST(Choice, PaddedStemsOfEveryWidth) {
  for (std::int64_t width = 124; width < 200; width += 3) {
    expect_kernel({.type = Type::s8,
                   .shape = {1, 5, 41, width},
                   .kernel = {3, 3},
                   .stride = {2, 2},
                   .pad_begin = {1, 1},
                   .pad_end = {1, 1}},
                  "nchw_strided");
  }
}

TEST(Choice, FewerPlanesThanLanes) {
  const std::int64_t lanes = kernels().front().backend == Backend::avx2 ? 32 : 16;
  for (const std::int64_t channels : {lanes / 2 + 1, lanes - 1}) {
    for (const Indices indices : {Indices::none, Indices::kernel}) {
      expect_kernel(
          {.type = Type::u8, .shape = {1, channels, 110, 6}, .kernel = {2, 2}, .indices = indices},
          "nchw_packed");
    }
  }
}

// As in PointNet. A window has more taps than a byte can number.
TEST(Choice, IndicesOfLongWindowsOnManyChannels) {
  for (const Type type : {Type::f32, Type::f16, Type::u8}) {
    for (const std::int64_t points : {257, 510, 511, 1024}) {
      expect_kernel({.type = type,
                     .layout = Layout::nhwc,
                     .shape = {1, 200, points},
                     .global = true,
                     .indices = Indices::flat},
                    "argmax");
    }
  }
}

// The batch here is already that of the blocks, whose flat indices go on counting.
TEST(Choice, VolumesInBlocksWithFlatIndices) {
  const Description packed{
      .layout = Layout::nc4hw4, .shape = {2, 8, 2, 3, 2}, .global = true, .indices = Indices::flat};
  const Buffers buffers = results(packed, *Plan::create(packed));
  for (std::size_t i = 0; i < buffers.output_indices.size(); ++i)
    EXPECT_EQ(buffers.output_indices[i] / (4 * 12), i / 4 % 2) << i;
}

TEST(Choice, ABatchOfSmallVolumes) {
  expect_kernel({.layout = Layout::nhwc, .shape = {158, 2, 5, 6, 3}, .global = true},
                "nchw_packed");
}

TEST(Choice, LongRowsAtAStride) {
  for (std::int64_t length = 16'000; length < 16'070; ++length) {
    expect_kernel({.type = Type::u8, .shape = {1, 1, length}, .kernel = {2}, .stride = {5}},
                  "picked");
  }
}

TEST(Choice, GlobalPoolingOfBlocks) {
  expect_kernel({.layout = Layout::nc8hw8, .shape = {1, 2048, 7, 7}, .global = true},
                "nhwc_direct");
}

TEST(Choice, GlobalPoolingOfFewChannels) {
  for (const std::int64_t channels : {2, 3}) {
    const Description plain{.layout = Layout::nhwc, .shape = {3, channels, 601}, .global = true};
    Description indexed = plain;
    indexed.indices = Indices::flat;
    expect_kernel(plain, "nhwc_fold");
    expect_kernel(indexed, "argmax_lines");
  }
}

TEST(Choice, LargeWindowsOnLongRows) {
  for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
    for (const Op op : {Op::max, Op::avg}) {
      for (const std::int64_t side : {4, 7, 11, 16}) {
        expect_kernel({.op = op,
                       .layout = layout,
                       .shape = {2, 3, 40, 150},
                       .kernel = {side, side},
                       .stride = {1, 1},
                       .pad_begin = {1, side - 1},
                       .pad_end = {2, 1}},
                      "nchw_scan");
      }
    }
  }
}

TEST(Choice, PaddedRowsOfEveryWidth) {
  for (std::int64_t width = 34; width <= 100; ++width) {
    const Type type = width % 3 == 0 ? Type::u8 : Type::f32;
    const Description three{.type = type,
                            .shape = {1, 3, 60, width},
                            .kernel = {3, 3},
                            .stride = {1, 1},
                            .pad_begin = {1, 1},
                            .pad_end = {2, 1}};
    Description five = three, average = three;
    five.kernel = {5, 5};
    five.pad_begin = five.pad_end = {2, 2};
    average.op = Op::avg;
    average.exclude_padding = width % 2 == 0;
    if (type == Type::u8) average.input_quant.zero_point = 7;
    for (const Description& d : {three, five, average}) expect_kernel(d, "nchw_same");
  }
}

TEST(Choice, RowsThatFillNoVector) {
  for (const Op op : {Op::max, Op::avg}) {
    expect_kernel({.op = op, .shape = {1, 300, 7, 7}, .kernel = {2, 2}}, "nchw_strided");
    expect_kernel({.op = op, .type = Type::u8, .shape = {1, 90, 5, 29}, .kernel = {2, 2}},
                  "nchw_strided");
  }
}

TEST(Choice, PixelsThatFillNoVector) {
  const Description plain{
      .type = Type::u8, .layout = Layout::nhwc, .shape = {1, 15, 90, 151}, .kernel = {3, 3}};
  expect_kernel(plain, "nhwc_direct");
  for (const std::int64_t channels : {5, 15}) {
    expect_kernel({.type = Type::u8,
                   .layout = Layout::nhwc,
                   .shape = {1, channels, 150, 151},
                   .kernel = {2, 2},
                   .indices = Indices::flat},
                  "argmax");
  }
}

TEST(Choice, PlanesThatAreMostlyBorder) {
  const Description plain{.type = Type::u8,
                          .shape = {1, 1, 8, 15},
                          .kernel = {7, 7},
                          .pad_begin = {3, 3},
                          .pad_end = {3, 3}};
  Description average = plain, indexed = plain;
  average.op = Op::avg;
  indexed.indices = Indices::kernel;
  for (const Description& d : {plain, average, indexed}) expect_kernel(d, "nchw_masked");
}

TEST(Choice, IndicesOfSmallPixelsOverManyTaps) {
  expect_kernel({.type = Type::u8,
                 .layout = Layout::nhwc,
                 .shape = {1, 6, 16, 22},
                 .global = true,
                 .indices = Indices::flat},
                "argmax_lines");
}

TEST(Choice, LongWindowsOfFewChannels) {
  for (const std::int64_t channels : {2, 3}) {
    // The first window has only five real taps.
    expect_kernel({.op = Op::avg,
                   .type = Type::u8,
                   .layout = Layout::nhwc,
                   .shape = {2, channels, 4000},
                   .kernel = {401},
                   .pad_begin = {396}},
                  "nhwc_fold");
  }
}

// Windows are folded several at a time, and the last call gets any number of them.
TEST(Choice, GlobalAveragesOfABatchOfSmallImages) {
  for (std::int64_t batch = 20; batch < 54; ++batch) {
    expect_kernel({.op = Op::avg,
                   .type = batch % 3 == 0 ? Type::u8 : Type::s8,
                   .layout = Layout::nhwc,
                   .shape = {batch, 2 + batch % 2, 25, 27},
                   .global = true},
                  "nhwc_fold");
  }
}

TEST(Choice, PaddedWindowsOfOver256BytesOnOnePlane) {
  expect_kernel({.op = Op::avg,
                 .type = Type::s8,
                 .shape = {1, 1, 29, 29},
                 .kernel = {23, 23},
                 .pad_begin = {11, 11},
                 .pad_end = {11, 11}},
                "nchw_masked");
}

TEST(Choice, LargeWindowsAtStrideOne) {
  for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
    for (const std::int64_t channels : {1, 3, 21}) {
      const Description sums{.op = Op::avg,
                             .type = Type::u8,
                             .layout = layout,
                             .shape = {1, channels, 83, 211},
                             .kernel = {27, 31},
                             .stride = {1, 1},
                             .pad_begin = {13, 30},
                             .pad_end = {26, 4}};
      Description indexed = sums;
      indexed.op = Op::max;
      indexed.indices = Indices::kernel;
      expect_kernel(sums, "ladder");
      expect_kernel(indexed, "ladder");
    }
  }
}

// The labels of a window's four taps differ in two or three bytes.
TEST(Choice, FlatIndicesOfBytesInWideRows) {
  for (const std::int64_t width : {2, 64, 770}) {
    expect_kernel({.type = Type::u8,
                   .layout = Layout::nhwc,
                   .shape = {1, 86, 1540 / width * 2, width},
                   .kernel = {2, 2},
                   .indices = Indices::flat},
                  "argmax");
  }
}

TEST(Choice, IndicesOfImages) {
  for (const Indices indices : {Indices::flat, Indices::kernel}) {
    expect_kernel({.type = Type::u8,
                   .layout = Layout::nhwc,
                   .shape = {2, 3, 173, 351},
                   .kernel = {3, 3},
                   .stride = {2, 2},
                   .indices = indices},
                  "argmax");
  }
}

TEST(Choice, LongSumsOfBytesOnManyChannels) {
  expect_kernel({.op = Op::avg,
                 .type = Type::u8,
                 .layout = Layout::nhwc,
                 .shape = {1, 256, 90, 90},
                 .global = true},
                "nhwc_passes");
}

TEST(Choice, LongStridesOnManyPlanes) {
  expect_kernel({.op = Op::avg, .type = Type::s8, .shape = {1, 88, 1353}, .kernel = {7}},
                "nchw_packed");
}

TEST(Choice, ABatchOfSmallImages) {
  for (const auto& [op, indices] :
       {std::pair{Op::avg, Indices::none}, {Op::max, Indices::kernel}}) {
    expect_kernel({.op = op,
                   .type = Type::u8,
                   .layout = Layout::nhwc,
                   .shape = {370, 3, 21, 6},
                   .kernel = {3, 3},
                   .stride = {2, 2},
                   .indices = indices},
                  "nchw_packed");
  }
}

TEST(Choice, BytesInLinesOfUnderTwoVectors) {
  const std::int64_t width = kernels().front().backend == Backend::avx2 ? 37 : 21;
  for (const std::int64_t height : {1, 70}) {
    expect_kernel(
        {.op = Op::avg, .type = Type::s8, .shape = {1, 3, 140, 300}, .kernel = {height, width}},
        "nchw_lines");
  }
}

TEST(Choice, TallWindowsOnManyPlanes) {
  expect_kernel({.op = Op::avg, .shape = {1, 64, 60, 60}, .kernel = {10, 10}}, "rows");
}

}  // namespace
}  // namespace neonpool
