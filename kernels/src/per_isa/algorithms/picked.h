// Where boxes of small pixels at a stride take the loops that pick them.
#pragma once

#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/picking.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// The pixels that can be picked at once, if any.
[[gnu::noinline]] inline Int picked_pixels(const Problem& p) {
  const Int pixel = pixel_elements(p), bytes = pixel * p.element_bytes;
  const Int distance = p.axes[2].distance();
  if (distance < 2 || distance >= kPickedFrom || !results_follow(p, pixel) ||
      readable_bytes(p) == 0)
    return 0;
  return pickable_pixels(bytes, distance * bytes);
}

/// Whether the windows between the borders are picked.
[[gnu::noinline]] inline bool picks(const Problem& p) {
  return NEONPOOL_HAS_PICKED && !p.axes[2].adaptive && picked_pixels(p) > 1 &&
         whole_windows(p.axes[2]) > 1;
}

/// From a window's first tap to its last.
template <int K>
Int span_of(const Box<K>& box) {
  Int span = 0;
  for (const Loop<K>& loop : box.taps) span += (loop.count - 1) * loop.step[kLarge];
  return span;
}

/// The last offset into an item from which the first tap of a box's window may be picked.
template <int K>
Int last_pickable(const Problem& p, const Box<K>& box) {
  return readable_bytes(p) - 1 + kVectorBytes - kPickedFrom - span_of(box);
}

/// The pixels that a box picks at once. Below 2, it takes other loops.
template <int K>
[[gnu::noinline]] Int picked_pixels(const Problem& p, const Box<K>& box) {
  const Loop<K>& columns = box.outputs[2];
  if (!NEONPOOL_HAS_PICKED || columns.count < 2 ||
      columns.step[kSmall] != pixel_elements(p) * p.element_bytes)
    return 0;
  const Int pixels = picked_pixels(p);
  return pixels > 1 && last_pickable(p, box) >= 0 ? pixels : 0;
}

}  // namespace neonpool::detail::NEONPOOL_ISA
