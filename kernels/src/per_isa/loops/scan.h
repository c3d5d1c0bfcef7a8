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

/// The windows that share one pivot. Each adds a real tap after it, unless the pivot is the last.
struct Group {
  Int pivot;
  Int shared;  ///< The real taps before the pivot that all the windows hold.
  /// The windows after the first: those that start in the padding or at its end, and the others.
  Int padded, shorter;
};

inline Group group_at(const Scan& scan, Int o) {
  const Int start = scan.start + o, pivot = min(start + scan.kernel, scan.extent) - 1;
  const Int after = scan.extent - 1 - pivot;
  const Int later = min(min(pivot - start, scan.count - o - 1), after > 0 ? after : scan.kernel);
  const Int padded = min(max(-start, 0), later), shorter = later - padded;
  return {.pivot = pivot,
          .shared = pivot - max(start, 0) - shorter,
          .padded = padded,
          .shorter = shorter};
}

template <class R, template <int> class Block, int U>
NEONPOOL_FLATTEN void sweep_scan(const Walk<2>& walk, const Scan& given) {
  using A = typename R::A;
  constexpr Int kBlockBytes = U * kVectorBytes;
  const R reducer(Scaling{});
  Scan scan = given;
  auto from = access<Block<U>>(walk, kLarge), to = access<Block<U>>(walk, kSmall);
  // For results that live on, which a load or store of several registers would copy.
  auto first = singly(from), each = singly(to);
  Loop<2> inner = walk.inner;
  const Int back = -scan.input_step;
  for (Int o = 0; o < scan.count;) {
    Group group = group_at(scan, o);
    const Int later = group.padded + group.shorter;
    // The windows at the end are suffixes alone, and are written from the last to the first.
    const bool ends = group.pivot == scan.extent - 1;
    const In pivots = scan.input + group.pivot * scan.input_step;
    const Out outputs = scan.output + (ends ? o + later : o) * scan.output_step;
    const Int output_step = ends ? -scan.output_step : scan.output_step;
    for_each_line(walk, [&](Offsets<2> at) {
      for (Int i = inner.count; i != 0; --i, at = at + inner.step) {
        In tap = pivots + at[kLarge];
        Out out = outputs + at[kSmall];
        const auto extend = [&](Vecs<A, U>& partial, Int step) {
          partial = R::merge(partial, from.fetch(reducer, tap, step));
        };
        Vecs<A, U> suffix = first.fetch(reducer, tap, back);
        const auto emit_suffix = [&] { each.put(out, output_step, reducer.finish(suffix)); };
        for (Int j = group.shared; j != 0; --j) extend(suffix, back);
        Out top = scan.suffixes + kBlockBytes;
        for (Int j = ends ? 0 : group.shorter; j != 0; --j, top += kBlockBytes) {
          store_each(top, suffix);
          extend(suffix, back);
        }
        emit_suffix();
        if (ends) {
          for (Int j = group.shorter; j != 0; --j) {
            extend(suffix, back);
            emit_suffix();
          }
          for (Int j = group.padded; j != 0; --j) emit_suffix();
          continue;
        }

        tap = pivots + at[kLarge];
        Vecs<A, U> prefix{};  // A sum has the pivot once, in its suffix.
        if constexpr (R::kOp == Op::max) prefix = first.fetch(reducer, tap, 0);
        tap += scan.input_step;
        const auto emit = [&](Vecs<A, U> before) {
          extend(prefix, scan.input_step);
          to.put(out, output_step, reducer.finish(R::merge(prefix, before)));
        };
        for (Int j = group.padded; j != 0; --j) emit(suffix);
        In saved = top - kBlockBytes;
        for (Int j = group.shorter; j != 0; --j) emit(load_step<A, U>(saved, -kBlockBytes));
      }
    });
    o += 1 + later;
  }
}

template <class R>
inline constexpr Sweeps<Scan> kScanSweeps = [] {
  constexpr int kBlock = kTuning.scan_block_vectors;
  Sweeps<Scan> sweeps{.lanes = kLanes<typename R::T>,
                      .block = kBlock,
                      .blocks = sweep_scan<R, Packed, kBlock>,
                      .single = sweep_scan<R, Packed, 1>};
  if constexpr (kBlock > 1 && !kIsFallback<R>) sweeps.spread = sweep_scan<R, Spread, kBlock>;
  return sweeps;
}();

}  // namespace neonpool::detail::NEONPOOL_ISA
