// Channels first, two or three taps across at stride 2: lanes run along the width, and a
// de-interleaving load brings two taps of each window at once. Three rows at stride 2 share one.
#include "algorithms/table.h"
#include "loops/sliding.h"
#include "loops/taps.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// Fetches a whole row of K taps for U vectors of windows. It reads nothing past the last tap.
template <int K, int U>
struct RowOfTaps : Access {
  template <class R>
  NEONPOOL_INLINE auto fetch(const R& reducer, In& from, Int step) const {
    const auto row = reduce<U>(reducer, from);
    from += step;
    return row;
  }

  template <int N, class R>
  NEONPOOL_INLINE static auto reduce(const R& reducer, In from) {
    using T = typename R::T;
    if constexpr (N > 1) {
      const auto front = reduce<N / 2>(reducer, from);
      return join(front, reduce<N / 2>(reducer, from + N * kVectorBytes));
    } else {
      const Vecs<T, 2> pair = load_split<T, 2>(from);
      auto row = R::merge(reducer.lift(slice<1>(pair, 0)), reducer.lift(slice<1>(pair, 1)));
      if constexpr (K == 3) {
        row = R::merge(row, reducer.lift(slice<1>(load_split<T, 2>(from + sizeof(T)), 1)));
      }
      return row;
    }
  }
};

struct Strips {
  Sweeps<Taps> rows[2];  ///< For two and three taps across.
  Sweeps<Slide> shared;
  /// For the columns at the borders, one output at a time.
  Sweeps<Taps> border;
  Sweeps<Slide> shared_border;
};

template <class R>
constexpr Strips kStrips = [] {
  constexpr int kL = kLanes<typename R::T>, kU = block_for<R>(2) > 1 ? 2 : 1;
  constexpr auto kThree = sweep_listed<R, RowOfTaps<3, 1>, Packed<1>>;
  constexpr auto kBorder = sweep_listed<R, OneLane, OneLane>;
  constexpr auto kSharedBorder = sweep_sliding<R, OneLane, OneLane, 2, 2>;
  return Strips{{{kL, kU, sweep<R, RowOfTaps<2, kU>, Packed<kU>, 2, 4>,
                  sweep<R, RowOfTaps<2, 1>, Packed<1>, 2>},
                 {kL, 1, kThree, kThree}},
                {kL, kU, sweep_sliding<R, RowOfTaps<3, kU>, Packed<kU>, 1, 2>,
                 sweep_sliding<R, RowOfTaps<3, 1>, Packed<1>, 1, 2>, nullptr, nullptr, 1},
                {1, 1, kBorder, kBorder},
                {1, 1, kSharedBorder, kSharedBorder}};
}();

void pool_strips(const Job& job, const Strips& strips, const Box<2>& box) {
  const Scaling scale = scaling(job.problem, box.real_taps(), box.divisor());
  const Int across = box.taps[2].count;
  const bool vectors = box.outputs[2].count >= strips.shared.lanes && across >= 2;
  const Loop<2>&rows = box.outputs[1], &down = box.taps[1];
  Nest<2> nest = along_width(box);
  if (box.taps[0].count == 1 && down.count == 3 && rows.step[kLarge] == 2 * down.step[kLarge] &&
      across == (vectors ? 3 : 2)) {
    nest.loops[0].count = 1;
    return cover(vectors ? strips.shared : strips.shared_border,
                 Slide{job.input, job.output, scale, box.taps[2].step[kLarge], down.step[kLarge],
                       rows.count, rows.step[kSmall]},
                 nest);
  }
  Int hops[kMostListedTaps];
  Taps taps{job.input, job.output, scale};
  list_taps(taps, box.taps[0], down, vectors ? Loop<2>{} : box.taps[2], hops);
  cover(vectors ? strips.rows[across - 2] : strips.border, taps, nest);
}

bool run(const Job& job) {
  const Strips& strips = *with_reducer(job.problem, []<class R>() { return &kStrips<R>; });
  for_each_real_box(job, [&](const Box<2>& box) { pool_strips(job, strips, box); });
  return true;
}

bool supports(const Problem& p) {
  const Axis& width = p.axes[2];
  if (!is_plain(p, Layout::nchw) || width.adaptive || width.stride != 2 || width.dilation != 1 ||
      width.kernel < 2 || width.kernel > 3 || width.pad_begin > 2 || p.taps() > 64) {
    return false;
  }
  const Int first_whole = (width.pad_begin + 1) / 2;
  return first_whole < width.out && width.run(first_whole, width.out).length >= lanes_of(p);
}

Strategy prepare(const Problem& p) { return {run, default_tiling(p, 4 * lanes_of(p))}; }

}  // namespace

constinit const Kernel kNchwStride2{"nchw_stride2", supports, prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
