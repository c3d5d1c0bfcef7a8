// The vector primitives on NEON. portable.h defines what each one means.
#pragma once

#include <arm_neon.h>

#include "kernels/src/per_isa/simd/base.h"
#include "kernels/src/per_isa/simd/neon_memory.h"

namespace neonpool::detail::NEONPOOL_ISA::native {

inline constexpr int kRegisters = 32;
constexpr bool has_float_max(Type type) {
  switch (type) {
    case Type::f32: return true;
    case Type::f16: return NEONPOOL_FP16;
    case Type::bf16:
    case Type::u8:
    case Type::s8:
    case Type::s16: break;
  }
  return false;
}

template <class M, class V>
NEONPOOL_INLINE V select_into(M mask, V yes, V no) {
  asm("bit %0.16b, %1.16b, %2.16b" : "+w"(no) : "w"(yes), "w"(mask));
  return no;
}

NEONPOOL_INLINE Vec<float> max_float(Vec<float> a, Vec<float> b) { return vmaxq_f32(a, b); }
NEONPOOL_INLINE Vec<float> min_float(Vec<float> a, Vec<float> b) { return vminq_f32(a, b); }
#if NEONPOOL_FP16
NEONPOOL_INLINE Vec<__fp16> max_float(Vec<__fp16> a, Vec<__fp16> b) { return vmaxq_f16(a, b); }
NEONPOOL_INLINE Vec<__fp16> min_float(Vec<__fp16> a, Vec<__fp16> b) { return vminq_f16(a, b); }
/// With the intrinsic, GCC copies a running sum to change its type.
NEONPOOL_INLINE Vec<s16> add_halves(Vec<s16> a, Vec<s16> b) {
  Vec<s16> sum;
  asm("fadd %0.8h, %1.8h, %2.8h" : "=w"(sum) : "w"(a), "w"(b));
  return sum;
}
NEONPOOL_INLINE Vec<s16> multiply_halves(Vec<s16> a, Vec<s16> b) {
  return Vec<s16>(vmulq_f16(float16x8_t(a), float16x8_t(b)));
}
#endif

#if NEONPOOL_FHM
/// `sum` plus `half_to_float<Half>(x)`, in one instruction.
template <int Half>
NEONPOOL_INLINE Vec<float> add_half(Vec<float> sum, Vec<s16> x) {
  const float16x8_t ones = vdupq_n_f16(1);
  return Half ? vfmlalq_high_f16(sum, float16x8_t(x), ones)
              : vfmlalq_low_f16(sum, float16x8_t(x), ones);
}
#endif

/// The compilers fuse these with a following add or multiply: uaddl, uaddw, umlal.
template <int Half, class E>
NEONPOOL_INLINE Vec<Wider<E>> widen(Vec<E> x) {
  if constexpr (std::is_same_v<E, u8>) return Half ? vmovl_high_u8(x) : vmovl_u8(vget_low_u8(x));
  if constexpr (std::is_same_v<E, s8>) return Half ? vmovl_high_s8(x) : vmovl_s8(vget_low_s8(x));
  if constexpr (std::is_same_v<E, u16>) {
    return Half ? vmovl_high_u16(x) : vmovl_u16(vget_low_u16(x));
  }
  if constexpr (std::is_same_v<E, s16>) {
    return Half ? vmovl_high_s16(x) : vmovl_s16(vget_low_s16(x));
  }
  if constexpr (std::is_same_v<E, u32>) {
    return Half ? vmovl_high_u32(x) : vmovl_u32(vget_low_u32(x));
  }
  if constexpr (std::is_same_v<E, s32>) {
    return Half ? vmovl_high_s32(x) : vmovl_s32(vget_low_s32(x));
  }
}

template <class E>
NEONPOOL_INLINE Vec<Wider<E>> widen_pairs(Vec<E> x) {
  if constexpr (std::is_same_v<E, u8>) return vpaddlq_u8(x);
  if constexpr (std::is_same_v<E, s8>) return vpaddlq_s8(x);
  if constexpr (std::is_same_v<E, s16>) return vpaddlq_s16(x);
}

/// Each pair of neighbouring lanes, of `a` and then of `b`, merged into one.
template <class E>
NEONPOOL_INLINE Vec<E> sum_of_pairs(Vec<E> a, Vec<E> b) {
  if constexpr (std::is_same_v<E, float>) {
    return vpaddq_f32(a, b);
  } else if constexpr (std::is_same_v<E, double>) {
    return vpaddq_f64(a, b);
  } else {
    using Bits = Vec<Unsigned<sizeof(E)>>;
    if constexpr (sizeof(E) == 2) return Vec<E>(vpaddq_u16(Bits(a), Bits(b)));
    if constexpr (sizeof(E) == 4) return Vec<E>(vpaddq_u32(Bits(a), Bits(b)));
    if constexpr (sizeof(E) == 8) return Vec<E>(vpaddq_u64(Bits(a), Bits(b)));
  }
}
template <class E>
NEONPOOL_INLINE Vec<E> max_of_pairs(Vec<E> a, Vec<E> b) {
  if constexpr (std::is_same_v<E, u8>) return vpmaxq_u8(a, b);
  if constexpr (std::is_same_v<E, s8>) return vpmaxq_s8(a, b);
  if constexpr (std::is_same_v<E, s16>) return vpmaxq_s16(a, b);
}
NEONPOOL_INLINE Vec<float> max_float_of_pairs(Vec<float> a, Vec<float> b) {
  return vpmaxq_f32(a, b);
}
#if NEONPOOL_FP16
NEONPOOL_INLINE Vec<__fp16> max_float_of_pairs(Vec<__fp16> a, Vec<__fp16> b) {
  return vpmaxq_f16(a, b);
}
NEONPOOL_INLINE Vec<s16> halves_sum_of_pairs(Vec<s16> a, Vec<s16> b) {
  return Vec<s16>(vpaddq_f16(float16x8_t(a), float16x8_t(b)));
}
#endif

#if NEONPOOL_FHM
/// For FP16 it pairs lanes that lie half a register apart.
template <class E>
NEONPOOL_INLINE Vec<float> add_pairs(Vec<float> sums, Vec<E> x) {
  return add_half<1>(add_half<0>(sums, x), x);
}
#endif
template <class E>
NEONPOOL_INLINE Vec<Wider<E>> add_pairs(Vec<Wider<E>> sums, Vec<E> x) {
  if constexpr (std::is_same_v<E, u8>) return vpadalq_u8(sums, x);
  if constexpr (std::is_same_v<E, s8>) return vpadalq_s8(sums, x);
}

template <class To, class From>
NEONPOOL_INLINE Vec<To> saturate(Vec<From> a, Vec<From> b) {
  if constexpr (std::is_same_v<To, s16>) return vqmovn_high_s32(vqmovn_s32(a), b);
  if constexpr (std::is_same_v<To, s8>) return vqmovn_high_s16(vqmovn_s16(a), b);
  if constexpr (std::is_same_v<To, u8>) return vqmovun_high_s16(vqmovun_s16(a), b);
}

template <int Half>
NEONPOOL_INLINE Vec<float> half_to_float(Vec<s16> x) {
  return Half ? vcvt_high_f32_f16(float16x8_t(x)) : vcvt_f32_f16(vget_low_f16(float16x8_t(x)));
}

NEONPOOL_INLINE Vec<s16> float_to_half(Vec<float> a, Vec<float> b) {
  return Vec<s16>(vcvt_high_f16_f32(vcvt_f16_f32(a), b));
}

/// GCC would convert each lane alone.
NEONPOOL_INLINE Vec<double> to_double(Vec<float> x, bool high) {
  return high ? vcvt_high_f64_f32(x) : vcvt_f64_f32(vget_low_f32(x));
}
NEONPOOL_INLINE Vec<double> to_double(Vec<s32> x, bool high) {
  return vcvtq_f64_s64(high ? vmovl_high_s32(x) : vmovl_s32(vget_low_s32(x)));
}

NEONPOOL_INLINE Vec<float> sqrt(Vec<float> x) { return vsqrtq_f32(x); }

NEONPOOL_INLINE Vec<s32> round(Vec<float> x) { return vcvtnq_s32_f32(x); }

NEONPOOL_INLINE Vec<s16> multiply_q15(Vec<s16> a, Vec<s16> b) { return vqrdmulhq_s16(a, b); }

/// In assembly, or GCC copies both registers before the tbl.
NEONPOOL_INLINE Vec<u8> pick_bytes(In from, Int /*far*/, Vec<u8> order) {
  const auto& bytes = *reinterpret_cast<const u8(*)[kPickedFrom]>(from);
  if constexpr (NEONPOOL_SANITIZED)
    return vqtbl2q_u8({{vld1q_u8(bytes), vld1q_u8(bytes + 16)}}, order);
  Vec<u8> picked;
  asm("ld1 {v28.16b, v29.16b}, %1\n\ttbl %0.16b, {v28.16b, v29.16b}, %2.16b"
      : "=w"(picked)
      : "Q"(bytes), "w"(order)
      : "v28", "v29");
  return picked;
}

/// Only NEON has this. An index past the table gives 0.
NEONPOOL_INLINE Vec<u8> look_up(Vec<u8> table, Vec<u8> index) { return vqtbl1q_u8(table, index); }

/// The whole table stays in 16 registers.
class Lookup {
 public:
  NEONPOOL_INLINE explicit Lookup(const u8* table)
      : from_0_(vld1q_u8_x4(table)),
        from_64_(vld1q_u8_x4(table + 64)),
        from_128_(vld1q_u8_x4(table + 128)),
        from_192_(vld1q_u8_x4(table + 192)) {}

  NEONPOOL_INLINE Vec<u8> operator()(Vec<u8> x) const {
    const Vec<u8> lower = vqtbx4q_u8(vqtbl4q_u8(from_0_, x), from_64_, x ^ 64);
    return vqtbx4q_u8(vqtbx4q_u8(lower, from_128_, x ^ 128), from_192_, x ^ 192);
  }

 private:
  /// 64 entries each, named by the first.
  uint8x16x4_t from_0_, from_64_, from_128_, from_192_;
};

}  // namespace neonpool::detail::NEONPOOL_ISA::native
