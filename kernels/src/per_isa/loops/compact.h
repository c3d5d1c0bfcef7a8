// Copies every so many of a row's narrow pixels, so that they lie side by side.
#pragma once

#include "kernels/src/per_isa/simd/memory.h"

namespace neonpool::detail::NEONPOOL_ISA {

class Compactor {
 public:
  /// Pixels of fewer than kPickedBytes, which lie `step` bytes apart.
  Compactor(Int bytes, Int step) {
    do {
      for (Int i = 0; i < bytes; ++i) order_[written_++] = static_cast<u8>(read_ + i);
      read_ += step;
    } while (written_ + bytes <= kPickedBytes && read_ + bytes <= 2 * kPickedBytes);
  }

  /// Writes `bytes`. It reads up to 2 * kPickedBytes past the last pixel's start.
  [[gnu::noinline]] NEONPOOL_FLATTEN void copy(Out to, In from, Int bytes) const {
    Picked order;
    std::memcpy(&order, order_, sizeof(order));
    const Int read = read_, written = written_;
    const Out end = to + bytes;
    for (; end - to >= kPickedBytes; to += written, from += read) {
      const Picked picked = native::pick_bytes(from, order);
      std::memcpy(to, &picked, sizeof(picked));
    }
    for (Int left = end - to; left > 0; left -= written, from += read) {
      const Picked picked = native::pick_bytes(from, order);
      copy_short<kPickedBytes / 2>(end - left, reinterpret_cast<In>(&picked), min(left, written));
    }
  }

 private:
  u8 order_[kPickedBytes] = {};
  Int read_ = 0, written_ = 0;  ///< The bytes of one turn.
};

}  // namespace neonpool::detail::NEONPOOL_ISA
