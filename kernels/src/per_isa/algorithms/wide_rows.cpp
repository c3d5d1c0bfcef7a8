// Small windows on one plane or a few channels: a whole row is one line of lanes, as if it were a
// pixel of many channels. Where a vector holds several strides, a window is pooled at every
// position, and only those that are wanted are copied out.
#include "kernels/src/per_isa/algorithms/direct.h"
#include "kernels/src/per_isa/algorithms/slide.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/compact.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

constexpr Int kStagingBytes = kTuning.wide_staging_bytes;

/// For the column at the side of a plane, whose sections have two taps.
template <class R>
constexpr auto kSideSweep = sweep_sliding<FewLanes<R>, OnePixel<1>, OnePixel<1>, 2, 1>;

bool fills_vector(const Problem& p, const Box<2>& box) {
  return box.outputs[2].count * pixel_elements(p) >= lanes_of(p);
}

/// For a box whose windows lie one pixel apart.
void pool_dense(const Job& job, const Box<2>& box) {
  const Problem& p = job.problem;
  const bool slides = slides_along(p, 1) && box.taps[1].count == p.axes[1].kernel;
  if (slides && box.real_taps() == p.taps() && fills_vector(p, box)) {
    slide_box(job, box, sliding_sweeps(p, 1), 1);
  } else if (slides && box.real_taps() == 6 && pixel_elements(p) == 1 && p.axes[1].stride == 1) {
    const auto side = with_reducer(p, []<class R>() { return kSideSweep<R>; });
    slide_box(job, box, without_blocks(1, side), 1);
  } else {
    pool_directly(job, box);
  }
}

void pool_spaced(const Job& job, Box<2> box) {
  const Problem& p = job.problem;
  const Int pixel = pixel_elements(p) * p.element_bytes, stride = p.axes[2].stride;
  const Int bytes = box.outputs[2].count * pixel, pitch = bytes * stride;
  // Rows go a few at a time, or else slices of one row.
  const int a = p.axes[1].extent > 1 ? 1 : 0;
  const Loop<2> rows = box.outputs[a];
  const Walk<2> slices{
      .origin = box.origin,
      .middle = std::exchange(box.outputs[1 - a], {}),
      .outer = p.layout == Layout::nchw ? std::exchange(box.channels, {}) : Loop<2>{}};
  box.outputs[2] = {.count = (box.outputs[2].count - 1) * stride + 1, .step = in_out(pixel, pixel)};
  Job staged = job;
  staged.output = job.workspace;
  const Compactor compactor(pixel, stride * pixel);
  const Int held = max(kStagingBytes / pitch, 1);
  for_each_line(slices, [&](Offsets<2> at) {
    for (Int left = rows.count; left > 0; left -= held) {
      box.origin = in_out(at[kLarge], 0);
      box.outputs[a] = {.count = min(left, held), .step = in_out(rows.step[kLarge], pitch)};
      pool_dense(staged, box);
      for (Int i = 0; i < box.outputs[a].count; ++i, at = at + rows.step) {
        compactor.copy(job.output + at[kSmall], job.workspace + i * pitch, bytes);
      }
    }
  });
}

bool compute(const Job& job) {
  for_each_real_box(job, [&](const Box<2>& box) {
    if (job.problem.axes[2].stride == 1) return pool_dense(job, box);
    fills_vector(job.problem, box) ? pool_spaced(job, box) : pool_directly(job, box);
  });
  return true;
}

[[gnu::cold]] bool supports(const Problem& p) {
  const Axis& width = p.axes[2];
  const Int pixel = pixel_elements(p), lanes = lanes_of(p);
  if (p.indices != Indices::none || p.needs_totals || pixel >= lanes ||
      p.input.spatial[2] != pixel || p.output.spatial[2] != pixel || p.axes[0].adaptive ||
      p.axes[1].adaptive || width.adaptive) {
    return false;
  }
  // `rows` splits the pixels of one element up to stride 4, and takes a vector for each other one.
  const bool spaced = width.stride > (pixel == 1 ? 4 : 1) &&
                      pixel * p.element_bytes < kPickedBytes &&
                      width.stride <= kTuning.wide_stride_bytes / p.element_bytes / pixel;
  const Int merges = p.taps() * growth_of(p);
  if constexpr (NEONPOOL_HAS_NCHW_PACKED) {
    // Transposing costs less than pooling at every position.
    if (spaced && 2 * merges > kTuning.wide_most_merges && kNchwPacked.takes(p)) return false;
  }
  const bool small = slides_along(p, 1) || merges <= (spaced ? 2 : 1) * kTuning.wide_most_merges;
  const Int whole = whole_windows(width);
  // Each slice goes through the workspace by itself.
  const bool large =
      p.axes[1].extent == 1 || p.axes[1].out * whole * pixel >= kTuning.wide_slice_vectors * lanes;
  return (width.stride == 1 || (spaced && large)) && small &&
         whole * pixel / lanes >=
             max(kTuning.wide_vectors_per_border * (width.out - whole), kTuning.wide_least_vectors);
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  Strategy strategy{.compute = compute, .tiling = vector_tiling(p)};
  if (const Int stride = p.axes[2].stride; stride > 1) {
    const Int step = stride * pixel_elements(p) * p.element_bytes;
    Cut& width = strategy.tiling.spatial[2];
    width.limit(kStagingBytes / step);  // The last piece may be longer, by less than a granule.
    strategy.workspace = max(kStagingBytes, width.longest() * step) + 2 * kPickedBytes;
  }
  return strategy;
}

}  // namespace

constinit const Kernel kWideRows{
    .name = "wide_rows", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
