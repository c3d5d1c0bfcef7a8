// A description after validation: every default filled in, and always three spatial axes.
#pragma once

#include <array>
#include <cstdint>

#include "neonpool/description.h"
#include "neonpool/status.h"

namespace neonpool::detail {

using Int = std::int64_t;

/// For a >= 0 and b >= 1.
[[gnu::always_inline]] constexpr Int ceil_div(Int a, Int b) { return a / b + (a % b != 0 ? 1 : 0); }

/// Where one output's window lies on one axis.
struct Window {
  Int first;    ///< The position of the first real tap; 0 if there is none.
  Int count;    ///< The real taps, which lie `dilation` apart.
  Int skipped;  ///< The taps of padding before the first real one.
  Int divisor;  ///< This axis's factor of the divisor.
};

/// Neighbouring outputs whose windows are alike and lie one stride apart.
struct Series {
  Window window;  ///< That of the first output.
  Int begin;
  Int length;
};

/// One spatial axis. Ceil mode, same padding and global pooling have all become plain numbers.
struct Axis {
  Int extent = 1;  ///< Of the larger tensor: pooling's input, unpooling's output.
  Int out = 1;     ///< Of the smaller one.
  /// For an adaptive axis, `kernel` bounds the windows' lengths, and `stride` means nothing.
  Int kernel = 1, stride = 1, dilation = 1;
  Int pad_begin = 0, pad_end = 0;
  bool adaptive = false;
  /// Adaptive windows `period` outputs apart mostly have one length, and start `advance` positions
  /// apart. `drift` is how far that falls short of the exact distance, in parts of 1 / `out`.
  Int period = 1, advance = 0, drift = 0;
  bool exclude_padding = false;
  /// For a band of an adaptive axis: the outputs and the positions that lie before it.
  Int outputs_before = 0, positions_before = 0;

  /// The distance that a window spans, from its first tap to its last inclusive.
  [[gnu::always_inline]] Int reach() const { return (kernel - 1) * dilation + 1; }
  /// From one window to that of the output a period on.
  [[gnu::always_inline]] Int distance() const { return adaptive ? advance : stride; }
  Window window(Int o) const;
  /// The longest series that starts at output `o` and stays below `end`.
  [[gnu::always_inline]] Series series(Int o, Int end) const {
    const Int start = o * stride - pad_begin, room = extent - start - reach();
    if (adaptive || start < 0 || room < 0) return {.window = window(o), .begin = o, .length = 1};
    const Int wanted = end - o - 1;
    return {.window = {.first = start, .count = kernel, .skipped = 0, .divisor = kernel},
            .begin = o,
            .length = 1 + (wanted * stride <= room ? wanted : room / stride)};
  }
  /// The length of the run of adaptive windows that starts at output `o` and stays below `end`.
  Int repeats(Int o, Int end) const;
  bool has_empty_window() const;
  /// The `count` windows from `first` on, numbered from 0, over positions that are numbered from
  /// `position`. No real tap of theirs may lie before that.
  Axis band(Int first, Int count, Int position) const;
};

/// Distances in elements.
struct Strides {
  Int n = 0, c = 0;
  std::array<Int, 3> spatial{};
  Int block = 0;  ///< See `Problem::blocks`.
};

struct Problem {
  Op op = Op::max;
  Type type = Type::f32;
  Int element_bytes = 0;  ///< Of that type.
  /// `nchw` wherever `nhwc` is the same. In a packed one, the strides of C are those of its blocks.
  Layout layout = Layout::nchw;
  Indices indices = Indices::none;
  Int batch = 0, channels = 0;
  /// Where a packed layout's blocks have become batch items: how many make one of the caller's.
  Int blocks = 1;
  /// Where batch items have become channels, flat indices count from 0 after each so many. Or 0.
  Int item_channels = 0;
  /// Depth, height and width. A description with fewer axes gets leading ones of extent 1.
  /// Unpooling from flat indices has only `extent` and `out`.
  std::array<Axis, 3> axes;
  int rank = 0;
  Strides input, output, index;
  /// The strides that the larger tensor would have without gaps: the steps of a flat index.
  Strides flat;
  Quantization input_quant, output_quant;
  /// The clamp, exact in the output's type, with `use_inf_as_limit` folded in. Without one, these
  /// are the infinities or the type's extreme codes.
  float low = 0, high = 0;
  bool clamped = false;
  bool quantized = false;  ///< Whether `type` is.
  bool fp16_sums = false;  ///< An `f16` average that may sum in FP16.
  bool ties_away = false;  ///< An average of codes with equal scales, whose ties go away from 0.
  bool quick_max = false;  ///< Only while AVX2 tries that on a tile.
  Int divisor = 0;         ///< If not 0, that of every window.
  /// The divisor or the scales are past what the sums of small windows are divided exactly for.
  bool needs_totals = false;
  /// `PlanOptions::tile_bytes`. It guides a kernel's tiling, and never its predicate.
  Int tile_bytes = 0;

  /// The most taps that a window has, padding included.
  [[gnu::always_inline]] Int taps() const {
    return axes[0].kernel * axes[1].kernel * axes[2].kernel;
  }
};

/// The bits of the FP16 nearest to a float that is not NaN, and the way back.
std::uint16_t to_half(float value);
float from_half(std::uint16_t bits);

/// The bits of the type's nearest value, to a float that is not NaN or to a code, and the way back.
std::uint32_t bits_of(Type type, float value);
float value_of(Type type, std::uint32_t bits);

/// Checks everything that the contract lists as an error, in time that does not grow with the
/// tensors.
Result<Problem> resolve(const Description& description);

/// N, C and the described spatial extents of the tensor that a run writes.
Dims output_shape(const Problem& problem);

}  // namespace neonpool::detail
