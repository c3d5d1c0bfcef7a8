#include "kernels/src/per_isa/algorithms/ladder_ends.h"

#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/partials.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

template <class P>
struct Steps {
  using T = typename P::T;
  using A = typename P::A;
  static constexpr int kWords = 4 / sizeof(T);
  static constexpr int kBlock = kGrowth<P> == 1 ? kTuning.block_vectors : 1;

  /// Calls `visit(offsets, lanes)`, with a constant for the lanes of whole vectors.
  template <int U, class F>
  NEONPOOL_INLINE static void for_each_block(const Walk<4>& walk, F visit) {
    const auto all = [&](Int lanes) {
      Loop<4> inner = walk.inner;
      for_each_line(walk, [&](Offsets<4> at) {
        for (Int i = inner.count; i != 0; --i, at = at + inner.step) visit(at, lanes);
      });
    };
    U == 1 && walk.lanes < kLanes<T> ? all(walk.lanes) : all(kLanes<T>);
  }

  template <class E, int N>
  NEONPOOL_INLINE static void put(Out to, Vecs<E, N> x, Int lanes) {
    lanes < kLanes<T> ? store_short(to, x, lanes * sizeof(E)) : store_each(to, x);
  }

  template <int U>
  NEONPOOL_FLATTEN static void lift(const Walk<4>& walk, const Ends& given) {
    const P partials(given.scaling);
    const In from = given.from;
    const Out to = given.to;
    auto lane_labels = iota<u32, U * kWords>() * splat<u32>(walk.gap[kLabel]);
    for_each_block<U>(walk, [&](Offsets<4> at, Int lanes) {
      Vecs<T, U> x = load_up_to<T, U>(from + at[kLarge], lanes);
      if constexpr (P::kIndexed) {
        put(to + at[kSmall], partials.lift(x, lane_labels + splat<u32>(at[kLabel])), lanes);
      } else {
        put(to + at[kSmall], partials.lift(x), lanes);
      }
    });
  }

  template <int U>
  NEONPOOL_FLATTEN static void finish(const Walk<4>& walk, const Ends& given) {
    const P partials(given.scaling);
    Ends ends = given;
    for_each_block<U>(walk, [&](Offsets<4> at, Int lanes) {
      auto x = load<A, U * kGrowth<P>>(ends.from + at[kLarge]);
      if constexpr (requires { partials.finish(x); }) {
        if (ends.multiplies) return put(ends.to + at[kSmall], partials.finish(x), lanes);
      }
      auto words = load<s32, U * kWords>(ends.words + at[kLabel]);
      put(ends.to + at[kSmall], partials.finish(x, words), lanes);
      if constexpr (P::kIndexed) {
        auto multiple = P::labels(x) - as<u32>(words);
        put(ends.indices + at[kIndex],
            (multiple >> ends.by_pixel.shift) * splat<u32>(ends.by_pixel.inverse), lanes);
      }
    });
  }

  NEONPOOL_FLATTEN static void fill_neutral(Out partials, Int bytes) {
    Vecs<A, 4> neutral = make<A, 4>([](int) { return P::neutral().v[0]; });
    for (Int at = 0; at < bytes; at += 4 * kVectorBytes) store_each(partials + at, neutral);
  }

  static constexpr LadderSteps kSteps{
      .partial_bytes = sizeof(A),
      .lift = {.lanes = kLanes<T>, .block = kBlock, .blocks = lift<kBlock>, .single = lift<1>},
      .finish = {.lanes = kLanes<T>,
                 .block = kBlock,
                 .blocks = finish<kBlock>,
                 .single = finish<1>},
      .merge = &kTapSweeps<typename P::Merger, false, 2, 3, 4, 5, 6>,
      .scan = &kScanSweeps<typename P::Merger>,
      .pack = kLadderTransposes ? Transpose<Unsigned<sizeof(A)>>::pack : nullptr,
      .unpack = kLadderTransposes ? Transpose<Unsigned<sizeof(A)>>::unpack : nullptr,
      .fill_neutral = fill_neutral,
  };
};

}  // namespace

bool has_own_words(const Problem& p, const Tile& tile) {
  for (int a = 0; a < 3 && p.op != Op::max && p.divisor == 0; ++a) {
    const Axis& axis = p.axes[a];
    if (axis.adaptive || axis.window(tile.spatial[a].begin).divisor != axis.kernel ||
        axis.window(tile.spatial[a].end - 1).divisor != axis.kernel) {
      return true;
    }
  }
  return p.indices == Indices::kernel;
}

const LadderSteps& ladder_steps(const Problem& p) {
  return *with_type_and_op(p, [&]<Type kType, Op kOp>() {
    if constexpr (kOp == Op::max) {
      if constexpr (kBuiltIndices) {
        if (p.indices != Indices::none) return &Steps<WinnerPartials<kType>>::kSteps;
      }
      return &Steps<MaxPartials<kType>>::kSteps;
    } else {
      return &Steps<MeanPartials<kType, kOp>>::kSteps;
    }
  });
}

}  // namespace neonpool::detail::NEONPOOL_ISA
