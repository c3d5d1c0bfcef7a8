// A batch item's pixels, numbered in memory order. Unpooling shares out stretches of them, which
// can end anywhere and still hold a plain range of flat indices.
#pragma once

#include "kernels/src/common/tiling.h"

namespace neonpool::detail {

/// Of the smaller tensor or the larger. Unless channels are last, each channel or block has its
/// own.
class Pixels {
 public:
  Pixels(const Problem& p, Int Axis::* extent);

  [[gnu::always_inline]] Int count() const { return count_; }

  /// Its tiles are no boxes: `stretch_of` reads them.
  Tiling tiling() const;

  /// Takes from the start of a stretch as much as makes a box.
  Tile take_box(Range& stretch) const;

  /// From the first pixel to the last. An axis may end before it begins.
  Tile ends(Range stretch) const;

  /// Whether `visit` holds for the stretch's few boxes, in memory order.
  template <class F>
  [[gnu::always_inline]] bool all_boxes(Range stretch, F visit) const {
    while (stretch.size() > 0) {
      if (!visit(take_box(stretch))) return false;
    }
    return true;
  }

 private:
  const Problem& p_;
  Int channels_;                ///< Of one pixel.
  std::array<Int, 4> extents_;  ///< The innermost first.
  Int count_;
};

[[gnu::always_inline]] inline Range stretch_of(const Tile& tile) { return tile.spatial[2]; }

}  // namespace neonpool::detail
