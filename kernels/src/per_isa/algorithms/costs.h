// Choices by estimates of cost, for the kernels whose predicates cannot go by the shape alone.
#pragma once

#include "kernels/src/per_isa/algorithms/cycles.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// Beside the kernel that would take the problem otherwise, whose estimate is multiplied by
/// `doubt`.
bool is_cheapest(const Problem& p, const Kernel& kernel, double doubt = 1);

/// Whether a problem is small enough to have a script.
bool is_tiny(const Problem& p);
/// `is_cheapest` for a script.
bool script_pays(const Problem& p, const ScriptWork& work);

/// Whether nchw_scan beats transposing, if it leaves this gap between rows, and merges so many
/// taps in its rungs and in its last pass.
bool row_scan_pays(const Problem& p, Int gap, Int rung_taps, Int last_taps);

}  // namespace neonpool::detail::NEONPOOL_ISA
