// One axis of the ladder kernel at stride 1: a scan, whose cost does not grow with the window.
// Where a position fills no vector, lines are transposed so that they lie side by side.
#pragma once

#include "kernels/src/per_isa/algorithms/ladder_axis.h"

namespace neonpool::detail::NEONPOOL_ISA {

enum class Scanning { none, straight, transposed };

/// It holds for every tile that keeps the granules of `keep_scans_wide`.
Scanning scanning(const Problem& p, int a);

/// Sets the granules with which each tile has a vector of lanes for its scans.
void keep_scans_wide(const Problem& p, Tiling& tiling);

/// Enough for any scanned axis.
Int suffix_room(const Problem& p);

/// `scratch` is one more of the ladder's buffers.
void scan_windows(const LadderSteps& steps, const LadderAxis& work, LadderBuffers& buffers,
                  Out scratch, Out suffixes);

}  // namespace neonpool::detail::NEONPOOL_ISA
