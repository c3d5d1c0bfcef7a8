// Channels last, large windows: the sums for all channels stay in the workspace while a few taps at
// a time stream past, which the prefetcher can follow. Sums move to wider totals before they
// can overflow or grow too inexact.
#include "kernels/src/per_isa/algorithms/long_window.h"
#include "kernels/src/per_isa/loops/cover.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// The taps that stream past the sums at once. It decides the order of the additions, so it must
/// not depend on how many tiles were joined.
Int taps_per_pass(const Problem& p) {
  const Int pixel = p.channels * p.element_bytes;
  if (pixel < kTuning.passes_wide_bytes) return kOnePass;
  if (constexpr Int kCached = kTuning.passes_cached_bytes;
      kCached > 0 && p.taps() < kCached / pixel && !prefetches_far(p))
    return kOnePass;
  return growth_of(p) > 1 ? kTuning.passes_widened_taps_per_pass : kTuning.passes_taps_per_pass;
}

void pool_window(const Job& job, const AccumulatorSteps& steps, const Box<2>& box,
                 const Scaling& scale, Offsets<2> at) {
  Loop<2> line = box.taps[2], rows = box.taps[1], planes = box.taps[0];
  if (line.absorb(rows)) line.absorb(planes);
  const Int channels = box.channels.count;
  const Int group = taps_per_pass(job.problem);
  const Out output = job.output + at[kSmall];
  const LongWindow window{.taps = {.first = job.input + at[kLarge],
                                   .lanes = channels,
                                   .count = line.count,
                                   .step = line.step[kLarge],
                                   .rows = rows.count,
                                   .row_step = rows.step[kLarge]},
                          .outputs = channels,
                          .group = group,
                          .prefetches = group < kOnePass && prefetches_far(job.problem),
                          .planes = planes.count,
                          .plane_step = planes.step[kLarge]};
  if (steps.flush == nullptr && planes.count == 1 && line.count * rows.count <= 2 * group &&
      job.strategy.slabs.count == 1) {
    steps.add(scale, window.taps, output, Pass::only);
  } else {
    pool_long_window(job, steps, scale, window, job.workspace, output);
  }
}

bool compute(const Job& job) {
  const AccumulatorSteps& steps = accumulator_steps(job.problem);
  for_each_real_box(job, [&](const Box<2>& box) {
    const Scaling scale = scaling(job.problem, box.real_taps(), box.divisor());
    Walk<2> rows{.origin = box.origin, .middle = box.outputs[1], .outer = box.outputs[0]};
    for_each_line(rows, [&](Offsets<2> at) {
      for (Int x = 0; x < box.outputs[2].count; ++x) {
        pool_window(job, steps, box, scale, at + box.outputs[2].step * x);
      }
    });
  });
  return true;
}

[[gnu::cold]] bool supports(const Problem& p) {
  if (!has_channel_vectors(p)) return false;
  if (p.needs_totals) return true;
  const Int pixel = p.channels * p.element_bytes, taps = p.taps();
  if (p.axes[0].kernel == 1 && taps >= kTuning.passes_window_taps &&
      taps >= kTuning.passes_window_bytes / pixel)
    return true;
  if (constexpr Int kApart = kTuning.passes_colliding_bytes;
      kApart > 0 && taps > kTuning.passes_colliding_taps && (pixel & (kApart - 1)) == 0)
    return true;
  // For a single window, listing the taps would cost more than reading them.
  return taps > (pixel >= kTuning.passes_wide_bytes || is_global(p) ? kTuning.passes_taps_above
                                                                    : kShortSumTaps);
}

/// Windows are cut apart first. Too few are cut by their channels, for threads only.
[[gnu::cold]] Strategy prepare(const Problem& p) {
  Tiling tiling = vector_tiling(p, kTuning.passes_channels);
  const bool lone = p.axes[0].out * p.axes[1].out * p.axes[2].out == 1;
  tiling.channels = {.extent = p.channels, .granule = lanes_of(p)};
  tiling.channels.limit(kTuning.passes_channels);
  const bool few = p.tile_bytes > 0 ? lone : has_few_windows(p);
  const bool one_pass = is_one_pass(p);
  const bool joins = (few || one_pass) && p.channels <= (few ? 4 : 1) * kTuning.passes_channels;
  if (joins && p.tile_bytes > 0) tiling.channels.limit(p.tile_bytes / p.element_bytes / p.taps());
  Strategy strategy{.compute = compute,
                    .tiling = tiling,
                    .joins = joins,
                    .orders_nans = !few && wanted_parts(p) == 1,  // No channels are cut.
                    .needs_cache = !one_pass};
  if (joins && few) strategy.slabs = plan_striped_slabs(p);
  reserve_for_long_windows(p, joins ? p.channels : tiling.channels.longest(), strategy);
  return strategy;
}

}  // namespace

constinit const Kernel kNhwcPasses{
    .name = "nhwc_passes", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
