// The constants that turn a window's sum into its average or L2 norm.
#pragma once

#include "kernels/src/common/problem.h"

namespace neonpool::detail {

/// Bytes are summed in 16 bits for windows of at most this many taps, and their squares in 32.
inline constexpr Int kShortSumTaps = 256;
inline constexpr Int kSquareSumTaps = 32768;
/// Codes of 16 bits are summed in 32, with a bit to spare.
inline constexpr Int kLongCodeTaps = 16384;
/// The contract's error bounds grow with the taps up to these, for sums in FP32 and in FP16.
inline constexpr Int kFloatSumTaps = 4096, kHalfSumTaps = 256;
/// The largest divisor by which floats divide a short sum of bytes exactly.
inline constexpr Int kByteDivisor = 4096;
/// The largest divisor whose reciprocal is a normal FP16.
inline constexpr Int kHalfDivisor = 16384;

/// How a short sum of codes is divided. Each way gives the exactly rounded result.
enum class Division {
  /// Bytes: a Q15 multiply. An odd divisor has no ties, and up to 11 the multiplier's error of at
  /// most 255 * divisor / 2^16 is below the distance to the nearest one, 1 / (2 * divisor).
  plain,
  /// The same after a bias. For a power of two it is a rounding shift, after a nudge down where the
  /// tie has to go down.
  biased,
  /// For other small divisors, one more multiply first makes the divisor a power of two.
  stretched,
  /// In floats, which also change the scale: round((sum - before) * factor + snap) + after.
  general,
  /// 16 bits, where a float is too coarse: its quotient is corrected by the remainder.
  corrected,
};

struct Scaling {
  float factor = 1;  ///< Multiplies a sum, or a sum of squares before its root.
  Division division = Division::general;
  /// In integers: (sum + bias) * (1 + stretch) * multiplier - surplus. A tie goes down if what the
  /// multiplier meets has `down_bit`.
  std::int16_t bias = 0, stretch = 0, multiplier = 0, down_bit = 0;
  std::uint8_t surplus = 0;
  bool ties_away = false;
  /// For `general` and `corrected`.
  std::int32_t before = 0, after = 0;
  float snap = 0;
  std::int32_t input_zero = 0, output_zero = 0;
  Int real_taps = 1, divisor = 1;
  double ratio = 1;  ///< The input's scale over the output's.
};

/// The problem's own divisor, if it has one, replaces the window's.
Scaling scaling(const Problem& problem, Int real_taps, Int divisor);

/// For an average: `Problem::needs_totals`.
bool needs_totals(const Problem& problem);

}  // namespace neonpool::detail
