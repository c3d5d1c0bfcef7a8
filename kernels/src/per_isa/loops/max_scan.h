// Scans for max, which may merge a tap twice.
#pragma once

#include "kernels/src/per_isa/loops/scan.h"
#include "kernels/src/per_isa/loops/taps.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// For windows of five taps, as in YOLO's pyramids, the taps stay in registers. Each pair of
/// them is merged once, and serves four windows. Padding repeats the edge.
template <class R, class Block>
class FiveTaps {
 public:
  NEONPOOL_FLATTEN static void sweep(const Walk<2>& walk, const Scan& scan) {
    FiveTaps line(walk, scan);
    Loop<2> inner = walk.inner;
    const In first = scan.input + max(scan.start, 0) * scan.input_step;
    for_each_line(walk, [&](Offsets<2> at) {
      for (Int i = inner.count; i != 0; --i, at = at + inner.step)
        line.pool(scan, first + at[kLarge], scan.output + at[kSmall]);
    });
  }

 private:
  using Partials = Vecs<typename R::A, Block::kVectors>;

  NEONPOOL_INLINE FiveTaps(const Walk<2>& walk, const Scan& scan)
      : from_(singly(access<Block>(walk, kLarge))),
        to_(access<Block>(walk, kSmall)),
        input_step_(scan.input_step),
        output_step_(scan.output_step),
        next_line_(walk.inner.step[kLarge]),
        at_end_(scan.start + scan.count + 5 - scan.extent) {}

  NEONPOOL_INLINE void pool(const Scan& scan, In tap, Out out) {
    const u64 start = scan.start, last = scan.extent - 1;
    Partials a = fetch(tap, start < last), pair = fetch(tap, start + 1 < last);
    Partials b = fetch(tap, start + 2 < last), odd = fetch(tap, start + 3 < last), other = b;
    pair = R::merge(pair, b);
    Int left = scan.count;
    while (emit_two(tap, out, left, odd, a, pair, other) &&
           emit_two(tap, out, left, odd, b, other, pair)) {
    }
  }

  NEONPOOL_INLINE Partials fetch(In& tap, bool moves_on) const {
    prefetch<Block::kVectors>(tap + next_line_);
    return from_.fetch(R(Scaling{}), tap, moves_on ? input_step_ : 0);
  }

  /// Returns whether windows are left. The first has the taps `oldest`, two in `front`, `odd` and a
  /// new one.
  NEONPOOL_INLINE bool emit_two(In& tap, Out& out, Int& left, Partials& odd, Partials& oldest,
                                Partials front, Partials& back) const {
    Partials three = R::merge(oldest, front);
    oldest = fetch(tap, left > at_end_);
    back = R::merge(odd, oldest);
    to_.put(out, output_step_, R(Scaling{}).finish(R::merge(three, back)));
    if (--left == 0) return false;
    odd = fetch(tap, left > at_end_);
    to_.put(out, output_step_, R(Scaling{}).finish(R::merge(R::merge(front, back), odd)));
    return --left != 0;
  }

  decltype(singly(Block{})) from_;  ///< GCC would copy what a load of several registers brings.
  Block to_;
  Int input_step_, output_step_, next_line_;
  Int at_end_;  ///< The windows that hold the last position.
};

template <class R>
const Sweeps<Scan>& max_scan_sweeps(const Axis& axis) {
  if constexpr (kUnrolled<R>) {
    static constexpr Sweeps<Scan> kFive{
        .lanes = kLanes<typename R::T>,
        .block = kTuning.scan_block_vectors,
        .blocks = FiveTaps<R, Packed<kTuning.scan_block_vectors>>::sweep,
        .single = FiveTaps<R, Packed<1>>::sweep,
        .spread = FiveTaps<R, Spread<kTuning.scan_block_vectors>>::sweep};
    if (axis.kernel == 5) return kFive;
  }
  return kScanSweeps<R>;
}

/// Whether windows are flat, have enough taps to repay two passes, and can be scanned.
inline bool has_scannable_windows(const Problem& p) {
  return p.taps() >= kTuning.scan_least_taps && p.axes[0].kernel == 1 &&
         !p.axes[0].has_empty_window() && can_scan(p.axes[1]) && can_scan(p.axes[2]);
}

/// Cuts rows and columns so that the first pass leaves about so many `pixels`, each row with a
/// `gap` of further ones. Returns how many it leaves at most.
///
/// That pass repeats the columns that neighbouring tiles share, and a tile of few rows repeats its
/// suffixes: aim for a window's height, then take all the width that fits.
[[gnu::cold]] inline Int fit_scans(const Problem& p, Int pixels, Int gap, Tiling& tiling) {
  const Axis &height = p.axes[1], &width = p.axes[2];
  const Int rows = min(height.out, height.kernel);
  tiling.spatial[2].limit(outputs_within(width, max(pixels / rows, 2 * width.kernel)));
  const Int pitch = input_length(width, tiling.spatial[2].longest()) + gap;
  if (height.kernel * pitch <= pixels) tiling.spatial[1].granule = height.kernel;
  tiling.spatial[1].limit(pixels / pitch);
  return tiling.spatial[1].longest() * pitch;
}

}  // namespace neonpool::detail::NEONPOOL_ISA
