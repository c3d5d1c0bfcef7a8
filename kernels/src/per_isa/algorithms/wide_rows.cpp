// Small windows at stride 1 on one plane or a few channels: a whole row is one line of lanes, as if
// it were a pixel of many channels.
#include "kernels/src/per_isa/algorithms/direct.h"
#include "kernels/src/per_isa/algorithms/slide.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// For the column at the side of a plane, whose sections have two taps. Null for the reducers
/// of nchw_same, which takes most such planes.
Sweeps<Slide>::Sweep side_sweep(const Problem& p) {
  return with_reducer(p, []<class R>() -> Sweeps<Slide>::Sweep {
    if constexpr (!kFavoured<R>) return sweep_sliding<FewLanes<R>, OnePixel<1>, OnePixel<1>, 2, 1>;
    return nullptr;
  });
}

void pool_box(const Job& job, const Box<2>& box) {
  const Problem& p = job.problem;
  if (slides_along(p, 1) && box.taps[1].count == p.axes[1].kernel) {
    if (box.real_taps() == p.taps() && box.outputs[2].count * pixel_elements(p) >= lanes_of(p))
      return slide_box(job, box, sliding_sweeps(p, 1), 1);
    const bool side = box.real_taps() == 6 && pixel_elements(p) == 1 && p.axes[1].stride == 1;
    if (const auto sweep = side ? side_sweep(p) : nullptr)
      return slide_box(job, box, without_blocks(1, sweep), 1);
  }
  pool_directly(job, box);
}

bool compute(const Job& job) {
  for_each_real_box(job, [&](const Box<2>& box) { pool_box(job, box); });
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
  const Int whole = whole_windows(width);
  const bool small = slides_along(p, 1) || p.taps() * growth_of(p) <= kTuning.wide_most_merges;
  return width.stride == 1 && small &&
         whole * pixel / lanes >=
             max(kTuning.wide_vectors_per_border * (width.out - whole), kTuning.wide_least_vectors);
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  return {.compute = compute, .tiling = vector_tiling(p)};
}

}  // namespace

constinit const Kernel kWideRows{
    .name = "wide_rows", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
