// Transposes a vector's worth of planes to channels last, and back.
#pragma once

#include "kernels/src/per_isa/simd/memory.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// `count` elements of each plane. Planes lie `gap` bytes apart, and transposed pixels `pitch`.
struct Planes {
  Int count, gap, pitch;
};

/// Moves squares of lanes. Planes shorter than a vector take a whole square of pixels all the same.
template <class T>
class Transpose {
 public:
  [[gnu::noinline]] NEONPOOL_FLATTEN static void pack(In from, Planes planes, Out to) {
    std::byte square[kWidth * kVectorBytes];
    if (planes.count < kWidth) {
      std::memset(square, 0, sizeof(square));
      const Int gap = staged_gap(planes);
      copy_rows(from, planes.gap, square, gap, planes.count);
      from = square;
      planes = {.count = kWidth, .gap = gap, .pitch = planes.pitch};
    }
    if (!interleaves(planes))
      return move(from, {sizeof(T), planes.gap}, to, {planes.pitch, planes.pitch}, planes.count);
    for_each_square(from, sizeof(T), to, kVectorBytes, planes.count, [&](In rows, Out pixels) {
      Square x = load_rows(rows, planes.gap);
      NEONPOOL_UNROLL
      for (int n = kWays; n < kWidth; n *= 2)
        x = zip(slice<kWidth / 2>(x, 0), slice<kWidth / 2>(x, kWidth / 2));
      NEONPOOL_UNROLL
      for (int i = 0; i < kRest; ++i) {
        store_zipped(pixels + i * kWays * kVectorBytes,
                     make<T, kWays>([&](int j) { return x.v[i + j * kRest]; }));
      }
    });
  }

  [[gnu::noinline]] NEONPOOL_FLATTEN static void unpack(In from, Planes planes, Out to) {
    if (planes.count == 1) return scatter(to, planes.gap, kWidth, load<T, 1>(from));
    if (planes.count >= kWidth) return unpack_squares(from, planes, to);
    std::byte square[kWidth * kVectorBytes];
    const Int gap = staged_gap(planes);
    unpack_squares(from, {.count = kWidth, .gap = gap, .pitch = planes.pitch}, square);
    copy_rows(square, gap, to, planes.gap, planes.count);
  }

 private:
  static constexpr int kWidth = kLanes<T>;
  static constexpr int kWays = min(kWidth, 4), kRest = kWidth / kWays;
  using Square = Vecs<T, kWidth>;

  /// The bytes from one pixel to the next, and from one row of a square to the next.
  struct Steps {
    Int pixel, row;
  };

  /// Whether an interleaving store or load can do the last two of a square's perfect shuffles.
  NEONPOOL_INLINE static bool interleaves(const Planes& planes) {
    return kTuning.interleaves && planes.pitch == kVectorBytes;
  }

  [[gnu::noinline]] NEONPOOL_FLATTEN static void unpack_squares(In from, Planes planes, Out to) {
    if (!interleaves(planes))
      return move(from, {planes.pitch, planes.pitch}, to, {sizeof(T), planes.gap}, planes.count);
    for_each_square(from, kVectorBytes, to, sizeof(T), planes.count, [&](In pixels, Out rows) {
      Square x;
      NEONPOOL_UNROLL
      for (int i = 0; i < kRest; ++i) {
        Vecs<T, kWays> split = load_split<T, kWays>(pixels + i * kWays * kVectorBytes);
        NEONPOOL_UNROLL
        for (int j = 0; j < kWays; ++j) x.v[i + j * kRest] = split.v[j];
      }
      NEONPOOL_UNROLL
      for (int n = kWays; n < kWidth; n *= 2) x = join(alternate<0>(x), alternate<1>(x));
      store_rows(rows, planes.gap, x);
    });
  }

  /// Short planes that follow one another are staged alike. Each row of a square then spills into
  /// the next ones, which are written later.
  NEONPOOL_INLINE static Int staged_gap(const Planes& planes) {
    return planes.gap == planes.count * Int{sizeof(T)} ? planes.gap : kVectorBytes;
  }

  NEONPOOL_INLINE static Square load_rows(In from, Int gap) {
    return make<T, kWidth>([&](int i) { return load<T, 1>(from + i * gap).v[0]; });
  }
  NEONPOOL_INLINE static void store_rows(Out to, Int gap, Square x) {
    NEONPOOL_UNROLL
    for (int i = 0; i < kWidth; ++i) store(to + i * gap, slice<1>(x, i));
  }

  [[gnu::noinline]] NEONPOOL_FLATTEN static void copy_rows(In from, Int from_row, Out to,
                                                           Int to_row, Int count) {
    if (from_row == to_row && to_row == count * Int{sizeof(T)}) {
      for (Int i = 0; i < count; ++i)
        store(to + i * kVectorBytes, load<T, 1>(from + i * kVectorBytes));
      return;
    }
    for (int i = 0; i < kWidth; ++i)
      copy_short(to + i * to_row, from + i * from_row, count * sizeof(T));
  }

  [[gnu::noinline]] NEONPOOL_FLATTEN static void move(In from, Steps read, Out to, Steps written,
                                                      Int count) {
    for_each_square(from, read.pixel, to, written.pixel, count, [&](In rows, Out columns) {
      store_rows(columns, written.row, transposed(load_rows(rows, read.row)));
    });
  }

  /// Steps are the bytes of a pixel. The last square overlaps the one before it.
  template <class F>
  NEONPOOL_INLINE static void for_each_square(In from, Int from_step, Out to, Int to_step,
                                              Int count, F visit) {
    const Int back = -count & (kWidth - 1);
    Int squares = count / kWidth;
    for (int round = back > 0 ? 2 : 1; round > 0; --round, squares = 1) {
      do {
        visit(from, to);
        from += kWidth * from_step;
        to += kWidth * to_step;
      } while (--squares != 0);
      from -= back * from_step;
      to -= back * to_step;
    }
  }
};

}  // namespace neonpool::detail::NEONPOOL_ISA
