// What the vector back ends share. InstructionSets.cmake defines NEONPOOL_ISA as the namespace of
// one instruction set, so that no inline function is common to two of them. It sets one of
// NEONPOOL_NEON, NEONPOOL_AVX2 and NEONPOOL_PORTABLE to 1 and the others to 0, and NEONPOOL_FP16
// and NEONPOOL_FHM to 0 or 1.
//
// Inner loops leave `const` off their local structs: GCC 12 keeps those in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/src/common/problem.h"

#if NEONPOOL_NEON + NEONPOOL_AVX2 + NEONPOOL_PORTABLE != 1
#error "This code is compiled once for each instruction set, with exactly one back end."
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define NEONPOOL_SANITIZED 1
#elif defined(__clang__)
#define NEONPOOL_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define NEONPOOL_SANITIZED 0
#endif

// Everything that an inner loop calls is inlined into it. Clang's `flatten` goes one call deep, and
// GCC's all the way, except through a function that is `always_inline`. It takes long to compile,
// so the portable build and the sanitizers leave inlining to the compiler.
#if NEONPOOL_PORTABLE || NEONPOOL_SANITIZED
#define NEONPOOL_FLATTEN
#define NEONPOOL_INLINE inline
#elif defined(__clang__)
#define NEONPOOL_FLATTEN [[gnu::flatten]]
#define NEONPOOL_INLINE [[gnu::always_inline]] inline
#else
#define NEONPOOL_FLATTEN [[gnu::flatten]]
#define NEONPOOL_INLINE inline
#endif
#define NEONPOOL_UNROLL _Pragma("GCC unroll 32")

namespace neonpool::detail::NEONPOOL_ISA {

using u8 = std::uint8_t;
using s8 = std::int8_t;
using u16 = std::uint16_t;
using s16 = std::int16_t;
using u32 = std::uint32_t;
using s32 = std::int32_t;
using u64 = std::uint64_t;
using s64 = std::int64_t;

/// Kernels address memory in bytes, so that their drivers do not depend on the element type.
using In = const std::byte*;
using Out = std::byte*;

/// In place of the standard library's, whose code all instruction sets would share.
[[gnu::always_inline]] constexpr Int min(Int a, Int b) { return a < b ? a : b; }
[[gnu::always_inline]] constexpr Int max(Int a, Int b) { return a > b ? a : b; }
/// For estimates, and for sizes whose product may overflow.
[[gnu::always_inline]] constexpr double real(Int n) { return static_cast<double>(n); }

#if NEONPOOL_AVX2
inline constexpr int kVectorBytes = 32;
#elif NEONPOOL_NEON || NEONPOOL_PORTABLE
inline constexpr int kVectorBytes = 16;
#endif
inline constexpr int kCacheLineBytes = 64;

template <class E>
struct Register {
  typedef E Type __attribute__((vector_size(kVectorBytes)));
  typedef E Stored __attribute__((vector_size(kVectorBytes), aligned(1), may_alias));
};

/// One register. The compiler supplies lane-wise arithmetic, comparison and selection.
template <class E>
using Vec = typename Register<E>::Type;

template <class E>
inline constexpr int kLanes = kVectorBytes / static_cast<int>(sizeof(E));

/// `pick_bytes` takes so many bytes out of so many. No instruction of AVX2 picks from across a
/// wider register.
inline constexpr int kPickedBytes = 16, kPickedFrom = 32;

/// The unsigned and the signed integer of so many bytes.
template <std::size_t Bytes>
using Unsigned = std::conditional_t<
    Bytes == 1, u8, std::conditional_t<Bytes == 2, u16, std::conditional_t<Bytes == 4, u32, u64>>>;
template <std::size_t Bytes>
using Signed = std::make_signed_t<Unsigned<Bytes>>;

/// The float of so many bytes, in a build that has arithmetic on it.
#if NEONPOOL_FP16
template <std::size_t Bytes>
using Float = std::conditional_t<Bytes == 2, __fp16, float>;
#else
template <std::size_t Bytes>
using Float = float;
#endif

/// P neighbouring elements as one lane, for loads and stores that move whole pixels.
template <class E, int P>
using Pixel = Unsigned<P * sizeof(E)>;

/// The integer of twice the width and the same signedness.
template <class E>
using Wider =
    std::conditional_t<std::is_signed_v<E>, Signed<2 * sizeof(E)>, Unsigned<2 * sizeof(E)>>;

/// N registers that act as one long vector.
template <class E, int N>
struct Vecs {
  static constexpr int kCount = N;
  Vec<E> v[N];
};

}  // namespace neonpool::detail::NEONPOOL_ISA
