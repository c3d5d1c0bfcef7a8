#include "kernels/src/common/scaling.h"

#include <algorithm>
#include <bit>

#include "kernels/src/common/operations.h"

namespace neonpool::detail {
namespace {

/// Adding this rounds a quotient of bytes to a multiple of 2^-13. The product is off by less than
/// 2^-15, so a tie becomes exact again, and up to kByteDivisor nothing else becomes a tie.
constexpr int kSnap = 1536;
/// At this gain every sum of bytes but 0 saturates, so a larger one could only overflow.
constexpr double kSaturatingGain = 512;
/// Up to this gain, a quotient of 16-bit codes fits 30 bits.
constexpr double kLongCodeGain = 8192;

constexpr Int kQ15 = 32768;
/// The largest divisors for `Division::plain`, and for sums of bytes to fit 15 bits.
constexpr Int kPlainDivisor = 11, kIntegerDivisor = 128;

bool is_power_of_two(Int n) { return (n & (n - 1)) == 0; }

/// The zero point joins the sum, and a factor that is a little too large pushes each tie outwards:
/// by more than two roundings move it, and by less than lies between it and the next quotient.
void push_ties_away(Scaling& s) {
  s.before -= static_cast<std::int32_t>(s.divisor) * s.output_zero;
  s.factor = static_cast<float>((1 + 0x1p-22) / static_cast<double>(s.divisor));
  s.after = 0;
}

/// Makes a sum a quotient with as many bits of fraction as the divisor has, so that neighbouring
/// sums lie more than 1 apart. The nearest factor then errs by less than a half, which keeps a tie
/// exact. An odd divisor has no tie, and sums come within a half of one from below: there the
/// factor is rounded down, and the sums are made positive.
void stretch_to(Scaling& s, Int power_of_two, bool is_signed) {
  const bool even = s.divisor % 2 == 0;
  s.stretch = static_cast<std::int16_t>(
      (kQ15 * power_of_two + (even ? s.divisor / 2 : 0)) / s.divisor - kQ15);
  if (!even && is_signed) s.surplus = 128;
  s.division = Division::stretched;
}

/// For equal quantizations and no more taps than the divisor, where no result can saturate.
void divide_in_integers(Scaling& s, bool is_signed) {
  const bool even = s.divisor % 2 == 0;
  const Int last_divisor = !even && s.divisor <= kPlainDivisor
                               ? s.divisor
                               : static_cast<Int>(std::bit_ceil<std::uint64_t>(s.divisor));
  // Ties go to even before the zero point is added. With one more divisor added for an even zero
  // point, the quotient is odd exactly where they go down. Away from 0, it is the sign.
  s.surplus = even && !s.ties_away && s.input_zero % 2 == 0 ? 1 : 0;
  if (even) s.down_bit = static_cast<std::int16_t>(s.ties_away ? INT16_MIN : last_divisor);
  s.division = Division::biased;
  if (last_divisor != s.divisor) stretch_to(s, last_divisor, is_signed);
  s.bias =
      static_cast<std::int16_t>((s.divisor - s.real_taps) * s.input_zero + s.surplus * s.divisor);
  s.multiplier =
      static_cast<std::int16_t>(std::min((kQ15 + last_divisor / 2) / last_divisor, kQ15 - 1));
  if (!even && s.bias == 0 && s.stretch == 0) s.division = Division::plain;
}

/// The constants for floats are there for every way, since some kernels have no other.
void divide_bytes(Scaling& s, bool is_signed) {
  if (s.ties_away && s.divisor <= kByteDivisor) {
    push_ties_away(s);
  } else {
    s.snap = kSnap;
    s.after -= kSnap;
  }
  if (s.divisor <= kIntegerDivisor && s.ratio == 1 && s.input_zero == s.output_zero &&
      s.real_taps <= s.divisor) {
    divide_in_integers(s, is_signed);
  }
}

/// A float's quotient is off by up to 2^-7. That is within a near tie, and with a small divisor
/// below the distance to a tie, which a power of two keeps exact.
void divide_long_codes(Scaling& s) {
  if (s.ratio != 1) return;
  const bool even = s.divisor % 2 == 0;
  if (s.real_taps > 128 || s.divisor > 64 || (even && !is_power_of_two(s.divisor))) {
    s.division = Division::corrected;
  } else if (s.ties_away && even) {
    push_ties_away(s);
  }
}

double ratio_of(const Problem& problem) {
  return static_cast<double>(problem.input_quant.scale) / problem.output_quant.scale;
}

}  // namespace

Scaling scaling(const Problem& problem, Int real_taps, Int divisor) {
  Scaling s;
  if (!op_traits(problem.op).divides) return s;
  s.real_taps = real_taps;
  s.divisor = problem.divisor != 0 ? problem.divisor : divisor;
  const auto count = static_cast<double>(s.divisor);
  if (!problem.quantized) {
    s.factor = static_cast<float>(1 / count);
    return s;
  }

  s.input_zero = problem.input_quant.zero_point;
  s.output_zero = problem.output_quant.zero_point;
  s.ratio = ratio_of(problem);
  if (problem.op == Op::l2) {
    s.factor =
        static_cast<float>(std::min(s.ratio * s.ratio / count, kSaturatingGain * kSaturatingGain));
    return s;
  }
  const bool bytes = problem.element_bytes == 1;
  s.ties_away = problem.ties_away;
  s.factor = static_cast<float>(std::min(s.ratio / count, bytes ? kSaturatingGain : kLongCodeGain));
  s.before = static_cast<std::int32_t>(std::min(real_taps, kLongCodeTaps) * s.input_zero);
  s.after = s.output_zero;
  bytes ? divide_bytes(s, problem.type == Type::s8) : divide_long_codes(s);
  return s;
}

bool needs_totals(const Problem& problem) {
  if (!problem.quantized) return false;
  if (problem.element_bytes == 1) return problem.divisor > kByteDivisor;
  const double taps_per_divisor = problem.divisor != 0 ? static_cast<double>(problem.taps()) /
                                                             static_cast<double>(problem.divisor)
                                                       : 1;
  return ratio_of(problem) * taps_per_divisor > kLongCodeGain;
}

}  // namespace neonpool::detail
