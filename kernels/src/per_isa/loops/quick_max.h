// Max of f32 by x86's own instruction, where keys take three. It drops NaN and does not order the
// zeros, so its results count only if the flag for invalid operations stays down.
// algorithms/quick_max.cpp watches that.
#pragma once

#include "kernels/src/per_isa/loops/reducers.h"

namespace neonpool::detail::NEONPOOL_ISA {

#if NEONPOOL_AVX2
/// Raises the flag if a lane is NaN, even a quiet one.
NEONPOOL_INLINE void signal_nans(Vecs<float, 1> x) {
  asm volatile("vmaxps %0, %0, %0" : "+x"(x.v[0]));
}

struct QuickMax {
  static constexpr Op kOp = Op::max;
  static constexpr Type kElements = Type::f32;
  using T = float;
  using A = float;
  static constexpr Int kCapacity = kUnbounded;

  explicit QuickMax(const Scaling& /*unused*/) {}

  static constexpr T neutral() { return Max<Type::f32>::neutral(); }

  template <int N>
  NEONPOOL_INLINE static Vecs<A, N> lift(Vecs<T, N> x) {
    return x;
  }
  /// This too raises the flag for NaN.
  template <int N>
  NEONPOOL_INLINE static Vecs<A, N> merge(Vecs<A, N> a, Vecs<A, N> b) {
    return make<A, N>([&](int i) { return _mm256_max_ps(a.v[i], b.v[i]); });
  }
  /// Raises it for -0, which may have beaten +0. That is the lowest integer, and a true comparison
  /// is a NaN.
  template <int N>
  NEONPOOL_INLINE static Vecs<T, N> finish(Vecs<A, N> x) {
    Vecs<s32, 1> lowest = as<s32>(slice<1>(x, 0));
    NEONPOOL_UNROLL
    for (int i = 1; i < N; ++i) lowest = min(lowest, as<s32>(slice<1>(x, i)));
    signal_nans(as<float>(same_bits(lowest, splat<s32>(INT32_MIN))));
    return x;
  }
};
#endif

/// Calls `f.operator()<R>()` with the problem's reducer for max.
template <Type kType, class F>
NEONPOOL_INLINE auto with_max([[maybe_unused]] const Problem& p, F f) {
#if NEONPOOL_AVX2
  if constexpr (kType == Type::f32) {
    if (p.quick_max) return f.template operator()<QuickMax>();
  }
#endif
  return f.template operator()<Max<kType>>();
}

}  // namespace neonpool::detail::NEONPOOL_ISA
