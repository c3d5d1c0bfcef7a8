// Estimates of cost, for the kernels whose predicates cannot go by the shape alone.
#pragma once

#include "kernels/src/per_isa/simd/base.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// The outermost axis that does more than hand its positions on.
inline int first_axis(const Problem& p) {
  const auto is_idle = [](const Axis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.out == axis.extent && axis.pad_begin == 0;
  };
  if (!is_idle(p.axes[0])) return 0;
  return is_idle(p.axes[1]) ? 2 : 1;
}

/// The most real taps that a window has.
inline Int most_real_taps(const Problem& p) {
  const auto along = [&](int a) { return min(p.axes[a].kernel, p.axes[a].extent); };
  return along(0) * along(1) * along(2);
}

bool ladder_pays(const Problem& p);
bool gathering_pays(const Problem& p);

/// Whether max with indices gains from transposing so many channels at a time.
bool packing_indices_pays(const Problem& p, Int channels);

}  // namespace neonpool::detail::NEONPOOL_ISA
