// The inner loops of nhwc_direct, which other kernels use for their borders and their scripts.
#pragma once

#include "kernels/src/per_isa/loops/taps.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// The loops for a box of at most kMostListedTaps taps, with as many lanes as lie side by side.
/// It lists the taps in `hops`.
Work<Taps, 2> direct_work(const Job& job, const Box<2>& box, Int* hops);

void pool_directly(const Job& job, const Box<2>& box);
bool compute_directly(const Job& job);

/// For a kernel without a workspace. Tiles that are cut only for the sake of threads are joined
/// again, where the order of the taps changes no bit. With `one_loop`, a tile of any size has one
/// pass over each box, with its taps in the same order.
Strategy with_joins(const Problem& p, TileFunction compute, const Tiling& tiling,
                    bool one_loop = false);

}  // namespace neonpool::detail::NEONPOOL_ISA
