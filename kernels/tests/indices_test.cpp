// The index converters, on one pooling whose indices are worked out below.
#include <gtest/gtest.h>

#include "neonpool/neonpool.h"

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

TEST(Indices, OneChannelInThreeAxes) {
  const Description d{
      .layout = Layout::nhwc, .shape = {1, 1, 3, 2, 2}, .kernel = {2, 2, 2}, .dilation = {2, 1, 1}};
  Ours indices = {6};  // Tap (1, 1, 0), which lies at (2, 1, 0).
  ASSERT_TRUE(kernel_to_flat(d, indices, indices));
  EXPECT_EQ(indices, Ours{10});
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
  EXPECT_FALSE(foreign_to_flat(d, ForeignIndices::onnx_row_major, Theirs(8, 0), flat));
  EXPECT_EQ(kernel_to_flat(d, Ours(7), flat).code(), StatusCode::invalid_argument);
}

}  // namespace
}  // namespace neonpool
