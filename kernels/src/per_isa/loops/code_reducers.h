// The reducers that average codes, or take their L2 norm. `Scaling` has their constants.
#pragma once

#include "kernels/src/per_isa/loops/reducers.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// `Division::general`, for sums of bytes from which `before` is already taken.
template <class T, int N>
NEONPOOL_INLINE Vecs<T, N / 4> divide_in_floats(Vecs<float, N> sum, Vecs<float, 1> factor,
                                                Vecs<float, 1> snap, Vecs<s32, 1> after) {
  return saturate<T>(saturate<s16>(round(sum * factor + snap) + after));
}

template <class T, int N>
NEONPOOL_INLINE Vecs<T, N / 4> root_of_squares(Vecs<s32, N> sum, Vecs<float, 1> factor,
                                               Vecs<s32, 1> zero) {
  return saturate<T>(saturate<s16>(round(sqrt(to_float(sum) * factor)) + zero));
}

/// Average of bytes, summed in 16 bits.
template <Type kType>
class CodeMean : public Sum {
 public:
  using T = Element<kType>;
  using A = Wider<T>;
  static constexpr Op kOp = Op::avg;
  static constexpr Type kElements = kType;
  static constexpr Int kCapacity = kShortSumTaps;
  static_assert(sizeof(T) == 1, "The capacity and the divisions hold for bytes.");

  NEONPOOL_INLINE explicit CodeMean(const Scaling& s) : division_(s.division) {
    if (division_ == Division::general) {
      offset_ = as<s32>(splat<float>(kWhole)) - splat<s32>(s.before);
      first_ = as<s32>(splat<float>(kWhole));
      factor_ = as<s32>(splat<float>(s.factor));
      rounding_ = as<s32>(splat<float>(s.snap));
      rest_ = splat<s32>(s.after);
    } else {
      offset_ = as<s32>(splat<s16>(s.bias));
      first_ = as<s32>(splat<s16>(s.stretch));
      factor_ = as<s32>(splat<s16>(s.multiplier));
      rounding_ = as<s32>(splat<s16>(s.down_bit));
      rest_ = as<s32>(splat<u8>(s.surplus));
    }
  }

  static constexpr T neutral() { return 0; }

  template <int N>
  NEONPOOL_INLINE static Vecs<A, 2 * N> lift(Vecs<T, N> x) {
    return widen<A>(x);
  }
  template <int N>
  NEONPOOL_INLINE Vecs<T, N / 2> finish(Vecs<A, N> sum) const {
    return finish(sum, [](auto result) { return result; });
  }
  /// Each division ends in its own `use`, since GCC copies results where they meet.
  template <int N, class F>
  NEONPOOL_INLINE auto finish(Vecs<A, N> sum, F use) const {
    if (division_ == Division::plain) {
      return use(truncate<T>(multiply_q15(as<s16>(sum), multiplier())));
    }
    if (division_ != Division::general) {
      Vecs<s16, N> biased = as<s16>(sum) + bias();
      if (division_ == Division::stretched) biased = biased + multiply_q15(biased, stretch());
      Vecs<s16, N> nudged = biased + has_bit(biased, down_bit());
      return use(truncate<T>(multiply_q15(nudged, multiplier())) - surplus());
    }
    return use(make<T, N / 2>([&](int i) {
      Vecs<float, 4> raised = as<float>(widen<s32>(slice<2>(sum, 2 * i)) + whole_less_before());
      return divide_in_floats<T>(raised - whole(), factor(), snap(), after()).v[0];
    }));
  }

 private:
  /// Floats near this are 1 apart, so an integer that is added to its bits is added to its value.
  /// That is faster than a conversion.
  static constexpr float kWhole = 0x1.8p23F;

  NEONPOOL_INLINE Vecs<s32, 1> whole_less_before() const { return offset_; }
  NEONPOOL_INLINE Vecs<float, 1> whole() const { return as<float>(first_); }
  NEONPOOL_INLINE Vecs<float, 1> factor() const { return as<float>(factor_); }
  NEONPOOL_INLINE Vecs<float, 1> snap() const { return as<float>(rounding_); }
  NEONPOOL_INLINE Vecs<s32, 1> after() const { return rest_; }

  NEONPOOL_INLINE Vecs<s16, 1> bias() const { return as<s16>(offset_); }
  NEONPOOL_INLINE Vecs<s16, 1> stretch() const { return as<s16>(first_); }
  NEONPOOL_INLINE Vecs<s16, 1> multiplier() const { return as<s16>(factor_); }
  NEONPOOL_INLINE Vecs<s16, 1> down_bit() const { return as<s16>(rounding_); }
  NEONPOOL_INLINE Vecs<T, 1> surplus() const { return as<T>(rest_); }

  Division division_;
  /// The divisions exclude each other, so they share five registers: what meets the sum, what
  /// prepares it, what multiplies it, what its rounding needs, and what meets the result.
  Vecs<s32, 1> offset_, first_, factor_, rounding_, rest_;
};

/// L2 of bytes, with squares summed in 32 bits.
template <Type kType>
class CodeNorm : public Sum {
 public:
  using T = Element<kType>;
  using A = u32;
  static constexpr Op kOp = Op::l2;
  static constexpr Type kElements = kType;
  static constexpr Int kCapacity = kSquareSumTaps;
  static_assert(sizeof(T) == 1, "The capacity holds for bytes.");

  NEONPOOL_INLINE explicit CodeNorm(const Scaling& s)
      : input_zero_(splat<T>(static_cast<T>(s.input_zero))),
        factor_(splat<float>(s.factor)),
        output_zero_(splat<s32>(s.output_zero)) {}

  T neutral() const { return input_zero_.v[0][0]; }

  template <int N>
  NEONPOOL_INLINE Vecs<u32, 4 * N> lift(Vecs<T, N> x) const {
    Vecs<u16, 2 * N> distance = widen<u16>(as<u8>(max(x, input_zero_) - min(x, input_zero_)));
    return widen<u32>(distance * distance);
  }
  template <int N>
  NEONPOOL_INLINE Vecs<T, N / 4> finish(Vecs<u32, N> sum) const {
    return root_of_squares<T>(as<s32>(sum), factor_, output_zero_);
  }

 private:
  Vecs<T, 1> input_zero_;
  Vecs<float, 1> factor_;
  Vecs<s32, 1> output_zero_;
};

/// Average of 16-bit codes, summed in 32 bits.
template <>
class CodeMean<Type::s16> : public Sum {
 public:
  using T = s16;
  using A = s32;
  static constexpr Op kOp = Op::avg;
  static constexpr Type kElements = Type::s16;
  static constexpr Int kCapacity = kLongCodeTaps;

  NEONPOOL_INLINE explicit CodeMean(const Scaling& s)
      : before_(splat<s32>(s.before)),
        after_(splat<s32>(s.after)),
        factor_(splat<float>(s.factor)),
        divisor_(s.division == Division::corrected ? static_cast<s32>(s.divisor) : 0),
        tie_bit_(s.ties_away ? 31 : 0),
        tie_flip_(s.ties_away ? 1 : s.after) {}

  static constexpr T neutral() { return 0; }

  template <int N>
  NEONPOOL_INLINE static Vecs<A, 2 * N> lift(Vecs<T, N> x) {
    return widen<A>(x);
  }
  template <int N>
  NEONPOOL_INLINE Vecs<T, N / 2> finish(Vecs<A, N> sum) const {
    sum = sum - before_;
    Vecs<float, N> quotient = to_float(sum) * factor_;
    if (divisor_ == 0) [[likely]] {
      return saturate<T>(round(quotient) + after_);
    }
    // The result is this code or the next. A tie goes up from an odd one, or from code 0 on.
    Vecs<s32, N> below = round(quotient - splat<float>(0.25F)), code = below + after_;
    Vecs<s32, N> tie_goes_up = (code >> tie_bit_) + splat<s32>(tie_flip_);
    Vecs<s32, N> remainder =
        sum - below * splat<s32>(divisor_) + (tie_goes_up & splat<s32>(~divisor_ & 1));
    return saturate<T>(code - greater(remainder, splat<s32>(divisor_ >> 1)));
  }

 private:
  Vecs<s32, 1> before_, after_;
  Vecs<float, 1> factor_;
  s32 divisor_;  ///< 0 if the quotient needs no correction.
  /// Whether a tie goes up is the lowest bit of (code >> tie_bit_) + tie_flip_.
  s32 tie_bit_, tie_flip_;
};

/// L2 of 16-bit codes. A float is too coarse for their squares, so those are summed in doubles.
template <>
class CodeNorm<Type::s16> : public Sum {
 public:
  using T = s16;
  using A = double;
  static constexpr Op kOp = Op::l2;
  static constexpr Type kElements = Type::s16;
  static constexpr Int kCapacity = kUnbounded;

  NEONPOOL_INLINE explicit CodeNorm(const Scaling& s)
      : input_zero_(splat<s32>(s.input_zero)),
        output_zero_(splat<s32>(s.output_zero)),
        factor_(splat<double>(s.ratio * s.ratio / real(s.divisor))) {}

  T neutral() const { return static_cast<T>(input_zero_.v[0][0]); }

  template <int N>
  NEONPOOL_INLINE Vecs<double, 4 * N> lift(Vecs<T, N> x) const {
    Vecs<double, 4 * N> distance = to_double(to_float(widen<s32>(x) - input_zero_));
    return distance * distance;
  }
  template <int N>
  NEONPOOL_INLINE Vecs<T, N / 4> finish(Vecs<double, N> sum) const {
    return saturate<T>(round(min(sqrt(to_float(sum * factor_)), splat<float>(0x1p17F))) +
                       output_zero_);
  }

 private:
  Vecs<s32, 1> input_zero_, output_zero_;
  Vecs<double, 1> factor_;
};

}  // namespace neonpool::detail::NEONPOOL_ISA
