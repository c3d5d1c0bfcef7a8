// Channels last, windows that share some columns with each neighbour and none with both, such as
// 5x5 at stride 3. The shared columns are merged once, and stay in registers for the next window.
#include "kernels/src/per_isa/algorithms/direct.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// A row of windows. Its taps are those that each window adds, column by column: first its own, and
/// then those that it shares with the next.
struct Row {
  Taps taps;
  Int own;
  Loop<2> windows;
};

/// Each place of the walk is a whole row.
template <class R, int U>
NEONPOOL_FLATTEN void sweep_rows(const Walk<2>& walk, const Row& row) {
  R reducer(row.taps.scaling);
  const Packed<U> block{};
  const Int *own = row.taps.hops, *shared = own + row.own, *end = own + row.taps.count;
  const Loop<2> windows = row.windows;
  for_each_line(walk, [&](Offsets<2> at) {
    for (Int i = walk.inner.count; i > 0; --i, at = at + walk.inner.step) {
      In tap = row.taps.input + at[kLarge];
      Out out = row.taps.output + at[kSmall];
      const auto merge_taps = [&](auto merged, const Int* hop, const Int* last) {
        for (; hop != last; tap += *hop++) merged = R::merge(merged, block.fetch(reducer, tap, 0));
        return merged;
      };
      const auto merge_shared = [&] {
        return merge_taps(block.fetch(reducer, tap, *shared), shared + 1, end);
      };
      auto carried = merge_shared();
      for (Int left = windows.count; left > 0; --left) {
        auto first = merge_taps(carried, own, shared);
        carried = merge_shared();
        put_finished(block, reducer, out, windows.step[kSmall], R::merge(first, carried));
      }
    }
  });
}

template <class R>
constexpr Sweeps<Row> kSweeps{.lanes = kLanes<typename R::T>,
                              .block = block_for<R>(1),
                              .blocks = sweep_rows<R, block_for<R>(1)>,
                              .single = sweep_rows<R, 1>};

void pool_rows(const Job& job, const Box<2>& box) {
  const Problem& p = job.problem;
  const Axis& width = p.axes[2];
  const auto& [planes, rows, columns] = box.taps;
  Int hops[kMostListedTaps];
  const Int* end =
      list_hops(Loop<2>{.count = width.stride, .step = columns.step}, planes, rows, hops);
  const Row row{.taps = {.input = job.input,
                         .output = job.output,
                         .scaling = scaling(p, box.real_taps(), box.divisor()),
                         .count = end - hops,
                         .hops = hops},
                .own = (2 * width.stride - width.kernel) * planes.count * rows.count,
                .windows = box.outputs[2]};
  cover(
      *with_reducer(p, []<class R>() { return &kSweeps<Unordered<R>>; }), row,
      Nest<2>{
          .origin = box.origin, .lanes = box.channels, .loops = {box.outputs[1], box.outputs[0]}});
}

bool compute(const Job& job) {
  for_each_real_box(job, [&](const Box<2>& box) {
    if (box.taps[2].count < job.problem.axes[2].kernel) return pool_directly(job, box);
    pool_rows(job, box);
  });
  return true;
}

[[gnu::cold]] bool supports(const Problem& p) {
  const Axis& width = p.axes[2];
  const Int shared = width.kernel - width.stride;
  if (!has_small_sums(p) || width.adaptive || width.dilation != 1 || shared > width.stride ||
      p.taps() > kMostListedTaps || p.taps() < kTuning.overlap_least_taps)
    return false;
  const double spared = real(whole_windows(width) - 1) * real(shared);
  return shared > 0 && p.channels >= kTuning.block_vectors * lanes_of(p) &&
         spared >= kTuning.overlap_least_spared * real(width.out) * real(width.kernel);
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  return with_joins(p, compute, vector_tiling(p), has_whole_blocks(p));
}

}  // namespace

constinit const Kernel kNhwcOverlap{
    .name = "nhwc_overlap", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
