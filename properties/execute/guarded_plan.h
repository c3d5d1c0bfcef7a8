// The library's own kernels, run in a way that shows more than a plain call would.
#pragma once

#include "properties/execute/monitor.h"

namespace poolcheck {

/// Multiples of this count are real threads, on OpenMP.
inline constexpr int kRealThreads = 8;
/// Other multiples of this go through `run_on`, whose tasks can share a window.
inline constexpr int kPooledThreads = 3;

/// The plan has the placement's tiles, and a poisoned workspace that ends at a guard page. Other
/// counts of threads become parts that run one after another, the last first. A part that depends
/// on another then fails every time, and so can be shrunk.
neonpool::Result<Runner> prepare_guarded(const neonpool::KernelInfo& row,
                                         const Description& description, const Placement& placement,
                                         Monitor& monitor);

}  // namespace poolcheck
