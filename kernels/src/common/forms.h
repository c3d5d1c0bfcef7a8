// Forms of a problem that do the same work and suit the kernels better.
#pragma once

#include "kernels/src/common/problem.h"

namespace neonpool::detail {

/// A packed layout as channels last, with its blocks as batch items or as a depth axis. Unpooling
/// stays packed where it has filler to pass over, or no axis to spare for flat indices.
Problem with_blocks_unpacked(Problem problem);

/// The same work as one batch item, so that small items share their set-up and fill vectors
/// together: as more channels where those come first, and else as a depth axis.
Problem with_batch_merged(Problem problem);

/// Whether the outputs along a row lie `elements` apart, and their indices too.
[[gnu::always_inline]] inline bool results_follow(const Problem& p, Int elements) {
  return p.output.spatial[2] == elements &&
         (p.indices == Indices::none || p.index.spatial[2] == elements);
}

/// Channels last, in gapless pixels of 4 or 8 channels and at most 8 bytes: what is left of a
/// packed layout whose blocks fill no vector.
bool has_small_blocks(const Problem& p);

}  // namespace neonpool::detail
