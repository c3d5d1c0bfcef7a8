// Estimates of the cycles that a kernel takes for one item on Neoverse N1.
#pragma once

#include "kernels/src/per_isa/algorithms/table.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// The turns of inner loops, and the taps that they merge in all.
struct Turns {
  Int count = 0, taps = 0;
};
/// What a script does. A turn has a whole vector of outputs, less, or a lone pixel.
struct ScriptWork {
  Int calls = 0;
  Turns whole, part, lone;
};

/// The kernel must be able to compute the problem.
double cycles(const Problem& p, const Kernel* kernel);
double cycles(const Problem& p, const ScriptWork& work);

}  // namespace neonpool::detail::NEONPOOL_ISA
