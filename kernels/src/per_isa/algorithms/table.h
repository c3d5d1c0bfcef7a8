// The kernels of one instruction set, and what their predicates share.
#pragma once

#include "kernels/src/common/forms.h"
#include "kernels/src/common/kernel.h"
#include "kernels/src/per_isa/tuning.h"

namespace neonpool::detail::NEONPOOL_ISA {

extern const Kernel kUnpoolTiled, kUnpoolScatter, kArgmaxLines, kArgmax;
extern const Kernel kNhwcFold, kNhwcScan, kNhwc3x3, kNhwc2x2, kNhwcRgb;
extern const Kernel kNhwcOverlap, kNhwcPasses, kNhwcTiny, kNhwcDirect;
extern const Kernel kNchwLines, kNchwStrided, kNchwSame, kNchwScan, kNchwPacked;
extern const Kernel kNchwTiny, kNchwMasked;
extern const Kernel kWideRows, kPicked, kLadder, kSeparable, kRows;
extern const KernelSet kKernelSet;

void finish_tile(const Job& job, const Epilogue& epilogue);
void try_quick_max(const Problem& p, Strategy& strategy);

/// About how many channels nchw_packed pools together, and how many rows a band reads for each that
/// it writes.
struct Packing {
  Int channels;
  double overlap;
};
/// For a problem that it takes.
Packing packing(const Problem& p);

inline Int lanes_of(const Problem& p) { return kVectorBytes / p.element_bytes; }

/// The registers of partial results that a vector of taps becomes, in a small window.
inline Int growth_of(const Problem& p) {
  if (p.op == Op::max || p.fp16_sums) return 1;
  return p.op == Op::avg && p.element_bytes == 1 ? 2 : 4 / p.element_bytes;
}

/// Whether taps are converted or squared into lanes of 32 bits, which takes longer than merging
/// them.
inline bool lifts_slowly(const Problem& p) {
  return p.element_bytes < 4 && growth_of(p) * p.element_bytes == 4;
}

/// In one channel of the larger tensor, or of the smaller.
inline Int pixels(const Problem& p, Int Axis::* extent = &Axis::extent) {
  return p.axes[0].*extent * p.axes[1].*extent * p.axes[2].*extent;
}

/// Whether long windows ask for memory ahead, since the caches cannot hold the input.
inline bool prefetches_far(const Problem& p) {
  const Int bytes = p.batch * p.channels * pixels(p) * p.element_bytes;
  return kTuning.prefetches && bytes > kTuning.prefetch_layer_bytes;
}

/// The default tiles, with the innermost axis cut at multiples of `fastest` elements, or of one
/// vector if the caller chose the size.
inline Tiling vector_tiling(const Problem& p, Int fastest, Int most_groups = 1) {
  return default_tiling(p, p.tile_bytes > 0 ? lanes_of(p) : fastest, most_groups);
}
inline Tiling vector_tiling(const Problem& p) {
  return vector_tiling(p, kTuning.tile_vectors * lanes_of(p));
}

/// Whether each of those tiles takes one and the same loop for its channels, whatever its size.
inline bool has_whole_blocks(const Problem& p, Int vectors = kTuning.tile_vectors) {
  return p.layout == Layout::nhwc && p.tile_bytes == 0 && p.channels % (vectors * lanes_of(p)) == 0;
}

/// Whether so many equal pieces may make uneven parts.
inline bool are_too_few(const Problem& p, Int pieces) {
  const Int parts = wanted_parts(p);
  return parts > 1 && pieces < kPiecesPerPart * parts;
}

/// Whether even parts need cuts between the vectors of a window's channels.
inline bool has_few_windows(const Problem& p) { return are_too_few(p, pixels(p, &Axis::out)); }

/// In this layout and without indices. The kernel's row says which operations it takes.
inline bool is_plain(const Problem& p, Layout layout) {
  return p.indices == Indices::none && p.layout == layout;
}

/// Whether lanes can run along the width as with channels first, each lane a whole pixel.
inline bool has_pixel_lanes(const Problem& p) {
  return p.layout == Layout::nchw || (kSmallBlocks && has_small_blocks(p));
}
inline Int pixel_elements(const Problem& p) { return p.layout == Layout::nhwc ? p.channels : 1; }
inline Int pixel_lanes(const Problem& p) { return lanes_of(p) / pixel_elements(p); }

/// Whether max with indices pools 2x2 windows of three channels as nhwc_rgb does.
inline bool parts_channels(const Problem& p) {
  const Axis& width = p.axes[2];
  return NEONPOOL_HAS_NHWC_RGB && p.indices != Indices::none && p.layout == Layout::nhwc &&
         p.channels == 3 && p.index.spatial[2] == 3 && width.kernel == 2 && width.stride == 2 &&
         p.axes[0].kernel == 1 && p.axes[1].kernel <= 2 && width.extent >= 2 * lanes_of(p);
}

/// Plain pooling with channels last, and enough of them to fill a vector.
inline bool has_channel_vectors(const Problem& p) {
  return is_plain(p, Layout::nhwc) && p.channels >= lanes_of(p);
}

/// The same, for a kernel that has no totals to fall back on.
inline bool has_small_sums(const Problem& p) { return has_channel_vectors(p) && !p.needs_totals; }

/// Whether the spatial axes of a tensor follow one another with no gaps, `innermost` elements
/// apart.
inline bool is_gapless(const Problem& p, const Strides& strides, Int Axis::* extent,
                       Int innermost) {
  for (int a = 2; a >= 0; innermost *= p.axes[a--].*extent) {
    if (p.axes[a].*extent > 1 && strides.spatial[a] != innermost) return false;
  }
  return true;
}

/// A whole vector may be read from any offset into an item's input that is below this.
inline Int readable_bytes(const Problem& p) {
  const bool dense = is_gapless(p, p.input, &Axis::extent, pixel_elements(p)) &&
                     (p.layout == Layout::nhwc || p.channels == 1 || p.input.c == pixels(p));
  return dense ? max(p.channels * pixels(p) * p.element_bytes - kVectorBytes + 1, 0) : 0;
}

/// The outermost axis that does more than hand its positions on.
inline int first_axis(const Problem& p) {
  const auto is_idle = [](const Axis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.out == axis.extent && axis.pad_begin == 0;
  };
  if (!is_idle(p.axes[0])) return 0;
  return is_idle(p.axes[1]) ? 2 : 1;
}

/// The windows without padding or overhang, which lie side by side.
inline Int whole_windows(const Axis& axis) {
  const Int first = ceil_div(axis.pad_begin, axis.stride);
  const Series series = first < axis.out ? axis.series(first, axis.out) : Series{};
  return series.window.count == axis.kernel ? series.length : 0;
}

/// Whether neither a border nor the epilogue returns to a tile, so that it need not fit the cache.
[[gnu::cold]] inline bool is_one_pass(const Problem& p) {
  for (const Axis& axis : p.axes) {
    if (whole_windows(axis) != axis.out) return false;
  }
  return p.tile_bytes == 0 && !p.clamped && p.input_quant == p.output_quant;
}

/// Whether the axis has one window, which holds every position.
inline bool is_global(const Axis& axis) {
  return axis.out == 1 && axis.window(0).count == axis.extent;
}
inline bool is_global(const Problem& p) {
  return is_global(p.axes[0]) && is_global(p.axes[1]) && is_global(p.axes[2]);
}

/// Whether each window is a gapless item, or a gapless slice of one, as after a batch was merged.
inline bool pools_whole_slices(const Problem& p) {
  const Axis& depth = p.axes[0];
  Strides strides = p.input;
  if (depth.kernel == 1)
    strides.spatial[0] = pixel_elements(p) * p.axes[1].extent * p.axes[2].extent;
  return (depth.kernel == 1 || is_global(depth)) && is_global(p.axes[1]) && is_global(p.axes[2]) &&
         is_gapless(p, strides, &Axis::extent, pixel_elements(p));
}

/// Whether the only window of each channel is a gapless item, without padding.
inline bool pools_whole_items(const Problem& p) {
  return is_global(p) && is_gapless(p, p.input, &Axis::extent, pixel_elements(p)) &&
         p.taps() == pixels(p);
}

/// Whether lines of one to two vectors are still best summed along their taps. Other kernels widen
/// bytes slowly, and take a vector for each output of a short row or of a lone signal.
inline bool short_lines_pay(const Problem& p) {
  const Axis& width = p.axes[2];
  if (!is_plain(p, Layout::nchw)) return false;
  if (growth_of(p) > 1 && p.element_bytes == 1) return true;
  const bool signal = p.taps() == width.kernel && p.channels < lanes_of(p);
  const bool apart = width.adaptive || width.stride + 1 >= width.kernel;
  return 2 * width.kernel >= 3 * lanes_of(p) &&
         (growth_of(p) > 1 || (apart && (signal || width.out <= kTuning.lines_short_row)));
}

/// Whether windows hardly overlap, and their lines of whole pixels fill vectors.
inline bool lines_fill_vectors(const Problem& p) {
  const Axis& width = p.axes[2];
  const Int vector = pixel_lanes(p);
  if (width.dilation != 1) return false;
  if (pools_whole_slices(p)) return p.taps() >= vector;
  return width.kernel >= (short_lines_pay(p) ? 1 : kTuning.lines_least_vectors) * vector &&
         (width.out == 1 || width.adaptive || width.stride > width.kernel / kTuning.lines_overlap);
}

/// The same with channels last, where pixels fill no vector and follow each other without gaps.
inline bool has_lines_of_small_pixels(const Problem& p) {
  return p.layout == Layout::nhwc && p.channels < lanes_of(p) && p.input.spatial[2] == p.channels &&
         lines_fill_vectors(p);
}

/// Channels first, with windows so tall that merging whole rows first leaves little to do, and
/// nothing is worth transposing. Taps that must be widened make that first pass too slow.
inline bool has_tall_windows(const Problem& p) {
  const Axis &height = p.axes[1], &width = p.axes[2];
  return is_plain(p, Layout::nchw) && growth_of(p) == 1 && !width.adaptive &&
         width.stride >= width.kernel && width.out >= kTuning.separable_least_columns &&
         height.kernel >= max(kTuning.tall_least_rows, 5 * lanes_of(p) / 4) &&
         width.extent >= 4 * lanes_of(p);
}

inline bool has_long_lines(const Problem& p) {
  return p.layout == Layout::nchw && lines_fill_vectors(p) && !has_tall_windows(p);
}

}  // namespace neonpool::detail::NEONPOOL_ISA
