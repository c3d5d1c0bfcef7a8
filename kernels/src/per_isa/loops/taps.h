// The plainest inner loop: each output reads every tap of its window.
#pragma once

#include "kernels/src/per_isa/loops/access.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// A window as the distance from each tap to the next, and the tensors that it slides over.
struct Taps {
  In input;
  Out output;
  Scaling scaling;
  Int count = 0;
  const Int* hops = nullptr;
  /// From the first so many bytes of the input, a tap of less than a vector may read a whole one.
  Int readable = 0;
  Int span = 0;  ///< For that: from the first tap to the last.
};

/// Lists the taps of three nested loops, outermost first, in room for as many Ints. Returns their
/// end. The last hop leads to where a further plane would start.
template <int K>
Int* list_hops(const Loop<K>& planes, const Loop<K>& rows, const Loop<K>& columns, Int* hops) {
  const Int along = columns.step[kLarge];
  const Int next_row = rows.step[kLarge] - columns.count * along;
  const Int next_plane = planes.step[kLarge] - rows.count * rows.step[kLarge];
  Int* hop = hops;
  for (Int z = planes.count; z > 0; --z) {
    for (Int y = rows.count; y > 0; --y) {
      for (Int x = columns.count; x > 0; --x) *hop++ = along;
      hop[-1] += next_row;
    }
    hop[-1] += next_plane;
  }
  return hop;
}

inline void list_taps(Taps& taps, const Loop<2>& planes, const Loop<2>& rows,
                      const Loop<2>& columns, Int* hops) {
  taps.count = list_hops(planes, rows, columns, hops) - hops;
  taps.hops = hops;
}

/// For windows of N taps: a pointer for each stays in a register, so the loop holds nothing but
/// loads, merges and one store.
template <class R, class From, class To, int N>
NEONPOOL_FLATTEN void sweep_fixed(const Walk<2>& walk, const Taps& taps) {
  R reducer(taps.scaling);
  auto from = access<From>(walk, kLarge);
  auto to = access<To>(walk, kSmall);
  Loop<2> inner = walk.inner;
  In first[N] = {taps.input};
  NEONPOOL_UNROLL
  for (int t = 1; t < N; ++t) first[t] = first[t - 1] + taps.hops[t - 1];
  const Out output = taps.output;
  const bool crowded =
      N > kTuning.prefetch_few_streams && taps.hops[0] >= kTuning.prefetch_stream_bytes;
  const Int reach = crowded ? kTuning.prefetch_near_bytes : kTuning.prefetch_stream_bytes;
  for_each_line(walk, [&](Offsets<2> at) {
    In tap[N];
    NEONPOOL_UNROLL
    for (int t = 0; t < N; ++t) tap[t] = first[t] + at[kLarge];
    Out out = output + at[kSmall];
    Int i = inner.count;
    do {
      auto result = fetch_streamed(from, reducer, tap[0], inner.step[kLarge], false, reach);
      NEONPOOL_UNROLL
      for (int t = 1; t < N; ++t) {
        result = R::merge(result, fetch_streamed(from, reducer, tap[t], inner.step[kLarge],
                                                 t >= (N > 6 ? N - 2 : 3), reach));
      }
      put_finished(to, reducer, out, inner.step[kSmall], result);
    } while (--i != 0);
  });
}

/// Whether R is worth unrolled loops. For the others, the arithmetic outweighs the loop around it.
template <class R>
inline constexpr bool kUnrolled = kTuning.unrolls && R::kOp != Op::l2 && kGrowth<R> <= 2 &&
                                  sizeof(typename R::A) < 8 && !kIsFallback<R>;

/// Whether R is also worth loops for rarer windows: of 16 bits, only those that need no conversion.
template <class R>
inline constexpr bool kFavoured =
    kUnrolled<R> && (sizeof(typename R::T) != 2 || kMergesElements<R>);

/// Whether a tap costs R so little that a loop should take several in a turn.
template <class R>
inline constexpr bool kLight = kUnrolled<R> || (kTuning.unrolls && kGrowth<R> == 1);

/// For windows of any size: one pointer hops from tap to tap, and if they are light, two taps to a
/// turn. `Short` checks the taps only of windows near the input's end.
template <class R, class From, class To>
NEONPOOL_FLATTEN void sweep_listed(const Walk<2>& walk, const Taps& taps) {
  R reducer(taps.scaling);
  auto from = access<From>(walk, kLarge, taps.input + taps.readable);
  auto to = access<To>(walk, kSmall);
  Loop<2> inner = walk.inner;
  const bool lone = taps.count == 1, odd = (taps.count & 1) != 0;
  const Int *pairs = taps.hops + 2, *end = taps.hops + (taps.count & ~1),
            *last = taps.hops + taps.count;
  const Int first_hop = taps.hops[0], second_hop = taps.hops[lone ? 0 : 1];
  Int spilling_bytes = 0;
  if constexpr (std::is_same_v<To, Short>) {
    const Int step = inner.step[kSmall];
    spilling_bytes =
        step * (inner.count - unspillable(inner.count, step, walk.lanes * sizeof(typename R::T)));
  }
  const In input = taps.input, whole_windows = input + max(taps.readable - taps.span, 0);
  const Out output = taps.output;
  for_each_line(walk, [&](Offsets<2> at) {
    In window = input + at[kLarge];
    Out out = output + at[kSmall];
    to.whole_before = out + spilling_bytes;
    Int i = inner.count;
    do {
      In tap = std::exchange(window, window + inner.step[kLarge]);
      const auto one_by_one = [&](auto access) {
        auto result = access.fetch(reducer, tap, first_hop);
        for (const Int* hop = pairs - 1; hop != last; ++hop)
          result = R::merge(result, access.fetch(reducer, tap, *hop));
        return result;
      };
      const auto in_pairs = [&](auto access) {
        if constexpr (!kLight<R>) return one_by_one(access);
        auto result = access.fetch(reducer, tap, first_hop);
        if (lone) [[unlikely]]
          return result;
        result = R::merge(result, access.fetch(reducer, tap, second_hop));
        for (const Int* hop = pairs; hop != end; hop += 2) {
          const Int a = hop[0], b = hop[1];
          auto one = access.fetch(reducer, tap, a);
          result = R::merge(result, R::merge(one, access.fetch(reducer, tap, b)));
        }
        return odd ? R::merge(result, access.fetch(reducer, tap, 0)) : result;
      };
      if constexpr (std::is_same_v<From, Short> && std::is_same_v<To, Short>) {
        put_finished(to, reducer, out, inner.step[kSmall],
                     tap < whole_windows ? one_by_one(Packed<1>{}) : one_by_one(from));
      } else if constexpr (std::is_same_v<From, Short>) {
        put_finished(to, reducer, out, inner.step[kSmall], one_by_one(from));
      } else {
        put_finished(to, reducer, out, inner.step[kSmall], in_pairs(from));
      }
    } while (--i != 0);
  });
}

/// The same for blocks of four registers, which it loads with `load_each`. Two taps are merged
/// while the next two arrive.
template <class R>
NEONPOOL_FLATTEN void sweep_pipelined(const Walk<2>& walk, const Taps& taps) {
  using Block = Vecs<typename R::A, 4>;
  R reducer(taps.scaling);
  const auto fetch = [&](In tap) { return reducer.lift(load_each<Source<R>, 4>(tap)); };
  const auto fetch_half = [&](In tap, Int u) {
    return reducer.lift(load_each<Source<R>, 2>(tap, u * kVectorBytes));
  };
  Loop<2> inner = walk.inner;
  const bool even = (taps.count & 1) == 0;
  const Int *pairs = taps.hops + (even ? 1 : 0), *end = taps.hops + taps.count - 1;
  const Int first_hop = taps.hops[0];
  const In input = taps.input;
  const Out output = taps.output;
  for_each_line(walk, [&](Offsets<2> at) {
    In window = input + at[kLarge];
    Out out = output + at[kSmall];
    Int i = inner.count;
    do {
      In tap = std::exchange(window, window + inner.step[kLarge]);
      Block result = fetch(tap);
      if (even) result = R::merge(result, fetch(tap += first_hop));
      if (pairs != end) [[likely]] {
        Block a = fetch(tap += pairs[0]), b = fetch(tap += pairs[1]);
        for (const Int* hop = pairs + 2; hop != end; hop += 2) {
          const In first = tap + hop[0];
          tap = first + hop[1];
          Block both;
          NEONPOOL_UNROLL
          for (int u = 0; u < 4; u += 2) {
            replace(both, u, R::merge(slice<2>(a, u), slice<2>(b, u)));
            replace(a, u, fetch_half(first, u));
          }
          NEONPOOL_UNROLL
          for (int u = 0; u < 4; u += 2) {
            replace(result, u, R::merge(slice<2>(result, u), slice<2>(both, u)));
            replace(b, u, fetch_half(tap, u));
          }
        }
        result = R::merge(result, R::merge(a, b));
      }
      store_each(out, reducer.finish(result));
      out += inner.step[kSmall];
    } while (--i != 0);
  });
}

/// That costs N1 a tenth, and spares A55 two fifths. Bytes lead on both without it.
template <class R>
inline constexpr bool kPipelined =
    NEONPOOL_NEON && kUnrolled<R> && kMergesElements<R> && sizeof(typename R::T) > 1;

/// Takes the unrolled loop if the window has one of the listed sizes.
template <class R, class From, class To, int... Sizes>
void sweep(const Walk<2>& walk, const Taps& taps) {
  if constexpr (kUnrolled<R>) {
    if (((taps.count == Sizes && (sweep_fixed<R, From, To, Sizes>(walk, taps), true)) || ...)) {
      return;
    }
  }
  if constexpr (kPipelined<R> && std::is_same_v<From, Packed<4>>) {
    sweep_pipelined<R>(walk, taps);
  } else {
    sweep_listed<R, From, To>(walk, taps);
  }
}

/// The loops for contiguous lanes, with blocks unrolled for windows of the listed sizes.
template <class R, bool kSpread, int... Sizes>
inline constexpr Sweeps<Taps> kTapSweeps = [] {
  constexpr int kBlock = block_for<R>(1);
  Sweeps<Taps> sweeps =
      without_blocks(kLanes<typename R::T>, sweep_listed<R, Packed<1>, Packed<1>>);
  if constexpr (kBlock > 1 || kUnrolled<R>) {
    sweeps.block = kBlock;
    sweeps.blocks = sweep<R, Packed<kBlock>, Packed<kBlock>, Sizes...>;
  }
  if constexpr (kBlock > 1 && kSpread && !kIsFallback<R>)
    sweeps.spread = sweep<R, Spread<kBlock>, Spread<kBlock>, Sizes...>;
  return sweeps;
}();

/// The loop for one pixel of P elements at a time.
template <class R, int P>
inline constexpr auto kPixelSweep = sweep_listed<FewLanes<R>, OnePixel<P>, OnePixel<P>>;

/// The largest window that is listed on the stack.
inline constexpr Int kMostListedTaps = kShortSumTaps;

}  // namespace neonpool::detail::NEONPOOL_ISA
