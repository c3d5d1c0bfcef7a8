// The index converters, on one pooling whose indices are worked out below.
#include <gtest/gtest.h>

#include "kernels/tests/layers.h"

namespace neonpool {
namespace {

using Ours = std::vector<std::uint32_t>;
using Theirs = std::vector<std::int64_t>;

// Two items of two channels of 2x3. Windows are 2x2, and the first holds one column of padding.
// Their winners, as (y, x), are (1, 0) and (0, 2) in channel 0, and (0, 0) and (1, 1) in channel 1.
Description pooling(Layout layout) {
  return {.layout = layout, .shape = {2, 2, 2, 3}, .kernel = {2, 2}, .pad_begin = {0, 1}};
}
const Ours kKernelNchw = {3, 1, 1, 2, 3, 1, 1, kNoIndex};
const Ours kFlatNchw = {3, 2, 6, 10, 3, 2, 6, kNoIndex};
const Ours kKernelNhwc = {3, 1, 1, 2, 3, 1, 1, kNoIndex};
const Ours kFlatNhwc = {6, 1, 4, 9, 6, 1, 4, kNoIndex};

void expect_kernel_and_flat(Layout layout, const Ours& kernel, const Ours& flat) {
  Ours indices = kernel;
  ASSERT_TRUE(kernel_to_flat(pooling(layout), indices, indices));
  EXPECT_EQ(indices, flat);
  ASSERT_TRUE(flat_to_kernel(pooling(layout), indices, indices));
  EXPECT_EQ(indices, kernel);
}

void expect_foreign(Layout layout, ForeignIndices kind, const Theirs& expected) {
  const Ours& flat = layout == Layout::nchw ? kFlatNchw : kFlatNhwc;
  Theirs theirs(8);
  Ours back(8);
  ASSERT_TRUE(flat_to_foreign(pooling(layout), kind, flat, theirs));
  EXPECT_EQ(theirs, expected);
  ASSERT_TRUE(foreign_to_flat(pooling(layout), kind, theirs, back));
  EXPECT_EQ(back, flat);
}

TEST(Indices, KernelAndFlat) {
  expect_kernel_and_flat(Layout::nchw, kKernelNchw, kFlatNchw);
  expect_kernel_and_flat(Layout::nhwc, kKernelNhwc, kFlatNhwc);
}

TEST(Indices, OtherLibraries) {
  expect_foreign(Layout::nchw, ForeignIndices::pytorch, {3, 2, 0, 4, 3, 2, 0, -1});
  expect_foreign(Layout::nhwc, ForeignIndices::pytorch, {3, 0, 2, 4, 3, 0, 2, -1});
  expect_foreign(Layout::nchw, ForeignIndices::onnx_row_major, {3, 2, 6, 10, 15, 14, 18, -1});
  expect_foreign(Layout::nhwc, ForeignIndices::onnx_row_major, {3, 6, 2, 10, 15, 18, 14, -1});
  expect_foreign(Layout::nchw, ForeignIndices::onnx_column_major, {1, 4, 6, 9, 13, 16, 18, -1});
}

TEST(Indices, PackedLayoutsPassOverTheirFiller) {
  const Description d{.layout = Layout::nc4hw4, .shape = {1, 6, 2}, .kernel = {2}};
  Ours indices = {1, 0, 0, 1, 0, 1, 77, 77};
  ASSERT_TRUE(kernel_to_flat(d, indices, indices));
  EXPECT_EQ(indices, (Ours{4, 1, 2, 7, 8, 13, 77, 77}));
  Theirs theirs(8, 99);
  ASSERT_TRUE(flat_to_foreign(d, ForeignIndices::onnx_row_major, indices, theirs));
  EXPECT_EQ(theirs, (Theirs{1, 2, 4, 7, 8, 11, 99, 99}));
  ASSERT_TRUE(foreign_to_flat(d, ForeignIndices::onnx_row_major, theirs, indices));
  ASSERT_TRUE(flat_to_kernel(d, indices, indices));
  EXPECT_EQ(indices, (Ours{1, 0, 0, 1, 0, 1, 77, 77}));
}

TEST(Indices, OneChannelInThreeAxes) {
  const Description d{
      .layout = Layout::nhwc, .shape = {1, 1, 3, 2, 2}, .kernel = {2, 2, 2}, .dilation = {2, 1, 1}};
  Ours indices = {6};  // Tap (1, 1, 0), which lies at (2, 1, 0).
  ASSERT_TRUE(kernel_to_flat(d, indices, indices));
  EXPECT_EQ(indices, Ours{10});
}

Ours pooled_indices(Description d, Indices kind) {
  d.indices = kind;
  Buffers buffers(d);
  const Plan plan = *Plan::create(d);
  Bytes workspace(plan.workspace_size());
  EXPECT_TRUE(plan.run(buffers.tensors(), workspace));
  return buffers.output_indices;
}

/// ONNX's column-major index, by its definition.
std::int64_t column_major(const Description& d, std::int64_t item, std::int64_t flat) {
  const std::int64_t channels = d.shape[1];
  const auto plane = static_cast<std::int64_t>(count({d.shape.begin() + 2, d.shape.end()}));
  const bool nhwc = d.layout == Layout::nhwc;
  std::int64_t index = item * channels + (nhwc ? flat % channels : flat / plane);
  std::int64_t position = nhwc ? flat / channels : flat % plane;
  for (std::size_t a = d.shape.size() - 1; a >= 2; position /= d.shape[a--]) {
    index = index * d.shape[a] + position % d.shape[a];
  }
  return index;
}

TEST(Indices, ConvertToWhatPoolingWrites) {
  std::vector<Description> poolings(std::begin(kGeometries), std::end(kGeometries));
  // Too large to divide in floats.
  poolings.push_back(
      {.shape = {1, 1, 1500, 1401}, .kernel = {2, 3}, .stride = {499, 233}, .dilation = {2, 6}});
  for (Description d : poolings) {
    for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
      d.layout = layout;
      const Ours flat = pooled_indices(d, Indices::flat);
      Ours ours(flat.size());
      Theirs theirs(flat.size());
      ASSERT_TRUE(flat_to_foreign(d, ForeignIndices::onnx_column_major, flat, theirs));
      for (std::size_t i = 0; i < flat.size(); ++i) {
        const auto item = static_cast<std::int64_t>(i / (flat.size() / d.shape[0]));
        ASSERT_EQ(theirs[i], flat[i] == kNoIndex ? -1 : column_major(d, item, flat[i]));
      }
      ASSERT_TRUE(foreign_to_flat(d, ForeignIndices::onnx_column_major, theirs, ours));
      EXPECT_EQ(ours, flat);
      if (!d.adaptive.empty()) continue;
      ASSERT_TRUE(flat_to_kernel(d, ours, ours));
      EXPECT_EQ(ours, pooled_indices(d, Indices::kernel));
      ASSERT_TRUE(kernel_to_flat(d, ours, ours));
      EXPECT_EQ(ours, flat);
    }
  }
}

TEST(Indices, BadIndexIsNamedAndNothingIsWritten) {
  const Description d = pooling(Layout::nchw);
  const auto refuses = [&](auto convert, Ours from, std::size_t at, std::uint32_t index) {
    from[at] = index;
    Ours to(8, 77);
    const Status status = convert(d, from, to);
    EXPECT_EQ(status.code(), StatusCode::invalid_index);
    EXPECT_NE(status.message().find(std::to_string(index) + " at element " + std::to_string(at)),
              std::string_view::npos);
    EXPECT_EQ(to, Ours(8, 77));
  };
  refuses(kernel_to_flat, kKernelNchw, 4, 0);  // Padding.
  refuses(kernel_to_flat, kKernelNchw, 5, 4);  // Past the window.
  refuses(flat_to_kernel, kFlatNchw, 1, 0);    // Another window.
  refuses(flat_to_kernel, kFlatNchw, 0, 6);    // Another channel.
  refuses(flat_to_kernel, kFlatNchw, 3, 12);   // Past the item.

  Ours flat(8);
  EXPECT_FALSE(foreign_to_flat(d, ForeignIndices::pytorch, Theirs(8, 6), flat));
  EXPECT_FALSE(foreign_to_flat(d, ForeignIndices::pytorch, Theirs(8, -2), flat));
  EXPECT_FALSE(foreign_to_flat(d, ForeignIndices::pytorch, Theirs(8, 1LL << 32), flat));
  EXPECT_FALSE(foreign_to_flat(d, ForeignIndices::onnx_row_major, Theirs(8, 0), flat));
  EXPECT_EQ(kernel_to_flat(d, Ours(7), flat).code(), StatusCode::invalid_argument);
}

// Columns at the border are checked before the rows beside them.
TEST(Indices, TheFirstOfSeveralBadOnesIsNamed) {
  for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
    const Description d{.layout = layout,
                        .shape = {2, 3, 9, 13},
                        .kernel = {3, 3},
                        .stride = {2, 2},
                        .pad_begin = {1, 1},
                        .pad_end = {1, 1}};
    Ours from(2 * 3 * 5 * 7, 4), to(from.size());
    ASSERT_TRUE(kernel_to_flat(d, from, to));
    for (std::size_t at = from.size(); at-- > 0;) {
      from[at] = 9;
      const Status status = kernel_to_flat(d, from, to);
      EXPECT_NE(status.message().find("element " + std::to_string(at) + " "),
                std::string_view::npos)
          << status.message();
    }
  }
}

}  // namespace
}  // namespace neonpool
