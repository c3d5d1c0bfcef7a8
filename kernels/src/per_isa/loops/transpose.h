// Transposes a vector's worth of planes to channels last, and back.
#pragma once

#include "kernels/src/per_isa/simd/memory.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// `count` elements of each plane. Planes lie `gap` bytes apart, and transposed pixels `pitch`.
struct Planes {
  Int count, gap, pitch;
  /// The planes lacking to fill a vector, whose upper half then repeats so many of the lower.
  Int missing = 0;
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
      copy_rows(from, rows_of(planes), square, {gap}, planes.count);
      from = square;
      planes = {.count = kWidth, .gap = gap, .pitch = planes.pitch};
    }
    if (!interleaves(planes))
      return move(from, {sizeof(T), rows_of(planes)}, to, {planes.pitch, {planes.pitch}},
                  planes.count);
    for_each_square(from, sizeof(T), to, kVectorBytes, planes.count, [&](In rows, Out pixels) {
      Square x = load_rows(rows, rows_of(planes));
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
    if (planes.count == 1 && planes.missing == 0)
      return scatter(to, planes.gap, kWidth, load<T, 1>(from));
    if (planes.count >= kWidth) return unpack_squares(from, planes, to);
    std::byte square[kWidth * kVectorBytes];
    const Int gap = staged_gap(planes);
    unpack_squares(from, {.count = kWidth, .gap = gap, .pitch = planes.pitch}, square);
    copy_rows(square, {gap}, to, rows_of(planes), planes.count);
  }

 private:
  static constexpr int kWidth = kLanes<T>;
  static constexpr int kWays = min(kWidth, 4), kRest = kWidth / kWays;
  /// Squares of four lanes are written two at a time, so that each store has two registers.
  static constexpr int kSquares = kWidth == 4 ? 2 : 1;
  using Square = Vecs<T, kWidth>;

  /// Where the rows of a square lie.
  struct Rows {
    Int gap, overlap = 0;

    NEONPOOL_INLINE Int at(int row) const { return row * gap - (row < kWidth / 2 ? 0 : overlap); }
  };
  NEONPOOL_INLINE static Rows rows_of(const Planes& planes) {
    return {.gap = planes.gap, .overlap = planes.missing * planes.gap};
  }

  struct Steps {
    Int pixel;  ///< The bytes from one to the next.
    Rows rows;
  };

  /// Whether an interleaving store or load can do the last two of a square's perfect shuffles.
  NEONPOOL_INLINE static bool interleaves(const Planes& planes) {
    return kTuning.interleaves && planes.pitch == kVectorBytes;
  }

  [[gnu::noinline]] NEONPOOL_FLATTEN static void unpack_squares(In from, Planes planes, Out to) {
    if (!interleaves(planes) || planes.count < kSquares * kWidth)
      return move(from, {planes.pitch, {planes.pitch}}, to, {sizeof(T), rows_of(planes)},
                  planes.count);
    for_each_square<kSquares>(
        from, kVectorBytes, to, sizeof(T), planes.count, [&](In pixels, Out rows) {
          auto x = load_unzipped<kRest>(pixels);
          if constexpr (kSquares == 1) return store_rows(rows, rows_of(planes), x);
          auto next = load_unzipped<kRest>(pixels);
          NEONPOOL_UNROLL
          for (int i = 0; i < kWidth; ++i) {
            Out row = rows + rows_of(planes).at(i);
            asm("" : "+r"(row));  // Or GCC addresses the two apart, and cannot pair them.
            store_each(row, join(slice<1>(x, i), slice<1>(next, i)));
          }
        });
  }

  /// As `load_split` would for that many registers.
  template <int kLoads>
  NEONPOOL_INLINE static Vecs<T, kLoads * kWays> load_unzipped(In& from) {
    if constexpr (kLoads == 1) {
      return load_split_step<T, kWays>(from, kWays * kVectorBytes);
    } else {
      auto front = load_unzipped<kLoads / 2>(from), back = load_unzipped<kLoads / 2>(from);
      auto pairs =
          make<T, kLoads * kWays>([&](int i) { return (i % 2 == 0 ? front : back).v[i / 2]; });
      return join(alternate<0>(pairs), alternate<1>(pairs));
    }
  }

  /// Short planes that follow one another are staged alike. Each row of a square then spills into
  /// the next ones, which are written later.
  NEONPOOL_INLINE static Int staged_gap(const Planes& planes) {
    return planes.missing == 0 && planes.gap == planes.count * Int{sizeof(T)} ? planes.gap
                                                                              : kVectorBytes;
  }

  NEONPOOL_INLINE static Square load_rows(In from, Rows rows) {
    return make<T, kWidth>([&](int i) { return load<T, 1>(from + rows.at(i)).v[0]; });
  }
  NEONPOOL_INLINE static void store_rows(Out to, Rows rows, Square x) {
    NEONPOOL_UNROLL
    for (int i = 0; i < kWidth; ++i) store(to + rows.at(i), slice<1>(x, i));
  }

  [[gnu::noinline]] NEONPOOL_FLATTEN static void copy_rows(In from, Rows read, Out to, Rows written,
                                                           Int count) {
    if (read.gap == written.gap && read.gap == count * Int{sizeof(T)}) {
      for (Int i = 0; i < count; ++i)
        store(to + i * kVectorBytes, load<T, 1>(from + i * kVectorBytes));
      return;
    }
    for (int i = 0; i < kWidth; ++i)
      copy_short(to + written.at(i), from + read.at(i), count * sizeof(T));
  }

  [[gnu::noinline]] NEONPOOL_FLATTEN static void move(In from, Steps read, Out to, Steps written,
                                                      Int count) {
    for_each_square(from, read.pixel, to, written.pixel, count, [&](In rows, Out columns) {
      store_rows(columns, written.rows, transposed(load_rows(rows, read.rows)));
    });
  }

  /// Steps are the bytes of a pixel. The last square overlaps the one before it.
  template <int kEach = 1, class F>
  NEONPOOL_INLINE static void for_each_square(In from, Int from_step, Out to, Int to_step,
                                              Int count, F visit) {
    constexpr int kPixels = kEach * kWidth;
    const Int back = -count & (kPixels - 1);
    Int squares = count / kPixels;
    for (int round = back > 0 ? 2 : 1; round > 0; --round, squares = 1) {
      do {
        visit(from, to);
        from += kPixels * from_step;
        to += kPixels * to_step;
      } while (--squares != 0);
      from -= back * from_step;
      to -= back * to_step;
    }
  }
};

}  // namespace neonpool::detail::NEONPOOL_ISA
