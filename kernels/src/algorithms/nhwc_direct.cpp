// Channels last, any window of up to 256 taps: each output reads its taps, up to four vectors of
// channels at a time. Small windows are unrolled, with a pointer for each tap in a register.
#include "algorithms/direct.h"
#include "algorithms/table.h"

namespace neonpool::detail::NEONPOOL_ISA {

namespace {

template <class R>
constexpr Sweeps<Taps> kSweeps = [] {
  Sweeps<Taps> sweeps = kTapSweeps<R, true, 2, 3, 4, 6, 8, 9>;
  if constexpr (block_for<R>(1) == 4 && kUnrolled<R>) {
    sweeps.shorter[0] = sweep<R, Packed<2>, Packed<2>, 4>;
    sweeps.shorter[1] = sweep<R, Packed<3>, Packed<3>, 4>;
  }
  return sweeps;
}();

}  // namespace

const Sweeps<Taps>& direct_sweeps(const Problem& p) {
  return *with_reducer(p, []<class R>() { return &kSweeps<Unordered<R>>; });
}

namespace {

bool run(const Job& job) {
  const Sweeps<Taps>& sweeps = direct_sweeps(job.problem);
  for_each_real_box(job, [&](const Box<2>& box) { pool_box(job, sweeps, box); });
  return true;
}

constexpr Int kMostTinyTaps = 16;

/// So little work that finding boxes would cost more: a few whole windows, of a few whole vectors
/// or less than one.
bool is_tiny(const Problem& p) {
  const Int lanes = lanes_of(p);
  if (!is_plain(p, Layout::nhwc) || p.taps() > kMostTinyTaps || p.channels > 4 * lanes ||
      (p.channels > lanes && p.channels % lanes != 0) || p.axes[0].out != 1) {
    return false;
  }
  for (const Axis& axis : p.axes) {
    const Run run = axis.run(0, axis.out);
    if (axis.adaptive || run.window.count < axis.kernel || run.length < axis.out) return false;
  }
  return p.axes[1].out * p.axes[2].out <= kMostTinyTaps / p.taps();
}

bool run_tiny(const Job& job, Sweeps<Taps>::Sweep sweep) {
  const Problem& p = job.problem;
  const Int size = p.element_bytes();
  const auto loop = [&](int a, Int count, Int step) {
    return Loop<2>{
        count, {{(count > 1 ? step : 0) * p.input.spatial[a] * size, p.output.spatial[a] * size}}};
  };
  const auto window = [&](int a) { return loop(a, p.axes[a].kernel, p.axes[a].dilation); };
  const auto outputs = [&](int a) { return loop(a, p.axes[a].out, p.axes[a].stride); };
  Int hops[kMostTinyTaps];
  Taps taps{job.input, job.output, scaling(p, p.taps(), p.taps())};
  list_taps(taps, window(0), window(1), window(2), hops);
  const Loop<2> vectors{(p.channels * size + kVectorBytes - 1) / kVectorBytes,
                        {{kVectorBytes, kVectorBytes}}};
  sweep({{}, vectors, outputs(2), outputs(1), {}, p.channels}, taps);
  return true;
}

template <class R, class Lanes>
bool run_tiny(const Job& job) {
  return run_tiny(job, sweep_listed<R, Lanes, Lanes>);
}

bool supports(const Problem& p) {
  return is_tiny(p) || (has_channel_vectors(p) && p.taps() <= kMostListedTaps);
}

Strategy prepare(const Problem& p) {
  if (!is_tiny(p)) return {run, default_tiling(p, 4 * lanes_of(p))};
  return {with_reducer(p,
                       [&]<class R>() -> TileFunction {
                         if (p.channels < lanes_of(p)) return run_tiny<R, Short>;
                         return run_tiny<Unordered<R>, Packed<1>>;
                       }),
          whole_item(p)};
}

}  // namespace

constinit const Kernel kNhwcDirect{"nhwc_direct", supports, prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
