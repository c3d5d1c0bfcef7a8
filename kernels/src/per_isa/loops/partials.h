// Partials: forms in which a window's taps can be merged in any grouping, lane with lane, and which
// each lane finishes with a number of its own. Padding is then a partial like any other.
//
//   Merger   merges two of them; `neutral` leaves the other unchanged
//   lift     makes them from elements, and from their labels if `kIndexed`
//   finish   makes elements, given each lane's divisor; optionally also with that of the `Scaling`
//   labels   if `kIndexed`: those of the winners
#pragma once

#include "kernels/src/per_isa/loops/adapters.h"
#include "kernels/src/per_isa/loops/totals.h"

namespace neonpool::detail::NEONPOOL_ISA {

struct Highest {
  template <class A, int N>
  NEONPOOL_INLINE static Vecs<A, N> merge(Vecs<A, N> a, Vecs<A, N> b) {
    return max(a, b);
  }
};

template <Type kType>
struct MaxPartials {
  using R = Max<kType>;
  using T = typename R::T;
  using A = typename R::A;
  using Merger = std::conditional_t<R::kKeyed, Merging<Highest, A>, R>;
  static constexpr bool kIndexed = false;

  explicit MaxPartials(const Scaling& /*unused*/) {}

  NEONPOOL_INLINE static Vecs<A, 1> neutral() { return R::lift(splat<T>(R::neutral())); }
  template <int N>
  NEONPOOL_INLINE static Vecs<A, N> lift(Vecs<T, N> x) {
    return R::lift(x);
  }
  template <int N, int M>
  NEONPOOL_INLINE static Vecs<T, N> finish(Vecs<A, N> x, Vecs<s32, M> /*divisors*/) {
    return R::finish(x);
  }
};

/// Sums are floats for floats. Bytes are summed less their zero point, in 32 bits.
template <Type kType, Op kOp>
class MeanPartials {
  static constexpr bool kCodes = is_quantized(kType);

 public:
  using T = Element<kType>;
  using A = std::conditional_t<kCodes, s32, float>;
  using Merger = Merging<Sum, A>;
  static constexpr bool kIndexed = false;

  /// At the largest ratio every sum but 0 saturates.
  NEONPOOL_INLINE explicit MeanPartials(const Scaling& s)
      : input_zero_(splat<s16>(static_cast<s16>(s.input_zero))),
        output_zero_(splat<s32>(s.output_zero)),
        ratio_(splat<float>(static_cast<float>(s.ratio < 0x1p40 ? s.ratio : 0x1p40))),
        ties_away_(s.ties_away),
        before_(splat<s32>(s.before - static_cast<s32>(s.real_taps) * s.input_zero)),
        after_(splat<s32>(s.after)),
        factor_(splat<float>(s.factor)),
        snap_(splat<float>(s.snap)) {}

  NEONPOOL_INLINE static Vecs<A, 1> neutral() { return {}; }
  template <int N>
  NEONPOOL_INLINE auto lift(Vecs<T, N> x) const {
    if constexpr (kCodes) {
      auto steps = widen<s16>(x) - input_zero_;
      if constexpr (kOp == Op::l2) return widen<s32>(as<u16>(steps * steps));
      if constexpr (kOp == Op::avg) return widen<s32>(steps);
    } else {
      return FloatMean<kType, kOp>::lift(x);
    }
  }
  template <int N>
  NEONPOOL_INLINE auto finish(Vecs<A, N> sum) const {
    if constexpr (kCodes && kOp == Op::avg) {
      return divide_in_floats<T>(to_float(sum - before_), factor_, snap_, after_);
    } else if constexpr (kCodes) {
      return root_of_squares<T>(sum, factor_, output_zero_);
    } else {
      return Format<kType>::from_floats(kOp == Op::l2 ? sqrt(sum * factor_) : sum * factor_);
    }
  }
  /// A sum of codes is an exact float, and its quotient is a tie only if the exact one is.
  template <int N>
  NEONPOOL_INLINE auto finish(Vecs<A, N> sum, Vecs<s32, N> divisors) const {
    Vecs<float, N> result = to_float(sum) / to_float(divisors);
    if constexpr (kOp == Op::l2) result = sqrt(result);
    if constexpr (kCodes) {
      result = min(max(result * ratio_, splat<float>(-1024)), splat<float>(1024));
      return saturate<T>(saturate<s16>(ties_away_ ? round_away(result + to_float(output_zero_))
                                                  : round(result) + output_zero_));
    } else {
      return Format<kType>::from_floats(result);
    }
  }

 private:
  Vecs<s16, 1> input_zero_;
  Vecs<s32, 1> output_zero_;
  Vecs<float, 1> ratio_;
  bool ties_away_;
  Vecs<s32, 1> before_, after_;
  Vecs<float, 1> factor_, snap_;
};

/// Codes of 16 bits are summed less their zero point too, and divided in doubles.
template <Op kOp>
class MeanPartials<Type::s16, kOp> {
 public:
  using T = s16;
  using A = std::conditional_t<kOp == Op::l2, double, s32>;
  using Merger = Merging<Sum, A>;
  static constexpr bool kIndexed = false;

  NEONPOOL_INLINE explicit MeanPartials(const Scaling& s) : scaling_(s) {}

  NEONPOOL_INLINE static Vecs<A, 1> neutral() { return {}; }
  NEONPOOL_INLINE auto lift(Vecs<T, 1> x) const {
    if constexpr (kOp == Op::l2) return CodeNorm<Type::s16>(scaling_).lift(x);
    if constexpr (kOp == Op::avg) return widen<s32>(x) - splat<s32>(scaling_.input_zero);
  }
  NEONPOOL_INLINE Vecs<T, 1> finish(Vecs<A, sizeof(A) / sizeof(T)> sum,
                                    Vecs<s32, 2> divisors) const {
    if constexpr (kOp == Op::l2) return nearest_codes<T, kOp>(sum / to_double(divisors), scaling_);
    if constexpr (kOp == Op::avg)
      return nearest_codes<T, kOp>(to_double(sum) / to_double(divisors), scaling_);
  }

 private:
  Scaling scaling_;
};

/// A byte leaves 24 bits of a word to its label, and a wider element gets a second word.
constexpr int label_bits(Int element_bytes) { return element_bytes == 1 ? 24 : 32; }

/// A value's rank above the complement of its label, so that the highest is the first maximum.
template <Type kType>
struct WinnerPartials {
  using R = Max<kType, false>;
  using T = typename R::T;
  using Rank = Unsigned<sizeof(T)>;
  using A = std::conditional_t<sizeof(T) == 1, u32, u64>;
  using Merger = Merging<Highest, A>;
  static constexpr bool kIndexed = true;
  static constexpr int kLabelBits = label_bits(sizeof(T));
  static constexpr u32 kLabelMask = ~u32{0} >> (32 - kLabelBits);
  static constexpr Rank kSign =
      std::is_signed_v<typename R::A> ? Rank{1} << (8 * sizeof(T) - 1) : 0;

  explicit WinnerPartials(const Scaling& /*unused*/) {}

  NEONPOOL_INLINE static Vecs<A, 1> neutral() { return {}; }
  template <int N, int M>
  NEONPOOL_INLINE static auto lift(Vecs<T, N> x, Vecs<u32, M> labels) {
    Vecs<u32, M> ranks = widen<u32>(as<Rank>(R::lift_with_one_nan(x)) + splat<Rank>(kSign));
    Vecs<u32, M> low = splat<u32, M>(kLabelMask) - labels;
    if constexpr (sizeof(A) == 4) return ranks << kLabelBits | low;
    if constexpr (sizeof(A) == 8) return as<u64>(zip(low, ranks));
  }
  template <int N, int M>
  NEONPOOL_INLINE static auto finish(Vecs<A, N> x, Vecs<s32, M> /*divisors*/) {
    return R::finish(as<typename R::A>(truncate<Rank>(x >> kLabelBits) + splat<Rank>(kSign)));
  }
  template <int N>
  NEONPOOL_INLINE static auto labels(Vecs<A, N> x) {
    auto low = truncate<u32>(x) & splat<u32>(kLabelMask);
    return splat<u32, decltype(low)::kCount>(kLabelMask) - low;
  }
};

}  // namespace neonpool::detail::NEONPOOL_ISA
