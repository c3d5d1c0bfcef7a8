// Windows at stride 1, after van Herk, Gil and Werman: k neighbouring windows all hold one pivot,
// so each is a suffix up to the pivot merged with a prefix after it. That is three merges for each
// output, whatever the window's size. A window merges only its own taps, so no sum cancels.
#pragma once

#include "kernels/src/per_isa/loops/access.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// One axis. Positions count from the first that the pass may read.
struct Scan {
  In input;
  Out output;
  Out suffixes;  ///< Room for `scan_bytes`.
  Int extent, kernel;
  Int start;  ///< Of the first window; negative in the padding.
  Int count;
  Int input_step, output_step;
};

/// A block for each tap but the pivot, after one that a pointer may reach.
inline Int scan_bytes(const Axis& axis) {
  return axis.kernel * kTuning.scan_block_vectors * kVectorBytes;
}

inline bool can_scan(const Axis& axis) {
  return axis.stride == 1 && axis.dilation == 1 && !axis.adaptive &&
         axis.kernel <= kTuning.scan_longest_kernel && !axis.has_empty_window();
}
static_assert(3 * kTuning.scan_longest_kernel <= kFloatSumTaps,
              "A sum is a chain along each axis.");

/// The windows that share one pivot.
struct Group {
  Int pivot;
  /// Before the pivot in the first window: the real taps that all the windows hold, the other real
  /// ones, and the padding at which later windows start.
  Int shared, before, padded;
  Int growing, level;  ///< The later windows that add a real tap, and those that add padding.
};

inline Group group_at(const Scan& scan, Int o) {
  const Int start = scan.start + o, end = start + scan.kernel;
  const Int pivot = min(end, scan.extent) - 1;
  const Int padded = max(-start, 0);
  const Int later = min(pivot - start, scan.count - o - 1);
  const Int growing = min(later, scan.extent - 1 - pivot);
  const Int before = max(later - padded, 0);
  return {.pivot = pivot,
          .shared = pivot - start - padded - before,
          .before = before,
          .padded = later - before,
          .growing = growing,
          .level = later - growing};
}

template <class R, template <int> class Block, int U>
NEONPOOL_FLATTEN void sweep_scan(const Walk<2>& walk, const Scan& given) {
  using A = typename R::A;
  constexpr Int kBlockBytes = U * kVectorBytes;
  const R reducer(Scaling{});
  Scan scan = given;
  auto from = access<Block<U>>(walk, kLarge), to = access<Block<U>>(walk, kSmall);
  Loop<2> inner = walk.inner;
  const Int back = -scan.input_step;
  for (Int o = 0; o < scan.count;) {
    Group group = group_at(scan, o);
    const In pivots = scan.input + group.pivot * scan.input_step;
    const Out outputs = scan.output + o * scan.output_step;
    for_each_line(walk, [&](Offsets<2> at) {
      for (Int i = inner.count; i != 0; --i, at = at + inner.step) {
        In tap = pivots + at[kLarge];
        Out out = outputs + at[kSmall], top = scan.suffixes + kBlockBytes;
        Vecs<A, U> suffix = from.fetch(reducer, tap, back);
        Vecs<A, U> prefix = R::kOp == Op::max ? suffix : Vecs<A, U>{};  // A sum has the pivot once.
        const auto save = [&] {
          store_each(top, suffix);
          top += kBlockBytes;
        };
        for (Int j = group.shared; j != 0; --j)
          suffix = R::merge(suffix, from.fetch(reducer, tap, back));
        for (Int j = group.before; j != 0; --j) {
          save();
          suffix = R::merge(suffix, from.fetch(reducer, tap, back));
        }
        for (Int j = group.padded; j != 0; --j) save();
        to.put(out, scan.output_step, reducer.finish(suffix));

        In saved = top - kBlockBytes;
        auto emit = [&] {
          Vecs<A, U> window = R::merge(prefix, load_step<A, U>(saved, -kBlockBytes));
          to.put(out, scan.output_step, reducer.finish(window));
        };
        tap = pivots + at[kLarge] + scan.input_step;
        for (Int j = group.growing; j != 0; --j) {
          prefix = R::merge(prefix, from.fetch(reducer, tap, scan.input_step));
          emit();
        }
        for (Int j = group.level; j != 0; --j) emit();
      }
    });
    o += 1 + group.growing + group.level;
  }
}

template <class R>
inline constexpr Sweeps<Scan> kScanSweeps = [] {
  constexpr int kBlock = kTuning.scan_block_vectors;
  Sweeps<Scan> sweeps{.lanes = kLanes<typename R::T>,
                      .block = kBlock,
                      .blocks = sweep_scan<R, Packed, kBlock>,
                      .single = sweep_scan<R, Packed, 1>};
  if constexpr (kBlock > 1) sweeps.spread = sweep_scan<R, Spread, kBlock>;
  return sweeps;
}();

}  // namespace neonpool::detail::NEONPOOL_ISA
