// The vector primitives in plain C++, for any CPU. This file defines what each one means.
#pragma once

#include <algorithm>
#include <bit>
#include <limits>

#include "kernels/src/per_isa/simd/base.h"

namespace neonpool::detail::NEONPOOL_ISA::native {

inline constexpr int kRegisters = 16;
/// Whether `max_float` and `min_float` exist for the type. They return NaN if either lane is NaN,
/// and put +0 above -0.
constexpr bool has_float_max(Type) { return false; }

template <class E, class F>
NEONPOOL_INLINE Vec<E> by_lane(F lane) {
  Vec<E> result{};
  for (int i = 0; i < kLanes<E>; ++i) result[i] = static_cast<E>(lane(i));
  return result;
}

/// The lower (0) or upper (1) half of the lanes, extended by their signedness.
template <int Half, class E>
NEONPOOL_INLINE Vec<Wider<E>> widen(Vec<E> x) {
  return by_lane<Wider<E>>([&](int i) { return +x[Half * kLanes<Wider<E>> + i]; });
}

/// The sum of each pair of neighbouring lanes.
template <class E>
NEONPOOL_INLINE Vec<Wider<E>> widen_pairs(Vec<E> x) {
  return by_lane<Wider<E>>([&](int i) { return x[2 * i] + x[2 * i + 1]; });
}

/// `sums` plus those of bytes.
template <class E>
NEONPOOL_INLINE Vec<Wider<E>> add_pairs(Vec<Wider<E>> sums, Vec<E> x) {
  return Vec<Wider<E>>(Vec<u16>(sums) + Vec<u16>(widen_pairs<E>(x)));
}

/// The lanes of `a` and then `b`, each limited to the range of the narrower type.
template <class To, class From>
[[gnu::noinline]] Vec<To> saturate(Vec<From> a, Vec<From> b) {
  return by_lane<To>([&](int i) {
    return std::clamp<From>(i < kLanes<From> ? a[i] : b[i - kLanes<From>],
                            std::numeric_limits<To>::min(), std::numeric_limits<To>::max());
  });
}

/// Half of the lanes, from FP16 bits. Exact.
template <int Half>
[[gnu::noinline]] Vec<float> half_to_float(Vec<s16> x) {
  const Vec<s32> bits = widen<Half, s16>(x);
  const Vec<s32> magnitude = bits & 0x7FFF;
  const Vec<s32> normal = (magnitude << 13) + ((127 - 15) << 23);
  auto subnormal = Vec<s32>(__builtin_convertvector(magnitude, Vec<float>) * 0x1p-24F);
  const Vec<s32> finite = magnitude < 0x400 ? subnormal : normal;
  return Vec<float>((magnitude >= 0x7C00 ? normal | 0x7F800000 : finite) | (bits & INT32_MIN));
}

/// The lanes of `a` and then `b` as FP16 bits, rounded to nearest with ties to even.
[[gnu::noinline]] inline Vec<s16> float_to_half(Vec<float> a, Vec<float> b) {
  return by_lane<s16>([&](int i) {
    const float x = i < kLanes<float> ? a[i] : b[i - kLanes<float>];
    return __builtin_isnan(x) ? 0x7E00 : to_half(x);
  });
}

[[gnu::noinline]] inline Vec<float> sqrt(Vec<float> x) {
  return by_lane<float>([&](int i) { return __builtin_sqrtf(x[i]); });
}

/// To nearest with ties to even. Magnitudes from 2^22 to below 2^31 keep their sign, and stay at
/// least 2^22.
NEONPOOL_INLINE Vec<s32> round(Vec<float> x) {
  x = x < 0x1p22F ? x : 0x1p22F;
  x = x > -0x1p22F ? x : -0x1p22F;
  return Vec<s32>(x + 0x1.8p23F) - std::bit_cast<s32>(0x1.8p23F);
}

/// (a * b + 2^14) >> 15, for b >= 0.
[[gnu::noinline]] inline Vec<s16> multiply_q15(Vec<s16> a, Vec<s16> b) {
  return by_lane<s16>([&](int i) { return (a[i] * b[i] + 0x4000) >> 15; });
}

/// Byte i is `from[order[i]]`, out of kPickedFrom, all of which it may read; a larger order gives
/// any value. Past kPickedBytes, the source lies `far` further on.
NEONPOOL_INLINE Vec<u8> pick_bytes(In from, Int /*far*/, Vec<u8> order) {
  return by_lane<u8>([&](int i) { return from[order[i] % kPickedFrom]; });
}

/// A map from bytes to bytes.
class Lookup {
 public:
  explicit Lookup(const u8* table) : table_(table) {}
  Vec<u8> operator()(Vec<u8> x) const {
    return by_lane<u8>([&](int i) { return table_[x[i]]; });
  }

 private:
  const u8* table_;
};

}  // namespace neonpool::detail::NEONPOOL_ISA::native
