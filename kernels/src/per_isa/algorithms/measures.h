// What predicates and estimates of cost count in a problem.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/src/per_isa/algorithms/picked.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/taps.h"

namespace neonpool::detail::NEONPOOL_ISA {

inline bool is_indexed(const Problem& p) { return kBuiltIndices && p.indices != Indices::none; }

/// The most taps that the problem's sums hold in 32 bits.
[[gnu::cold]] inline Int capacity_of(const Problem& p) {
  return with_reducer(p, []<class R>() { return Subtotal<R>::kCapacity; });
}

/// The real taps of an axis's windows in the mean. At a border they grow from the outermost
/// inwards.
inline double mean_taps(const Axis& axis) {
  const double most = real(min(axis.kernel, axis.extent));
  if (axis.adaptive) return std::min(most, 1 + real(axis.extent - 1) / real(axis.out));
  const double outermost = real(axis.window(0).count + axis.window(axis.out - 1).count) / 2;
  const double borders = real(axis.out - whole_windows(axis));
  return most - (most - outermost) * (borders / 2 + 1) / real(max(axis.out, 2));
}

inline double boxes_along(const Axis& axis) {
  if (!axis.adaptive) return real(min(axis.out - whole_windows(axis) + 1, axis.out));
  if (axis.period == 1 && axis.drift > 0) return real(2 * axis.drift - 1);
  const double breaks =
      2 * real(max(axis.drift, -axis.drift)) * (1 - real(axis.period) / real(axis.out));
  return std::min(real(axis.period) + breaks, real(axis.out));
}

/// The vectors that nchw_masked lists for a plane.
inline double masked_vectors(const Problem& p) {
  const double across = mean_taps(p.axes[0]) * mean_taps(p.axes[1]);
  const double lines = pools_whole_slices(p) ? 1 : across;
  return real(pixels(p, &Axis::out)) * lines *
         std::ceil(across / lines * mean_taps(p.axes[2]) / real(lanes_of(p)));
}

/// Narrow elements gain from a mask, since their lines fill the fewest vectors.
template <class R, class Whole>
inline constexpr bool kMasksLines =
    kFavoured<R> && sizeof(typename R::T) < 4 && sizeof(typename Whole::A) < 8;

/// Whether nchw_lines may read the lines of a window as one, with what lies between them.
inline bool masks_lines(const Problem& p) {
  return !NEONPOOL_FHM && is_gapless(p, p.input, &Axis::extent, 1) &&
         with_reducers(p, p.taps(), []<class R, class Whole>() { return kMasksLines<R, Whole>; });
}

/// Whether that pays for so many lines. All sizes are in bytes.
inline bool masking_pays(Int span, Int lines, Int line) {
  return lines > 1 && span >= kVectorBytes && span <= kTuning.lines_masked_vectors * kVectorBytes &&
         2 * span <= lines * (2 * kVectorBytes + max(line, kVectorBytes));
}

/// The vectors that it then reads for the largest window, or 0.
[[gnu::cold]] inline Int masked_span(const Problem& p) {
  if (!masks_lines(p) || p.axes[2].dilation != 1) return 0;
  Int span = 1, taps = 1, line = 1;
  for (int a = 0; a < 3; ++a) {
    line = min(p.axes[a].kernel, p.axes[a].extent);
    taps *= line;
    span += (min(p.axes[a].reach(), p.axes[a].extent) - 1) * p.input.spatial[a];
  }
  const Int size = p.element_bytes;
  return masking_pays(span * size, taps / line, line * size) ? ceil_div(span, lanes_of(p)) : 0;
}

/// The pixels that the second pass of `rows` picks at once, or 0.
inline Int picked_partials(const Problem& p) {
  const Int pixels = growth_of(p) == 1 && p.op != Op::l2 && picks(p) ? picked_pixels(p) : 0;
  return pixels >= kTuning.separable_least_picked ? pixels : 0;
}

}  // namespace neonpool::detail::NEONPOOL_ISA
