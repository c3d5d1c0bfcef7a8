// Three channels last, as in an image, and 2x2 or 3x3 windows at stride 2: NEON's loads part the
// channels and its stores join them again, so that lanes run along the width as in nchw_strided.
#include "kernels/src/per_isa/algorithms/direct.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/sliding.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

constexpr int kChannels = 3;

/// Fetches a whole row of K taps for a vector of windows, channel after channel.
template <int K>
struct PartedRow : Access {
  template <class R>
  NEONPOOL_INLINE auto fetch(const R& reducer, In& from, Int step) const {
    using T = typename R::T;
    constexpr Int kHalf = kChannels * kVectorBytes;
    const In last = from + 2 * kHalf;
    Vecs<T, kChannels> front = load_split_step<T, kChannels>(from, kHalf);
    Vecs<T, kChannels> back = load_split_step<T, kChannels>(from, step - kHalf);
    const auto channel = [&](int c) {
      Vecs<T, 2> pairs{{front.v[c], back.v[c]}};
      auto row = lift_pairs(reducer, pairs);
      if constexpr (K == 2) return row;
      return R::merge(
          row, reducer.lift(moved_back(alternate<0>(pairs), load_one<T>(last + c * sizeof(T)))));
    };
    return join(join(channel(0), channel(1)), channel(2));
  }
};

struct Joined : Access {
  template <class T>
  NEONPOOL_INLINE void put(Out& to, Int step, Vecs<T, kChannels> x) const {
    store_zipped(std::exchange(to, to + step), x);
  }
};

/// Each is null for a reducer that is not worth it.
struct RgbSweeps {
  Sweeps<Taps>::Sweep two;
  Sweeps<Slide>::Sweep three;
};

RgbSweeps sweeps_for(const Problem& p) {
  return with_reducer(p, []<class R>() -> RgbSweeps {
    if constexpr (kFavoured<R>) {
      return {.two = sweep_fixed<R, PartedRow<2>, Joined, 2>,
              .three = sweep_sliding<R, PartedRow<3>, Joined, 1, 2>};
    }
    return {};
  });
}

void pool_box(const Job& job, const Box<2>& box) {
  const Problem& p = job.problem;
  if (box.real_taps() < p.taps() || box.outputs[2].count < lanes_of(p))
    return pool_directly(job, box);
  const Scaling scale = scaling(p, box.real_taps(), box.divisor());
  Nest<2> nest = along_pixels(p, box);
  if (p.axes[2].kernel == 2) {
    Int hops[2];
    Taps taps{.input = job.input, .output = job.output, .scaling = scale};
    list_taps(taps, {}, box.taps[1], {}, hops);
    return cover(without_blocks(lanes_of(p), sweeps_for(p).two), taps, nest);
  }
  const Loop<2> rows = std::exchange(nest.loops[0], {});
  const Slide slide{.input = job.input,
                    .output = job.output,
                    .scaling = scale,
                    .along = box.taps[1].step[kLarge],
                    .count = rows.count,
                    .output_step = rows.step[kSmall]};
  cover(without_blocks(lanes_of(p), sweeps_for(p).three), slide, nest);
}

bool compute(const Job& job) {
  for_each_real_box(job, [&](const Box<2>& box) { pool_box(job, box); });
  return true;
}

[[gnu::cold]] bool supports(const Problem& p) {
  const Int side = p.axes[2].kernel;
  const auto halves = [&](const Axis& axis) {
    return axis.kernel == side && axis.stride == 2 && axis.dilation == 1 && !axis.adaptive;
  };
  return is_plain(p, Layout::nhwc) && !p.needs_totals && p.channels == kChannels &&
         p.input.spatial[2] == kChannels && p.output.spatial[2] == kChannels &&
         (side == 2 || side == 3) && p.axes[0].kernel == 1 && halves(p.axes[1]) &&
         halves(p.axes[2]) && whole_windows(p.axes[2]) >= lanes_of(p) &&
         sweeps_for(p).two != nullptr;
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  return {.compute = compute, .tiling = vector_tiling(p)};
}

}  // namespace

constinit const Kernel kNhwcRgb{
    .name = "nhwc_rgb", .ops = {Op::max, Op::avg}, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
