// What argmax lends to other kernels.
#pragma once

#include "kernels/src/per_isa/loops/labels.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// A window, its labels, and the tensors that it slides over.
struct IndexedTaps {
  In input;
  Out output, indices;
  Labels labels;
  Loop<4> taps[3];
  /// For the fast loops: the listed taps, `Taps::readable`, and where to report a NaN.
  const Int *hops, *end;
  Int readable;
  bool* met_nan;
};

/// The fastest loops for a box. They list its taps in `hops`, up to kMostNumberedTaps, and a NaN
/// can mislead them. With null for `hops` they are slower, and right for any values.
Work<IndexedTaps, 4> argmax_work(const Job& job, Box<4> box, Int* hops);

void pool_with_indices(const Job& job, const Box<4>& box);
bool compute_argmax(const Job& job);

/// A kernel with these slabs must compute through `pool_indexed_slabs`.
Slabs indexed_slabs(const Problem& p);
bool pool_indexed_slabs(const Job& job, TileFunction pool);

}  // namespace neonpool::detail::NEONPOOL_ISA
