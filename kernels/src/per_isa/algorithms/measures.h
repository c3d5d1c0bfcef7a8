// What predicates and estimates of cost count in a problem.
#pragma once

#include <algorithm>

#include "kernels/src/per_isa/algorithms/picked.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {

inline bool is_indexed(const Problem& p) { return kBuiltIndices && p.indices != Indices::none; }

inline double pixel_of(const Problem& p) { return real(pixel_elements(p)); }

inline double count_of(const Problem& p, Int Axis::* extent) {
  return real(p.axes[0].*extent) * real(p.axes[1].*extent) * real(p.axes[2].*extent);
}

/// The most taps that the problem's reducer takes.
[[gnu::cold]] inline Int capacity_of(const Problem& p) {
  return with_reducer(p, []<class R>() { return R::kCapacity; });
}

/// The real taps of an axis's windows in the mean. At a border they grow from the outermost
/// inwards.
inline double mean_taps(const Axis& axis) {
  const double most = real(min(axis.kernel, axis.extent));
  if (axis.adaptive) return most;
  const double outermost = real(axis.window(0).count + axis.window(axis.out - 1).count) / 2;
  const double borders = real(axis.out - whole_windows(axis));
  return most - (most - outermost) * (borders / 2 + 1) / real(max(axis.out, 2));
}

inline double mean_taps(const Problem& p) {
  return mean_taps(p.axes[0]) * mean_taps(p.axes[1]) * mean_taps(p.axes[2]);
}

/// The outputs of an axis that share their window's shape with no neighbour.
inline double lone_outputs(const Axis& axis) {
  return real(axis.adaptive ? axis.out : axis.out - whole_windows(axis));
}

inline double boxes_along(const Axis& axis) {
  if (!axis.adaptive) return real(min(axis.out - whole_windows(axis) + 1, axis.out));
  const double breaks =
      2 * real(max(axis.drift, -axis.drift)) * (1 - real(axis.period) / real(axis.out));
  return std::min(real(axis.period) + breaks, real(axis.out));
}

inline double boxes_of(const Problem& p) {
  return boxes_along(p.axes[0]) * boxes_along(p.axes[1]) * boxes_along(p.axes[2]);
}

/// The pixels that the second pass of `rows` picks at once, or 0.
inline Int picked_partials(const Problem& p) {
  return growth_of(p) == 1 && p.op != Op::l2 && picks(p) && picked_pixels(p) > 2 ? picked_pixels(p)
                                                                                 : 0;
}

/// No channels where nchw_packed does not take the problem.
inline Packing packing_of([[maybe_unused]] const Problem& p) {
  if constexpr (NEONPOOL_HAS_NCHW_PACKED) {
    if (kNchwPacked.takes(p)) return packing(p);
  }
  return {};
}

/// Rough counts of instructions for one channel: of argmax, and of the cheapest kernel whose lanes
/// are windows with indices.
double argmax_cost(const Problem& p);
double indexed_windows_cost(const Problem& p);

}  // namespace neonpool::detail::NEONPOOL_ISA
