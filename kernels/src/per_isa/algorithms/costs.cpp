// The estimates that are rough counts of instructions for one channel. They only have to tell the
// cliffs.
#include "kernels/src/per_isa/algorithms/costs.h"

#include <algorithm>
#include <bit>

#include "kernels/src/per_isa/algorithms/ladder_scan.h"
#include "kernels/src/per_isa/algorithms/measures.h"
#include "kernels/src/per_isa/algorithms/spilling.h"
#include "kernels/src/per_isa/loops/labels.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

double ladder_cost(const Problem& p) {
  const double lanes = real(kVectorBytes / ladder_steps(p).partial_bytes);
  double count = count_of(p, &Axis::extent), picking = 0;
  const double row_starts = is_indexed(p) ? 25 * count / real(p.axes[2].extent) / pixel_of(p) : 0;
  double work = count * (!is_indexed(p) ? 3 : 9);
  for (int a = first_axis(p); a < 3; ++a) {
    const Axis& axis = p.axes[a];
    const Scanning scan = scanning(p, a);
    const double rungs = real(reach_length(axis, axis.out, scan != Scanning::none)) *
                         (scan == Scanning::none       ? 4 * real(std::bit_width<u64>(axis.kernel))
                          : scan == Scanning::straight ? 14
                                                       : 22);
    const double taps = 2 * real(axis.out) * real(axis.kernel);
    const bool picked = a == 2 && pixel_of(p) < lanes && (axis.adaptive || axis.stride > 1);
    count /= real(axis.extent);
    work += count * (picked || scan != Scanning::none || rungs < taps ? rungs : taps);
    count *= real(axis.out);
    if (picked)
      picking =
          (std::has_single_bit<u64>(p.channels) || pixel_of(p) == 1 ? 5 : 12) * count / pixel_of(p);
  }
  const bool own_words = has_own_words(p, whole_item(p).tile(0));
  return (work + (own_words ? 20 : 6) * count) / lanes + picking + row_starts +
         kTuning.ladder_setup / real(p.channels);
}

double lines_cost(const Problem& p) {
  return count_of(p, &Axis::out) * (16 + 3 * mean_taps(p) / real(lanes_of(p))) +
         2 * boxes_of(p) * kTuning.box_setup / real(p.channels);
}

/// Of nchw_packed, and of the kernels that merge down the columns and then along the rows.
double two_pass_cost(const Problem& p) {
  const Axis& width = p.axes[2];
  const auto [channels, overlap] = packing_of(p);
  const bool packed = channels > 0;
  const double lanes = real(packed ? min(lanes_of(p), channels) : lanes_of(p));
  const double together = packed ? real(channels) : pixel_of(p);
  if (packed && p.op == Op::max && p.taps() >= kTuning.scan_least_taps && width.stride == 1 &&
      p.axes[1].stride == 1 && p.axes[0].kernel == 1 && !width.adaptive) {
    return count_of(p, &Axis::out) * (8 + 10 * overlap) / lanes;  // With nhwc_scan.
  }
  const bool bytes = p.element_bytes == 1 && p.op == Op::avg;
  const double sum_bytes = !bytes ? 4 : p.taps() <= kShortSumTaps ? 2 : 8;
  const double growth = p.op == Op::max ? 1 : sum_bytes / real(p.element_bytes);
  const double down =
      mean_taps(p.axes[0]) * mean_taps(p.axes[1]) * real(width.extent) / real(width.out);
  double along = mean_taps(width), calls = boxes_of(p);
  if (together < lanes) {
    // Such a pixel takes a whole vector, unless its neighbours' windows follow in the same one.
    const bool follow = width.stride == 1 || (together == 1 && width.stride <= 4);
    const double borders = lone_outputs(width) / real(width.out);
    const double shared = follow ? 0 : 1.5 / std::max(real(picked_partials(p)), 1.5);
    along += 0.7 * (along + 1) * lanes / together * (borders + (1 - borders) * shared);
    // `rows` starts on each run of the other axes, too, and takes only a period of 1 together.
    for (const Axis& axis : p.axes) {
      if (axis.period > 1 && (&axis == &width || axis.drift != 0))
        calls *= real(axis.out) / boxes_along(axis);
    }
  }
  double merges = (down + along) * growth;
  // Whole vectors can also take every tap in one pass, where bytes keep their short sums.
  if (together >= lanes) merges = std::min(merges, mean_taps(p) * real(growth_of(p)));
  return count_of(p, &Axis::out) * merges * 2.5 / lanes +
         calls * kTuning.box_setup / (packed ? together : real(p.channels));
}

#if NEONPOOL_HAS_ARGMAX
double packed_argmax_cost(const Problem& p, Int channels) {
  const double lanes = real(min(lanes_of(p), channels));
  // With flat indices, a last group that overlaps finds its boxes again.
  const double rounds = p.indices == Indices::flat && p.channels % lanes_of(p) != 0 ? 2 : 1;
  return count_of(p, &Axis::out) * ((5 * mean_taps(p) + 4) / lanes + 5 / real(kLanes<u32>)) +
         count_of(p, &Axis::extent) * 5 / lanes +
         rounds * (boxes_of(p) + 2) * kTuning.box_setup / real(channels);
}

/// Of argmax, or of nchw_packed where that takes the problem.
double indexed_cost(const Problem& p) {
  const Int packed = packing_of(p).channels;
  return packed > 0 ? packed_argmax_cost(p, packed) : argmax_cost(p);
}
#endif

}  // namespace

#if NEONPOOL_HAS_ARGMAX
/// It takes a vector for each pixel wherever outputs do not fill one.
double argmax_cost(const Problem& p) {
  const Axis& width = p.axes[2];
  const double lanes = real(lanes_of(p)), lone = lone_outputs(width);
  double singly = pixel_of(p) < lanes ? 1 / pixel_of(p) : 0;
  if (singly > 0 && width.stride <= (has_pixel_lanes(p) || parts_channels(p) ? 2 : 1) &&
      (real(width.out) - lone) * pixel_of(p) >= lanes) {
    singly *= lone / real(width.out);
  } else if (singly > 0 && picks(p) && mean_taps(p) <= kMostNumberedTaps) {
    singly *= (lone + real(ceil_div(whole_windows(width), picked_pixels(p)))) / real(width.out);
  } else if (singly > 0 && mostly_spills(p)) {
    singly *= 0.55;
  } else if (mean_taps(p) > kMostNumberedTaps) {
    singly *= 5;  // Its lanes are gathered.
  }
  return count_of(p, &Axis::out) * (mean_taps(p) * (5 / lanes + 7 * singly) + 20 * singly) +
         boxes_of(p) * kTuning.box_setup / real(p.channels);
}

double indexed_windows_cost(const Problem& p) { return std::min(ladder_cost(p), indexed_cost(p)); }

bool packing_indices_pays(const Problem& p, Int channels) {
  return packed_argmax_cost(p, channels) < argmax_cost(p);
}
#endif

bool ladder_pays(const Problem& p) {
#if NEONPOOL_HAS_ARGMAX
  if (is_indexed(p)) return ladder_cost(p) < indexed_cost(p);
#endif
  if (has_long_lines(p) && is_global(p)) return false;
  return ladder_cost(p) < (has_long_lines(p) ? lines_cost(p) : two_pass_cost(p));
}

}  // namespace neonpool::detail::NEONPOOL_ISA
