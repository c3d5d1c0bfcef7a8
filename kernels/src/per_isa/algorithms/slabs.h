// What the kernels that cut windows into `Slabs` share.
#pragma once

#include "kernels/src/per_isa/algorithms/accumulator.h"
#include "kernels/src/per_isa/algorithms/table.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// For a kernel that could cut each window into at most `taps` slabs, and whose tiles can part the
/// channels at multiples of `granule`. Each has `least` granules or up to twice that, or exactly
/// one. It leaves the bytes to that kernel.
[[gnu::cold]] inline Slabs plan_slabs(const Problem& p, Int granule, Int least, Int taps) {
  const Int granules = p.channels / granule;
  // The last piece of the channels may be nearly two granules.
  if (!pools_whole_items(p) || (p.tile_bytes == 0 && !are_too_few(p, p.batch * granules / 2)))
    return {};
  Tiling tiling = whole_item(p);
  Cut& channels = tiling.channels;
  channels.granule = granule;
  if (least == 1) channels.pieces = granules;
  while (2 * channels.pieces * least <= granules) channels.pieces *= 2;
  return {.count = slab_count(p, channels.pieces, taps), .tiling = tiling};
}

/// The same with tiles of whole cache lines, where vectors run along the channels.
[[gnu::cold]] inline Slabs plan_striped_slabs(const Problem& p) {
  return plan_slabs(p, min(lanes_of(p), p.channels),
                    p.tile_bytes > 0 ? 1 : kTuning.slab_least_vectors, p.taps());
}

/// Only sums of floats depend on the order, so a lone thread takes all else as one slab.
inline Int slabs_alone(const Problem& p, const Slabs& slabs) {
  return p.op == Op::max || p.quantized ? 1 : slabs.count;
}

/// Where threads share the window.
inline Out results_of(const Job& job, Int slab) {
  return job.partials + slab * job.strategy.slabs.bytes;
}

inline bool merges_slabs(const Job& job) { return job.slab == job.strategy.slabs.count; }

/// Does a job's share of a window of these taps, and returns its totals, or null if they are not
/// complete. `sum(taps, first)` returns the `bytes` of a slab; those of the first must stay.
template <class F>
NEONPOOL_INLINE Out sum_slabs(const Job& job, Int taps, Int bytes, F sum) {
  const bool shared = job.partials != nullptr;
  const Slabs& slabs = job.strategy.slabs;
  if (slabs.count == 1) [[likely]]
    return sum(Range{0, taps}, true);
  const Cut cut{.extent = taps, .pieces = shared ? slabs.count : slabs_alone(job.problem, slabs)};
  if (shared && !merges_slabs(job)) {
    std::memcpy(results_of(job, job.slab), sum(cut.piece(job.slab), true), bytes);
    return nullptr;
  }
  const auto results = [&](Int slab) {
    return shared ? results_of(job, slab) : sum(cut.piece(slab), slab == 0);
  };
  const Out totals = results(0);
  const auto merge = accumulator_steps(job.problem).merge;
  for (Int slab = 1; slab < cut.pieces; ++slab) merge(totals, totals, results(slab), bytes, 1);
  return totals;
}

}  // namespace neonpool::detail::NEONPOOL_ISA
