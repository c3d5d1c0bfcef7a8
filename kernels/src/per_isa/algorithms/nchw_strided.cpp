// Channels first, a few taps across at stride 2 or 3: lanes run along the width, and one
// load brings two or three taps of each window. Three rows at stride 2 share one.
// Small blocks go alike, with a pixel of P elements in place of one. Short rows spill.
#include "kernels/src/per_isa/algorithms/spilling.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/sliding.h"
#include "kernels/src/per_isa/loops/taps.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// Fetches a whole row of K taps for U vectors of windows that lie S apart. A second load ends at
/// the last tap, so nothing past that is read.
template <int K, int S, int U, int P>
struct RowOfTaps : Access {
  template <class R>
  NEONPOOL_INLINE auto fetch(const R& reducer, In& from, Int step) const {
    using T = typename R::T;
    if constexpr (S == 2 && P == 1) {
      constexpr Int kShift = (K - S) * sizeof(T);
      const auto rest = [&] { return load_step<T, 2 * U>(from, step - kShift); };
      auto row = lift_pairs(reducer, load_step<T, 2 * U>(from, K > S ? kShift : step));
      if constexpr (K == 3) row = R::merge(row, reducer.lift(alternate<1>(rest())));
      if constexpr (K == 4) row = R::merge(row, lift_pairs(reducer, rest()));
      return row;
    } else if constexpr (U > 1) {
      auto front = RowOfTaps<K, S, U / 2, P>{}.fetch(reducer, from, U / 2 * S * kVectorBytes);
      return join(
          front, RowOfTaps<K, S, U / 2, P>{}.fetch(reducer, from, step - U / 2 * S * kVectorBytes));
    } else {
      constexpr Int kShift = (K - S) * P * sizeof(T);
      Vecs<T, S> taps = as<T>(load_split_step<Pixel<T, P>, S>(from, K > S ? kShift : step));
      auto row = reducer.lift(slice<1>(taps, 0));
      NEONPOOL_UNROLL
      for (int t = 1; t < K; ++t) {
        if (t == S) taps = as<T>(load_split_step<Pixel<T, P>, S>(from, step - kShift));
        row = R::merge(row, reducer.lift(slice<1>(taps, t < S ? t : t - (K - S))));
      }
      return row;
    }
  }
};

/// A row of U vectors of windows of three taps at stride 2, as it lies: pairs of taps, and a
/// register that starts with the very last. With kPadded the very first is padding, and is not
/// read.
template <int U, bool kPadded = false>
struct RawRow : Access {
  static constexpr bool kUnmerged = true;

  template <class R>
  NEONPOOL_INLINE auto fetch(const R& reducer, In& from, Int step) const {
    using T = typename R::T;
    if constexpr (kPadded) {
      return reducer.lift(load_step<T, 2 * U>(from, step));
    } else {
      Vecs<T, 1> last = load_one<T>(from + 2 * U * kVectorBytes);
      return reducer.lift(join(load_step<T, 2 * U>(from, step), last));
    }
  }
};

/// Finishes such rows once they are merged, so that only one is taken apart. Max may repeat a tap
/// in place of padding.
template <class R>
struct OfRawRows : R {
  using R::R;
  template <class A, int N>
  NEONPOOL_INLINE auto finish(Vecs<A, N> row) const {
    Vecs<A, N / 2 * 2> pairs = slice<N / 2 * 2>(row, 0);
    Vecs<A, N / 2> third = N % 2 == 1 ? moved_back(alternate<0>(pairs), slice<1>(row, N - 1))
                                      : moved_on(slice<1>(row, 0), alternate<1>(pairs));
    return R::finish(R::merge(merge_pairs<R>(pairs), third));
  }
};

/// Taps that are widened or squared are better paired first.
template <class R, int U, int P>
constexpr auto shared_sweep() {
  if constexpr (P == 1 && kGrowth<R> == 1 && R::kOp != Op::l2) {
    return sweep_sliding<OfRawRows<R>, RawRow<U>, Packed<U>, 1, 2>;
  } else {
    return sweep_sliding<R, RowOfTaps<3, 2, U, P>, Packed<U>, 1, 2>;
  }
}

struct StridedSweeps {
  Sweeps<Taps> stride2[3];  ///< For two, three and four taps across.
  Sweeps<Taps> stride3;
  Sweeps<Slide> shared;  ///< For three rows at stride 2.
  /// Optional: the same for a block whose first window starts in the padding.
  Sweeps<Slide>::Sweep shared_padded;
  /// For the columns at the borders, one output at a time.
  Sweeps<Taps>::Sweep border;
  Sweeps<Slide>::Sweep shared_border;

  const Sweeps<Taps>& for_rows(Int across, Int stride) const {
    return stride == 2 ? stride2[across - 2] : stride3;
  }
};

template <class R>
inline constexpr int kBlock =
    kUnrolled<R> ? min(block_for<R>(1), kTuning.strided_block_vectors) : 1;

/// Unrolled for windows of so many `Rows`. Those of one row come in long rows, with little rest.
template <class R, int P, int K, int S, int Rows>
constexpr Sweeps<Taps> kRowSweeps{
    .lanes = kLanes<typename R::T> / P,
    .block = kBlock<R>,
    .blocks = sweep<R, RowOfTaps<K, S, kBlock<R>, P>, Packed<kBlock<R>>, Rows>,
    .single = kBlock<R> > 1 && Rows == 1 ? sweep_listed<R, RowOfTaps<K, S, 1, P>, Packed<1>>
                                         : sweep<R, RowOfTaps<K, S, 1, P>, Packed<1>, Rows>,
};

/// To keep the library small, blocks get only the commonest windows.
template <class R, int P>
constexpr StridedSweeps kSweeps = [] {
  StridedSweeps sweeps{
      .stride2 = {kRowSweeps<R, P, 2, 2, 2>},
      .shared = {.lanes = kLanes<typename R::T> / P,
                 .block = kBlock<R>,
                 .blocks = shared_sweep<R, kBlock<R>, P>(),
                 .single = shared_sweep<R, 1, P>()},
      .border = kPixelSweep<R, P>,
      .shared_border = sweep_sliding<FewLanes<R>, OnePixel<P>, OnePixel<P>, 2, 2>,
  };
  if constexpr (P == 1 && R::kOp == Op::max) {
    sweeps.shared_padded =
        sweep_sliding<OfRawRows<R>, RawRow<kBlock<R>, true>, Packed<kBlock<R>>, 1, 2>;
  }
  if constexpr (P == 1) {
    sweeps.stride2[1] = kRowSweeps<R, P, 3, 2, 1>;
    sweeps.stride2[2] = kRowSweeps<R, P, 4, 2, 1>;
    sweeps.stride3 = kRowSweeps<R, P, 3, 3, 1>;
  } else {
    sweeps.stride2[1] =
        without_blocks(sweeps.shared.lanes, sweep_listed<R, RowOfTaps<3, 2, 1, P>, Packed<1>>);
  }
  return sweeps;
}();

/// The first columns of the tile that `shared_padded` takes, or 0.
Int padded_columns(const Job& job, const StridedSweeps& sweeps) {
  const Axis& width = job.problem.axes[2];
  const Range tile = job.tile.spatial[2];
  const Int columns = Int{sweeps.shared.block} * sweeps.shared.lanes;
  const bool fits = tile.begin == 0 && tile.end >= columns && width.extent >= 2 * columns;
  return sweeps.shared_padded != nullptr && fits && width.kernel == 3 && width.stride == 2 &&
                 width.pad_begin == 1
             ? columns
             : 0;
}

/// For windows of three rows at stride 2. Returns false if no loop fits their columns.
bool slide_down(const Job& job, const StridedSweeps& sweeps, const Box<2>& box) {
  const Slide slide{.input = job.input,
                    .output = job.output,
                    .scaling = scaling(job.problem, box.real_taps(), box.divisor()),
                    .across = box.taps[2].step[kLarge],
                    .along = box.taps[1].step[kLarge],
                    .count = box.outputs[1].count,
                    .output_step = box.outputs[1].step[kSmall]};
  Nest<2> nest = along_pixels(job.problem, box);
  nest.loops[0].count = 1;
  const Int padded = padded_columns(job, sweeps), lanes = sweeps.shared.lanes;
  if (padded > 0 && box.windows[2].first == 0) {
    sweeps.shared_padded({.origin = box.origin, .inner = box.channels, .middle = box.outputs[0]},
                         slide);
    return true;
  }
  if (padded > 0 && box.windows[2].first == 1) {  // Only the vectors that it left.
    const Int left = ceil_div(nest.lanes.count + 1 - padded, lanes) * lanes;
    if (left == 0) return true;
    nest.origin = nest.origin + nest.lanes.step * (nest.lanes.count - left);
    nest.lanes.count = left;
  }
  const Int across = box.taps[2].count;
  const bool vectors = nest.lanes.count >= lanes;
  if (vectors ? across != 3 || job.problem.axes[2].stride != 2 : across != 2) return false;
  cover(vectors ? sweeps.shared : without_blocks(1, sweeps.shared_border), slide, nest);
  return true;
}

void pool_columns(const Job& job, const StridedSweeps& sweeps, const Box<2>& box) {
  const Loop<2>& down = box.taps[1];
  if (box.taps[0].count == 1 && down.count == 3 &&
      box.outputs[1].step[kLarge] == 2 * down.step[kLarge] && slide_down(job, sweeps, box)) {
    return;
  }
  const bool vectors = box.outputs[2].count >= sweeps.shared.lanes;
  Int hops[kMostListedTaps];
  Taps taps{.input = job.input,
            .output = job.output,
            .scaling = scaling(job.problem, box.real_taps(), box.divisor())};
  list_taps(taps, box.taps[0], down, vectors ? Loop<2>{} : box.taps[2], hops);
  cover(vectors ? sweeps.for_rows(box.taps[2].count, job.problem.axes[2].stride)
                : without_blocks(1, sweeps.border),
        taps, along_pixels(job.problem, box));
}

/// For rows of outputs that fill no vector. They follow one another in a tile, since its outermost
/// axes are cut first.
void pool_short_rows(const Job& job, const StridedSweeps& sweeps, const Box<2>& box) {
  const Problem& p = job.problem;
  Int hops[kMostListedTaps];
  Taps taps{.input = job.input,
            .output = job.output,
            .scaling = scaling(p, box.real_taps(), box.divisor())};
  list_taps(taps, box.taps[0], box.taps[1], {}, hops);
  const Nest<2> last = spill_rows(sweeps.for_rows(box.taps[2].count, p.axes[2].stride).single, taps,
                                  along_pixels(p, box), box.outputs[2].count * p.element_bytes);
  list_taps(taps, box.taps[0], box.taps[1], box.taps[2], hops);
  cover(without_blocks(1, sweeps.border), taps, last);
}

bool compute(const Job& job) {
  const bool short_rows = job.problem.axes[2].out < pixel_lanes(job.problem);
  const auto pool = short_rows ? pool_short_rows : pool_columns;
  const StridedSweeps& sweeps =
      *with_reducer_and_pixel(job.problem, []<class R, int P>() { return &kSweeps<R, P>; });
  for_each_real_box(job, [&](const Box<2>& box) { pool(job, sweeps, box); });
  return true;
}

/// Whether rows that fill no vector can spill, and fill enough of it to beat two transposes.
bool short_rows_pay(const Problem& p) {
  for (const Axis& axis : p.axes) {
    if (axis.adaptive || whole_windows(axis) < axis.out) return false;
  }
  const Int plane = pixels(p, &Axis::out), rows = p.channels * plane / p.axes[2].out;
  Int least_sixteenths = growth_of(p) > 1 || p.op == Op::l2 ? 7 : 4;
  if (lifts_slowly(p)) least_sixteenths = 12;
  if (p.axes[2].kernel > p.axes[2].stride) least_sixteenths += 3;
  return p.layout == Layout::nchw && 16 * p.axes[2].out >= least_sixteenths * lanes_of(p) &&
         rows >= kTuning.strided_least_short_rows && readable_bytes(p) > 0 &&
         is_gapless(p, p.output, &Axis::out, 1) && (p.channels == 1 || p.output.c == plane);
}

static_assert(kTuning.strided_most_taps <= kMostListedTaps);

[[gnu::cold]] bool supports(const Problem& p) {
  const Axis& width = p.axes[2];
  const bool common = width.stride == 2 && (width.kernel == 2 || width.kernel == 3);
  const bool rare =
      (width.stride == 2 && width.kernel == 4) || (width.stride == 3 && width.kernel == 3);
  const bool known = p.layout == Layout::nchw ? common || rare : common && p.op != Op::l2;
  if (p.indices != Indices::none || !has_pixel_lanes(p) || p.needs_totals || !known ||
      width.dilation != 1 || width.pad_begin > kTuning.strided_most_padding ||
      p.taps() > kTuning.strided_most_taps) {
    return false;
  }
  const Int whole = whole_windows(width);
  if (whole < pixel_lanes(p)) return short_rows_pay(p);
  // It reads the slices that neighbouring volumes share again, and short rows are mostly border.
  const bool wasteful =
      p.axes[0].kernel > 2 || (width.kernel > 2 && 2 * whole < 3 * pixel_lanes(p));
  return !(wasteful && kNchwPacked.takes(p));
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  return {.compute = compute, .tiling = vector_tiling(p)};
}

}  // namespace

constinit const Kernel kNchwStrided{
    .name = "nchw_strided", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
