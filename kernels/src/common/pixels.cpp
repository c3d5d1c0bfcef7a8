#include "kernels/src/common/pixels.h"

#include <algorithm>

#include "kernels/src/common/wide.h"

namespace neonpool::detail {

Pixels::Pixels(const Problem& p, Int Axis::* extent)
    : p_(p),
      channels_(p.layout == Layout::nhwc ? p.channels : channel_block(p.layout)),
      extents_{p.axes[2].*extent, p.axes[1].*extent, p.axes[0].*extent,
               divide(p.channels + channels_ - 1, channels_).quotient},
      count_(extents_[0] * extents_[1] * extents_[2] * extents_[3]) {}

[[gnu::cold]] Tiling Pixels::tiling() const {
  Tiling tiling;
  Cut& cut = tiling.spatial[2];
  cut.extent = count_;
  if (p_.tile_bytes > 0) {
    cut.split(wanted_tiles(p_));
    return tiling;
  }
  // Whole rows or planes make fewer boxes, and fewer windows that a cut goes through.
  for (const Int extent : extents_) {
    if (p_.batch * count_ / cut.granule / extent < kPiecesPerPart * wanted_parts(p_)) break;
    cut.granule *= extent;
  }
  return tiling;
}

Tile Pixels::take_box(Range& stretch) const {
  std::array<Range, 4> box;
  for (int a = 0; a < 4; ++a) box[a].end = extents_[a];
  Int taken = count_;
  if (Int at = stretch.begin, left = stretch.size(); left < count_) {
    taken = 1;
    for (Range& range : box) {
      const Int extent = range.end;
      const auto [outer, first] = divide(at, extent);
      range = {first, first + std::clamp<Int>(left, 1, extent - first)};
      taken *= range.size();
      at = outer;
      left = range.size() == extent ? divide(left, extent).quotient : 0;
    }
  }
  stretch.begin += taken;
  return {.channels = {box[3].begin * channels_, std::min(box[3].end * channels_, p_.channels)},
          .spatial = {box[2], box[1], box[0]}};
}

Tile Pixels::ends(Range stretch) const {
  Tile tile = take_box(stretch);
  while (stretch.size() > 0) tile = joined(tile, take_box(stretch));
  return tile;
}

}  // namespace neonpool::detail
