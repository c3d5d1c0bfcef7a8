// Channels first, windows made of long lines, as in global pooling: lanes run along the taps. Short
// lines with little between them are read as one, through a mask.
#include "kernels/src/per_isa/algorithms/costs.h"
#include "kernels/src/per_isa/algorithms/measures.h"
#include "kernels/src/per_isa/algorithms/slabs.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/line_sums.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// The windows that are summed before any is finished, and room for their sums.
constexpr Int kBatch = 128, kBatchBytes = kBatch * kVectorBytes / 2;

/// Returns whether `sums` now has those of whole windows.
[[gnu::noinline]] bool sum_in_slabs(const Job& job, const LineSteps& steps, Lines lines, In from,
                                    Int gap, Int count, Out sums) {
  const Int size = job.problem.element_bytes;
  const Int bytes =
      ceil_div(count, 4) * max(4 * accumulator_steps(job.problem).total_bytes, kVectorBytes);
  std::byte further[kBatchBytes];
  const In totals = sum_slabs(job, lines.bytes / size, bytes, [&](Range taps, bool first) {
    lines.bytes = taps.size() * size;
    steps.sum(lines, from + taps.begin * size, gap, count, first ? sums : further);
    return first ? sums : further;
  });
  if (totals != nullptr) std::memmove(sums, totals, bytes);
  return totals != nullptr;
}

void pool_windows(const Job& job, const LineSteps& steps, const Lines& lines, Offsets<2> at,
                  const Loop<2>& windows) {
  const Int size = job.problem.element_bytes, gap = windows.step[kSmall];
  std::byte sums[kBatchBytes];
  for (Int left = windows.count; left > 0; left -= kBatch, at = at + windows.step * kBatch) {
    const Int count = min(left, kBatch);
    const In from = job.input + at[kLarge];
    if (job.strategy.slabs.count == 1) {
      steps.sum(lines, from, windows.step[kLarge], count, sums);
    } else if (!sum_in_slabs(job, steps, lines, from, windows.step[kLarge], count, sums)) {
      return;
    }
    const Out output = job.output + at[kSmall];
    const bool direct = gap == size && count * size % kVectorBytes == 0;
    steps.finish(lines, sums, count, direct ? output : sums);
    if (direct) continue;
    if (gap == size) {
      std::memcpy(output, sums, count * size);
    } else {
      with_bits(job.problem, [&]<class T>() { scatter<T>(output, gap, sums, count); });
    }
  }
}

/// Makes one line of all, if they lie so close together that it pays. Returns whether it did.
bool join_lines(Lines& lines, Out mask) {
  const Int planes = lines.count / lines.rows;
  const Int span =
      (planes - 1) * lines.plane_step + (lines.rows - 1) * lines.row_step + lines.bytes;
  if (!masking_pays(span, lines.count, lines.bytes)) return false;
  std::memset(mask, 0, span);
  const Walk<1> each_line{.middle = {lines.rows, {{lines.row_step}}},
                          .outer = {planes, {{lines.plane_step}}}};
  for_each_line(each_line, [mask, bytes = lines.bytes](Offsets<1> at) {
    const Out end = mask + at[kLarge] + bytes;
    for (Out taps = end - bytes; taps < end; taps += kVectorBytes) store(taps, splat<s8>(-1));
    store(end, splat<s8>(0));
  });
  lines.bytes = span;
  lines.mask = mask;
  return true;
}

void pool_box(const Job& job, LineSteps steps, const Box<2>& box) {
  const Int size = job.problem.element_bytes;
  Loop<2> rows = box.taps[1], planes = box.taps[0];
  Int taps = box.taps[2].count;
  for (Loop<2>* outer : {&rows, &planes}) {
    if (outer->count > 1 && outer->step[kLarge] != taps * size) break;
    taps *= std::exchange(outer->count, 1);
  }
  Lines lines{.scaling = scaling(job.problem, box.real_taps(), box.divisor()),
              .bytes = taps * size,
              .count = rows.count * planes.count,
              .rows = rows.count,
              .row_step = rows.step[kLarge],
              .plane_step = planes.step[kLarge],
              .whole_before = job.input + readable_bytes(job.problem)};
  std::byte mask[(kTuning.lines_masked_vectors + 1) * kVectorBytes];
  if (steps.sum_masked != nullptr && join_lines(lines, mask)) steps.sum = steps.sum_masked;
  Nest<2> nest = along_longest(box);
  const Loop<2> windows = std::exchange(nest.lanes, {});
  for_each_output(nest, [&](Offsets<2> at) { pool_windows(job, steps, lines, at, windows); });
}

LineSteps steps_for(const Problem& p) {
  return with_reducers(p, p.taps(), []<class R, class Whole>() {
    using Sums = LineSums<R, Whole>;
    LineSteps steps{.sum = Sums::template sum<false>, .finish = Sums::finish};
    if constexpr (kMasksLines<R, Whole>) steps.sum_masked = Sums::template sum<true>;
    return steps;
  });
}

bool compute(const Job& job) {
  LineSteps steps = steps_for(job.problem);
  if (!masks_lines(job.problem)) steps.sum_masked = nullptr;
  for_each_real_box(job, [&](const Box<2>& box) { pool_box(job, steps, box); });
  return true;
}

/// Each plane is one line, so there are no boxes to find.
bool compute_planes(const Job& job) {
  const Problem& p = job.problem;
  const Int taps = pixels(p), size = p.element_bytes;
  const Loop<2> planes{.count = job.tile.channels.size(),
                       .step = in_out(p.input.c * size, p.output.c * size)};
  const bool prefetches = prefetches_far(p) && taps * size <= kTuning.prefetch_plane_bytes;
  const Lines lines{.scaling = scaling(p, taps, taps),
                    .bytes = taps * size,
                    .ahead = prefetches ? 4 * planes.step[kLarge] : 0};
  pool_windows(job, steps_for(p), lines, planes.step * job.tile.channels.begin, planes);
  return true;
}

[[gnu::cold]] bool supports(const Problem& p) {
  // Planes that fill no vector are better transposed, if there are enough of them.
  if (!is_plain(p, Layout::nchw)) return false;
  if (!has_long_lines(p) && masked_span(p) == 0)
    return pools_whole_items(p) && p.channels < lanes_of(p);
  if constexpr (NEONPOOL_HAS_COSTS) return is_global(p) || is_cheapest(p, kNchwLines);
  return true;
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  const Tiling tiling = default_tiling(p, 1);
  // Joined planes are summed four at once, however small the tiles are.
  const bool joins = is_global(p) && (tiling.channels.pieces > 1 || wanted_parts(p) > 1);
  Slabs slabs = plan_slabs(p, 1, kBatch / 2, p.taps());
  slabs.bytes = kBatchBytes;
  return {.compute = pools_whole_items(p) ? compute_planes : compute,
          .tiling = tiling,
          .joins = joins,
          .slabs = slabs};
}

}  // namespace

constinit const Kernel kNchwLines{
    .name = "nchw_lines", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
