#include "kernels/src/per_isa/algorithms/costs.h"

#include <bit>

#include "kernels/src/per_isa/algorithms/ladder_axis.h"
#include "kernels/src/per_isa/algorithms/ladder_ends.h"
#include "kernels/src/per_isa/algorithms/table.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

// The costs are rough counts of instructions for one channel. They only have to tell the cliffs.

double pixel_of(const Problem& p) { return real(pixel_elements(p)); }

double count_of(const Problem& p, Int Axis::* extent) {
  return real(p.axes[0].*extent) * real(p.axes[1].*extent) * real(p.axes[2].*extent);
}

double ladder_cost(const Problem& p) {
  const double lanes = real(kVectorBytes / ladder_steps(p).partial_bytes);
  double count = count_of(p, &Axis::extent), picks = 0;
  double work = count * (p.indices == Indices::none ? 3 : 6);
  for (int a = first_axis(p); a < 3; ++a) {
    const Axis& axis = p.axes[a];
    const double rungs =
        4 * real(reach_length(axis, axis.out)) * real(std::bit_width<u64>(axis.kernel));
    const double taps = 2 * real(axis.out) * real(axis.kernel);
    const bool picked = a == 2 && pixel_of(p) < lanes && (axis.adaptive || axis.stride > 1);
    count /= real(axis.extent);
    work += count * (picked || rungs < taps ? rungs : taps);
    count *= real(axis.out);
    if (picked)
      picks =
          (std::has_single_bit<u64>(p.channels) || pixel_of(p) == 1 ? 5 : 12) * count / pixel_of(p);
  }
  return (work + 6 * count) / lanes + picks + kTuning.ladder_setup / real(p.channels);
}

/// The outputs of an axis that share their window's shape with no neighbour.
double lone_outputs(const Axis& axis) {
  return real(axis.adaptive ? axis.out
                            : min((axis.pad_begin + axis.pad_end) / axis.stride, axis.out));
}

double boxes_along(const Axis& axis) {
  return axis.adaptive ? real(min(axis.period, axis.out)) : 1 + lone_outputs(axis);
}

double boxes_of(const Problem& p) {
  return boxes_along(p.axes[0]) * boxes_along(p.axes[1]) * boxes_along(p.axes[2]);
}

/// It gathers the lanes wherever outputs do not fill a vector.
double argmax_cost(const Problem& p) {
  const Axis& width = p.axes[2];
  const double lanes = real(lanes_of(p)), lone = lone_outputs(width);
  double gathered = pixel_of(p) < lanes ? 1 : 0;
  if (gathered > 0 && width.stride <= (has_pixel_lanes(p) ? 2 : 1) &&
      (real(width.out) - lone) * pixel_of(p) >= lanes) {
    gathered = lone / real(width.out);
  }
  return count_of(p, &Axis::out) * real(p.taps()) * (5 / lanes + 9 * gathered) +
         boxes_of(p) * kTuning.box_setup / real(p.channels);
}

double packed_argmax_cost(const Problem& p, Int channels) {
  const double lanes = real(lanes_of(p));
  return count_of(p, &Axis::out) * ((5 * real(p.taps()) + 4) / lanes + 5 / real(kLanes<u32>)) +
         count_of(p, &Axis::extent) * 5 / lanes +
         (boxes_of(p) + 2) * kTuning.box_setup / real(channels);
}

double lines_cost(const Problem& p) {
  return count_of(p, &Axis::out) * (30 + 3 * real(p.taps()) / real(lanes_of(p))) +
         2 * boxes_of(p) * kTuning.box_setup / real(p.channels);
}

/// No channels where nchw_packed does not take the problem.
Packing packing_of([[maybe_unused]] const Problem& p) {
  if constexpr (NEONPOOL_HAS_NCHW_PACKED) {
    if (kNchwPacked.takes(p)) return packing(p);
  }
  return {};
}

/// Of nchw_packed, and of the kernels that merge down the columns and then along the rows.
double two_pass_cost(const Problem& p) {
  const Axis& width = p.axes[2];
  const auto [channels, overlap] = packing_of(p);
  const bool packed = channels > 0;
  const double lanes = real(lanes_of(p)), together = packed ? real(channels) : pixel_of(p);
  if (packed && p.op == Op::max && p.taps() >= kTuning.scan_least_taps && width.stride == 1 &&
      p.axes[1].stride == 1 && !width.adaptive) {
    return count_of(p, &Axis::out) * (8 + 10 * overlap) / lanes;  // With nhwc_scan.
  }
  const bool short_sums = p.element_bytes == 1 && p.op == Op::avg && p.taps() <= kShortSumTaps;
  const double sum_bytes = short_sums ? 2 : 4;
  const double growth = p.op == Op::max ? 1 : sum_bytes / real(p.element_bytes);
  const double down = real(p.taps() / width.kernel) * real(width.extent) / real(width.out);
  double along = real(width.kernel), calls = boxes_of(p);
  if (together < lanes) {
    // Such a pixel takes a whole vector, unless its neighbours' windows follow in the same one.
    const bool follow = width.stride == 1 || (together == 1 && width.stride <= 4);
    along +=
        0.7 * (along + 1) * lanes / together * (follow ? lone_outputs(width) / real(width.out) : 1);
    if (width.adaptive) calls *= real(width.out) / boxes_along(width);
  }
  return count_of(p, &Axis::out) * (down + along) * growth * 2.5 / lanes +
         calls * kTuning.box_setup / (packed ? together : real(p.channels));
}

}  // namespace

bool packing_indices_pays(const Problem& p, Int channels) {
  return packed_argmax_cost(p, channels) < argmax_cost(p);
}

/// These are cycles of a whole item on Neoverse N1, fitted to the modelled ones of `ci/cliffs`.
bool gathering_pays(const Problem& p) {
  const bool indexed = p.indices != Indices::none;
  const double lanes = real(kVectorBytes / ladder_steps(p).partial_bytes);
  const double vectors = real(p.channels) * count_of(p, &Axis::extent) / lanes;
  const double outputs = real(p.channels) * count_of(p, &Axis::out),
               taps = outputs * real(most_real_taps(p));
  const double gathering = 300 + 3 * vectors + (indexed ? 2.6 : 1.6) * taps +
                           (indexed || p.op != Op::max ? 2.5 * outputs : 0);
  const double boxes = 350 * boxes_of(p);
  bool fills_vectors = pixel_elements(p) >= lanes_of(p);
  if constexpr (NEONPOOL_HAS_NCHW_PACKED) {
    if (has_long_lines(p) || kNchwLines.takes(p)) return false;
    fills_vectors = fills_vectors || kNchwStrided.takes(p);
    if (!fills_vectors && kNchwPacked.takes(p)) return gathering < 900 + boxes + 2 * vectors;
  }
  if (fills_vectors) return gathering < 150 + boxes + taps / lanes;
  const Axis& width = p.axes[2];
  const bool gathers = indexed && (pixel_of(p) > 1 || width.out < lanes_of(p) || width.stride > 2);
  const double rows = outputs / real(width.out) / pixel_of(p);
  const double each_row = 70 + 15 * lone_outputs(width) * real(width.kernel);
  const double by_rows = 700 + boxes + each_row * rows + (1 / lanes + (gathers ? 3 : 0)) * taps;
  const double by_ladder = 1700 + 8 * vectors + 3 * outputs;
  return gathering < by_rows && gathering < by_ladder;
}

bool ladder_pays(const Problem& p) {
  if (p.indices != Indices::none) {
    const Int packed = packing_of(p).channels;
    return ladder_cost(p) < (packed > 0 ? packed_argmax_cost(p, packed) : argmax_cost(p));
  }
  if (has_long_lines(p) && is_global(p)) return false;
  return ladder_cost(p) < (has_long_lines(p) ? lines_cost(p) : two_pass_cost(p));
}

}  // namespace neonpool::detail::NEONPOOL_ISA
