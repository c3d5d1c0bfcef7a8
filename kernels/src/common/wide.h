// Products that may not fit 64 bits. A 32-bit CPU has no wider integer.
#pragma once

#include <cstdint>

namespace neonpool::detail {

/// For numbers that are not negative. It stops at the largest one.
inline std::int64_t saturated_product(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

struct Divided {
  std::int64_t quotient, remainder;
};

/// For numbers that are not negative. Up to Skylake, x86 divides 32 bits four times as fast as 64.
[[gnu::always_inline]] inline Divided divide(std::int64_t a, std::int64_t by) {
#ifdef __x86_64__
  if (const std::uint32_t x = a, y = by; (a | by) <= UINT32_MAX) return {x / y, x % y};
#endif
  return {a / by, a % by};
}

/// Divides a * b + c. None is negative, and the quotient fits.
inline Divided divide_product(std::int64_t a, std::int64_t b, std::int64_t c, std::int64_t by) {
  if (const std::int64_t product = saturated_product(a, b); product < INT64_MAX - c)
    return divide(product + c, by);
  Divided sum{};
  const auto add = [&](Divided term) {
    const bool carries = term.remainder >= by - sum.remainder;
    sum.quotient += term.quotient + (carries ? 1 : 0);
    sum.remainder += term.remainder - (carries ? by : 0);
  };
  for (int bit = 62; bit >= 0; --bit) {
    add(sum);
    if ((b >> bit & 1) != 0) add({.quotient = a / by, .remainder = a % by});
  }
  add({.quotient = c / by, .remainder = c % by});
  return sum;
}

}  // namespace neonpool::detail
