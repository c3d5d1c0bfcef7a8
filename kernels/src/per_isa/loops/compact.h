// Copies every so many of a row's narrow pixels, so that they lie side by side.
#pragma once

#include "kernels/src/per_isa/simd/memory.h"

namespace neonpool::detail::NEONPOOL_ISA {

class Compactor {
 public:
  /// Pixels of fewer than kPickedBytes, of which one in `stride` is wanted.
  Compactor(Int bytes, Int stride) : stride_(stride) {
    do {
      for (Int i = 0; i < bytes; ++i) order_[written_++] = static_cast<u8>(read_ + i);
      read_ += stride * bytes;
    } while (written_ + bytes <= kPickedBytes && read_ + bytes <= 2 * kPickedBytes);
  }

  /// Writes rows of `bytes`, `gap` apart, from rows that follow each other. It reads up to
  /// 2 * kPickedBytes past the last pixel's start.
  void copy_rows(Out to, Int gap, In from, Int bytes, Int rows) const {
    if (gap == bytes) bytes *= std::exchange(rows, 1);
    for (Int i = 0; i < rows; ++i) copy(to + i * gap, from + i * stride_ * bytes, bytes);
  }

 private:
  [[gnu::noinline]] NEONPOOL_FLATTEN void copy(Out to, In from, Int bytes) const {
    Picked order;
    std::memcpy(&order, order_, sizeof(order));
    const Int read = read_, written = written_;
    const Out end = to + bytes;
    const auto turn = [&] {
      const Picked picked = native::pick_bytes(std::exchange(from, from + read), order);
      std::memcpy(std::exchange(to, to + written), &picked, sizeof(picked));
    };
    if (bytes >= kPickedBytes + written) {
      const Out last = end - kPickedBytes - written;
      do {
        turn();
        turn();
      } while (to <= last);
    }
    if (end - to >= kPickedBytes) turn();
    for (Int left = end - to; left > 0; left -= written, from += read) {
      const Picked picked = native::pick_bytes(from, order);
      copy_short<kPickedBytes / 2>(end - left, reinterpret_cast<In>(&picked), min(left, written));
    }
  }

  Int stride_;
  u8 order_[kPickedBytes] = {};
  Int read_ = 0, written_ = 0;  ///< The bytes of one turn.
};

}  // namespace neonpool::detail::NEONPOOL_ISA
