#include "kernels/src/common/shares.h"

#include <algorithm>

namespace neonpool::detail {
namespace {

Int item_outputs(const Tiling& tiling) {
  const auto& [depth, height, width] = tiling.spatial;
  return tiling.channels.extent * depth.extent * height.extent * width.extent;
}

/// The tile that starts nearest to an output, if these are counted tile after tile.
Int tile_near(const Tiling& tiling, Int output) {
  Int size = item_outputs(tiling), tile = output / size;
  output %= size;
  for (const Cut* cut : tiling.slowest_first()) {
    if (cut->pieces == 1) continue;
    size /= cut->extent;
    const Int piece = cut->piece_at(output / size);
    const Range range = cut->piece(piece);
    output -= range.begin * size;
    size *= range.size();
    tile = tile * cut->pieces + piece;
  }
  return 2 * output < size ? tile : tile + 1;
}

Int outputs_before(const Tiling& tiling, Int tile) {
  Int size = item_outputs(tiling), tiles = tiling.count(), outputs = tile / tiles * size;
  for (const Cut* cut : tiling.slowest_first()) {
    tile %= tiles;
    tiles /= cut->pieces;
    size /= cut->extent;
    const Range range = cut->piece(tile / tiles);
    outputs += range.begin * size;
    size *= range.size();
  }
  return outputs;
}

}  // namespace

Range share_of(const Tiling& tiling, Int batch, Int part, Int parts) {
  const Int outputs = batch * item_outputs(tiling);
  Int largest = 1;
  for (const Cut* cut : tiling.slowest_first()) largest *= cut->longest();
  // A tile could hold all of a share of outputs, and leave its part nothing.
  if (largest > outputs / parts) {
    return Cut{.extent = batch * tiling.count(), .pieces = parts}.piece(part);
  }
  const Range share = Cut{.extent = outputs, .pieces = parts}.piece(part);
  return {tile_near(tiling, share.begin), tile_near(tiling, share.end)};
}

[[gnu::cold]] bool has_even_shares(const Tiling& tiling, Int batch, Int parts) {
  Int least = INT64_MAX, most = 0, done = 0;
  for (Int part = 0; part < parts; ++part) {
    const Int outputs = outputs_before(tiling, share_of(tiling, batch, part, parts).end) - done;
    done += outputs;
    least = std::min(least, outputs);
    most = std::max(most, outputs);
    if (least == 0 || most - least > least / 4) return false;
  }
  return true;
}

}  // namespace neonpool::detail
