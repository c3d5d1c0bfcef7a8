// Reducers for windows that outgrow another's capacity. They take its partial results.
#pragma once

#include "kernels/src/per_isa/loops/code_reducers.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// The codes for means, or means of squares, of codes less their zero point. The quotient of any
/// window that fits in memory is rounded exactly.
template <class T, Op kOp>
[[gnu::noinline]] NEONPOOL_FLATTEN Vecs<T, 1> nearest_codes(Vecs<double, 8 / sizeof(T)> means,
                                                            const Scaling& s) {
  // Ties go away from zero once the zero point is added and they are pushed out a little.
  const int before = s.ties_away ? s.output_zero : 0, after = s.output_zero - before;
  const double push = s.ties_away ? 1 + 0x1p-50 : 1;
  const Vec<double> low = splat<double>(std::numeric_limits<T>::lowest() - after).v[0];
  const Vec<double> high = splat<double>(std::numeric_limits<T>::max() - after).v[0];
  return truncate<T>(make<s64, 8 / sizeof(T)>([&](int i) {
    Vec<double> x = means.v[i];
    for (int lane = 0; kOp == Op::l2 && lane < kLanes<double>; ++lane) {
      x[lane] = __builtin_sqrt(x[lane]);
    }
    x = (x * s.ratio + real(before)) * push;
    x = x > low ? x : low;
    x = x < high ? x : high;
    // The low bits of this sum are the rounded value.
    return Vec<u64>(x + 0x1.8p52) + static_cast<u64>(after);
  }));
}

/// CodeMean of bytes for windows that floats still divide exactly: 32-bit sums.
template <class R>
class ByteTotal : public Sum {
 public:
  using T = typename R::T;
  using A = s32;
  static constexpr Op kOp = Op::avg;
  static constexpr Int kCapacity = kByteDivisor;

  NEONPOOL_INLINE explicit ByteTotal(const Scaling& s)
      : before_(splat<s32>(s.before)),
        after_(splat<s32>(s.after)),
        factor_(splat<float>(s.factor)),
        snap_(splat<float>(s.snap)) {}

  template <int N>
  NEONPOOL_INLINE static auto promote(Vecs<typename R::A, N> partial) {
    return widen<s32>(partial);
  }
  template <int N>
  NEONPOOL_INLINE static auto lift(Vecs<T, N> x) {
    return promote(R::lift(x));
  }
  template <int N>
  NEONPOOL_INLINE Vecs<T, N / 4> finish(Vecs<s32, N> sum) const {
    return divide_in_floats<T>(to_float(sum - before_), factor_, snap_, after_);
  }

 private:
  Vecs<s32, 1> before_, after_;
  Vecs<float, 1> factor_, snap_;
};

/// CodeMean or CodeNorm for windows of any size: 64-bit sums, divided in doubles.
template <class R>
class CodeTotal : public Sum {
 public:
  using T = typename R::T;
  using A = s64;
  static constexpr Op kOp = R::kOp;
  static constexpr Int kCapacity = kUnbounded;
  static constexpr int kRegisters = sizeof(A) / sizeof(T);

  NEONPOOL_INLINE explicit CodeTotal(const Scaling& s) : bounded_(s), scaling_(s) {}

  template <int N>
  NEONPOOL_INLINE static auto promote(Vecs<typename R::A, N> partial) {
    return widen<s64>(partial);
  }
  template <int N>
  NEONPOOL_INLINE Vecs<s64, kRegisters * N> lift(Vecs<T, N> x) const {
    return promote(bounded_.lift(x));
  }
  [[gnu::noinline]] NEONPOOL_FLATTEN Vecs<T, 1> finish(Vecs<s64, kRegisters> sums) const {
    const Int offset = kOp == Op::avg ? scaling_.real_taps * scaling_.input_zero : 0;
    sums = sums - splat<s64>(offset);  // It must wrap: spare lanes may hold anything.
    const auto mean = [&](int i) {
      return __builtin_convertvector(sums.v[i], Vec<double>) / real(scaling_.divisor);
    };
    return nearest_codes<T, kOp>(make<double, kRegisters>(mean), scaling_);
  }

 private:
  R bounded_;
  Scaling scaling_;
};

/// FloatMean or HalfMean for windows of any size: sums in doubles.
template <class R>
class FloatTotal : public Sum {
 public:
  using T = typename R::T;
  using A = double;
  static constexpr Op kOp = R::kOp;
  static constexpr Int kCapacity = kUnbounded;

  NEONPOOL_INLINE explicit FloatTotal(const Scaling& s)
      : factor_(splat<double>(1 / static_cast<double>(s.divisor))) {}

  template <int N>
  NEONPOOL_INLINE static auto promote(Vecs<typename R::A, N> partial) {
    if constexpr (std::is_same_v<typename R::A, float>) {
      return to_double(partial);
    } else {
      return to_double(Format<R::kElements>::to_floats(partial));
    }
  }
  template <int N>
  NEONPOOL_INLINE static auto lift(Vecs<T, N> x) {
    return promote(R::lift(x));
  }
  template <int N>
  NEONPOOL_INLINE auto finish(Vecs<double, N> sum) const {
    Vecs<float, N / 2> result = to_float(sum * factor_);
    if constexpr (kOp == Op::l2) result = sqrt(result);
    return Format<R::kElements>::from_floats(result);
  }

 private:
  Vecs<double, 1> factor_;
};

template <class R>
using Total =
    std::conditional_t<R::kCapacity == kUnbounded, R,
                       std::conditional_t<is_quantized(R::kElements), CodeTotal<R>, FloatTotal<R>>>;

/// What takes over where R's capacity ends, if there is a step before Total<R>. R otherwise.
template <class R>
using Subtotal =
    std::conditional_t<kTuning.unrolls && R::kOp == Op::avg && sizeof(typename R::T) == 1,
                       ByteTotal<R>, R>;

/// Partial results of R, as those of the reducer To, which is R or one of its totals.
template <class To, class A, int N>
NEONPOOL_INLINE auto promote(Vecs<A, N> partial) {
  if constexpr (std::is_same_v<typename To::A, A>) {
    return partial;
  } else {
    return To::promote(partial);
  }
}

}  // namespace neonpool::detail::NEONPOOL_ISA
