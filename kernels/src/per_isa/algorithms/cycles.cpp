// The estimates of costs.h that are cycles of a whole item on Neoverse N1, fitted to those of
// `ci/cliffs`.
#include <cmath>

#include "kernels/src/per_isa/algorithms/costs.h"
#include "kernels/src/per_isa/algorithms/ladder_ends.h"
#include "kernels/src/per_isa/algorithms/measures.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

[[maybe_unused]] constexpr double kInstructionsPerCycle = 2.6;

double rows_of(const Problem& p) {
  return real(p.channels) / pixel_of(p) * real(p.axes[0].out) * real(p.axes[1].out);
}

/// What a register of partial results costs to finish.
double finish_of(const Problem& p) { return p.op == Op::max ? 0 : p.op == Op::avg ? 1.5 : 4; }

double script_cost(const Problem& p, const ScriptWork& work) {
  const auto of = [](Turns turns, double each, double tap) {
    return each * real(turns.count) + tap * real(turns.taps);
  };
  if (is_indexed(p)) {
    return 70 + 90 * real(work.calls) + of(work.whole, 6, 2.4) + of(work.part, 17, 2.4) +
           of(work.lone, 6, 2.4);
  }
  const double lift = lifts_slowly(p) ? 1.5 : 1;
  const double finish = finish_of(p) * real(growth_of(p)), tap = 0.8 * lift * real(growth_of(p));
  return 70 + 45 * real(work.calls) + of(work.whole, finish, tap) +
         of(work.part, finish + 7, std::max(tap + 0.7, 2.2)) +
         of(work.lone, finish_of(p) + 2, 1.8 * lift);
}

/// What a kernel spends on each of these.
struct Prices {
  double call, box, row, input_vector, merge;
  Int most_taps = kUnbounded;  ///< Larger windows cost it no more merges.
  double least_outputs = 0;    ///< A box of fewer costs as much.
};

Prices prices_of(const Problem& p, const Kernel* kernel) {
  const bool indexed = is_indexed(p);
  if (kernel == &kLadder) return {1800, 10, 20, 7.3, indexed ? 1.5 : 0.45, 16};
  if (kernel == &kNhwcFold) return {300, 0, 350, 0, 1.2};
  if (kernel == &kWideRows) return {300, 280, 8, 0, 0.6, 5};
  if (kernel == &kNhwcDirect && p.channels < lanes_of(p))  // It spills.
    return {250, 550, 0, 0, real(lanes_of(p)) / real(p.channels)};
  if (kernel == &kNhwcDirect) return {250, 300, 0, 0, 1};
  if constexpr (NEONPOOL_HAS_NHWC_SCAN) {
    if (kernel == &kNhwcScan) return {1800, 0, 0, 7, 0};
  }
  if constexpr (NEONPOOL_HAS_NCHW_SCAN) {
    if (kernel == &kNchwScan) return {600, 0, 3, 1.5, 1, 7};
  }
  if constexpr (NEONPOOL_HAS_NCHW_SAME) {
    if (kernel == &kNchwSame) return {250, 110, 2, 0, 0.7, 6};
  }
  if constexpr (NEONPOOL_HAS_NCHW_PACKED) {
    if (kernel == &kNchwPacked) return {400, 900, 15, 1, 2.4};
    if (kernel == &kNchwStrided) return {250, 300, 0, 0, 0.8};
    if (kernel == &kNchwLines)
      return {100, pools_whole_items(p) ? 80.0 : 250.0, 10, 0, 1, kUnbounded, 4};
  }
  return {250, 300, 0, 0, 0.5};
}

double rows_cycles(const Problem& p) {
  const Axis& width = p.axes[2];
  const Int pixel = pixel_elements(p), lanes = lanes_of(p), growth = growth_of(p);
  const double load = width.extent * pixel < lanes ? 4 : 0.6;  // A short one is slow.
  const double merge = growth == 1 ? 0.6 : (lifts_slowly(p) ? 1.4 : 1) * real(growth);
  const double down = real(p.axes[0].kernel * p.axes[1].kernel) *
                      real(ceil_div(width.extent * pixel, lanes)) * (load + merge);
  // The windows that share no vector take one each.
  const Int together =
      width.stride <= (pixel == 1 ? 4 : 1) ? max(lanes / pixel, 1) : picked_partials(p);
  const Int whole = together > 0 && !width.adaptive ? whole_windows(width) : 0;
  const double along =
      real(ceil_div(whole, max(together, 1)) * growth) *
      ((width.stride > 1 ? 2 : 1) * real(width.kernel) + finish_of(p) + (pixel > 1 ? 2 : 0));
  const Int registers = growth > 2 && pixel * growth <= lanes ? 1 : growth;
  const double lone = 2.2 + real(registers) * (0.7 * real(width.kernel) + 1.7 * finish_of(p));
  return 700 + 380 * boxes_of(p) +
         rows_of(p) * (24 + down + along + lone * real(width.out - whole));
}

[[maybe_unused]] double packed_cycles(const Problem& p) {
  const Axis& width = p.axes[2];
  const double vectors = real(p.channels) / real(lanes_of(p)), growth = real(growth_of(p));
  // At stride 1, neighbouring windows share most of their merges.
  const double taps =
      width.distance() > 1 ? mean_taps(p) : std::min(mean_taps(p), 2 * real(width.kernel));
  const double window = 5 + growth * (taps * (lifts_slowly(p) ? 1.5 : 0.7) + 2 * finish_of(p));
  return 1100 + 350 * boxes_of(p) +
         vectors * (2.4 * count_of(p, &Axis::extent) + window * count_of(p, &Axis::out));
}

[[maybe_unused]] double picked_cycles(const Problem& p) {
  const Int whole = whole_windows(p.axes[2]);
  const double taps = mean_taps(p), growth = real(growth_of(p));
  const double vector =
      2 + taps * (1.8 + (lifts_slowly(p) ? 1.1 : 0.3) * growth) + 2 * growth * finish_of(p);
  const double lone = 1.9 * taps + (pixel_elements(p) > 1 ? 8 : 0);
  return 270 + 400 * boxes_of(p) +
         rows_of(p) * (vector * real(ceil_div(whole, picked_pixels(p))) +
                       lone * real(p.axes[2].out - whole));
}

double indexed_lines_cycles(const Problem& p) {
  const double taps = mean_taps(p), line = pools_whole_slices(p) ? taps : mean_taps(p.axes[2]);
  const double vectors = line / real(pixel_lanes(p)) + 0.5;
  const double window =
      taps / line * (5 + 1.1 * vectors) + pixel_of(p) * (42 + std::min(vectors, 128.0));
  return 250 + 105 * boxes_of(p) +
         real(p.channels) / pixel_of(p) * count_of(p, &Axis::out) * window;
}

/// The vectors that nchw_masked lists for a plane.
double masked_vectors(const Problem& p) {
  const double taps = mean_taps(p), line = pools_whole_slices(p) ? taps : mean_taps(p.axes[2]);
  return count_of(p, &Axis::out) * taps / line * std::ceil(line / real(lanes_of(p)));
}

double masked_cycles(const Problem& p) {
  const double window = is_indexed(p) ? 22 : 9 + 2 * finish_of(p) * real(growth_of(p));
  const double vector = is_indexed(p) ? 4.5 : 2 + (lifts_slowly(p) ? 1 : 0.4) * real(growth_of(p));
  return 60 + real(p.channels) * (window * count_of(p, &Axis::out) + vector * masked_vectors(p));
}

double kernel_cost(const Problem& p, const Kernel* kernel) {
  if (kernel == &kRows) return rows_cycles(p);
  if constexpr (NEONPOOL_HAS_ARGMAX) {
    if (kernel == &kArgmax) return 250 + real(p.channels) * argmax_cost(p) / kInstructionsPerCycle;
  }
  if constexpr (NEONPOOL_HAS_NCHW_PACKED) {
    if (kernel == &kNchwPacked && !is_indexed(p)) return packed_cycles(p);
  }
  if constexpr (NEONPOOL_HAS_PICKED) {
    if (kernel == &kPicked) return picked_cycles(p);
  }
  if constexpr (NEONPOOL_HAS_NCHW_MASKED) {
    if (kernel == &kNchwMasked) return masked_cycles(p);
  }
  if constexpr (NEONPOOL_HAS_ARGMAX_LINES) {
    if (kernel == &kArgmaxLines) return indexed_lines_cycles(p);
  }
  const Prices prices = prices_of(p, kernel);
  const double outputs = real(p.channels) * count_of(p, &Axis::out);
  const double inputs = real(p.channels) * count_of(p, &Axis::extent);
  const double computed = std::max(outputs, prices.least_outputs * boxes_of(p));
  const double merges = prices.merge * real(min(p.taps(), prices.most_taps)) + finish_of(p);
  return prices.call + prices.box * boxes_of(p) + prices.row * rows_of(p) +
         prices.input_vector * inputs * real(ladder_steps(p).partial_bytes) / kVectorBytes +
         real(growth_of(p)) * merges * computed / real(lanes_of(p));
}

/// The first kernel after this one that takes the problem.
const Kernel* rival_of(const Problem& p, const Kernel& kernel) {
  const Kernel* const* rival = kKernelSet.kernels.data();
  while (*rival++ != &kernel) {
  }
  while (!(*rival)->takes(p)) ++rival;
  return *rival;
}

}  // namespace

bool is_tiny(const Problem& p) {
  const double elements = real(p.channels) * (count_of(p, &Axis::extent) + count_of(p, &Axis::out));
  const bool shares_evenly = !are_too_few(p, p.batch);  // Uncut.
  return elements * real(p.element_bytes) <= kTuning.tiny_bytes && shares_evenly &&
         boxes_of(p) <= kTuning.tiny_boxes;
}

bool script_pays(const Problem& p, const ScriptWork& work) {
  const Kernel* rival = rival_of(p, kNchwTiny);
  if constexpr (NEONPOOL_HAS_ARGMAX) {
    if (rival == &kArgmax) return true;  // It has the same loops.
  }
  return script_cost(p, work) < kernel_cost(p, rival);
}

#if NEONPOOL_HAS_PICKED
bool picking_pays(const Problem& p) {
  return picked_cycles(p) < kernel_cost(p, rival_of(p, kPicked));
}
#endif

#if NEONPOOL_HAS_NCHW_MASKED
bool masks_pay(const Problem& p) {
  return !are_too_few(p, p.batch) &&
         masked_vectors(p) + 3 * count_of(p, &Axis::out) <= kTuning.masked_vectors &&
         masked_cycles(p) < kernel_cost(p, rival_of(p, kNchwMasked));
}
#endif

#if NEONPOOL_HAS_ARGMAX_LINES
bool indexed_lines_pay(const Problem& p) {
  return kInstructionsPerCycle * indexed_lines_cycles(p) <
         real(p.channels) * indexed_windows_cost(p);
}
#endif

#if NEONPOOL_HAS_NCHW_SCAN
bool row_scan_pays(const Problem& p, Int gap, Int rung_taps, Int last_taps) {
  const Axis& width = p.axes[2];
  const auto vectors = [&](Int pixels) { return real(pixels) * pixel_of(p) / real(lanes_of(p)); };
  // Those that fill no block cost more.
  const auto whole = [&](Int pixels) {
    const Int count = ceil_div(pixels * pixel_elements(p), lanes_of(p));
    return real(count) + 0.3 * real(count % kTuning.block_vectors);
  };
  // Cycles of one row. The other kernels scan along it too, between two transposes.
  const double cycles = 3.2 * whole(width.extent) + real(rung_taps) * vectors(width.extent + gap) +
                        real(last_taps) * whole(width.out);
  const auto [channels, overlap] = packing_of(p);
  if (channels > 0) {
    const double used = real(min(channels, lanes_of(p))) / real(lanes_of(p));
    return cycles * used < vectors(width.extent) * 3.2 * (1 + overlap) + vectors(width.out) * 4.2;
  }
  return cycles < 120 + vectors(width.extent) * (p.element_bytes == 4 ? 13 : 17);
}
#endif

}  // namespace neonpool::detail::NEONPOOL_ISA
