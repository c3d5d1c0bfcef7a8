// Loads and stores of Vecs. None needs alignment, and none touches a byte beyond those it names.
#pragma once

#include <bit>

#include "kernels/src/per_isa/simd/vector.h"
#include "kernels/src/per_isa/tuning.h"

namespace neonpool::detail::NEONPOOL_ISA {

template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> load(In from) {
#if NEONPOOL_NEON
  if constexpr (N == 2 || N == 4) return native::load<E, N>(from);
  if constexpr (N >= 8) return join(load<E, N / 2>(from), load<E, N / 2>(from + N * 8));
#endif
  return make<E, N>([&](int i) -> Vec<E> {
    return *reinterpret_cast<const typename Register<E>::Stored*>(from + i * kVectorBytes);
  });
}

/// Register by register. Where the registers cannot be chosen freely, that is cheaper than copying
/// them into the neighbours that a store of several needs.
template <class E, int N>
NEONPOOL_INLINE void store_each(Out to, Vecs<E, N> x) {
  NEONPOOL_UNROLL
  for (int i = 0; i < N; ++i) {
    *reinterpret_cast<typename Register<E>::Stored*>(to + i * kVectorBytes) = x.v[i];
  }
}

template <class E, int N>
NEONPOOL_INLINE void store(Out to, Vecs<E, N> x) {
#if NEONPOOL_NEON
  if constexpr (N == 2 || N == 4) return native::store(to, x);
#endif
  store_each(to, x);
}

/// Asks for N registers' worth of memory, which need not exist, where the tuning says so. GCC
/// drops a call that does nothing else, unless it is inlined at once.
template <int N, int kLocality = 3>
[[gnu::always_inline]] inline void prefetch([[maybe_unused]] In at) {
  constexpr int kLines = kTuning.prefetches ? ceil_div(Int{N} * kVectorBytes, kCacheLineBytes) : 0;
  NEONPOOL_UNROLL
  for (int line = 0; line < kLines; ++line)
    __builtin_prefetch(at + line * kCacheLineBytes, 0, kLocality);
}

/// The same for bytes so far ahead that they go to the level-2 cache only. 0 asks for nothing.
template <int N>
[[gnu::always_inline]] inline void prefetch_far(In at, Int ahead) {
  if (ahead != 0) prefetch<N, 2>(at + ahead);
}

/// Register by register. An in-order NEON core can do arithmetic beside each such load, and not
/// beside a load of several. A core that reorders gains nothing, and has more instructions to
/// issue.
template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> load_each(In from, Int offset = 0) {
#if NEONPOOL_NEON
  return make<E, N>(
      [&](int i) { return native::load_alone<E>(from, offset + Int{i} * kVectorBytes); });
#else
  return load<E, N>(from + offset);
#endif
}

/// Loads, and moves the pointer on by a distance that is known only at run time.
template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> load_step(In& from, Int step) {
#if NEONPOOL_NEON && NEONPOOL_POST_INDEX
  if constexpr (N <= 4) return native::load_step<E, N>(from, step);
#endif
  Vecs<E, N> x = load<E, N>(from);
  from += step;
  return x;
}

template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> load_each_step(In& from, Int step) {
  Vecs<E, N> x = load_each<E, N>(from);
  from += step;
  return x;
}

template <class E, int N>
NEONPOOL_INLINE void store_step(Out& to, Int step, Vecs<E, N> x) {
#if NEONPOOL_NEON && NEONPOOL_POST_INDEX
  if constexpr (N == 1 || N == 2 || N == 4) return native::store_step(to, step, x);
#endif
  store(to, x);
  to += step;
}

/// Register i gets elements i, i + N, i + 2N and so on. For two, NEON's ld2 is slower than a plain
/// load and shuffles.
template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> load_split(In from) {
#if NEONPOOL_NEON
  if constexpr (sizeof(E) < 8 && N > 2) return native::load_split<E, N>(from);
#endif
  if constexpr (N == 3) {
    Vecs<E, 3> x = load<E, 3>(from);
    auto field = [&]<int F, int... I>(std::integer_sequence<int, F, I...>) {
      constexpr int kWidth = kLanes<E>;
      const Vec<E> front = __builtin_shufflevector(x.v[0], x.v[1], ((3 * I + F) % (2 * kWidth))...);
      return __builtin_shufflevector(front, x.v[2],
                                     (3 * I + F < 2 * kWidth ? I : 3 * I + F - kWidth)...);
    };
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return Vecs<E, 3>{{field(std::integer_sequence<int, 0, I...>{}),
                         field(std::integer_sequence<int, 1, I...>{}),
                         field(std::integer_sequence<int, 2, I...>{})}};
    }(std::make_integer_sequence<int, kLanes<E>>{});
  } else {
    Vecs<E, N> x = load<E, N>(from);
    NEONPOOL_UNROLL
    for (int n = 1; n < N; n *= 2) x = join(alternate<0>(x), alternate<1>(x));
    return x;
  }
}

template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> load_split_step(In& from, Int step) {
#if NEONPOOL_NEON && NEONPOOL_POST_INDEX
  if constexpr (N > 2 && sizeof(E) < 8) return native::load_split_step<E, N>(from, step);
#endif
  if constexpr (N == 2) {
    Vecs<E, 2> x = load_step<E, 2>(from, step);
    return join(alternate<0>(x), alternate<1>(x));
  }
  return load_split<E, N>(std::exchange(from, from + step));
}

/// One element, in the first lane.
template <class E>
NEONPOOL_INLINE Vecs<E, 1> load_one(In at) {
#if NEONPOOL_NEON
  if constexpr (!NEONPOOL_SANITIZED) return {{native::load_one<E>(at)}};
#endif
  E element;
  std::memcpy(&element, at, sizeof(E));
  return splat<E>(element);
}

template <class E>
NEONPOOL_INLINE Vecs<E, 1> load_one_step(In& from, Int step) {
  return load_one<E>(std::exchange(from, from + step));
}

/// The first lane.
template <class E, int N>
NEONPOOL_INLINE void store_one(Out to, Vecs<E, N> x) {
  const E element = x.v[0][0];
  std::memcpy(to, &element, sizeof(E));
}

/// The reverse of `load_split`, for 2 or 4 registers, and on NEON for 3.
template <class E, int N>
NEONPOOL_INLINE void store_zipped(Out to, Vecs<E, N> x) {
#if NEONPOOL_NEON
  native::store_zipped(to, x);
#else
  NEONPOOL_UNROLL
  for (int n = 1; n < N; n *= 2) x = zip(slice<N / 2>(x, 0), slice<N / 2>(x, N / 2));
  store(to, x);
#endif
}

/// Elements 0, 2, 4 and so on, without reading the one after the last.
template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> load_alternate(In from) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return make<E, N>([&](int i) {
      const In at = from + 2 * i * kVectorBytes;
      if (i + 1 < N) return load_split<E, 2>(at).v[0];
      return __builtin_shufflevector(load<E, 1>(at).v[0],
                                     load<E, 1>(at + kVectorBytes - sizeof(E)).v[0],
                                     (2 * I + 2 * I / kLanes<E>)...);
    });
  }(std::make_integer_sequence<int, kLanes<E>>{});
}

/// Copies 1 to 2 * Move bytes as two moves that may overlap.
template <int Move = kVectorBytes / 2>
NEONPOOL_INLINE void copy_short(Out to, In from, Int bytes) {
  if constexpr (Move == 1) {
    *to = *from;
  } else {
    if (bytes < Move) return copy_short<Move / 2>(to, from, bytes);
    const Int last = bytes - Move;
    std::memcpy(to, from, Move);
    std::memcpy(to + last, from + last, Move);
  }
}

/// The first `bytes` of a register; the rest is unspecified.
template <class E>
NEONPOOL_INLINE Vecs<E, 1> load_short(In from, Int bytes) {
  if (bytes == kVectorBytes / 2) {  // Common, and spared the wait for the buffer's stores.
    u64 half[kLanes<u64> / 2];
    std::memcpy(half, from, sizeof(half));
    return {{Vec<E>(Vec<u64>{half[0], half[kLanes<u64> / 2 - 1]})}};
  }
  std::byte buffer[kVectorBytes] = {};
  copy_short(buffer, from, bytes);
  return load<E, 1>(buffer);
}

/// One copy for each file. GCC then knows which registers it spares, and a loop keeps its own.
[[gnu::noinline, maybe_unused]] static Vec<u8> load_short_rarely(In from, Int bytes) {
  return load_short<u8>(from, bytes).v[0];
}

/// The same for the first `lanes`. From below `whole_before` it reads a whole register, which is
/// faster.
template <class E>
NEONPOOL_INLINE Vecs<E, 1> load_some_step(In& from, Int step, Int lanes, In whole_before) {
  if (from < whole_before) [[likely]] {
    return load_step<E, 1>(from, step);
  }
  return {{Vec<E>(load_short_rarely(std::exchange(from, from + step), lanes * sizeof(E)))}};
}

/// Whole registers, or the first `lanes` of a single one.
template <class E, int N>
NEONPOOL_INLINE Vecs<E, N> load_up_to(In from, Int lanes) {
  if constexpr (N == 1) {
    if (lanes < kLanes<E>) return load_short<E>(from, lanes * sizeof(E));
  }
  return load<E, N>(from);
}

template <class E, int N>
NEONPOOL_INLINE void store_short(Out to, Vecs<E, N> x, Int bytes) {
  if (N == 1 && bytes == kVectorBytes / 2) {
    std::memcpy(to, &x, kVectorBytes / 2);
    return;
  }
  std::byte buffer[N * kVectorBytes];
  store_each(buffer, x);
  copy_short<std::bit_ceil(unsigned{N}) * kVectorBytes / 2>(to, buffer, bytes);
}

/// `count` elements that lie `gap` bytes apart; the other lanes are unspecified.
template <class E>
NEONPOOL_INLINE Vecs<E, 1> gather(In from, Int gap, Int count) {
  std::byte buffer[kVectorBytes] = {};
  for (Int i = 0; i < count; ++i) std::memcpy(buffer + i * sizeof(E), from + i * gap, sizeof(E));
  return load<E, 1>(buffer);
}

template <class E>
NEONPOOL_INLINE void scatter(Out to, Int gap, In from, Int count) {
  for (const In end = from + count * sizeof(E); from != end; from += sizeof(E), to += gap)
    std::memcpy(to, from, sizeof(E));
}

template <class E, int N>
NEONPOOL_INLINE void scatter(Out to, Int gap, Int count, Vecs<E, N> x) {
  if (gap == sizeof(E) && count == N * kLanes<E>) return store(to, x);
  std::byte buffer[N * kVectorBytes];
  store(buffer, x);
  scatter<E>(to, gap, buffer, count);
}

}  // namespace neonpool::detail::NEONPOOL_ISA
