// Labels: the index that names each real tap of a box, flat or kernel. Either kind is the box's
// origin plus a step for each axis, so kernels need not know which they write or read.
#pragma once

#include "kernels/src/per_isa/loops/cover.h"
#include "kernels/src/per_isa/simd/memory.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// The real taps of a window this small can be numbered in a byte.
inline constexpr Int kMostNumberedTaps = 256;

struct Labels {
  /// False if the first real tap of every window has label 0.
  bool has_origin;
  /// True if a real tap's number is its label, counted from the first.
  bool consecutive;
  u32 column;
  /// What each new row and plane of taps adds beyond its columns, and 2^16 over its length.
  u32 row, plane, per_row, per_plane;

  /// From the numbers of real taps, which are below kMostNumberedTaps.
  template <int N>
  NEONPOOL_INLINE Vecs<u32, N> of_numbers(Vecs<u32, N> numbers) const {
    if (consecutive) return numbers;
    auto passed = [&](u32 reciprocal) { return (numbers * splat<u32>(reciprocal)) >> 16; };
    Vecs<u32, N> in_plane = numbers * splat<u32>(column) + passed(per_row) * splat<u32>(row);
    return plane == 0 ? in_plane : in_plane + passed(per_plane) * splat<u32>(plane);
  }
};

/// What each lane adds to the label of the first, where pixels of P lanes lie `step` labels apart.
template <int N, int P>
NEONPOOL_INLINE Vecs<u32, N> lane_labels(Int step) {
  Vecs<u32, N> lane = iota<u32, N>();
  return (lane >> std::countr_zero(unsigned{P})) * splat<u32>(step) +
         (lane & splat<u32>(step != 0 ? P - 1 : 0));
}

/// Completes the kLabel field of a box, which holds only flat indices so far.
inline Labels label_taps(const Problem& p, Box<4>& box) {
  auto& [planes, rows, columns] = box.taps;
  if (p.indices == Indices::kernel) {
    Int step = 1;
    for (int a = 2; a >= 0; step *= p.axes[a--].kernel) {
      box.taps[a].step.at[kLabel] = step;
      box.origin.at[kLabel] += box.windows[a].skipped * step;
    }
  }
  const Int column = columns.step[kLabel];
  const Int row = rows.step[kLabel] - columns.count * column;
  const Int plane = planes.count > 1 ? planes.step[kLabel] - rows.count * rows.step[kLabel] : 0;
  return {.has_origin = p.indices == Indices::flat || box.origin[kLabel] != 0,
          .consecutive = column == 1 && row == 0 && plane == 0,
          .column = static_cast<u32>(column),
          .row = static_cast<u32>(row),
          .plane = static_cast<u32>(plane),
          .per_row = static_cast<u32>(ceil_div(1 << 16, columns.count)),
          .per_plane = static_cast<u32>(ceil_div(1 << 16, columns.count * rows.count))};
}

}  // namespace neonpool::detail::NEONPOOL_ISA
