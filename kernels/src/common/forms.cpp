#include "kernels/src/common/forms.h"

#include <utility>

namespace neonpool::detail {
namespace {

/// A larger item repays its own set-up, and keeps the kernels for a lone window.
constexpr Int kLargestItemBytes = 8 << 10;

/// Whether each tensor's next batch item starts where a further channel or block would.
bool items_follow(const Problem& p, Int Strides::* inner, Int count) {
  const auto follows = [&](const Strides& strides) { return strides.n == strides.*inner * count; };
  return follows(p.input) && follows(p.output) && follows(p.index);
}

/// Gives a problem of fewer than three axes a first one, of `count` windows of one tap.
void add_depth(Problem& p, Int Strides::* along, Int count) {
  p.axes[0] = {.extent = count, .out = count};
  p.rank = 3;
  for (Strides* strides : {&p.input, &p.output, &p.index, &p.flat}) {
    strides->spatial[0] = strides->*along;
  }
}

/// Gives up the depth axis where the height can stand for both, as in global pooling.
void drop_depth(Problem& p) {
  auto& [depth, height, width] = p.axes;
  const auto is_one_window = [](const Axis& axis) {
    return axis.out == 1 && axis.kernel == axis.extent && axis.window(0).count == axis.extent;
  };
  if (!is_one_window(depth) || !is_one_window(height) ||
      p.input.spatial[0] != p.input.spatial[1] * height.extent) {
    return;
  }
  const Int rows = depth.extent * height.extent;
  height = {.extent = rows, .kernel = rows, .stride = rows};
  depth = {};
  p.rank = 2;
}

/// Threads can share such a window only if each block is a batch item.
bool pools_large_blocks_whole(const Problem& p) {
  return p.op != Op::unpool && p.axes[1].out * p.axes[2].out == 1 &&
         p.flat.block * p.element_bytes > kLargestItemBytes;
}

}  // namespace

bool has_small_blocks(const Problem& p) {
  return p.layout == Layout::nhwc && p.channels % 4 == 0 && p.channels * p.element_bytes <= 8 &&
         p.input.spatial[2] == p.channels && results_follow(p, p.channels);
}

Problem with_blocks_unpacked(Problem p) {
  const Int lanes = channel_block(p.layout), blocks = ceil_div(p.channels, lanes);
  const bool flat = p.indices == Indices::flat;
  if (lanes == 1 || (p.op == Op::unpool && (p.channels % lanes != 0 || (flat && p.rank == 3)))) {
    return p;
  }
  p.layout = Layout::nhwc;
  p.channels = lanes;
  for (Strides* strides : {&p.input, &p.output, &p.index, &p.flat}) {
    strides->block = std::exchange(strides->c, 1);
  }
  if (blocks == 1) return p;
  if (!flat && (p.batch == 1 || items_follow(p, &Strides::block, blocks))) {
    for (Strides* strides : {&p.input, &p.output, &p.index, &p.flat}) strides->n = strides->block;
    p.batch *= blocks;
  } else if (p.rank < 3 && !pools_large_blocks_whole(p)) {
    add_depth(p, &Strides::block, blocks);
  } else {
    p.blocks = blocks;
    p.batch *= blocks;
  }
  return p;
}

Problem with_batch_merged(Problem p) {
  const bool flat = p.indices == Indices::flat;
  if (p.batch < 2 || (flat && p.op == Op::unpool)) return p;
  const bool merges = p.flat.n * p.element_bytes <= kLargestItemBytes ||
                      (has_small_blocks(p) && p.axes[1].out * p.axes[2].out > 1);
  const bool restarts = merges && p.batch * p.flat.n < kNoIndex;
  if (p.layout == Layout::nchw && p.channels == 1 && p.op != Op::unpool) {
    // Lone planes need not follow one another, and each counts its flat indices from 0.
    for (Strides* strides : {&p.input, &p.output, &p.index}) strides->c = strides->n;
    p.flat.c = 0;
    p.channels = std::exchange(p.batch, 1);
  } else if (p.layout == Layout::nchw && (!flat || restarts) &&
             items_follow(p, &Strides::c, p.channels)) {
    if (flat) p.item_channels = p.channels;
    p.channels *= std::exchange(p.batch, 1);
  } else if (p.op != Op::unpool && p.blocks == 1 && merges) {
    if (p.rank == 3) drop_depth(p);
    if (p.rank == 3) return p;
    add_depth(p, &Strides::n, std::exchange(p.batch, 1));
    p.flat.spatial[0] = 0;
  }
  return p;
}

}  // namespace neonpool::detail
