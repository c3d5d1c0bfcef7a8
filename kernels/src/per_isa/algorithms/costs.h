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

bool ladder_pays(const Problem& p);

/// The turns of inner loops, and the taps that they merge in all.
struct Turns {
  Int count = 0, taps = 0;
};
/// What a script does. A turn has a whole vector of outputs, less, or a lone pixel.
struct ScriptWork {
  Int calls = 0;
  Turns whole, part, lone;
};

/// Whether a problem is small enough to have a script.
bool is_tiny(const Problem& p);
/// Beside the kernel that would take the problem otherwise.
bool script_pays(const Problem& p, const ScriptWork& work);

/// The same for nchw_masked, if its table is small enough.
bool masks_pay(const Problem& p);

/// The same for picked.
bool picking_pays(const Problem& p);

/// Whether max with indices gains from transposing so many channels at a time.
bool packing_indices_pays(const Problem& p, Int channels);

/// Whether nchw_scan beats transposing, if it leaves this gap between rows, and merges so many
/// taps in its rungs and in its last pass.
bool row_scan_pays(const Problem& p, Int gap, Int rung_taps, Int last_taps);

/// Whether argmax_lines beats the kernels whose lanes are windows.
bool indexed_lines_pay(const Problem& p);

}  // namespace neonpool::detail::NEONPOOL_ISA
