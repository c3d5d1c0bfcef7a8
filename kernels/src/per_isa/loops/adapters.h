// Reducers made from other reducers, for loops that keep partial results in a form of their own.
#pragma once

#include "kernels/src/per_isa/loops/code_reducers.h"

namespace neonpool::detail::NEONPOOL_ISA {

template <class R>
struct Unfinished : R {
  using R::R;
  template <class X>
  NEONPOOL_INLINE static X finish(X partial) {
    return partial;
  }
};

template <class R>
struct Lifted : R {
  using R::R;
  template <class X>
  NEONPOOL_INLINE static X lift(X partial) {
    return partial;
  }
};

/// The reducer that takes and gives partials.
template <class Merge, class Partial>
struct Merging {
  using T = Partial;
  using A = Partial;
  static constexpr Op kOp = std::is_same_v<Merge, Sum> ? Op::avg : Op::max;

  explicit Merging(const Scaling& /*unused*/) {}

  template <int N>
  NEONPOOL_INLINE static Vecs<A, N> lift(Vecs<A, N> x) {
    return x;
  }
  template <int N>
  NEONPOOL_INLINE static Vecs<A, N> merge(Vecs<A, N> a, Vecs<A, N> b) {
    return Merge::merge(a, b);
  }
  template <int N>
  NEONPOOL_INLINE static Vecs<A, N> finish(Vecs<A, N> x) {
    return x;
  }
};

/// On NEON, max of 16-bit floats needs keys only where it cannot use the instructions for FP16.
template <class R>
inline constexpr bool kIsFallback = NEONPOOL_NEON && requires { requires R::kKeyed; };

/// Whether R's partial results are elements.
template <class R>
inline constexpr bool kMergesElements =
    kGrowth<R> == 1 && R::kOp != Op::l2 && !requires { requires R::kKeyed; };

/// A reducer split into two passes with a buffer of A between them. Each is R itself or `Merging`
/// where that does the same, so that kernels share their loops.
template <class R>
using FirstPass =
    std::conditional_t<kMergesElements<R> && R::kOp == Op::max, R,
                       std::conditional_t<kMergesElements<R> && std::is_base_of_v<Sum, R>,
                                          Merging<Sum, typename R::A>, Unfinished<R>>>;
template <class R>
using SecondPass = std::conditional_t<kMergesElements<R>, R, Lifted<R>>;

#if NEONPOOL_AVX2
/// Sums of bytes, widened without shuffles. Of each two registers, the second has the odd lanes,
/// and the first has both: added up if they are signed, and else as the word that they make.
template <class Base>
struct InPairs : Base {
  using Base::Base;
  using typename Base::A;
  using typename Base::T;

  template <int N>
  NEONPOOL_INLINE static Vecs<A, 2 * N> lift(Vecs<T, N> x) {
    Vecs<A, N> both = std::is_signed_v<T> ? widen_pairs(x) : as<A>(x), odd = as<A>(x) >> 8;
    return make<A, 2 * N>([&](int i) { return i % 2 == 0 ? both.v[i / 2] : odd.v[i / 2]; });
  }
  template <int N>
  NEONPOOL_INLINE static Vecs<A, N> settle(Vecs<A, N> x) {
    auto both = make<A, N / 2>([&](int i) { return x.v[2 * i]; });
    auto odd = make<A, N / 2>([&](int i) { return x.v[2 * i + 1]; });
    return zip(both - (std::is_signed_v<T> ? odd : odd << 8), odd);
  }
  template <int N>
  NEONPOOL_INLINE Vecs<T, N / 2> finish(Vecs<A, N> x) const {
    return Base::finish(settle(x));
  }
};
#endif

/// R for loops that only merge what it lifts, lane with lane. The lanes may then stay in whatever
/// order is cheapest until `finish`, or until `settle` if it has that.
template <class R>
#if NEONPOOL_AVX2
using Unordered =
    std::conditional_t<R::kOp == Op::avg && sizeof(typename R::T) == 1, InPairs<R>, R>;
#else
using Unordered = R;
#endif

/// R for so few lanes that the first register of A holds them all.
template <class R>
struct FirstRegister : R {
  using R::R;
  template <class X>
  NEONPOOL_INLINE auto lift(X x) const {
    return slice<1>(R::lift(x), 0);
  }
  NEONPOOL_INLINE auto finish(Vecs<typename R::A, 1> x) const {
    return R::finish(make<typename R::A, kGrowth<R>>([&](int) { return x.v[0]; }));
  }
};
template <class R>
using FewLanes = std::conditional_t<kGrowth<R> == 1, R, FirstRegister<R>>;

/// The type that a reducer loads.
template <class R>
struct SourceOf {
  using Type = typename R::T;
};
template <class R>
struct SourceOf<Lifted<R>> {
  using Type = typename R::A;
};

}  // namespace neonpool::detail::NEONPOOL_ISA
