// Lanes that fill no vector can still take the loops for whole ones. Each place then reads into the
// input of the next places, and spills into their outputs, which are written later. Only the last
// few places need loops that keep to their lanes.
#pragma once

#include "kernels/src/per_isa/algorithms/picked.h"
#include "kernels/src/per_isa/loops/access.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// Whether pixels follow one another and gain from spilling. Some have loops of their own: small
/// blocks, parted channels, and pixels whose sums fit one register of several.
inline bool has_spilling_pixels(const Problem& p) {
  return p.channels < lanes_of(p) && !has_pixel_lanes(p) && !parts_channels(p) &&
         p.input.spatial[2] == p.channels && results_follow(p, p.channels) &&
         (growth_of(p) == 1 || growth_of(p) * p.channels > lanes_of(p));
}

/// Calls `visit(box)`, or if its pixels can spill along the width, for those that do and then for
/// the last columns. The first box has a vector of channels.
template <int K>
[[gnu::noinline]] void spill_pixels(const Problem& p, const Box<K>& box, BoxVisitor<K> visit) {
  const Loop<K>& columns = box.outputs[2];
  const Int pixel = p.channels * p.element_bytes;
  if (!has_spilling_pixels(p) || columns.step[kLarge] <= pixel || picked_pixels(p, box) > 1)
    return visit(box);
  const Int kept = unspillable(columns.count, columns.step[kSmall], pixel),
            spilling = columns.count - kept;
  if (spilling * box.outputs[1].count * box.outputs[0].count * box.real_taps() <
      kTuning.spill_least_taps)
    return visit(box);
  Box<K> part = box;
  part.outputs[2].count = spilling;
  part.channels.count = lanes_of(p);
  visit(part);
  part.origin = box.origin + columns.step * spilling;
  part.outputs[2].count = kept;
  part.channels.count = p.channels;
  visit(part);
}

/// For rows of so many `bytes` that all follow one another in the output, and whose windows lie in
/// an input without gaps. Returns the last rows, which it leaves.
template <class Pattern>
Nest<2> spill_rows(typename Sweeps<Pattern>::Sweep sweep, const Pattern& pattern, Nest<2> nest,
                   Int bytes) {
  auto& [first, second, third] = nest.loops;
  if (first.absorb(second) && !first.absorb(third)) std::swap(second, third);
  Int rows = first.count * second.count * third.count;
  const Int left = unspillable(rows, bytes, bytes);
  for (Loop<2>* loop : {&third, &second, &first}) {
    rows /= loop->count;
    const Int kept = ceil_div(left, rows);
    loop->count -= kept;
    if (loop->count > 0)
      sweep({.origin = nest.origin, .inner = first, .middle = second, .outer = third}, pattern);
    nest.origin = nest.origin + loop->step * std::exchange(loop->count, kept);
    if (kept > 1) break;
  }
  return nest;
}

}  // namespace neonpool::detail::NEONPOOL_ISA
