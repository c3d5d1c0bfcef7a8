#include "kernels/src/per_isa/algorithms/accumulator.h"

#include "kernels/src/per_isa/loops/adapters.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

template <class R, class Whole>
struct Accumulate {
  using T = typename R::T;
  using Sums = typename Whole::A;
  static constexpr int kWidth = kLanes<T>, kTotalRegisters = kGrowth<Whole>;
  static constexpr int kBlock = max(kTuning.accumulators / (kIsFallback<R> ? 4 : kGrowth<R>), 1);

  /// One tap waits in registers: where loads run ahead the latest, and else the second.
  template <int U>
  NEONPOOL_INLINE static auto add_taps(const Unordered<R>& reducer, In row, TapStream taps) {
    constexpr int kGroup = sizeof(T) == 1 ? 1 : min(U, 2), kSums = kGroup * kGrowth<R>;
    // Sums of codes wrap, and GCC would copy them in each turn to make them unsigned.
    using A = typename R::A;
    using Carried = std::conditional_t<R::kOp == Op::avg && sizeof(T) == 1, u16, A>;
    auto sum = as<Carried>(reducer.lift(load_each<T, U>(row)));
    In tap = row + taps.step;
    const Int ahead = taps.ahead;
    prefetch_far<U>(row, ahead);
    prefetch_far<U>(tap, ahead);
    Vecs<T, U> waiting = splat<T, U>(reducer.neutral());
    if (taps.count > 1) [[likely]] {
      waiting = load_each_step<T, U>(tap, taps.step);
    }
    const auto turn = [&] {
      prefetch_far<U>(tap, ahead);
      NEONPOOL_UNROLL
      for (int u = 0; u < U; u += kGroup) {
        const int first = u * kGrowth<R>;
        const auto load_next = [&] { return load_each<T, kGroup>(tap, Int{u} * kVectorBytes); };
        auto next = kTuning.loads_ahead ? slice<kGroup>(waiting, u) : load_next();
        replace(sum, first, merge_into(reducer, slice<kSums>(sum, first), next));
        if constexpr (kTuning.loads_ahead) replace(waiting, u, load_next());
      }
      tap += taps.step;
    };
    for (Int left = max(taps.count - 2, 0);; left = taps.count, tap = row += taps.row_step) {
      if (left % 2 != 0) turn();
      for (left >>= 1; left != 0; --left) {
        turn();
        turn();
      }
      if (--taps.rows == 0) return merge_into(reducer, as<A>(sum), waiting);
    }
  }

  /// Takes blocks of U vectors while they fit, and then smaller ones. Each small block waits for
  /// its own additions, so a rest of three quarters takes a whole one that repeats some vectors.
  template <int U>
  NEONPOOL_INLINE static void add_blocks(const Unordered<R>& reducer, TapStream taps, Out to,
                                         Pass pass, Int all_lanes) {
    const bool repeats = U >= 4 && pass != Pass::further && all_lanes >= U * kWidth;
    while (taps.lanes >= (repeats ? 3 * U / 4 * kWidth : U > 1 ? U * kWidth : 1)) {
      if (const Int back = U - taps.lanes / kWidth; U >= 4 && back > 0) {
        taps.first -= back * kVectorBytes;
        taps.lanes += back * kWidth;
        to -= back * (pass == Pass::only ? 1 : kGrowth<R>)*kVectorBytes;
      }
      const Int overlap = U > 1 ? 0 : max(kWidth - taps.lanes, 0) * sizeof(T);
      taps.lanes -= U * kWidth;
      auto sum = add_taps<U>(reducer, taps.first - overlap, taps);
      taps.first += U * kVectorBytes;
      if (pass == Pass::only) {
        store_each(to - overlap, reducer.finish(sum));
        to += U * kVectorBytes;
        continue;
      }
      if constexpr (requires { reducer.settle(sum); }) sum = reducer.settle(sum);
      if (pass == Pass::further) sum = R::merge(sum, load<typename R::A, U * kGrowth<R>>(to));
      store_each(to, sum);
      to += U * kGrowth<R> * kVectorBytes;
    }
    if constexpr (U > 1) add_blocks<U / 2>(reducer, taps, to, pass, all_lanes);
  }

  NEONPOOL_FLATTEN static void add(const Scaling& s, const TapStream& taps, Out to, Pass pass) {
    add_blocks<kBlock>(Unordered<R>(s), taps, to, pass, taps.lanes);
  }

  NEONPOOL_FLATTEN static void flush(In partials, Out totals, Int vectors, bool fresh) {
    for (Int i = 0; i < vectors; ++i, totals += kTotalRegisters * kVectorBytes) {
      auto sum =
          promote<Whole>(load<typename R::A, kGrowth<R>>(partials + i * kGrowth<R> * kVectorBytes));
      if (!fresh) sum = Whole::merge(sum, load<Sums, kTotalRegisters>(totals));
      store(totals, sum);
    }
  }

  NEONPOOL_FLATTEN static void merge(Out to, In first, In second, Int bytes, Int count) {
    for (; count > 0; --count, to += bytes, first += 2 * bytes, second += 2 * bytes) {
      for (Int at = 0; at < bytes; at += kVectorBytes)
        store(to + at, Whole::merge(load<Sums, 1>(first + at), load<Sums, 1>(second + at)));
    }
  }

  NEONPOOL_FLATTEN static void finish(const Scaling& s, In totals, Out output, Int lanes,
                                      bool folded) {
    Whole reducer(s);
    const Int bytes = lanes * sizeof(T), last = bytes - kVectorBytes;
    constexpr int kMany = block_for<Whole>(1);
    Int at = 0;
    for (; kMany > 1 && at + kMany * kVectorBytes <= bytes; at += kMany * kVectorBytes) {
      store(output + at,
            reducer.finish(load<Sums, kMany * kTotalRegisters>(totals + at * kTotalRegisters)));
    }
    for (; at < bytes; at += kVectorBytes) {
      const Int to = at < last || last < 0 ? at : last;
      Vecs<T, 1> result = reducer.finish(
          load<Sums, kTotalRegisters>(totals + (folded ? to : at) * kTotalRegisters));
      if (last < 0) return store_short(output, result, bytes);
      store(output + to, result);
    }
  }

  static void fill_neutral(const Scaling& s, Out elements, Int vectors) {
    Vecs<T, 1> neutral = splat<T>(R(s).neutral());
    for (Int i = 0; i < vectors; ++i) store(elements + i * kVectorBytes, neutral);
  }

  static constexpr AccumulatorSteps kSteps{
      .lanes = kWidth,
      .block = kBlock,
      .capacity = R::kCapacity,
      .partial_bytes = sizeof(typename R::A),
      .total_bytes = sizeof(Sums),
      .add = Accumulate<R, R>::add,
      .flush = std::is_same_v<R, Whole> ? nullptr : flush,
      .merge_partials = Accumulate<R, R>::merge,
      .merge = merge,
      .finish = finish,
      .fill_neutral = fill_neutral,
  };
};

}  // namespace

const AccumulatorSteps& accumulator_steps(const Problem& p) {
  return *with_reducers(p, p.taps(),
                        []<class R, class Whole>() { return &Accumulate<R, Whole>::kSteps; });
}

}  // namespace neonpool::detail::NEONPOOL_ISA
