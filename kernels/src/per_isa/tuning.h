// The numbers that only decide speed, for each instruction set. Limits that keep results right
// stand beside the code that needs them. After a change here, run the benchmarks.
#pragma once

#include "kernels/src/common/built.h"
#include "kernels/src/per_isa/simd/base.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// The defaults suit every instruction set that does not say otherwise below.
struct Tuning {
  /// The most vectors in a block: as many as one NEON instruction loads.
  int block_vectors = 4;
  /// Whether small windows and small blocks get loops of their own, which is faster and several
  /// times the code.
  bool unrolls = true;
  /// Whether loops ask for memory ahead. An Arm core follows their streams by itself.
  bool prefetches = false;
  /// How far ahead they ask: far enough to cover the wait for the next cache level.
  Int prefetch_stream_bytes = 2048, prefetch_bytes = 512;
  /// Longer steps meet in few cache sets, where lines asked for early would push each other out.
  Int prefetch_short_step = 256, prefetch_long_steps = 2;
  /// So would those of a loop over more distant streams than this, which asks only so far ahead.
  Int prefetch_few_streams = 4, prefetch_near_bytes = 256;
  /// Long windows ask ahead only in a layer that outgrows a core's share of the level-3 cache, and
  /// only for planes of which eight stay in the level-2 cache.
  Int prefetch_layer_bytes = 14 << 20, prefetch_plane_bytes = 32 << 10;
  /// Tiles are cut at multiples of this many vectors, so that they hold whole blocks.
  Int tile_vectors = 4;
  /// An innermost loop with fewer turns does not repay its set-up, and swaps with a longer one.
  Int shortest_inner_loop = 4;
  /// Nor do fewer places repay a call of the inner loops.
  Int shortest_call = 16;

  /// argmax and unpool_tiled keep indices beside the values, which leaves registers for two
  /// vectors.
  int indexed_block_vectors = 2;
  /// The same for 32-bit elements, whose indices need no widening.
  int indexed_word_block_vectors = 2;

  /// unpool_tiled compares and stores for every tap, so scattering wins above this many.
  int unpool_most_taps = 16;

  /// nhwc_3x3: whether one load brings four pixels of one vector each.
  bool loads_four_pixels = false;
  /// nhwc_2x2 saves little, and so does nhwc_3x3 at stride 2. Sliding past wider pixels costs more
  /// in cache conflicts.
  Int slide_2x2_pixel_bytes = INT64_MAX, slide_halving_pixel_bytes = INT64_MAX;
  /// A tile has at least so much of each pixel, or it would waste what the caches fetch.
  Int slide_group_bytes = 128;
  /// Where loops prefetch, see `slides_downwards`: the taps of such pixels stay in the level-1
  /// cache, and such a layer outgrows the level-2 cache.
  Int slide_down_channels = 192, slide_down_elements = 192 << 10;

  /// wide_rows: a row needs so many vectors, and so many for each output at its borders, which go
  /// one at a time. Windows that do not slide are read tap by tap, for so many registers.
  Int wide_least_vectors = 2, wide_vectors_per_border = 2, wide_most_merges = 8;

  /// So many taps repay a call of the loops for whole vectors, for pixels that fill none.
  Int spill_least_taps = 128;

  /// nhwc_fold: from this many vectors of channels on, a pixel fills its blocks well enough alone.
  Int fold_channel_vectors = 8;
  /// With channels first, this many planes fill the four sums of nchw_lines. Fewer are better
  /// folded if that spares it so many vectors for each.
  Int fold_planes = 4, fold_plane_vectors = 200;
  /// Where other kernels have a vector of channels too, folding pays from this many taps on.
  Int fold_least_taps = 12;
  /// A window of fewer taps than this takes narrower ones. Sums that move to totals need more.
  Int fold_short_taps = 12, fold_short_totalled_taps = 40;
  /// Narrow sums of a whole period are slow to move to totals, which so many taps repay.
  Int fold_totalled_taps = 768;
  /// The taps in one pass when each is several blocks wide, so that the next pass over the same
  /// memory finds it in the level-1 cache.
  Int fold_taps_per_pass = 32;
  /// Windows share the calls that fold and finish them, until a tap of each makes so many bytes.
  Int fold_batch_bytes = 1024;

  /// nhwc_scan: below this many taps, or outputs, the two passes cost more than they save.
  Int scan_least_taps = 16, scan_least_outputs = 4;
  /// It starts on each slice, while so many share the boxes of other kernels, unless each has so
  /// many merges.
  Int scan_many_slices = 16, scan_slice_merges = 1000;
  /// A block is one cache line of channels, so that the pass down the columns uses all it fetches.
  int scan_block_vectors = kCacheLineBytes / kVectorBytes;
  /// The buffer between the passes stays in the level-2 cache, beside the suffixes of the longest
  /// window.
  Int scan_buffer_bytes = 160 << 10, scan_longest_kernel = 1024;
  /// Channels are cut this often for threads, since such a cut repeats no work.
  Int scan_channel_pieces = 8;
  /// nchw_scan takes small planes in groups, whose two buffers stay in the level-1 cache.
  Int scan_group_bytes = 15 << 10;

  /// nhwc_overlap: smaller windows have unrolled loops, and it must spare this share of the loads.
  Int overlap_least_taps = 16;
  double overlap_least_spared = 0.15;

  /// nhwc_passes: pixels of this many bytes are streamed; fewer fit the cache lines of one visit.
  Int passes_wide_bytes = 512;
  /// A window of fewer bytes needs no streams, unless the layer comes from memory. 0 is for none.
  Int passes_cached_bytes = 0;
  /// For wide pixels, and for a lone window, sums in memory beat a list of more taps than this.
  Int passes_taps_above = 32;
  /// So do sums in registers, for a flat window of this many bytes that needs only one pass.
  Int passes_window_bytes = 16 << 10, passes_window_taps = 33;
  /// And for over so many taps that meet in few cache sets, since their pixels are a multiple of so
  /// many bytes: a power of two, or 0 for none.
  Int passes_colliding_taps = 16, passes_colliding_bytes = 0;
  /// The taps that stream at once. The prefetcher loses track of more.
  /// Those that are widened have more sums to load and store, which outweighs that.
  Int passes_taps_per_pass = 12, passes_widened_taps_per_pass = 14;
  /// The registers that hold sums during a pass.
  int accumulators = 4;
  /// Whether a tap is merged while the next is loaded, so that an in-order core waits for neither.
  bool loads_ahead = false;
  /// A tile's channels: their sums stay in the level-1 cache, and fewer would break up the streams.
  Int passes_channels = 2048;

  /// Threads that share a window cut its channels no finer, so that each reads whole cache lines.
  Int slab_least_vectors = 256 / kVectorBytes;

  /// nhwc_tiny and nchw_tiny: an item is one tile, of at most so many bytes of input and outputs.
  /// So many boxes keep its script in the level-2 cache.
  Int tiny_bytes = 96 << 10, tiny_boxes = 128;
  /// nchw_masked: so many listed vectors take as much room. A window counts as three more.
  double masked_vectors = 2048;
  /// The FHM set has no scripts, and leaves smaller items to them.
  Int fhm_least_elements = 256;

  /// nchw_lines: a window's line needs this many vectors to repay the reduction across lanes.
  /// In a row of so few outputs, a shorter one does.
  Int lines_least_vectors = 2, lines_short_row = 4;
  /// Where this many windows read each tap, kernels that share their work win.
  Int lines_overlap = 4;
  /// The most that it reads through a mask, which lies on the stack.
  Int lines_masked_vectors = 64;
  /// Whether each turn takes four vectors of 32-bit elements from a line, or one.
  bool lines_words_in_fours = true;
  /// argmax_lines takes a window of one long line in pieces, so that it need not search it all.
  Int lines_piece_bytes = 256 * kVectorBytes, lines_most_pieces = 32;

  /// nchw_strided: borders go one output at a time, so it takes little padding; and larger windows
  /// are better pooled in two passes.
  Int strided_most_padding = 4, strided_most_taps = 64;
  /// So many rows that fill no vector repay the last few, which go one output at a time.
  Int strided_least_short_rows = 16;
  /// Each vector is two or three registers until its taps are merged, so a block has only two.
  int strided_block_vectors = 2;

  /// nchw_same: the ends of a longer row are too little of it to matter.
  Int same_row_vectors = 64;
  /// Five taps of so many vectors of 32-bit elements fit the registers. Narrower elements leave too
  /// few vectors in a row for blocks.
  int same_word_block_vectors = 1;

  /// nchw_packed: whether loads and stores interleave four registers by themselves.
  bool interleaves = false;
  /// A tile in the workspace stays in the level-2 cache.
  Int packed_staging_bytes = 112 << 10;
  /// Rows of this many vectors fill their lanes without a transpose, unless their windows have a
  /// stride, or several rows of more than `packed_short_kernel` taps.
  Int packed_long_row_vectors = 24, packed_short_kernel = 3;
  /// Neighbouring bands transpose the rows that they share again. A window may be this many bands
  /// high before that costs too much.
  Int packed_bands_per_window = 3;
  /// Vectors of so many lanes need not all have a plane of their own.
  Int packed_many_lanes = 8;
  /// With channels last, a window and a stride longer than this leave few pixels to pool singly.
  Int packed_window_bytes = 24;
  /// Its rivals work along short rows, where their estimates are often low by this much.
  double packed_doubt = 1.375;

  /// ladder: its three buffers stay in the level-2 cache.
  Int ladder_buffer_bytes = 96 << 10;
  /// Its rivals for a vector of channels take this share of their estimates, which are for NEON.
  /// The second is for windows at a stride of at least a third of their width.
  double ladder_doubt = 1, ladder_strided_doubt = 1;
  /// From this many taps on, a scan is faster than rungs. One that must transpose needs more
  /// than a vector of taps and so many.
  Int ladder_scan_taps = 5, ladder_transposed_taps = 8;

  /// nhwc_separable and rows: the buffer stays in the level-1 cache, unless one window's row is
  /// longer.
  Int separable_buffer_bytes = 32 << 10;
  /// The partial results of one pixel, few enough for the buffer to hold a row of them.
  Int separable_pixel_bytes = 256;
  /// Fewer windows side by side share too little of the first pass.
  Int separable_least_columns = 4;
  /// Fewer pixels in a vector do not repay their picking in the second pass.
  Int separable_least_picked = 3;
  /// See `has_tall_windows`.
  Int tall_least_rows = 8;
};

#if NEONPOOL_NEON
inline constexpr Tuning kTuning{
    .indexed_word_block_vectors = 4,  // There are 32 registers.
    .loads_four_pixels = true,        // ld1 fills four registers.
    .passes_window_taps = 25,
    .passes_taps_per_pass = 64,  // Storing and loading the sums costs more than the streams do.
    .passes_widened_taps_per_pass = 64,
    .accumulators = 8,  // Four pipes, and additions of two cycles.
    .loads_ahead = true,
    .same_word_block_vectors = 3,
    .interleaves = true,
};
#elif NEONPOOL_AVX2
inline constexpr Tuning kTuning{
    .prefetches = true,  // x86's own prefetchers stop at each page and lose track of many streams.
    .slide_2x2_pixel_bytes = 256,
    .slide_halving_pixel_bytes = 1023,
    .passes_cached_bytes = 128 << 10,
    .passes_colliding_bytes = 2048,  // Half a way of the level-1 cache.
    .lines_words_in_fours = false,
    .ladder_doubt = 0.75,
    .ladder_strided_doubt = 0.5,
    .separable_pixel_bytes = 1024,  // Shorter reads do not start the prefetcher.
};
#elif NEONPOOL_PORTABLE
// A fallback, which keeps its code small.
inline constexpr Tuning kTuning{
    .block_vectors = 1,
    .unrolls = false,
    .indexed_block_vectors = 1,
    .indexed_word_block_vectors = 1,
    .scan_block_vectors = 1,
    .accumulators = 1,
};
#endif

/// Whether there are loops for `has_small_blocks`.
inline constexpr bool kSmallBlocks =
    kTuning.unrolls && (is_built(Layout::nc4hw4) || is_built(Layout::nc8hw8));

}  // namespace neonpool::detail::NEONPOOL_ISA
