// Channels last, so little work that finding boxes would cost more: the plan holds one sweep that
// does it all. It assumes a few windows without padding, of a few whole vectors of channels or less
// than one.
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/taps.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// In all windows of a batch item together.
constexpr Int kMostTaps = kTuning.tiny_taps;

bool supports(const Problem& p) {
  const Int lanes = lanes_of(p);
  if (!is_plain(p, Layout::nhwc) || p.needs_totals || p.taps() > kMostTaps ||
      p.channels > kTuning.tiny_channel_vectors * lanes ||
      (p.channels > lanes && p.channels % lanes != 0) || p.axes[0].out != 1) {
    return false;
  }
  for (const Axis& axis : p.axes) {
    const Series series = axis.series(0, axis.out);
    if (axis.adaptive || series.window.count < axis.kernel || series.length < axis.out)
      return false;
  }
  return p.axes[1].out * p.axes[2].out <= kMostTaps / p.taps();
}

/// All of a call but its pointers.
struct Loops {
  Sweeps<Taps>::Sweep sweep;
  Walk<2> walk;
  Taps taps;
  Int hops[kMostTaps];
};

bool compute(const Job& job) {
  const auto& loops = job.strategy.loops_as<Loops>();
  Taps taps = loops.taps;
  taps.input = job.input;
  taps.output = job.output;
  taps.hops = loops.hops;
  loops.sweep(loops.walk, taps);
  return true;
}

Strategy prepare(const Problem& p) {
  const Int size = p.element_bytes;
  const auto loop = [&](int a, Int count, Int step) {
    return Loop<2>{.count = count,
                   .step = in_out((count > 1 ? step : 0) * p.input.spatial[a] * size,
                                  p.output.spatial[a] * size)};
  };
  const auto window = [&](int a) { return loop(a, p.axes[a].kernel, p.axes[a].dilation); };
  const auto outputs = [&](int a) { return loop(a, p.axes[a].out, p.axes[a].stride); };
  const auto choose = [&]<class R>() {
    return p.channels < lanes_of(p) ? sweep_listed<R, Short, Short>
                                    : sweep_listed<Unordered<R>, Packed<1>, Packed<1>>;
  };
  const Loop<2> vectors{.count = ceil_div(p.channels, lanes_of(p)),
                        .step = in_out(kVectorBytes, kVectorBytes)};
  Loops loops{
      .sweep = with_reducer(p, choose),
      .walk = {.inner = vectors, .middle = outputs(2), .outer = outputs(1), .lanes = p.channels},
      .taps = {.scaling = scaling(p, p.taps(), p.taps())}};
  list_taps(loops.taps, window(0), window(1), window(2), loops.hops);
  Strategy strategy{.compute = compute, .tiling = uncut_item(p)};
  strategy.keep_loops(loops);
  return strategy;
}

}  // namespace

constinit const Kernel kNhwcTiny{
    .name = "nhwc_tiny", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
