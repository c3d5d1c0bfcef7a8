// Picking: byte shuffles gather small pixels that lie a stride apart into one vector. Each 16 bytes
// of it come out of 32 that are read whole.
#pragma once

#include "kernels/src/per_isa/loops/taps.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// Whether a vector has a second part, which is picked from further on.
inline constexpr bool kPicksTwice = kVectorBytes > kPickedBytes;

/// The most pixels of so many `bytes`, `step` bytes apart, that can be picked at once.
inline Int pickable_pixels(Int bytes, Int step) {
  if (2 * bytes > kPickedBytes) return 1;  // A larger one is faster alone.
  const Int near = (kPickedFrom - bytes) / step + 1;
  Int pixels = min(kVectorBytes / bytes, kVectorBytes / kPickedBytes * near);
  const auto offset = [=](Int lane) { return lane / bytes * step + lane % bytes; };
  const auto fit = [&](Int first, Int end) {
    return offset(min(pixels * bytes, end) - 1) - offset(first) < kPickedFrom;
  };
  while (kPicksTwice && !(fit(0, kPickedBytes) && fit(kPickedBytes, kVectorBytes))) --pixels;
  return pixels;
}

/// For each byte of a vector of such pixels: how far it lies from the first.
[[gnu::noinline]] NEONPOOL_FLATTEN inline Vec<u8> picked_offsets(Int bytes, Int step) {
  const Vecs<u16, 2> lane = iota<u16, 2>();
  const Vecs<u16, 2> pixel = (lane * splat<u16>((1023 + bytes) / bytes)) >> 10;
  return truncate<u8>(lane + pixel * splat<u16>(step - bytes)).v[0];
}

/// Reads the taps of a walk whose lanes are pixels, which lie side by side in the smaller tensor.
class Picker {
 public:
  template <int K>
  NEONPOOL_INLINE explicit Picker(const Walk<K>& walk)
      : order_{{picked_offsets(walk.gap[kSmall], walk.gap[kLarge])}} {
    if (kPicksTwice && walk.lanes * walk.gap[kSmall] > kPickedBytes) {
      far_ = order_.v[0][kVectorBytes - kPickedBytes];
      order_ = order_ - by_part(0, far_);
    }
  }

  NEONPOOL_INLINE bool overruns(In last, In window) const { return window + far_ > last; }

  /// The one for a window. No part reads from past `last`, but starts earlier and picks later.
  NEONPOOL_INLINE Picker keeping_to(In last, In& window) const {
    Picker kept = *this;
    if (overruns(last, window)) [[unlikely]] {
      const Int far_back = window + far_ - last,
                back = kPicksTwice ? max(window - last, 0) : far_back;
      kept.order_ = order_ + by_part(back, far_back);
      kept.far_ = far_ - far_back + back;
      window -= back;
    }
    return kept;
  }

  template <class T>
  NEONPOOL_INLINE Vecs<T, 1> load(In& from, Int step) const {
    return {{Vec<T>(native::pick_bytes(std::exchange(from, from + step), far_, order_.v[0]))}};
  }

 private:
  NEONPOOL_INLINE static Vecs<u8, 1> by_part(Int first, Int second) {
    if constexpr (!kPicksTwice) return splat<u8>(first);
    return select(greater(iota<s8>(), splat<s8>(kPickedBytes - 1)), splat<u8>(second),
                  splat<u8>(first));
  }

  Vecs<u8, 1> order_;
  Int far_ = 0;  ///< From the first part's bytes to the second's.
};

/// Light taps go two to a turn. No window is read from an offset past `Taps::readable`.
template <class R>
NEONPOOL_FLATTEN void sweep_picked(const Walk<2>& walk, const Taps& taps) {
  using T = typename R::T;
  Picker picker(walk);
  R reducer(taps.scaling);
  Loop<2> inner = walk.inner;
  const Int bytes = walk.lanes * walk.gap[kSmall];
  const Int exact = unspillable(inner.count, inner.step[kSmall], bytes);
  const Int first_hop = taps.hops[0];
  const bool even = kLight<R> && (taps.count & 1) == 0;
  const Int second_hop = taps.hops[even ? 1 : 0];
  const Int *rest = taps.hops + (even ? 2 : 1), *end = taps.hops + taps.count;
  const In input = taps.input, last = input + taps.readable;
  const Out output = taps.output;
  for_each_line(walk, [&](Offsets<2> at) {
    In window = input + at[kLarge];
    Out out = output + at[kSmall];
    Picker near = picker;  // Only the last windows of a line can need another.
    Int i = inner.count;
    do {
      In tap = window;
      if (picker.overruns(last, tap)) [[unlikely]] {
        near = picker.keeping_to(last, tap);
      }
      const auto fetch = [&](Int hop) { return reducer.lift(near.load<T>(tap, hop)); };
      auto result = fetch(first_hop);
      if (even) result = R::merge(result, fetch(second_hop));
      for (const Int* hop = rest; hop != end; hop += kLight<R> ? 2 : 1) {
        const Int a = hop[0], b = hop[kLight<R> ? 1 : 0];
        result = R::merge(result, fetch(a));
        if constexpr (kLight<R>) result = R::merge(result, fetch(b));
      }
      Vecs<T, 1> finished = reducer.finish(result);
      if (i > exact) [[likely]] {
        store_step(out, inner.step[kSmall], finished);
      } else {
        store_short(std::exchange(out, out + inner.step[kSmall]), finished, bytes);
      }
      window += inner.step[kLarge];
    } while (--i != 0);
  });
}

}  // namespace neonpool::detail::NEONPOOL_ISA
