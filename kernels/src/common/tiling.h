// Tiles: the units of work. A plan fixes them before it knows the number of threads, which is why
// that number changes no bit.
#pragma once

#include <array>

#include "kernels/src/common/problem.h"

namespace neonpool::detail {

struct Range {
  Int begin = 0, end = 0;

  [[gnu::always_inline]] Int size() const { return end - begin; }
};

/// Channels, and places along each axis of the smaller tensor.
struct Tile {
  Range channels;
  std::array<Range, 3> spatial;
};

/// From the start of one tile to the end of another.
Tile joined(Tile first, const Tile& last);

/// An extent cut into near-equal pieces. Every cut is at a multiple of the granule, and no piece
/// is shorter than one granule unless the extent is.
struct Cut {
  Int extent = 1, pieces = 1, granule = 1;

  Range piece(Int i) const;
  /// The piece that holds a position, of several.
  Int piece_at(Int position) const;
  Int longest() const;
  /// Cuts into at least this many pieces, if there are as many granules.
  void split(Int count);
  /// Cuts so that no piece has more whole granules than fit in `length`, or more than one.
  void limit(Int length);
};

struct Tiling {
  Cut channels;
  std::array<Cut, 3> spatial;
  /// Whether the channels are the innermost extent in the numbering of tiles.
  bool channels_last = false;

  /// In the numbering of tiles.
  std::array<const Cut*, 4> slowest_first() const;
  Int count() const;
  /// How many tiles from `first` on make one together, of at most `most`. With `innermost`, they
  /// differ only in the innermost extent that is cut.
  Int joinable(Int first, Int most, bool innermost) const;
  Tile tile(Int i) const;
};

/// One tile for each batch item.
Tiling whole_item(const Problem& problem);

/// The same, with granules that allow no cut.
Tiling uncut_item(const Problem& problem);

/// With so many equal pieces for each, parts are within 25% of each other.
inline constexpr Int kPiecesPerPart = 4;

/// How many tiles a batch item should become.
Int wanted_tiles(const Problem& problem);

/// How many parts of near-equal size a layer of this size should have at least.
Int wanted_parts(const Problem& problem);

/// Into how many slabs to cut a window of these taps, so that the wanted parts are even if each
/// batch item has so many tiles.
Int slab_count(const Problem& problem, Int tiles, Int taps);

/// Cuts further, as far as granules allow, until the wanted parts are of near-equal size.
void balance(const Problem& problem, Tiling& tiling);

/// Tiles that fit the level-2 cache and are numerous enough to share out, cut along the layout's
/// outermost axes first. No piece of the innermost axis has fewer than `granule` elements.
/// Channels last go into up to `most_groups` first, where even parts would else make tiles too
/// small.
Tiling default_tiling(const Problem& problem, Int granule, Int most_groups = 1);

/// For a kernel that sizes its tiles by a buffer of `most` bytes: less if smaller tiles were asked
/// for.
Int buffer_budget(const Problem& problem, Int most);

/// The positions of the larger tensor from the first to the last that these windows can touch.
Range input_range(const Axis& axis, Range outputs);

/// A bound on the size of `input_range` for any `outputs` neighbouring windows.
Int input_length(const Axis& axis, Int outputs);

/// The most neighbouring windows whose `input_length` is within `length`; at least 1.
Int outputs_within(const Axis& axis, Int length);

}  // namespace neonpool::detail
