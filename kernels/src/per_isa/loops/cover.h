// Covers a nest of loops with whole vectors: blocks of several where they fit, and a last vector
// that overlaps its neighbour instead of reading past the end.
#pragma once

#include <utility>

#include "kernels/src/per_isa/loops/boxes.h"
#include "kernels/src/per_isa/tuning.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// Outputs to compute: `lanes` goes along the vector, and `loops` around it, innermost first.
template <int K>
struct Nest {
  Offsets<K> origin;
  Loop<K> lanes;
  Loop<K> loops[3];
};

/// The nest of a box with the lanes along its channels, or along its width.
template <int K>
Nest<K> along_channels(const Box<K>& box) {
  return {.origin = box.origin,
          .lanes = box.channels,
          .loops = {box.outputs[2], box.outputs[1], box.outputs[0]}};
}
template <int K>
Nest<K> along_width(const Box<K>& box) {
  return {.origin = box.origin,
          .lanes = box.outputs[2],
          .loops = {box.outputs[1], box.outputs[0], box.channels}};
}

/// With the lanes along whichever of the two is contiguous.
template <int K>
Nest<K> along_memory(const Problem& p, const Box<K>& box) {
  return p.layout == Layout::nhwc ? along_channels(box) : along_width(box);
}

/// Along the width with a whole pixel in each lane, for either layout.
template <int K>
Nest<K> along_pixels(const Problem& p, const Box<K>& box) {
  Nest<K> nest = along_width(box);
  if (p.layout == Layout::nhwc) nest.loops[2].count = 1;
  return nest;
}

/// For loops that gather their lanes: along whichever of the four directions is longest.
template <int K>
Nest<K> along_longest(const Box<K>& box) {
  Nest<K> nest = along_width(box);
  if (nest.lanes.absorb(nest.loops[0]) && nest.lanes.absorb(nest.loops[1])) {
    nest.lanes.absorb(nest.loops[2]);
  }
  for (Loop<K>& loop : nest.loops) {
    if (loop.count > nest.lanes.count) std::swap(loop, nest.lanes);
  }
  return nest;
}

/// What one call of an inner loop visits. Each place is a block of vectors.
template <int K>
struct Walk {
  Offsets<K> origin;
  Loop<K> inner, middle, outer;
  /// The distance between the vectors of a Spread block, or between gathered lanes.
  Offsets<K> gap;
  /// For a block that is shorter than a vector: its lanes.
  Int lanes = 0;
};

/// Calls `line(offsets)` for each turn of the walk's outer and middle loops.
template <int K, class F>
NEONPOOL_INLINE void for_each_line(const Walk<K>& walk, F line) {
  Loop<K> middle = walk.middle;
  Offsets<K> row = walk.origin;
  for (Int i = walk.outer.count; i > 0; --i, row = row + walk.outer.step) {
    Offsets<K> at = row;
    Int j = middle.count;
    do {
      line(at);
      at = at + middle.step;
    } while (--j != 0);
  }
}

/// Calls `visit(offsets)` for each single output of a nest.
template <int K, class F>
void for_each_output(const Nest<K>& nest, F visit) {
  for_each_line(Walk<K>{.origin = nest.origin, .middle = nest.loops[1], .outer = nest.loops[2]},
                [&](Offsets<K> start) {
                  for_each_line(
                      Walk<K>{.origin = start, .middle = nest.lanes, .outer = nest.loops[0]},
                      visit);
                });
}

/// The inner loops of one algorithm for one type. Pattern tells them the tensors and the window.
template <class Pattern, int K = 2>
struct Sweeps {
  using Sweep = void (*)(const Walk<K>&, const Pattern&);

  int lanes;     ///< In a vector.
  int block;     ///< The vectors that `blocks` and `spread` take at once.
  Sweep blocks;  ///< Neighbouring vectors.
  Sweep single;
  Sweep spread = nullptr;  ///< Optional: one vector each from neighbouring places of a loop.
  Sweep shorter[2] = {};   ///< Optional: two and three neighbouring vectors.
};

/// For a loop that has no blocks, and takes `lanes` at a time.
template <class Pattern, int K>
constexpr Sweeps<Pattern, K> without_blocks(Int lanes,
                                            void (*sweep)(const Walk<K>&, const Pattern&)) {
  return {.lanes = static_cast<int>(lanes), .block = 1, .blocks = sweep, .single = sweep};
}

/// The arguments of `cover_any`.
template <class Pattern, int K>
struct Work {
  Sweeps<Pattern, K> sweeps;
  Pattern pattern;
  Nest<K> nest;
  bool partial = false;  ///< Whether the loops can leave lanes unused, which makes them slower.
};

/// Joins loops that continue each other, and moves those that run once to the outside.
template <int K>
[[gnu::noinline]] void simplify(Nest<K>& nest) {
  auto& [first, second, third] = nest.loops;
  if (first.absorb(second)) {
    if (!first.absorb(third)) std::swap(second, third);
  } else {
    second.absorb(third);
  }
  if (first.count > 1 && nest.lanes.step * nest.lanes.count == first.step) {
    nest.lanes.count *= first.count;
    first = second;
    second = third;
    third.count = 1;
  }
  // Each turn of the third loop is a call.
  if (first.count * second.count < kTuning.shortest_call && third.count > second.count)
    std::swap(second, third);
  if (first.count < kTuning.shortest_inner_loop && second.count > first.count)
    std::swap(first, second);
}

/// The bytes of a part of a tensor in memory order, with lanes as long as its gaps allow.
inline Nest<1> nest_of(const Problem& p, const Tile& part, const Strides& strides, Int size) {
  Offsets<1> origin;
  const auto loop = [&](Range range, Int stride) {
    origin.at[0] += range.begin * stride * size;
    return Loop<1>{.count = range.size(), .step = {{stride * size}}};
  };
  const auto spatial = [&](int a) { return loop(part.spatial[a], strides.spatial[a]); };
  const Loop<1> channels = loop(part.channels, strides.c);
  const Loop<1> depth = spatial(0), height = spatial(1), width = spatial(2);
  Nest<1> nest =
      p.layout == Layout::nhwc
          ? Nest<1>{.origin = origin, .lanes = channels, .loops = {width, height, depth}}
          : Nest<1>{.origin = origin, .lanes = width, .loops = {height, depth, channels}};
  simplify(nest);
  return nest;
}

inline Nest<1> output_nest(const Problem& p, const Tile& part) {
  return nest_of(p, part, p.output, p.element_bytes);
}

/// Covers lanes `done` and up, for one turn of the third loop, with vectors that are not in blocks.
template <class Pattern, int K>
void cover_rest(const Sweeps<Pattern, K>& sweeps, const Pattern& pattern, const Nest<K>& nest,
                Int done) {
  const Loop<K>&lanes = nest.lanes, &first = nest.loops[0], &second = nest.loops[1];
  while (done < lanes.count) {
    const Int rest = lanes.count - done;
    // The fewest vectors that finish the lanes in one go, if there is a loop for that many.
    Int vectors = ceil_div(rest, sweeps.lanes);
    if (vectors * sweeps.lanes > lanes.count) --vectors;
    typename Sweeps<Pattern, K>::Sweep several = nullptr;
    if (vectors > 1 && vectors < sweeps.block) several = sweeps.shorter[vectors - 2];
    if (several == nullptr && 2 * vectors > sweeps.block &&
        lanes.count >= Int{sweeps.block} * sweeps.lanes) {
      several = sweeps.blocks;
      vectors = sweeps.block;
    }
    const Int width = (several != nullptr ? vectors : 1) * sweeps.lanes;
    const Int start = rest < width ? lanes.count - width : done;
    Walk<K> walk{.origin = nest.origin + lanes.step * start,
                 .inner = first,
                 .middle = second,
                 .gap = lanes.step,
                 .lanes = sweeps.lanes};
    done = start + width;
    if (several != nullptr) {
      several(walk, pattern);
      continue;
    }
    if (sweeps.spread != nullptr && first.count >= sweeps.block) {
      const Int groups = first.count / sweeps.block;
      walk.gap = first.step;
      walk.inner = {.count = groups, .step = first.step * sweeps.block};
      sweeps.spread(walk, pattern);
      walk.origin = walk.origin + walk.inner.step * groups;
      walk.inner = {.count = first.count - groups * sweeps.block, .step = first.step};
      if (walk.inner.count == 0) continue;
      if (walk.inner.count < second.count) std::swap(walk.inner, walk.middle);
    }
    sweeps.single(walk, pattern);
  }
}

/// Computes every output of the nest. Its lanes must fill at least one vector.
template <class Pattern, int K>
[[gnu::noinline]] void cover(const Sweeps<Pattern, K>& sweeps, const Pattern& pattern,
                             Nest<K> nest) {
  simplify(nest);
  const auto& [first, second, third] = nest.loops;
  const Int width = Int{sweeps.block} * sweeps.lanes;
  Loop<K> across{.count = nest.lanes.count / width, .step = nest.lanes.step * width};
  for (Int i = 0; i < third.count; ++i, nest.origin = nest.origin + third.step) {
    if (across.count == 1) {
      sweeps.blocks({.origin = nest.origin,
                     .inner = first,
                     .middle = second,
                     .gap = nest.lanes.step,
                     .lanes = sweeps.lanes},
                    pattern);
    } else if (across.count > 1) {
      sweeps.blocks({.origin = nest.origin,
                     .inner = across,
                     .middle = first,
                     .outer = second,
                     .gap = nest.lanes.step,
                     .lanes = sweeps.lanes},
                    pattern);
    }
    if (across.count * width < nest.lanes.count) {
      cover_rest(sweeps, pattern, nest, across.count * width);
    }
  }
}

/// The same for loops that heed `Walk::lanes`, and so can take less than a vector.
template <class Pattern, int K>
void cover_any(Sweeps<Pattern, K> sweeps, const Pattern& pattern, const Nest<K>& nest) {
  if (nest.lanes.count < sweeps.lanes) sweeps.lanes = static_cast<int>(nest.lanes.count);
  cover(sweeps, pattern, nest);
}

}  // namespace neonpool::detail::NEONPOOL_ISA
