// The steps of unpool_scatter, which unpool_tiled falls back on.
#pragma once

#include "kernels/src/common/kernel.h"
#include "kernels/src/common/pixels.h"
#include "kernels/src/per_isa/simd/base.h"

namespace neonpool::detail::NEONPOOL_ISA {

// A zone is a stretch of the output, given by its ends. A flat index may name any place, so whoever
// owns a zone has to look through all indices for those that name it.

/// Sets a box of the output to real zero.
void clear_output(const Job& job, const Tile& box);

/// Whether no flat index in a stretch of the values names a place in the zone.
bool avoids(const Job& job, Range values, const Tile& zone);

/// A stretch of the values that holds `own`, and all whose flat indices name the zone.
Range values_naming(const Job& job, Range own, const Tile& zone);

/// Stores a box of the values at their indices, in memory order, where those lie in the zone. False
/// for a bad index.
bool scatter_values(const Job& job, const Tile& values, const Tile& zone);

/// The same for a stretch of them.
bool scatter_stretch(const Job& job, Range values, const Tile& zone);

/// All of the smaller tensor, or of the larger.
inline Tile all_of(const Problem& p, Int Axis::* extent) {
  return {.channels = {0, p.channels},
          .spatial = {{{0, p.axes[0].*extent}, {0, p.axes[1].*extent}, {0, p.axes[2].*extent}}}};
}

}  // namespace neonpool::detail::NEONPOOL_ISA
