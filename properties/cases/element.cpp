#include "cases/element.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "cases/text.h"

namespace poolcheck {
namespace {

using neonpool::Type;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr std::uint32_t kHalfSign = 0x8000;
constexpr std::uint32_t kHalfInfinity = 0x7C00;
constexpr std::uint32_t kHalfNan = 0x7E00;
constexpr std::uint32_t kFloatNan = 0x7FC00000;

double half_value(std::uint32_t bits) {
  const int exponent = static_cast<int>((bits >> 10) & 31);
  const double fraction = bits & 1023;
  double size = fraction == 0 ? kInfinity : kNan;
  if (exponent == 0) {
    size = std::ldexp(fraction, -24);
  } else if (exponent < 31) {
    size = std::ldexp(1024 + fraction, exponent - 25);
  }
  return (bits & kHalfSign) != 0 ? -size : size;
}

std::uint32_t half_bits(double value) {
  if (std::isnan(value)) return kHalfNan;
  const std::uint32_t sign = std::signbit(value) ? kHalfSign : 0;
  const double size = std::abs(value);
  if (size >= 65520) return sign | kHalfInfinity;
  // Counting steps of this binade from zero lets a carry move into the exponent by itself.
  const int exponent = std::ilogb(std::max(size, 0x1p-14));
  const auto steps = static_cast<std::uint32_t>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  return sign | ((static_cast<std::uint32_t>(exponent + 14) << 10) + steps);
}

}  // namespace

double element_value(Type type, std::uint32_t bits) {
  switch (type) {
    case Type::f32: return std::bit_cast<float>(bits);
    case Type::f16: return half_value(bits);
    case Type::u8: return static_cast<std::uint8_t>(bits);
    case Type::s8: return static_cast<std::int8_t>(bits);
  }
  return kNan;
}

std::uint32_t element_bits(Type type, double value) {
  if (is_quantized(type)) return static_cast<std::uint8_t>(static_cast<int>(value));
  if (type == Type::f16) return half_bits(value);
  return std::isnan(value) ? kFloatNan : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

std::string element_text(Type type, std::uint32_t bits, NanPayload payload) {
  const double value = element_value(type, bits);
  if (std::isnan(value)) {
    const bool plain = payload == NanPayload::drop || bits == element_bits(type, kNan);
    return plain ? "nan" : fmt::format("nan:{:#x}", bits);
  }
  if (value == 0 && std::signbit(value)) return "-0.0";
  if (type == Type::f32) {
    // Most readers go through a double, which misrounds a few shortest spellings (7.038531e-26).
    std::string shortest = fmt::to_string(static_cast<float>(value));
    if (element_bits(type, parse_number<double>(shortest).value_or(kNan)) == bits) return shortest;
  }
  return fmt::to_string(value);
}

}  // namespace poolcheck
