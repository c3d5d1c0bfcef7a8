// Global max with indices, for threads that share a window: another kernel finds the winner of each
// slab, and the first of the highest wins.
#include "kernels/src/per_isa/algorithms/argmax.h"
#include "kernels/src/per_isa/algorithms/slabs.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// A slab keeps an index for each channel, and then as many words for the values.
constexpr Int kWinnerBytes = 8;

/// The winners' indices count taps from the start of the slab.
void pool_slab(const Job& job, TileFunction pool, Range taps) {
  const Out winners = results_of(job, job.slab);
  const Range channels = job.tile.channels;
  Problem p = job.problem;
  p.indices = Indices::kernel;
  p.channels = channels.size();
  p.axes = {{{}, {}, {.extent = taps.size(), .kernel = taps.size(), .stride = taps.size()}}};
  p.input.spatial[2] = pixel_elements(job.problem);
  p.output = p.index = {.c = 1};
  const Int first = channels.begin * p.input.c + taps.begin * p.input.spatial[2];
  pool({.problem = p,
        .strategy = job.strategy,
        .tile = {.channels = {0, p.channels}, .spatial = job.tile.spatial},
        .input = job.input + first * p.element_bytes,
        .output = winners + 4 * p.channels,
        .output_indices = winners});
}

template <Type kType>
NEONPOOL_FLATTEN void merge(const Job& job, const Cut& slabs) {
  using R = Max<kType, false>;
  using T = typename R::T;
  const Problem& p = job.problem;
  const Int channels = job.tile.channels.size();
  for (Int i = 0, c = job.tile.channels.begin; i < channels; ++i, ++c) {
    const auto value = [&](Int slab) {
      return load_one<T>(results_of(job, slab) + 4 * channels + i * sizeof(T));
    };
    const auto key = [&](Int slab) { return R::lift_with_one_nan(value(slab)).v[0][0]; };
    Int best = 0;
    for (Int slab = 1; slab < slabs.pieces; ++slab) {
      if (key(slab) > key(best)) best = slab;
    }
    Int label = slabs.piece(best).begin + load_one<u32>(results_of(job, best) + 4 * i).v[0][0];
    if (p.indices == Indices::flat)
      label = job.first_label + c * p.flat.c + label * p.flat.spatial[2];
    store_one(job.output + c * p.output.c * sizeof(T), value(best));
    store_one(job.output_indices + c * p.index.c * 4, splat<u32>(label));
  }
}

}  // namespace

bool pool_indexed_slabs(const Job& job, TileFunction pool) {
  if (job.partials == nullptr) return pool(job);
  const Cut slabs{.extent = job.problem.taps(), .pieces = job.strategy.slabs.count};
  if (merges_slabs(job)) {
    with_type(job.problem.type, [&]<Type kType>() { merge<kType>(job, slabs); });
  } else {
    pool_slab(job, pool, slabs.piece(job.slab));
  }
  return true;
}

[[gnu::cold]] Slabs indexed_slabs(const Problem& p) {
  Slabs slabs = p.layout == Layout::nhwc ? plan_striped_slabs(p) : plan_slabs(p, 1, 1, p.taps());
  slabs.bytes = slabs.tiling.channels.longest() * kWinnerBytes;
  return slabs;
}

}  // namespace neonpool::detail::NEONPOOL_ISA
