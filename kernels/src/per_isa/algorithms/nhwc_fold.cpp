// Channels last, large windows without gaps over few channels: several pixels side by side make one
// tap of whole blocks, and their sums are folded together at the end. A plane of channels first is
// such a window of one channel.
#include "kernels/src/per_isa/algorithms/costs.h"
#include "kernels/src/per_isa/algorithms/long_window.h"
#include "kernels/src/per_isa/loops/cover.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// The fewest lanes that are whole pixels and whole blocks.
Int period(const Problem& p) {
  const Int block = accumulator_steps(p).block * lanes_of(p);  // A power of two.
  Int lanes = pixel_elements(p);
  while ((lanes & (block - 1)) != 0) lanes *= 2;
  return lanes;
}

/// The lanes of a tap. A short window takes fewer than a period, since each must be folded.
Int tap_lanes(const Problem& p) {
  Int lanes = period(p);
  const Int elements = p.taps() * pixel_elements(p);
  const bool totalled = accumulator_steps(p).flush != nullptr;
  const Int least_taps = totalled ? kTuning.fold_short_totalled_taps : kTuning.fold_short_taps;
  while (elements < least_taps * lanes && lanes % (2 * lanes_of(p)) == 0 &&
         lanes % (2 * pixel_elements(p)) == 0)
    lanes /= 2;
  return lanes;
}

/// The most windows that go through each step together, if a tap has so many bytes.
Int windows_at_once(const Problem& p, Int step) {
  return min(pixels(p, &Axis::out), max(kTuning.fold_batch_bytes / step, 1));
}

bool compute(const Job& job) {
  const Problem& p = job.problem;
  const AccumulatorSteps& steps = accumulator_steps(p);
  const Int lanes = tap_lanes(p), step = lanes * p.element_bytes, pixel = pixel_elements(p);
  const Int group = step > 2 * steps.block * kVectorBytes ? kTuning.fold_taps_per_pass : kOnePass;
  for_each_real_box(job, [&](const Box<2>& box) {
    const Scaling scale = scaling(p, box.real_taps(), box.divisor());
    const Int bytes = box.real_taps() * pixel * p.element_bytes, whole = bytes / step,
              rest = bytes - whole * step;
    Nest<2> nest = along_channels(box);
    nest.lanes.count /= pixel;
    Loop<2> windows;
    for (Loop<2>& loop : nest.loops) {
      if (loop.step[kSmall] == windows.count * pixel * p.element_bytes) windows.absorb(loop);
    }
    const Int most = min(windows.count, windows_at_once(p, step));
    if (rest > 0) steps.fill_neutral(scale, job.workspace, most * step / kVectorBytes);
    LongWindow window{.taps = {.lanes = lanes, .count = whole, .step = step},
                      .outputs = pixel,
                      .group = group,
                      .gap = windows.step[kLarge],
                      .last = rest > 0 ? job.workspace : nullptr};
    for_each_output(nest, [&](Offsets<2> at) {
      for (Int left = windows.count; left > 0; left -= most, at = at + windows.step * most) {
        window.taps.first = job.input + at[kLarge];
        window.count = min(left, most);
        for (Int i = 0; rest > 0 && i < window.count; ++i)
          std::memcpy(job.workspace + i * step, window.taps.first + i * window.gap + bytes - rest,
                      rest);
        pool_long_window(job, steps, scale, window, job.workspace + most * step,
                         job.output + at[kSmall]);
      }
    });
  });
  return true;
}

/// Whether each window is one line of pixels that fill no vector, as in stereo sound.
bool has_runs(const Problem& p) {
  return has_lines_of_small_pixels(p) && p.taps() == p.axes[2].kernel;
}

/// The FHM set has no estimates, and nothing to compare with.
bool folds_pay(const Problem& p, Int taps) {
  if constexpr (NEONPOOL_HAS_COSTS)
    return taps * pixel_elements(p) >= tap_lanes(p) && is_cheapest(p, kNhwcFold);
  return taps * pixel_elements(p) >= kTuning.fold_least_taps * period(p);
}

[[gnu::cold]] bool supports(const Problem& p) {
  const Int pixel = pixel_elements(p);
  if (p.indices != Indices::none) return false;
  if (!pools_whole_slices(p)) return has_runs(p) && folds_pay(p, p.taps());
  const Int taps = pixels(p) / (p.axes[0].kernel == 1 ? p.axes[0].extent : 1);
  if (p.layout == Layout::nchw) {
    const Int planes = p.channels * p.axes[0].out, spared = kTuning.fold_planes - planes;
    const Int vectors = kTuning.fold_plane_vectors / (lifts_slowly(p) ? 4 : 1);
    return spared > 0 && taps >= period(p) && taps / lanes_of(p) >= vectors * planes / spared;
  }
  if (pixel >= kTuning.fold_channel_vectors * lanes_of(p) || period(p) == pixel) return false;
  if (p.axes[0].out > 1) return folds_pay(p, taps);
  if (pixel > 2 * lanes_of(p) && p.op != Op::max && p.element_bytes < 4 && taps > kShortSumTaps &&
      taps < kTuning.fold_totalled_taps)
    return false;
  return taps * pixel >= (pixel >= lanes_of(p) ? kTuning.fold_least_taps : 1) * period(p);
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  const Int lanes = tap_lanes(p), pixel = pixel_elements(p);
  const Int all_lanes = lanes * windows_at_once(p, lanes * p.element_bytes);
  Strategy strategy{.compute = compute,
                    .tiling = default_tiling(p, pixel),
                    .workspace = all_lanes * p.element_bytes,
                    .slabs = plan_slabs(p, pixel, 1, pixels(p) / (lanes / pixel))};
  reserve_for_long_windows(p, all_lanes, strategy);
  return strategy;
}

}  // namespace

constinit const Kernel kNhwcFold{.name = "nhwc_fold",
                                 .ops = kReductions,
                                 .supports = supports,
                                 .prepare = prepare,
                                 .rigid = true};

}  // namespace neonpool::detail::NEONPOOL_ISA
