#include "kernels/src/common/tiling.h"

#include <algorithm>

#include "kernels/src/common/shares.h"
#include "kernels/src/common/wide.h"

namespace neonpool::detail {

Tile joined(Tile first, const Tile& last) {
  first.channels.end = last.channels.end;
  for (int a = 0; a < 3; ++a) first.spatial[a].end = last.spatial[a].end;
  return first;
}

Range Cut::piece(Int i) const {
  if (pieces == 1) return {0, extent};
  const Divided each = divide(divide(extent, granule).quotient, pieces);
  const auto cut = [&](Int at) {
    return (each.quotient * at + divide(each.remainder * at, pieces).quotient) * granule;
  };
  return {cut(i), i + 1 == pieces ? extent : cut(i + 1)};
}

Int Cut::piece_at(Int position) const {
  const Int granules = extent / granule, at = std::min(position / granule, granules - 1);
  return divide_product(at, pieces, pieces - 1, granules).quotient;
}

Int Cut::longest() const { return ceil_div(extent / granule, pieces) * granule + extent % granule; }

[[gnu::cold]] void Cut::split(Int count) {
  pieces = std::max(pieces, std::min(count, extent / granule));
}

[[gnu::cold]] void Cut::limit(Int length) {
  split(ceil_div(extent / granule, std::max<Int>(length / granule, 1)));
}

std::array<const Cut*, 4> Tiling::slowest_first() const {
  const auto& [depth, height, width] = spatial;
  if (channels_last) return {&depth, &height, &width, &channels};
  return {&channels, &depth, &height, &width};
}

Int Tiling::count() const {
  return channels.pieces * spatial[0].pieces * spatial[1].pieces * spatial[2].pieces;
}

Int Tiling::joinable(Int first, Int most, bool innermost) const {
  const auto cuts = slowest_first();
  Int tiles = 1;
  for (int i = 3; i >= 0; --i) {
    const Int pieces = cuts[i]->pieces;
    if (pieces == 1) continue;
    const Divided place = divide(first, pieces);
    const Int taken = std::min(pieces - place.remainder, most);
    tiles *= taken;
    if (taken < pieces || innermost) break;
    first = place.quotient;
    most = divide(most, pieces).quotient;
  }
  return tiles;
}

Tile Tiling::tile(Int i) const {
  const auto next = [&i](const Cut& cut) {
    if (cut.pieces == 1) return Range{0, cut.extent};
    const Divided split = divide(i, cut.pieces);
    i = split.quotient;
    return cut.piece(split.remainder);
  };
  Tile tile;
  if (channels_last) tile.channels = next(channels);
  for (int a = 2; a >= 0; --a) tile.spatial[a] = next(spatial[a]);
  if (!channels_last) tile.channels = next(channels);
  return tile;
}

Tiling whole_item(const Problem& problem) {
  const auto& axes = problem.axes;
  return {.channels = {.extent = problem.channels},
          .spatial = {{{.extent = axes[0].out}, {.extent = axes[1].out}, {.extent = axes[2].out}}},
          .channels_last = problem.layout == Layout::nhwc};
}

Tiling uncut_item(const Problem& problem) {
  Tiling tiling = whole_item(problem);
  tiling.channels.granule = tiling.channels.extent;
  for (Cut& cut : tiling.spatial) cut.granule = cut.extent;
  return tiling;
}

namespace {

constexpr Int kFewParts = 8, kManyParts = 64;
/// Each tile costs some hundreds of instructions, which sets the smallest that pays. The largest
/// fits a level-2 cache.
constexpr Int kSmallestBytes = 64 << 10, kLargestBytes = 256 << 10;

/// Of the larger tensor.
Int item_bytes(const Problem& problem) {
  Int inputs = problem.channels, outputs = problem.channels;
  for (const Axis& axis : problem.axes) {
    inputs *= axis.extent;
    outputs *= axis.out;
  }
  return std::max(inputs, outputs) * problem.element_bytes;
}

std::array<Cut*, 4> outermost_first(const Problem& problem, Tiling& tiling) {
  auto& [depth, height, width] = tiling.spatial;
  if (problem.layout == Layout::nhwc) return {&depth, &height, &width, &tiling.channels};
  return {&tiling.channels, &depth, &height, &width};
}

bool is_balanced(const Problem& problem, const Tiling& tiling) {
  return has_even_shares(tiling, problem.batch, wanted_parts(problem)) &&
         has_even_shares(tiling, problem.batch, kFewParts);
}

bool needs_balance(const Problem& problem) {
  return wanted_parts(problem) > 1 && problem.tile_bytes == 0;
}

/// Cuts the outermost extents further until the parts are even, or until there are `most` tiles.
Tiling evened(const Problem& problem, Tiling tiling, Int most = INT64_MAX) {
  for (Cut* cut : outermost_first(problem, tiling)) {
    while (cut->pieces < cut->extent / cut->granule && tiling.count() < most &&
           !is_balanced(problem, tiling))
      ++cut->pieces;
  }
  return tiling;
}

/// The input pixels of all tiles. Those that neighbours share count for each.
double pixels_read(const Problem& problem, const Tiling& tiling) {
  double pixels = 1;
  for (int a = 0; a < 3; ++a) {
    const Cut& cut = tiling.spatial[a];
    pixels *= static_cast<double>(cut.pieces) *
              static_cast<double>(input_length(problem.axes[a], cut.extent / cut.pieces));
  }
  return pixels;
}

}  // namespace

Int wanted_tiles(const Problem& problem) {
  // Enough to share among the cores of a phone. Only the size of the cache asks for more.
  constexpr Int kEnoughTiles = 8;
  // `Cut::piece` multiplies two numbers below this.
  constexpr Int kMostTiles = Int{1} << 31;
  const Int bytes = item_bytes(problem);
  if (problem.tile_bytes > 0) return std::min(ceil_div(bytes, problem.tile_bytes), kMostTiles);
  const Int tiles =
      std::max(std::min(bytes / kSmallestBytes, kEnoughTiles), ceil_div(bytes, kLargestBytes));
  return tiles > 1 ? tiles + tiles % 2 : tiles;  // An even number suits two threads.
}

Int wanted_parts(const Problem& problem) {
  const Int bytes = problem.batch * item_bytes(problem);
  // The sizes from which docs/api.md promises that many even parts.
  constexpr Int kFewPartsBytes = 1'000'000, kManyPartsBytes = 16'000'000;
  if (bytes >= kManyPartsBytes) return kManyParts;
  return bytes >= kFewPartsBytes ? kFewParts : 1;
}

[[gnu::cold]] Int slab_count(const Problem& problem, Int tiles, Int taps) {
  Int count = 1;
  const Int parts = wanted_parts(problem), windows = problem.batch * tiles;
  while (windows * count % parts != 0 && windows * count < kPiecesPerPart * parts) ++count;
  if (problem.tile_bytes > 0) count = std::min(ceil_div(wanted_tiles(problem), tiles), kManyParts);
  return std::min(count, taps);
}

[[gnu::cold]] void balance(const Problem& problem, Tiling& tiling) {
  if (!needs_balance(problem)) return;
  Tiling by_channels = tiling;
  tiling = evened(problem, tiling);
  if (!tiling.channels_last) return;
  // Parts that follow the cuts of the channels are even, however uneven those of the rows are.
  by_channels.channels_last = false;
  by_channels = evened(problem, by_channels);
  constexpr double kPriceOfDisorder = 1.15;
  if (kPriceOfDisorder * pixels_read(problem, by_channels) < pixels_read(problem, tiling))
    tiling = by_channels;
}

Int buffer_budget(const Problem& problem, Int most) {
  return problem.tile_bytes > 0 ? std::min(problem.tile_bytes, most) : most;
}

[[gnu::cold]] Tiling default_tiling(const Problem& problem, Int granule, Int most_groups) {
  const auto cut_up = [&](Int columns, Int groups) {
    Tiling tiling = whole_item(problem);
    const auto order = outermost_first(problem, tiling);
    order.back()->granule = granule;
    tiling.spatial[2].split(columns);
    tiling.channels.split(groups);
    for (Cut* cut : order)
      cut->split(cut->pieces * ceil_div(wanted_tiles(problem), tiling.count()));
    return tiling;
  };
  Tiling best = cut_up(1, 1);
  if (!needs_balance(problem) || problem.layout != Layout::nhwc) return best;
  Int fewest = evened(problem, best).count();
  const auto attempt = [&](Int columns, Int groups) {
    const Tiling other = evened(problem, cut_up(columns, groups), fewest);
    if (other.count() >= fewest || !is_balanced(problem, other)) return;
    best = other;
    fewest = other.count();
  };
  // 28 rows make 8 even parts only as 56 half rows, unless the width is cut first.
  for (Int columns = 2; columns <= 6; columns += 2) attempt(columns, 1);
  // 13 rows and columns still need 32 tiles, unless the channels are.
  for (Int groups = 2; groups <= most_groups && fewest > item_bytes(problem) / kSmallestBytes;
       groups *= 2)
    attempt(1, groups);
  return best;
}

Range input_range(const Axis& axis, Range outputs) {
  if (axis.adaptive) {
    const Window last = axis.window(outputs.end - 1);
    return {axis.window(outputs.begin).first, last.first + last.count};
  }
  const auto start = [&](Int o) { return o * axis.stride - axis.pad_begin; };
  return {std::clamp<Int>(start(outputs.begin), 0, axis.extent),
          std::clamp<Int>(start(outputs.end - 1) + axis.reach(), 0, axis.extent)};
}

Int input_length(const Axis& axis, Int outputs) {
  const Int travel = axis.adaptive
                         ? divide_product(outputs - 1, axis.extent, 0, axis.out).quotient + 1
                         : saturated_product(outputs - 1, axis.stride);
  return std::min(axis.extent, std::min(axis.extent, travel) + axis.reach());
}

[[gnu::cold]] Int outputs_within(const Axis& axis, Int length) {
  if (length >= axis.extent) return axis.out;
  const Int room = std::max<Int>(length - axis.reach() - (axis.adaptive ? 1 : 0), 0);
  return 1 + (axis.adaptive ? divide_product(room, axis.out, 0, axis.extent).quotient
                            : room / axis.stride);
}

}  // namespace neonpool::detail
