// Operations on Vecs, the same for every back end. Integer arithmetic wraps.
#pragma once

#include <utility>

#include "kernels/src/per_isa/simd/base.h"

#if NEONPOOL_PORTABLE
#include "kernels/src/per_isa/simd/portable.h"
#elif NEONPOOL_NEON
#include "kernels/src/per_isa/simd/neon.h"
#elif NEONPOOL_AVX2
#include "kernels/src/per_isa/simd/avx2.h"
#endif

namespace neonpool::detail::NEONPOOL_ISA {

/// Register i of the result is `each(i)`, reinterpreted as lanes of E.
template <class E, int N, class F, int... I>
NEONPOOL_INLINE Vecs<E, N> make(F each, std::integer_sequence<int, I...>) {
  return {{Vec<E>(each(I))...}};
}
template <class E, int N, class F>
NEONPOOL_INLINE Vecs<E, N> make(F each) {
  return make<E, N>(each, std::make_integer_sequence<int, N>{});
}

template <class E, int N = 1>
NEONPOOL_INLINE Vecs<E, N> splat(std::type_identity_t<E> value) {
  return make<E, N>([&](int) { return value - Vec<E>{}; });
}

/// 0, 1, 2 and so on.
template <class E, int N = 1>
NEONPOOL_INLINE Vecs<E, N> iota() {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return make<E, N>([](int i) { return Vec<E>{I...} + static_cast<E>(i * kLanes<E>); });
  }(std::make_integer_sequence<int, kLanes<E>>{});
}

/// The same bits as lanes of another type.
template <class To, class E, int N>
NEONPOOL_INLINE Vecs<To, N> as(Vecs<E, N> x) {
  return make<To, N>([&](int i) { return x.v[i]; });
}

/// M registers from register `first` on.
template <int M, class E, int N>
NEONPOOL_INLINE Vecs<E, M> slice(Vecs<E, N> x, int first) {
  return make<E, M>([&](int i) { return x.v[first + i]; });
}

template <class E, int N, int M>
NEONPOOL_INLINE void replace(Vecs<E, N>& x, int first, Vecs<E, M> part) {
  NEONPOOL_UNROLL
  for (int i = 0; i < M; ++i) x.v[first + i] = part.v[i];
}

template <class E, int N, int M>
NEONPOOL_INLINE Vecs<E, N + M> join(Vecs<E, N> a, Vecs<E, M> b) {
  return make<E, N + M>([&](int i) { return i < N ? a.v[i % N] : b.v[(i + N * M - N) % M]; });
}

template <class E>
using Wrapping = Vec<std::conditional_t<std::is_integral_v<E>, Unsigned<sizeof(E)>, E>>;

// The second operand may be a single register, which then meets each register of the first.
template <class E, int N, int M>
  requires(M <= N)
NEONPOOL_INLINE Vecs<E, N> operator+(Vecs<E, N> a, Vecs<E, M> b) {
  return make<E, N>([&](int i) { return Wrapping<E>(a.v[i]) + Wrapping<E>(b.v[i % M]); });
}
template <class E, int N, int M>
  requires(M <= N)
NEONPOOL_INLINE Vecs<E, N> operator-(Vecs<E, N> a, Vecs<E, M> b) {
  return make<E, N>([&](int i) { return Wrapping<E>(a.v[i]) - Wrapping<E>(b.v[i % M]); });
}
template <class E, int N, int M>
  requires(M <= N)
NEONPOOL_INLINE Vecs<E, N> operator*(Vecs<E, N> a, Vecs<E, M> b) {
  return make<E, N>([&](int i) { return Wrapping<E>(a.v[i]) * Wrapping<E>(b.v[i % M]); });
}
template <class E, int N, int M>
  requires(M <= N)
NEONPOOL_INLINE Vecs<E, N> operator&(Vecs<E, N> a, Vecs<E, M> b) {
  return make<E, N>([&](int i) { return a.v[i] & b.v[i % M]; });
}
template <class E, int N, int M>
  requires(M <= N)
NEONPOOL_INLINE Vecs<E, N> operator|(Vecs<E, N> a, Vecs<E, M> b) {
  return make<E, N>([&](int i) { return a.v[i] | b.v[i % M]; });
}
template <class E, int N>
  requires std::is_floating_point_v<E>
NEONPOOL_INLINE Vecs<E, N> operator/(Vecs<E, N> a, Vecs<E, N> b) {
  return make<E, N>([&](int i) { return a.v[i] / b.v[i]; });
}
template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> operator<<(Vecs<E, N> a, int bits) {
  return make<E, N>([&](int i) { return a.v[i] << bits; });
}
template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> operator>>(Vecs<E, N> a, int bits) {
  return make<E, N>([&](int i) { return a.v[i] >> bits; });
}

/// For integers, and floats that are not NaN.
template <class E, int N, int M>
  requires(M <= N)
NEONPOOL_INLINE Vecs<E, N> max(Vecs<E, N> a, Vecs<E, M> b) {
  return make<E, N>([&](int i) {
    const Vec<E> x = a.v[i], y = b.v[i % M];
    return x > y ? x : y;
  });
}
template <class E, int N, int M>
  requires(M <= N)
NEONPOOL_INLINE Vecs<E, N> min(Vecs<E, N> a, Vecs<E, M> b) {
  return make<E, N>([&](int i) {
    const Vec<E> x = a.v[i], y = b.v[i % M];
    return x < y ? x : y;
  });
}

/// All ones in the lanes where a comparison holds, and zero elsewhere.
template <class E, int N>
using Mask = Vecs<Signed<sizeof(E)>, N>;

template <class E, int N, int M>
  requires(M <= N)
NEONPOOL_INLINE Mask<E, N> same_bits(Vecs<E, N> a, Vecs<E, M> b) {
  using Bits = Signed<sizeof(E)>;
  return make<Bits, N>([&](int i) { return Vec<Bits>(a.v[i]) == Vec<Bits>(b.v[i % M]); });
}
template <class E, int N, int M>
  requires(M <= N)
NEONPOOL_INLINE Mask<E, N> greater(Vecs<E, N> a, Vecs<E, M> b) {
  return make<Signed<sizeof(E)>, N>([&](int i) { return a.v[i] > b.v[i % M]; });
}
template <class S, int N, class E, int A, int B>
NEONPOOL_INLINE Vecs<E, N> select(Vecs<S, N> mask, Vecs<E, A> yes, Vecs<E, B> no) {
  return make<E, N>([&](int i) {
    auto x = Vec<S>(yes.v[i % A]), y = Vec<S>(no.v[i % B]);
    if constexpr (NEONPOOL_NEON) return (mask.v[i] & x) | (~mask.v[i] & y);
    return mask.v[i] < 0 ? x : y;
  });
}

/// The same where `no` is not used again. GCC would copy it first, to change its type.
template <class S, int N, class E>
NEONPOOL_INLINE Vecs<E, N> select_into(Vecs<S, N> mask, Vecs<E, N> yes, Vecs<E, N> no) {
#if NEONPOOL_NEON
  return make<E, N>([&](int i) { return native::select_into(mask.v[i], yes.v[i], no.v[i]); });
#else
  return select(mask, yes, no);
#endif
}

/// Selects by the sign of `x` alone.
template <class S, int N>
NEONPOOL_INLINE Vecs<S, N> select_negative(Vecs<S, N> x, Vecs<S, N> yes, Vecs<S, N> no) {
  return make<S, N>([&](int i) {
#if NEONPOOL_AVX2
    if constexpr (sizeof(S) == 4) return native::select_negative(x.v[i], yes.v[i], no.v[i]);
#endif
    return x.v[i] < 0 ? yes.v[i] : no.v[i];
  });
}
/// For one bit, or for none.
template <class S, int N>
NEONPOOL_INLINE Vecs<S, N> has_bit(Vecs<S, N> x, Vecs<S, 1> bit) {
  return make<S, N>([&](int i) {
    const Vec<S> found = x.v[i] & bit.v[0];
    return NEONPOOL_NEON ? found != 0 : found == (bit.v[0] | (bit.v[0] == 0));
  });
}

#if NEONPOOL_NEON
template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> max_float(Vecs<E, N> a, Vecs<E, N> b) {
  return make<E, N>([&](int i) { return native::max_float(a.v[i], b.v[i]); });
}
template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> min_float(Vecs<E, N> a, Vecs<E, N> b) {
  return make<E, N>([&](int i) { return native::min_float(a.v[i], b.v[i]); });
}
#endif

template <class E, int N>
NEONPOOL_INLINE bool any_bit(Vecs<E, N> x) {
  Vec<u64> all{};
  NEONPOOL_UNROLL
  for (int i = 0; i < N; ++i) all |= Vec<u64>(x.v[i]);
  u64 bits = 0;
  NEONPOOL_UNROLL
  for (int i = 0; i < kLanes<u64>; ++i) bits |= all[i];
  return bits != 0;
}

/// The first lane of a mask that is set. There must be one.
template <class S>
NEONPOOL_INLINE Int first_lane(Vecs<S, 1> mask) {
  const auto words = Vec<u64>(mask.v[0]);
  int i = 0;
  while (words[i] == 0) ++i;
  return (64 * i + __builtin_ctzll(words[i])) / (8 * sizeof(S));
}

/// Every lane extended by its signedness, in order, until it is as wide as To.
template <class To, class E, int N>
NEONPOOL_INLINE auto widen(Vecs<E, N> x) {
  if constexpr (sizeof(To) == sizeof(E)) {
    return as<To>(x);
  } else {
    return widen<To>(make<Wider<E>, 2 * N>([&](int i) {
      return i % 2 == 0 ? native::widen<0, E>(x.v[i / 2]) : native::widen<1, E>(x.v[i / 2]);
    }));
  }
}

/// Every signed lane limited to the range of the type of half the width.
template <class To, class E, int N>
NEONPOOL_INLINE Vecs<To, N / 2> saturate(Vecs<E, N> x) {
  return make<To, N / 2>(
      [&](int i) { return native::saturate<To, E>(x.v[2 * i], x.v[2 * i + 1]); });
}

/// Lanes First, First + 2, First + 4 and so on.
template <int First, class E, int N>
NEONPOOL_INLINE Vecs<E, N / 2> alternate(Vecs<E, N> x) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return make<E, N / 2>([&](int i) {
      return __builtin_shufflevector(x.v[2 * i], x.v[2 * i + 1], (2 * I + First)...);
    });
  }(std::make_integer_sequence<int, kLanes<E>>{});
}

/// Every lane moved to the place before it. The first lane of `next` comes in at the end.
template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> moved_back(Vecs<E, N> x, Vecs<E, 1> next) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return make<E, N>([&](int i) {
      return __builtin_shufflevector(x.v[i], i + 1 < N ? x.v[(i + 1) % N] : next.v[0], (I + 1)...);
    });
  }(std::make_integer_sequence<int, kLanes<E>>{});
}

/// Every lane moved to the place after it. The first lane of `first` comes in at the start.
template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> moved_on(Vecs<E, 1> first, Vecs<E, N> x) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    const Vec<E> everywhere = __builtin_shufflevector(first.v[0], first.v[0], (0 * I)...);
    return make<E, N>([&](int i) {
      return __builtin_shufflevector(i > 0 ? x.v[(i + N - 1) % N] : everywhere, x.v[i],
                                     (I + kLanes<E> - 1)...);
    });
  }(std::make_integer_sequence<int, kLanes<E>>{});
}

/// Every lane moved so many places on, or back if that is negative. The lane at the edge repeats.
template <int kPlaces, class E>
NEONPOOL_INLINE Vecs<E, 1> moved_within(Vecs<E, 1> x) {
  // For wider lanes on NEON, GCC would copy the register twice and look them up in both copies.
  using Unit = std::conditional_t<NEONPOOL_NEON, u8, E>;
  constexpr int kUnits = kLanes<Unit> / kLanes<E>;
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    const auto units = Vec<Unit>(x.v[0]);
    return make<E, 1>([&](int) {
      return __builtin_shufflevector(
          units, units,
          (min(max(I / kUnits - kPlaces, 0), kLanes<E> - 1) * kUnits + I % kUnits)...);
    });
  }(std::make_integer_sequence<int, kLanes<Unit>>{});
}

/// Lane 0 of `a`, lane 0 of `b`, lane 1 of `a` and so on.
template <class E, int N>
NEONPOOL_INLINE Vecs<E, 2 * N> zip(Vecs<E, N> a, Vecs<E, N> b) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    constexpr int kWidth = kLanes<E>;
    return make<E, 2 * N>([&](int i) {
      const Vec<E> x = a.v[i / 2], y = b.v[i / 2];
      return i % 2 == 0 ? __builtin_shufflevector(x, y, (I / 2 + I % 2 * kWidth)...)
                        : __builtin_shufflevector(x, y, (kWidth / 2 + I / 2 + I % 2 * kWidth)...);
    });
  }(std::make_integer_sequence<int, kLanes<E>>{});
}

/// Lane j of register i becomes lane i of register j. Perfect shuffles transpose the squares of 16
/// bytes a side, since wider ones are slow on AVX2, and those squares then change places.
template <class E>
NEONPOOL_INLINE Vecs<E, kLanes<E>> transposed(Vecs<E, kLanes<E>> x) {
  constexpr int kWidth = kLanes<E>, kSide = 16 / sizeof(E), kHalf = kSide / 2;
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    NEONPOOL_UNROLL
    for (int n = 1; n < kSide; n *= 2) {
      x = make<E, kWidth>([&](int i) {
        const int first = i / kSide * kSide + i % kSide / 2;
        const Vec<E> a = x.v[first], b = x.v[first + kHalf];
        return i % 2 == 0
                   ? __builtin_shufflevector(a, b, (I / kSide * kHalf + I / 2 + I % 2 * kWidth)...)
                   : __builtin_shufflevector(a, b,
                                             ((I / kSide + 1) * kHalf + I / 2 + I % 2 * kWidth)...);
      });
    }
    if constexpr (kSide == kWidth) {
      return x;
    } else {
      return make<E, kWidth>([&](int i) {
        const Vec<E> a = x.v[i % kSide], b = x.v[i % kSide + kSide];
        return i < kSide ? __builtin_shufflevector(a, b, (I / kSide * kSide + I)...)
                         : __builtin_shufflevector(a, b, ((I / kSide + 1) * kSide + I)...);
      });
    }
  }(std::make_integer_sequence<int, kWidth>{});
}

/// The low bits of every lane.
template <class To, class E, int N>
NEONPOOL_INLINE auto truncate(Vecs<E, N> x) {
  if constexpr (sizeof(To) == sizeof(E)) {
    return as<To>(x);
  } else {
    return truncate<To>(alternate<0>(as<Unsigned<sizeof(E) / 2>>(x)));
  }
}

template <class E, int N>
  requires(sizeof(E) == sizeof(float))
NEONPOOL_INLINE Vecs<float, N> to_float(Vecs<E, N> x) {
  return make<float, N>([&](int i) { return __builtin_convertvector(x.v[i], Vec<float>); });
}
template <int N>
NEONPOOL_INLINE Vecs<float, N / 2> to_float(Vecs<double, N> x) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return make<float, N / 2>([&](int i) {
      return Vec<float>{static_cast<float>(x.v[2 * i][I])...,
                        static_cast<float>(x.v[2 * i + 1][I])...};
    });
  }(std::make_integer_sequence<int, kLanes<double>>{});
}
template <class E, int N>
  requires(sizeof(E) == sizeof(float))
NEONPOOL_INLINE Vecs<double, 2 * N> to_double(Vecs<E, N> x) {
#if NEONPOOL_NEON
  return make<double, 2 * N>([&](int i) { return native::to_double(x.v[i / 2], i % 2 != 0); });
#else
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return make<double, 2 * N>([&](int i) {
      const int whole = i / 2, first_lane = i % 2 * kLanes<double>;
      return Vec<double>{static_cast<double>(x.v[whole][first_lane + I])...};
    });
  }(std::make_integer_sequence<int, kLanes<double>>{});
#endif
}
template <int N>
NEONPOOL_INLINE Vecs<s32, N> round(Vecs<float, N> x) {
  return make<s32, N>([&](int i) { return native::round(x.v[i]); });
}
/// With ties away from zero, for magnitudes below 2^22.
template <int N>
NEONPOOL_INLINE Vecs<s32, N> round_away(Vecs<float, N> x) {
  auto below_half = (as<s32>(x) & splat<s32>(INT32_MIN)) | as<s32>(splat<float>(0.5F - 0x1p-25F));
  Vecs<float, N> pushed = x + as<float>(below_half);
  return make<s32, N>([&](int i) { return __builtin_convertvector(pushed.v[i], Vec<s32>); });
}
template <int N>
NEONPOOL_INLINE Vecs<float, N> sqrt(Vecs<float, N> x) {
  return make<float, N>([&](int i) { return native::sqrt(x.v[i]); });
}
template <int N>
NEONPOOL_INLINE Vecs<s16, N> multiply_q15(Vecs<s16, N> a, Vecs<s16, 1> b) {
  return make<s16, N>([&](int i) { return native::multiply_q15(a.v[i], b.v[0]); });
}

/// FP16 travels as its bits, in lanes of s16.
template <int N>
NEONPOOL_INLINE Vecs<float, 2 * N> halves_to_floats(Vecs<s16, N> x) {
  return make<float, 2 * N>([&](int i) {
    return i % 2 == 0 ? native::half_to_float<0>(x.v[i / 2]) : native::half_to_float<1>(x.v[i / 2]);
  });
}
template <int N>
NEONPOOL_INLINE Vecs<s16, N / 2> floats_to_halves(Vecs<float, N> x) {
  return make<s16, N / 2>([&](int i) { return native::float_to_half(x.v[2 * i], x.v[2 * i + 1]); });
}

}  // namespace neonpool::detail::NEONPOOL_ISA
