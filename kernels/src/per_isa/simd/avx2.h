// The vector primitives on AVX2 with FMA and F16C. portable.h defines what each one means.
#pragma once

#include <immintrin.h>

#include "kernels/src/per_isa/simd/base.h"

namespace neonpool::detail::NEONPOOL_ISA::native {

inline constexpr int kRegisters = 16;
/// x86's float max drops NaN and does not order the zeros.
constexpr bool has_float_max(Type) { return false; }

/// Not an intrinsic, so that the half of a register that was just loaded is loaded by itself.
template <int Half>
NEONPOOL_INLINE __m128i half_of(__m256i x) {
  __m128i half;
  std::memcpy(&half, reinterpret_cast<const std::byte*>(&x) + Half * sizeof(half), sizeof(half));
  return half;
}

template <int Half, class E>
NEONPOOL_INLINE Vec<Wider<E>> widen(Vec<E> x) {
  using Result = Vec<Wider<E>>;
  const __m128i half = half_of<Half>(__m256i(x));
  if constexpr (std::is_same_v<E, u8>) return Result(_mm256_cvtepu8_epi16(half));
  if constexpr (std::is_same_v<E, s8>) return Result(_mm256_cvtepi8_epi16(half));
  if constexpr (std::is_same_v<E, u16>) return Result(_mm256_cvtepu16_epi32(half));
  if constexpr (std::is_same_v<E, s16>) return Result(_mm256_cvtepi16_epi32(half));
  if constexpr (std::is_same_v<E, u32>) return Result(_mm256_cvtepu32_epi64(half));
  if constexpr (std::is_same_v<E, s32>) return Result(_mm256_cvtepi32_epi64(half));
}

template <class E>
NEONPOOL_INLINE Vec<Wider<E>> widen_pairs(Vec<E> x) {
  using Result = Vec<Wider<E>>;
  const __m256i ones = _mm256_set1_epi8(1);
  if constexpr (std::is_same_v<E, u8>) return Result(_mm256_maddubs_epi16(__m256i(x), ones));
  if constexpr (std::is_same_v<E, s8>) return Result(_mm256_maddubs_epi16(ones, __m256i(x)));
  if constexpr (std::is_same_v<E, s16>)
    return Result(_mm256_madd_epi16(__m256i(x), _mm256_set1_epi16(1)));
}

template <class E>
NEONPOOL_INLINE Vec<Wider<E>> add_pairs(Vec<Wider<E>> sums, Vec<E> x) {
  return Vec<Wider<E>>(Vec<u16>(sums) + Vec<u16>(widen_pairs<E>(x)));
}

NEONPOOL_INLINE Vec<s32> select_negative(Vec<s32> x, Vec<s32> yes, Vec<s32> no) {
  return Vec<s32>(_mm256_blendv_ps(__m256(no), __m256(yes), __m256(x)));
}

template <class To, class From>
NEONPOOL_INLINE Vec<To> saturate(Vec<From> a, Vec<From> b) {
  __m256i packed;
  if constexpr (std::is_same_v<To, s16>) {
    packed = _mm256_packs_epi32(__m256i(a), __m256i(b));
  } else if constexpr (std::is_same_v<To, s8>) {
    packed = _mm256_packs_epi16(__m256i(a), __m256i(b));
  } else {
    static_assert(std::is_same_v<To, u8>);
    packed = _mm256_packus_epi16(__m256i(a), __m256i(b));
  }
  return Vec<To>(_mm256_permute4x64_epi64(packed, 0xD8));
}

template <int Half>
NEONPOOL_INLINE Vec<float> half_to_float(Vec<s16> x) {
  return _mm256_cvtph_ps(half_of<Half>(__m256i(x)));
}

NEONPOOL_INLINE Vec<s16> float_to_half(Vec<float> a, Vec<float> b) {
  return Vec<s16>(_mm256_set_m128i(_mm256_cvtps_ph(b, _MM_FROUND_TO_NEAREST_INT),
                                   _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT)));
}

NEONPOOL_INLINE Vec<float> sqrt(Vec<float> x) { return _mm256_sqrt_ps(x); }

NEONPOOL_INLINE Vec<s32> round(Vec<float> x) { return Vec<s32>(_mm256_cvtps_epi32(x)); }

NEONPOOL_INLINE Vec<s16> multiply_q15(Vec<s16> a, Vec<s16> b) {
  return Vec<s16>(_mm256_mulhrs_epi16(__m256i(a), __m256i(b)));
}

/// A shuffle gives zero where the top bit of the order is set.
NEONPOOL_INLINE Vec<u8> pick_bytes(In from, Int far, Vec<u8> order) {
  const auto* first = reinterpret_cast<const __m128i*>(from);
  const auto* second = reinterpret_cast<const __m128i*>(from + far);
  return Vec<u8>(
      _mm256_shuffle_epi8(_mm256_loadu2_m128i(second, first), __m256i(order + 0x70)) |
      _mm256_shuffle_epi8(_mm256_loadu2_m128i(second + 1, first + 1), __m256i(order - 0x10)));
}

class Lookup {
 public:
  explicit Lookup(const u8* table) : table_(table) {}

  /// One shuffle for each 16 entries. The saturating add sets the top bit, and so selects zero,
  /// in every lane that belongs to another 16.
  NEONPOOL_INLINE Vec<u8> operator()(Vec<u8> x) const {
    __m256i result = _mm256_setzero_si256();
    NEONPOOL_UNROLL
    for (int row = 0; row < 16; ++row, x -= 16) {
      const __m128i entries = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table_) + row);
      result |= _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries),
                                    _mm256_adds_epu8(__m256i(x), _mm256_set1_epi8(0x70)));
    }
    return Vec<u8>(result);
  }

 private:
  const u8* table_;
};

}  // namespace neonpool::detail::NEONPOOL_ISA::native
