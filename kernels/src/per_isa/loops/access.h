// Ways for a block of U vectors to lie in memory.
//
// `fetch` loads and lifts one tap of each window of the block, and `put` stores the block's
// results. Both then move their pointer on. Results or taps may be wider than the reducer's T, in
// which case each vector is several registers.
#pragma once

#include "kernels/src/per_isa/loops/adapters.h"
#include "kernels/src/per_isa/loops/cover.h"

namespace neonpool::detail::NEONPOOL_ISA {

template <class R>
using Source = typename SourceOf<R>::Type;

/// The registers that one vector of windows loads for one tap.
template <class R>
inline constexpr int kSourceRegisters =
    static_cast<int>(sizeof(Source<R>)) / static_cast<int>(sizeof(typename R::T));

struct Access {
  Int gap;          ///< Walk::gap, in this tensor.
  Int lanes;        ///< Walk::lanes.
  In whole_before;  ///< From below this, `Short` may read or write a whole vector.
};

/// Side by side.
template <int U>
struct Packed : Access {
  static constexpr int kVectors = U;

  template <class R>
  NEONPOOL_INLINE auto fetch(const R& reducer, In& from, Int step) const {
    return reducer.lift(load_step<Source<R>, U * kSourceRegisters<R>>(from, step));
  }
  template <class R>
  NEONPOOL_INLINE auto fetch_each(const R& reducer, In& from, Int step) const {
    return reducer.lift(load_each_step<Source<R>, U * kSourceRegisters<R>>(from, step));
  }
  template <class X>
  NEONPOOL_INLINE void put(Out& to, Int step, X x) const {
    store_step(to, step, x);
  }
};

/// `gap` bytes apart.
template <int U>
struct Spread : Access {
  static constexpr int kVectors = U;

  template <class R>
  NEONPOOL_INLINE auto fetch(const R& reducer, In& from, Int step) const {
    constexpr int kEach = kSourceRegisters<R>;
    const In first = std::exchange(from, from + step);
    return reducer.lift(make<Source<R>, U * kEach>([&](int i) {
      return load<Source<R>, 1>(first + i / kEach * gap + i % kEach * kVectorBytes).v[0];
    }));
  }
  template <class E, int N>
  NEONPOOL_INLINE void put(Out& to, Int step, Vecs<E, N> x) const {
    NEONPOOL_UNROLL
    for (int i = 0; i < U; ++i) store(to + i * gap, slice<N / U>(x, i * (N / U)));
    to += step;
  }
};

/// The same places, loaded and stored register by register.
template <int U>
NEONPOOL_INLINE Spread<U> singly(Packed<U> /*unused*/) {
  return {{.gap = kVectorBytes}};
}
template <class A>
NEONPOOL_INLINE A singly(A access) {
  return access;
}

/// Lanes S elements apart. It reads up to S - 1 elements past the last lane.
template <int S, int U>
struct Strided : Access {
  template <class R>
  NEONPOOL_INLINE auto fetch(const R& reducer, In& from, Int step) const {
    const In first = std::exchange(from, from + step);
    return reducer.lift(make<Source<R>, U * kSourceRegisters<R>>(
        [&](int i) { return load_split<Source<R>, S>(first + i * S * kVectorBytes).v[0]; }));
  }
};

/// Only the first `lanes` lanes of one vector.
struct Short : Access {
  template <class R>
  NEONPOOL_INLINE auto fetch(const R& reducer, In& from, Int step) const {
    using T = typename R::T;
    return reducer.lift(load_some_step<T>(from, step, lanes, whole_before));
  }
  template <class T>
  NEONPOOL_INLINE void put(Out& to, Int step, Vecs<T, 1> x) const {
    if (to < whole_before) [[likely]]
      return store_step(to, step, x);
    store_short(std::exchange(to, to + step), x, lanes * sizeof(T));
  }
};

/// Of a line of outputs of so many `bytes` each: those at its end that cannot be stored as a whole
/// vector. The others spill into their successors, which are written later.
NEONPOOL_INLINE Int unspillable(Int count, Int step, Int bytes) {
  if (bytes == kVectorBytes) return 0;
  return step == bytes ? min((kVectorBytes - 1) / static_cast<int>(bytes), count) : count;
}

/// Only the first P lanes of one vector.
template <int P>
struct OnePixel : Access {
  template <class R>
  NEONPOOL_INLINE auto fetch(const R& reducer, In& from, Int step) const {
    using T = typename R::T;
    return reducer.lift(as<T>(load_one_step<Pixel<T, P>>(from, step)));
  }
  template <class T>
  NEONPOOL_INLINE void put(Out& to, Int step, Vecs<T, 1> x) const {
    store_one(std::exchange(to, to + step), as<Pixel<T, P>>(x));
  }
};

/// Fetches from a stream that keeps its step, and asks for what lies further on: by `reach` bytes,
/// if the step is short. Loops over 32-bit elements do little but load, so some of their streams
/// ask for `load_each`. `each` marks those, and changes only the speed.
template <class From, class R>
NEONPOOL_INLINE auto fetch_streamed(const From& access, const R& reducer, In& from, Int step,
                                    bool each, Int reach = kTuning.prefetch_stream_bytes) {
  using Fetched = decltype(access.fetch(reducer, from, step));
  const Int ahead = step > kTuning.prefetch_short_step ? kTuning.prefetch_long_steps * step : reach;
  prefetch<Fetched::kCount / kGrowth<R> * kSourceRegisters<R>>(from + ahead);
  if constexpr (sizeof(typename R::T) == 4 &&
                requires { access.fetch_each(reducer, from, step); }) {
    if (each) return access.fetch_each(reducer, from, step);
  }
  return access.fetch(reducer, from, step);
}

/// Finishes and stores. A reducer with several ways to finish stores in each.
template <class To, class R, class X>
NEONPOOL_INLINE void put_finished(To access, const R& reducer, Out& to, Int step, X partials) {
  const auto put = [=](auto results) mutable {
    access.put(to, step, results);
    return to;
  };
  if constexpr (requires { reducer.finish(partials, put); }) {
    to = reducer.finish(partials, put);
  } else {
    access.put(to, step, reducer.finish(partials));
  }
}

template <class A, int K>
NEONPOOL_INLINE A access(const Walk<K>& walk, Field field, In whole_before = nullptr) {
  return A{Access{.gap = walk.gap[field], .lanes = walk.lanes, .whole_before = whole_before}};
}

}  // namespace neonpool::detail::NEONPOOL_ISA
