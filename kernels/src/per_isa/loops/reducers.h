// Reducers: what each operation does to the taps of a window, for a vector of windows at once.
//
//   T, A       the element type, and the type in which taps are combined
//   kElements  the `Type` that T holds
//   kCapacity  the most taps that A can hold, or add within the contract's error
//   lift       registers of T to registers of A, lane for lane
//   merge      combines two lifted values, associatively but for rounding
//   finish     registers of A back to T
//   neutral    an element that leaves any merge unchanged
#pragma once

#include <bit>
#include <limits>

#include "kernels/src/common/scaling.h"
#include "kernels/src/per_isa/loops/formats.h"
#include "kernels/src/per_isa/simd/memory.h"

namespace neonpool::detail::NEONPOOL_ISA {

inline constexpr Int kUnbounded = std::numeric_limits<Int>::max();

/// Max in the contract's order: NaN above everything, and +0 above -0.
template <Type kType, bool kMayBeNative = true>
struct Max {
  static constexpr Op kOp = Op::max;
  static constexpr Type kElements = kType;
  using T = Element<kType>;
  static constexpr bool kNative = kMayBeNative && native::has_float_max(kType);
  /// Without such an instruction, floats are compared as integer keys. The key of a negative float
  /// is the bits of infinity minus its own: that reverses their order, makes -inf the lowest
  /// integer, and wraps negative NaNs round to the top. The same step turns a key back.
  static constexpr bool kKeyed = !is_quantized(kType) && !kNative;
  using A = std::conditional_t<kKeyed, Signed<sizeof(T)>,
                               std::conditional_t<kNative, Float<sizeof(T)>, T>>;
  static constexpr Int kCapacity = kUnbounded;
  static constexpr s32 kInfinityBits = ((1 << type_traits(kType).exponent_bits) - 1)
                                       << type_traits(kType).fraction_bits;

  explicit Max(const Scaling& /*unused*/) {}

  static constexpr T neutral() {
    if constexpr (is_quantized(kType)) {
      return std::numeric_limits<T>::lowest();
    } else {
      using Bits = Signed<sizeof(T)>;
      constexpr Bits kSign = std::numeric_limits<Bits>::lowest();
      constexpr T kMinusInfinity = std::bit_cast<T>(static_cast<Bits>(kSign | kInfinityBits));
      return kMinusInfinity;
    }
  }

  template <int N>
  NEONPOOL_INLINE static Vecs<A, N> lift(Vecs<T, N> x) {
    Vecs<A, N> bits = as<A>(x);
    if constexpr (kKeyed) return select_negative(bits, splat<A, N>(kInfinityBits) - bits, bits);
    return bits;
  }
  /// All NaNs get one key, so that none beats another.
  template <int N>
  NEONPOOL_INLINE static Vecs<A, N> lift_with_one_nan(Vecs<T, N> x) {
    if constexpr (kKeyed) return min(lift(x), splat<A>(kInfinityBits + 1));
    return lift(x);
  }
  /// For elements, and for native partial results.
  template <class E, int N>
  NEONPOOL_INLINE static Mask<T, N> is_nan(Vecs<E, N> x) {
    using S = Signed<sizeof(T)>;
    if constexpr (is_quantized(kType)) return {};
    return greater(as<S>(x) & splat<S>(std::numeric_limits<S>::max()), splat<S>(kInfinityBits));
  }
  template <int N>
  NEONPOOL_INLINE static Vecs<A, N> merge(Vecs<A, N> a, Vecs<A, N> b) {
    if constexpr (kNative) {
      return max_float(a, b);
    } else {
      return max(a, b);
    }
  }
#if NEONPOOL_NEON
  NEONPOOL_INLINE static Vec<A> merge_neighbours(Vec<A> a, Vec<A> b) {
    if constexpr (kNative) {
      return native::max_float_of_pairs(a, b);
    } else {
      return native::max_of_pairs<A>(a, b);
    }
  }
#endif
  template <int N>
  NEONPOOL_INLINE static Vecs<T, N> finish(Vecs<A, N> x) {
    return as<T>(lift(as<T>(x)));
  }
};

struct Sum {
  template <class A, int N>
  NEONPOOL_INLINE static Vecs<A, N> merge(Vecs<A, N> a, Vecs<A, N> b) {
    return a + b;
  }
#if NEONPOOL_NEON
  template <class V>
  NEONPOOL_INLINE static V merge_neighbours(V a, V b) {
    return native::sum_of_pairs<std::remove_cvref_t<decltype(a[0])>>(a, b);
  }
#endif
};

/// Average or L2 of floats. Those of 16 bits are summed in FP32.
template <Type kType, Op kKind>
class FloatMean : public Sum {
 public:
  static constexpr Op kOp = kKind;
  static constexpr Type kElements = kType;
  using T = Element<kType>;
  using A = float;
  static constexpr Int kCapacity = kFloatSumTaps;

  NEONPOOL_INLINE explicit FloatMean(const Scaling& s) : factor_(splat<float>(s.factor)) {}

  static constexpr T neutral() { return 0; }

  template <int N>
  NEONPOOL_INLINE static auto lift(Vecs<T, N> raw) {
    auto x = Format<kType>::to_floats(raw);
    return kOp == Op::l2 ? x * x : x;
  }
  template <int N>
  NEONPOOL_INLINE auto finish(Vecs<float, N> sum) const {
    Vecs<float, N> result = sum * factor_;
    if constexpr (kOp == Op::l2) result = sqrt(result);
    return Format<kType>::from_floats(result);
  }

 private:
  Vecs<float, 1> factor_;
};

#if NEONPOOL_FP16
/// Average of FP16, summed in FP16.
class HalfMean {
 public:
  static constexpr Op kOp = Op::avg;
  static constexpr Type kElements = Type::f16;
  using T = Element<Type::f16>;
  using A = T;
  static constexpr Int kCapacity = kHalfSumTaps;

  NEONPOOL_INLINE explicit HalfMean(const Scaling& s)
      : factor_(floats_to_halves(splat<float, 2>(s.factor))) {}

  static constexpr T neutral() { return 0; }

  template <int N>
  NEONPOOL_INLINE static Vecs<T, N> lift(Vecs<T, N> x) {
    return x;
  }
  template <int N>
  NEONPOOL_INLINE static Vecs<T, N> merge(Vecs<T, N> a, Vecs<T, N> b) {
    return make<T, N>([&](int i) { return native::add_halves(a.v[i], b.v[i]); });
  }
  NEONPOOL_INLINE static Vec<T> merge_neighbours(Vec<T> a, Vec<T> b) {
    return native::halves_sum_of_pairs(a, b);
  }
  template <int N>
  NEONPOOL_INLINE Vecs<T, N> finish(Vecs<T, N> sum) const {
    return make<T, N>([&](int i) { return native::multiply_halves(sum.v[i], factor_.v[0]); });
  }

 private:
  Vecs<T, 1> factor_;
};
#endif

/// Merges registers into one, pairwise.
template <class R, class A, int N>
NEONPOOL_INLINE Vecs<A, 1> collapse(Vecs<A, N> x) {
  if constexpr (N == 1) {
    return x;
  } else {
    return collapse<R>(R::merge(slice<N / 2>(x, 0), slice<N / 2>(x, N / 2)));
  }
}

/// Merges elements into partial results, lane for lane.
template <class R, class A, int N, class T, int M>
NEONPOOL_INLINE Vecs<A, N> merge_into([[maybe_unused]] const R& reducer, Vecs<A, N> partials,
                                      Vecs<T, M> x) {
#if NEONPOOL_FHM
  return make<A, N>([&](int i) {
    return i % 2 == 0 ? native::add_half<0>(partials.v[i], x.v[i / 2])
                      : native::add_half<1>(partials.v[i], x.v[i / 2]);
  });
#else
  return R::merge(partials, as<A>(reducer.lift(x)));
#endif
}

/// Merges each pair of neighbouring lanes, which NEON has instructions for.
template <class R, class A, int N>
NEONPOOL_INLINE Vecs<A, N / 2> merge_pairs(Vecs<A, N> x) {
  if constexpr (NEONPOOL_NEON) {
    return make<A, N / 2>([&](int i) { return R::merge_neighbours(x.v[2 * i], x.v[2 * i + 1]); });
  } else {
    return R::merge(alternate<0>(x), alternate<1>(x));
  }
}

/// Sums each pair of neighbouring integers, in a lane of twice the width.
template <class T, int N>
NEONPOOL_INLINE Vecs<Wider<T>, N> widen_pairs(Vecs<T, N> x) {
  return make<Wider<T>, N>([&](int i) { return native::widen_pairs<T>(x.v[i]); });
}

/// `merge_pairs` for elements.
template <class R, class T, int N>
NEONPOOL_INLINE auto lift_pairs(const R& reducer, Vecs<T, N> x) {
  if constexpr (R::kOp == Op::avg && is_quantized(R::kElements)) {
    return widen_pairs(x);
  } else {
    return merge_pairs<R>(reducer.lift(x));
  }
}

/// Every lane gets the merge of all.
template <class R, class A>
NEONPOOL_INLINE Vecs<A, 1> merge_lanes(Vecs<A, 1> x) {
  NEONPOOL_UNROLL
  for (int n = 1; n < kLanes<A>; n *= 2) x = merge_pairs<R>(join(x, x));
  return x;
}

/// The registers of A that one register of T becomes.
template <class R>
inline constexpr int kGrowth =
    static_cast<int>(sizeof(typename R::A)) / static_cast<int>(sizeof(typename R::T));

/// How many registers of T a loop takes at once if it keeps `live` accumulators for each.
/// They get a quarter of the registers: taps, constants and the finish need the rest.
template <class R>
consteval int block_for(int live) {
  if (sizeof(typename R::A) == 8 && kGrowth<R> > 1) return 1;  // Totals are rare.
  // The long division of 16-bit codes outweighs the loop around it, in time and in code.
  if (R::kOp == Op::avg && std::is_same_v<typename R::A, s32> && kGrowth<R> == 2)
    live = max(live, 2);
  const unsigned fit = native::kRegisters / 4 / live / kGrowth<R>;
  return static_cast<int>(min(max(std::bit_floor(fit), 1), kTuning.block_vectors));
}

}  // namespace neonpool::detail::NEONPOOL_ISA
