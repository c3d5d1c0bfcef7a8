// Each estimate counts what its kernel does. The prices are least squares of the relative error, on
// the modelled cycles of some 3,000 shapes like those of `ci/cliffs`. Nine in ten are 0.6 to 1.5
// times those.
#include "kernels/src/per_isa/algorithms/cycles.h"

#include <cmath>

#include "kernels/src/per_isa/algorithms/ladder_scan.h"
#include "kernels/src/per_isa/algorithms/measures.h"
#include "kernels/src/per_isa/algorithms/spilling.h"
#include "kernels/src/per_isa/loops/labels.h"
#include "kernels/src/per_isa/loops/max_scan.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// What most estimates need. Inputs and outputs are those of one channel.
struct Counts {
  [[gnu::noinline]] explicit Counts(const Problem& p)
      : channels(real(p.channels)),
        pixel(real(pixel_elements(p))),
        lanes(real(lanes_of(p))),
        growth(real(growth_of(p))),
        lift(lifts_slowly(p) ? 1 : 0),
        finish(p.op == Op::max   ? 0
               : p.op == Op::avg ? 1.5
                                 : 4) {
    for (const Axis& axis : p.axes) {
      inputs *= real(axis.extent);
      outputs *= real(axis.out);
      taps *= mean_taps(axis);
      boxes *= boxes_along(axis);
    }
    const Axis& width = p.axes[2];
    columns = real(width.out);
    alike = real(!width.adaptive ? whole_windows(width) : width.period == 1 ? width.out : 0);
    along = mean_taps(width);
    rows = channels / pixel * outputs / columns;
  }

  double vectors(double elements) const { return std::ceil(elements / lanes); }

  double channels, pixel, lanes, growth;
  double lift;    ///< 1 where that is slow.
  double finish;  ///< Of a register of partial results.
  double inputs = 1, outputs = 1, taps = 1, boxes = 1;
  double rows, columns;  ///< Of the output.
  double alike;          ///< The windows of a row that follow one another in long series.
  double along;          ///< The taps along a row.
};

/// Sums of more bytes than fit 16 bits take twice the registers.
double growth_of_totals(const Problem& p, const Counts& n) {
  return p.op == Op::avg && p.element_bytes == 1 && p.taps() > kShortSumTaps ? 4 : n.growth;
}

double ladder_cycles(const Problem& p, const Counts& n) {
  const double lanes = real(kVectorBytes / ladder_steps(p).partial_bytes);
  double count = n.channels * n.inputs, position = n.pixel * n.inputs;
  double sum = 1400 + 3 * count / lanes;
  if (is_indexed(p) || n.alike < n.columns) sum += 9 * count / real(p.axes[2].extent) / n.pixel;
  for (int a = 0; a < 3; count *= real(p.axes[a++].out)) {
    const Axis& axis = p.axes[a];
    count /= real(axis.extent);
    position /= real(axis.extent);
    if (a < first_axis(p)) continue;
    const Scanning scan = scanning(p, a);
    const double out = real(axis.out), taps = real(axis.kernel) + 2;
    const double reach = count * real(reach_length(axis, axis.out, scan != Scanning::none)) / lanes;
    const double rungs = axis.kernel <= kMostTapsInAPass ? 0 : axis.kernel < 32 ? 1 : 2;
    const double run = axis.adaptive || axis.stride > 1 ? position : position * out;
    if (scan != Scanning::none) {
      sum += reach * (scan == Scanning::straight ? 2.5 : 9);
    } else if (run < lanes + (axis.adaptive && rungs == 0 ? 1 : 0)) {
      sum += reach * (5 * rungs + (axis.adaptive ? 1.25 : 0.625) * std::fmin(taps, 8)) +
             2 * count / position * out;
    } else {
      const double vectors = count * out / run * std::ceil(run / lanes);
      sum += std::fmin(0.75 * taps * vectors, 5 * (reach * rungs + vectors) + reach) +
             (axis.adaptive ? 192 * out : 0);
    }
  }
  if (has_own_words(p, whole_item(p).tile(0))) sum += 3 * count;
  return sum + count / lanes * ((is_indexed(p) ? 6.5 : 3.25) + 2 * n.finish);
}

double rows_cycles(const Problem& p, const Counts& n) {
  const auto& [depth, height, width] = p.axes;
  const double growth = growth_of_totals(p, n), read = n.vectors(real(width.extent) * n.pixel);
  const double down = n.taps / n.along * (1.25 + growth * ((growth > 1 ? 0.75 : 0) + n.lift / 4));
  // The windows that share no vector take one each.
  const double together = width.distance() <= (n.pixel == 1 ? 4 : 1)
                              ? std::fmax(n.lanes / n.pixel, 1)
                              : real(picked_partials(p));
  const double shared = together > 0 ? n.alike : 0;
  const double along = std::ceil(shared / std::fmax(together, 1)) * growth *
                       ((width.distance() > 1 ? 2 : 1) * n.along + n.finish);
  const double registers = growth > 2 && n.pixel * growth <= n.lanes ? 1 : growth;
  // The rows that lie along one loop and fit the buffer share a call for each series.
  const double boxes = n.boxes / boxes_along(width);
  const double longest =
      std::fmax(real(height.out) / boxes_along(height),
                std::fmax(real(depth.out) / boxes_along(depth), n.channels / n.pixel));
  const double held = std::fmax(kTuning.separable_buffer_bytes / (kVectorBytes * read * growth), 1);
  const double series = width.period > 1 ? n.columns : boxes_along(width);
  return 640 * boxes + 192 * series * std::fmax(n.rows / longest, boxes + (n.rows - 1) / held) +
         n.rows * (18 + read * (down + 1.25 * growth) + along +
                   (n.columns - shared) * registers * (n.along + n.finish));
}

double direct_cycles(const Problem& p, const Counts& n) {
  const bool small = n.pixel < n.lanes, spills = small && has_spilling_pixels(p) && n.alike > 2;
  const double registers = n.pixel * n.growth <= n.lanes ? 1 : n.growth;
  const double tap = (small && !spills ? 2.25 : 1) + registers * (0.125 + 1.25 * n.lift);
  return 176 + (spills ? 768 : 384) * n.boxes +
         n.outputs * n.vectors(n.channels) * (n.taps * tap + registers * n.finish);
}

/// The merges of a window that go down its columns and then along its row.
double two_passes(const Problem& p, const Counts& n) {
  return n.taps / n.along * real(p.axes[2].extent) / n.columns + n.along;
}

[[maybe_unused]] double packed_cycles(const Problem& p, const Counts& n) {
  const double planes = p.layout == Layout::nhwc ? real(p.axes[0].out) : 1;
  const double least = has_pixel_lanes(p) ? 1 : n.pixel;
  const double vectors = std::fmax(planes * n.channels / n.lanes, least) / planes;
  const double tiles = planes * n.channels / real(packing(p).channels);
  // A plane that fills no square of the transpose goes through a buffer.
  const auto transposed = [&](double pixels, double each) {
    return pixels * each + (pixels * n.pixel < n.lanes ? 1.75 * n.lanes / n.pixel : 0);
  };
  const double moves =
      64 + transposed(n.inputs, p.element_bytes == 1 ? 2.5 : 1.75) + transposed(n.outputs, 3.5);
  double boxes = n.boxes, pooling = 0;
  if (is_indexed(p)) {
    boxes *= 2;
    pooling = n.outputs * (2.625 * n.taps + 25 / real(p.element_bytes));
  } else if (p.op == Op::max && has_scannable_windows(p) &&
             n.outputs >= kTuning.scan_least_outputs) {
    boxes = 1;
    pooling = 6 * n.inputs;
  } else {
    const bool separable = !p.axes[2].adaptive && n.columns >= kTuning.separable_least_columns;
    const double taps = separable ? std::fmin(n.taps, 1.5 * two_passes(p, n)) : n.taps;
    pooling =
        n.outputs * growth_of_totals(p, n) * (taps * (0.875 + 0.625 * n.lift) + 1.5 * n.finish);
  }
  return 840 + 440 * boxes * tiles + vectors * (moves + pooling);
}

[[maybe_unused]] double picked_cycles(const Problem& p, const Counts& n) {
  const double vector =
      n.taps * (2.25 + (0.125 + 0.75 * n.lift) * n.growth) + 2 * n.growth * n.finish;
  const double lone = 1.75 * n.taps + (n.pixel > 1 ? 16 : 0);
  return 224 + 416 * n.boxes +
         n.rows *
             (vector * std::ceil(n.alike / real(picked_pixels(p))) + lone * (n.columns - n.alike));
}

/// It takes a vector for each pixel wherever outputs do not fill one.
[[maybe_unused]] double argmax_cycles(const Problem& p, const Counts& n) {
  const double vector = 2.25 * n.taps + 7 / real(p.element_bytes);
  const double distance = real(p.axes[2].distance());
  double lone = 2.25 * n.taps + (n.pixel > 1 ? 5 : 0), alike = n.alike * lone;
  if (n.pixel >= n.lanes) {
    lone = n.vectors(n.pixel) * vector;
    alike = n.alike * lone;
  } else if (distance <= (has_pixel_lanes(p) || parts_channels(p) ? 2 : 1) &&
             n.alike * n.pixel >= n.lanes) {
    alike = n.vectors(n.alike * n.pixel) * vector * (distance > 1 ? 1.5 : 1);
  } else if (n.taps > kMostNumberedTaps) {
    lone = 3.5 * n.taps * n.pixel;  // Its lanes are gathered.
    alike = n.alike * lone;
  } else if (picks(p)) {
    alike = std::ceil(n.alike / real(picked_pixels(p))) * (17 + 3 * n.taps);
  }
  return 176 + 704 * n.boxes + n.rows * (alike + lone * (n.columns - n.alike));
}

/// The lines of a window, for the kernels whose lanes run along the taps.
double lines_of(const Problem& p, const Counts& n) {
  return pools_whole_slices(p) ? 1 : n.taps / n.along;
}

[[maybe_unused]] double lines_cycles(const Problem& p, const Counts& n) {
  const double lines = lines_of(p, n), windows = std::fmax(n.channels * n.outputs, 4 * n.boxes);
  if (const Int span = masked_span(p); span > 0 && !pools_whole_slices(p)) {
    // A call takes the channels or one row, in fours.
    const double together = std::fmax(n.channels, n.columns);
    const double calls = n.channels * n.outputs / together;
    return 160 + (400 + 6 * lines) * n.boxes +
           calls * (90 + (together + 2) * (3.5 + n.finish / 2 + 1.3 * real(span)));
  }
  const double line = 2.5 + n.vectors(n.taps / lines) * (1 + n.lift * n.growth);
  return 160 + (pools_whole_items(p) ? 0 : 280 * n.boxes) +
         windows * (1 + n.finish / 2 + lines * line);
}

[[maybe_unused]] double indexed_lines_cycles(const Problem& p, const Counts& n) {
  const double lines = lines_of(p, n), vectors = n.taps / lines * n.pixel / n.lanes + 0.5;
  const double window = lines * (5 + 1.125 * vectors) + n.pixel * (42 + std::fmin(vectors, 128));
  return 256 + 104 * n.boxes + n.rows * n.columns * window;
}

[[maybe_unused]] double masked_cycles(const Problem& p, const Counts& n) {
  const double window = is_indexed(p) ? 17 : 3.5 + n.finish + 4.5 / n.channels;
  const double vector = is_indexed(p) ? 3.75 : 0.5 + 1.75 * n.growth;
  return 52 + n.channels * (window * n.outputs + vector * masked_vectors(p));
}

/// What a kernel spends on each of these. A merge is that of one register.
struct Prices {
  float call = 250, box = 300, row = 0, input_vector = 0, merge = 0.5;
  float most_taps = INFINITY;  ///< Larger windows cost it no more merges.
};

Prices prices_of(const Problem& p, const Counts& n, const Kernel* kernel) {
  const auto lift = static_cast<float>(n.lift / 2);
  if (kernel == &kNhwcFold) return {0, 600, 85 * static_cast<float>(n.columns), 0, 1.125F + lift};
  if (kernel == &kNhwcPasses)
    return {250, 100, 350 * static_cast<float>(n.columns), 0, 0.875F + lift};
  if (kernel == &kSeparable)
    return {1200,
            340,
            0,
            0,
            (1 + lift) * static_cast<float>(growth_of_totals(p, n) / n.growth),
            static_cast<float>(two_passes(p, n))};
  if (kernel == &kWideRows) return {300, 280, 8, 0, 0.6, 5};
  if constexpr (NEONPOOL_HAS_NHWC_SCAN) {
    if (kernel == &kNhwcScan) return {1800, 0, 0, 7, 0};
  }
  if constexpr (NEONPOOL_HAS_NHWC_OVERLAP) {
    if (kernel == &kNhwcOverlap) return {.merge = 0.6F + lift};
  }
  if constexpr (NEONPOOL_HAS_NCHW_SCAN) {
    if (kernel == &kNchwScan) return {600, 0, 3, 1.5, 1, 7};
  }
  if constexpr (NEONPOOL_HAS_NCHW_SAME) {
    if (kernel == &kNchwSame) return {250, 110, 2, 0, 0.7, 6};
  }
  if constexpr (NEONPOOL_HAS_NCHW_STRIDED) {
    if (kernel == &kNchwStrided) return {.merge = 0.8};
  }
  return {};
}

}  // namespace

double cycles(const Problem& p, const Kernel* kernel) {
  const Counts n(p);
  if (kernel == &kRows) return rows_cycles(p, n);
  if (kernel == &kLadder) return ladder_cycles(p, n);
  if (kernel == &kNhwcDirect) return direct_cycles(p, n);
  if constexpr (NEONPOOL_HAS_ARGMAX) {
    if (kernel == &kArgmax) return argmax_cycles(p, n);
  }
  if constexpr (NEONPOOL_HAS_NCHW_PACKED) {
    if (kernel == &kNchwPacked) return packed_cycles(p, n);
  }
  if constexpr (NEONPOOL_HAS_NCHW_LINES) {
    if (kernel == &kNchwLines) return lines_cycles(p, n);
  }
  if constexpr (NEONPOOL_HAS_PICKED) {
    if (kernel == &kPicked) return picked_cycles(p, n);
  }
  if constexpr (NEONPOOL_HAS_NCHW_MASKED) {
    if (kernel == &kNchwMasked) return masked_cycles(p, n);
  }
  if constexpr (NEONPOOL_HAS_ARGMAX_LINES) {
    if (kernel == &kArgmaxLines) return indexed_lines_cycles(p, n);
  }
  const Prices prices = prices_of(p, n, kernel);
  const double merges = prices.merge * std::fmin(n.taps, prices.most_taps) + n.finish;
  return prices.call + prices.box * n.boxes + prices.row * n.rows +
         n.growth * n.channels / n.lanes * (prices.input_vector * n.inputs + merges * n.outputs);
}

double cycles(const Problem& p, const ScriptWork& work) {
  const auto of = [](Turns turns, double each, double tap) {
    return each * real(turns.count) + tap * real(turns.taps);
  };
  if (is_indexed(p)) {
    return 40 + 92 * real(work.calls) + of(work.whole, 4, 2.5) + of(work.part, 17, 3.5) +
           of(work.lone, 7.5, 2.5);
  }
  const Counts n(p);
  const double finish = 1.25 * n.finish * n.growth, lift = 0.625 * n.lift * n.growth;
  return 68 + 46 * real(work.calls) + of(work.whole, finish, n.growth + lift) +
         of(work.part, finish + 3.5, 2.25 + lift) +
         of(work.lone, 1.25 * n.finish + 1.5, 1.75 + 1.25 * n.lift);
}

}  // namespace neonpool::detail::NEONPOOL_ISA
