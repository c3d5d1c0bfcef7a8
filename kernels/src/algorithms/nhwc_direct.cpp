// Channels last, any window of up to 256 taps: each output reads its taps, up to four vectors of
// channels at a time. Small windows are unrolled, with a pointer for each tap in a register.
#include "algorithms/direct.h"
#include "algorithms/table.h"

namespace neonpool::detail::NEONPOOL_ISA {

const Sweeps<Taps>& direct_sweeps(const Problem& p) {
  return *with_reducer(p,
                       []<class R>() { return &kTapSweeps<Unordered<R>, true, 2, 3, 4, 6, 8, 9>; });
}

namespace {

bool run(const Job& job) {
  const Sweeps<Taps>& sweeps = direct_sweeps(job.problem);
  for_each_real_box(job, [&](const Box<2>& box) { pool_box(job, sweeps, box); });
  return true;
}

/// Fewer channels than a vector, and too little work to pay for the two passes of `rows`.
bool is_tiny(const Problem& p) {
  return is_plain(p, Layout::nhwc) && p.channels < lanes_of(p) && p.taps() <= 16 &&
         p.axes[0].out * p.axes[1].out * p.axes[2].out <= 16 / p.taps();
}

bool run_tiny(const Job& job) {
  const auto sweep =
      with_reducer(job.problem, []<class R>() { return &sweep_listed<R, Short, Short>; });
  for_each_real_box(job, [&](const Box<2>& box) {
    Int hops[16];
    Taps taps{job.input, job.output, scaling(job.problem, box.real_taps(), box.divisor())};
    list_taps(taps, box.taps[0], box.taps[1], box.taps[2], hops);
    sweep({box.origin, box.outputs[2], box.outputs[1], box.outputs[0], {}, box.channels.count},
          taps);
  });
  return true;
}

bool supports(const Problem& p) {
  return is_tiny(p) || (has_channel_vectors(p) && p.taps() <= kMostListedTaps);
}

Strategy prepare(const Problem& p) {
  return {is_tiny(p) ? run_tiny : run, default_tiling(p, 4 * lanes_of(p))};
}

}  // namespace

constinit const Kernel kNhwcDirect{"nhwc_direct", supports, prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
