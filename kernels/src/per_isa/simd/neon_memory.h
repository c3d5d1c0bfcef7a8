// NEON's loads and stores of one to four registers, plain (ld1) or interleaved (ld2 to ld4).
#pragma once

#include <arm_neon.h>

#include "kernels/src/per_isa/simd/base.h"

namespace neonpool::detail::NEONPOOL_ISA::native {

template <class E, int N, class Tuple>
NEONPOOL_INLINE Vecs<E, N> from_tuple(Tuple tuple) {
  Vecs<E, N> x;
  NEONPOOL_UNROLL
  for (int i = 0; i < N; ++i) x.v[i] = Vec<E>(tuple.val[i]);
  return x;
}

template <class Tuple, class E, int N>
NEONPOOL_INLINE Tuple to_tuple(Vecs<E, N> x) {
  using Member = std::remove_reference_t<decltype(Tuple{}.val[0])>;
  if constexpr (N == 2) return Tuple{{Member(x.v[0]), Member(x.v[1])}};
  if constexpr (N == 3) return Tuple{{Member(x.v[0]), Member(x.v[1]), Member(x.v[2])}};
  if constexpr (N == 4) {
    return Tuple{{Member(x.v[0]), Member(x.v[1]), Member(x.v[2]), Member(x.v[3])}};
  }
}

template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> load(In from) {
  const auto* p = reinterpret_cast<const u8*>(from);
  if constexpr (N == 2) return from_tuple<E, N>(vld1q_u8_x2(p));
  if constexpr (N == 4) return from_tuple<E, N>(vld1q_u8_x4(p));
}

template <class E, int N>
NEONPOOL_INLINE void store(Out to, Vecs<E, N> x) {
  auto* p = reinterpret_cast<u8*>(to);
  if constexpr (N == 2) vst1q_u8_x2(p, to_tuple<uint8x16x2_t>(x));
  if constexpr (N == 4) vst1q_u8_x4(p, to_tuple<uint8x16x4_t>(x));
}

/// In assembly, or the compiler joins two of them into an ldp. With the offset in a register it
/// takes as long as a float addition, and an in-order core retires the two together.
template <class E>
NEONPOOL_INLINE Vec<E> load_alone(In from, Int offset) {
  const auto& stored = *reinterpret_cast<const typename Register<E>::Stored*>(from + offset);
  if constexpr (NEONPOOL_SANITIZED) return stored;
  Vec<E> x;
  asm volatile("ldr %q0, [%1, %2]" : "=w"(x) : "r"(from), "r"(offset), "m"(stored));
  return x;
}

/// Into the first lane. The compiler would also fill the others, which takes a vector pipe.
template <class E>
NEONPOOL_INLINE Vec<E> load_one(In from) {
  typedef Unsigned<sizeof(E)> Stored __attribute__((aligned(1), may_alias));
  const Stored& stored = *reinterpret_cast<const Stored*>(from);
  Vec<E> x;
  if constexpr (sizeof(E) == 1) asm("ldr %b0, %1" : "=w"(x) : "m"(stored));
  if constexpr (sizeof(E) == 2) asm("ldr %h0, %1" : "=w"(x) : "m"(stored));
  if constexpr (sizeof(E) == 4) asm("ldr %s0, %1" : "=w"(x) : "m"(stored));
  if constexpr (sizeof(E) == 8) asm("ldr %d0, %1" : "=w"(x) : "m"(stored));
  return x;
}

// ld1 and st1 can add a register to their address afterwards. Clang finds that form and GCC does
// not, so GCC is given the instruction.
// The statements clobber all memory because GCC 12 drops calls that store only through an operand.
#if defined(__clang__)
#define NEONPOOL_POST_INDEX 0
#else
#define NEONPOOL_POST_INDEX 1

template <int N>
using Tuple = std::conditional_t<N == 2, uint8x16x2_t,
                                 std::conditional_t<N == 3, uint8x16x3_t, uint8x16x4_t> >;

// A sanitizer cannot look into assembly. So that it runs the code that ships and still sees each
// access, it is shown the same one in C++ first.
template <int kBytes>
NEONPOOL_INLINE void show_load([[maybe_unused]] In from) {
  if constexpr (NEONPOOL_SANITIZED) {
    std::byte copy[kBytes];
    std::memcpy(copy, from, kBytes);
    asm volatile("" : : "r"(copy) : "memory");
  }
}
template <int kBytes>
NEONPOOL_INLINE void show_store([[maybe_unused]] Out to) {
  if constexpr (NEONPOOL_SANITIZED) std::memset(to, 0, kBytes);
}

#define NEONPOOL_LOAD(text) asm(text ", [%1], %2" : "=w"(x), "+r"(from) : "r"(step) : "memory")

template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> load_step(In& from, Int step) {
  show_load<N * kVectorBytes>(from);
  if constexpr (N == 1) {
    Vec<E> x;
    NEONPOOL_LOAD("ld1 {%0.16b}");
    return {{x}};
  } else {
    Tuple<N> x;
    if constexpr (N == 3) NEONPOOL_LOAD("ld1 {%S0.16b - %U0.16b}");
    if constexpr (N == 2) NEONPOOL_LOAD("ld1 {%S0.16b - %T0.16b}");
    if constexpr (N == 4) NEONPOOL_LOAD("ld1 {%S0.16b - %V0.16b}");
    return from_tuple<E, N>(x);
  }
}

template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> load_split_step(In& from, Int step) {
  show_load<N * kVectorBytes>(from);
  Tuple<N> x;
  if constexpr (N == 3 && sizeof(E) == 1) NEONPOOL_LOAD("ld3 {%S0.16b - %U0.16b}");
  if constexpr (N == 3 && sizeof(E) == 2) NEONPOOL_LOAD("ld3 {%S0.8h - %U0.8h}");
  if constexpr (N == 3 && sizeof(E) == 4) NEONPOOL_LOAD("ld3 {%S0.4s - %U0.4s}");
  if constexpr (N == 4 && sizeof(E) == 1) NEONPOOL_LOAD("ld4 {%S0.16b - %V0.16b}");
  if constexpr (N == 4 && sizeof(E) == 2) NEONPOOL_LOAD("ld4 {%S0.8h - %V0.8h}");
  if constexpr (N == 4 && sizeof(E) == 4) NEONPOOL_LOAD("ld4 {%S0.4s - %V0.4s}");
  return from_tuple<E, N>(x);
}

#undef NEONPOOL_LOAD

// The registers are named, since GCC keeps a tuple that it fills in parts alive through the whole
// function. No template may name them: GCC would ignore that.
NEONPOOL_INLINE Out store_two(Out to, Int step, Vec<u8> first, Vec<u8> second) {
  register Vec<u8> a asm("v30") = first, b asm("v31") = second;
  asm volatile("st1 {v30.16b - v31.16b}, [%0], %1"
               : "+r"(to)
               : "r"(step), "w"(a), "w"(b)
               : "memory");
  return to;
}
NEONPOOL_INLINE Out store_four(Out to, Int step, Vec<u8> first, Vec<u8> second, Vec<u8> third,
                               Vec<u8> fourth) {
  register Vec<u8> a asm("v28") = first, b asm("v29") = second, c asm("v30") = third,
                     d asm("v31") = fourth;
  asm volatile("st1 {v28.16b - v31.16b}, [%0], %1"
               : "+r"(to)
               : "r"(step), "w"(a), "w"(b), "w"(c), "w"(d)
               : "memory");
  return to;
}

template <class E, int N>
NEONPOOL_INLINE void store_step(Out& to, Int step, Vecs<E, N> x) {
  show_store<N * kVectorBytes>(to);
  const auto bytes = [&](int i) { return Vec<u8>(x.v[i]); };
  if constexpr (N == 1) {
    asm volatile("st1 {%1.16b}, [%0], %2" : "+r"(to) : "w"(x.v[0]), "r"(step) : "memory");
  } else if constexpr (N == 2) {
    to = store_two(to, step, bytes(0), bytes(1));
  } else {
    to = store_four(to, step, bytes(0), bytes(1), bytes(2), bytes(3));
  }
}
#endif

/// Register i gets elements i, i + N, i + 2N and so on.
template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> load_split(In from) {
  const auto* p = reinterpret_cast<const Unsigned<sizeof(E)>*>(from);
  if constexpr (sizeof(E) == 1 && N == 3) return from_tuple<E, N>(vld3q_u8(p));
  if constexpr (sizeof(E) == 1 && N == 4) return from_tuple<E, N>(vld4q_u8(p));
  if constexpr (sizeof(E) == 2 && N == 3) return from_tuple<E, N>(vld3q_u16(p));
  if constexpr (sizeof(E) == 2 && N == 4) return from_tuple<E, N>(vld4q_u16(p));
  if constexpr (sizeof(E) == 4 && N == 3) return from_tuple<E, N>(vld3q_u32(p));
  if constexpr (sizeof(E) == 4 && N == 4) return from_tuple<E, N>(vld4q_u32(p));
}

/// The reverse of `load_split`.
template <class E, int N>
NEONPOOL_INLINE void store_zipped(Out to, Vecs<E, N> x) {
  auto* p = reinterpret_cast<Unsigned<sizeof(E)>*>(to);
  if constexpr (sizeof(E) == 1 && N == 2) vst2q_u8(p, to_tuple<uint8x16x2_t>(x));
  if constexpr (sizeof(E) == 2 && N == 2) vst2q_u16(p, to_tuple<uint16x8x2_t>(x));
  if constexpr (sizeof(E) == 4 && N == 2) vst2q_u32(p, to_tuple<uint32x4x2_t>(x));
  if constexpr (sizeof(E) == 8 && N == 2) vst2q_u64(p, to_tuple<uint64x2x2_t>(x));
  if constexpr (sizeof(E) == 1 && N == 3) vst3q_u8(p, to_tuple<uint8x16x3_t>(x));
  if constexpr (sizeof(E) == 2 && N == 3) vst3q_u16(p, to_tuple<uint16x8x3_t>(x));
  if constexpr (sizeof(E) == 4 && N == 3) vst3q_u32(p, to_tuple<uint32x4x3_t>(x));
  if constexpr (sizeof(E) == 1 && N == 4) vst4q_u8(p, to_tuple<uint8x16x4_t>(x));
  if constexpr (sizeof(E) == 2 && N == 4) vst4q_u16(p, to_tuple<uint16x8x4_t>(x));
  if constexpr (sizeof(E) == 4 && N == 4) vst4q_u32(p, to_tuple<uint32x4x4_t>(x));
}

}  // namespace neonpool::detail::NEONPOOL_ISA::native
