// Channels first, 3x3 windows and 5x5 max at stride 1, padded so that rows keep their length.
// Lanes run along the width and slide down the plane. The vectors at both ends of a row shift their
// padding in, so even short rows need neither a transpose nor single outputs.
#include "kernels/src/per_isa/algorithms/direct.h"
#include "kernels/src/per_isa/algorithms/slide.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/max_scan.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// Fetches a row of K taps for the first vector of a row and for the last, which lies `gap` on.
template <int K>
struct RowEnds : Spread<2> {
  template <class R>
  NEONPOOL_INLINE auto fetch(const R& reducer, In& from, Int step) const {
    using T = typename R::T;
    const In first = std::exchange(from, from + step), last = first + gap;
    const auto inwards = [&](Int taps) {
      return join(load<T, 1>(first + taps * sizeof(T)), load<T, 1>(last - taps * sizeof(T)));
    };
    Vecs<T, 2> own = inwards(0);
    auto row = R::merge(reducer.lift(own), reducer.lift(inwards(1)));
    if constexpr (K == 5) row = R::merge(row, reducer.lift(inwards(2)));
    if constexpr (R::kOp == Op::max) {
      return R::merge(
          row, join(moved_within<K / 2>(slice<1>(row, 0)), moved_within<-K / 2>(slice<1>(row, 1))));
    } else {
      Vecs<T, 1> padding = reducer.padding();
      return R::merge(row, reducer.lift(join(moved_on(padding, slice<1>(own, 0)),
                                             moved_back(slice<1>(own, 1), padding))));
    }
  }
};

/// The same for U vectors between those two, and five taps.
template <int U>
struct RowOfFive : Packed<U> {
  template <class R>
  NEONPOOL_INLINE auto fetch(const R& reducer, In& from, Int step) const {
    using T = typename R::T;
    const In centre = std::exchange(from, from + step);
    const auto tap = [&](Int t) {
      return reducer.lift(make<T, U>(
          [&](int u) { return load<T, 1>(centre + (u * kLanes<T> + t) * Int{sizeof(T)}).v[0]; }));
    };
    return R::merge(R::merge(R::merge(tap(-2), tap(-1)), R::merge(tap(0), tap(1))), tap(2));
  }
};

struct EndSlide : Slide {
  Scaling outermost;  ///< For the first and the last window of a row, which lack a column.
  Int rows;           ///< The real ones of a window. With fewer than three, `count` is 1.
};

/// R for the two vectors of `RowEnds<3>`.
template <class R>
class OfRowEnds : public R {
 public:
  using typename R::A;
  using typename R::T;

  NEONPOOL_INLINE explicit OfRowEnds(const EndSlide& slide)
      : R(slide.scaling),
        outermost_(slide.outermost),
        alike_(R::kOp == Op::max || slide.outermost.divisor == slide.scaling.divisor),
        padding_(splat<T>(static_cast<T>(alike_ ? slide.scaling.input_zero : 0))) {}

  /// Where one scaling serves all windows, padding is summed as the code of zero.
  NEONPOOL_INLINE Vecs<T, 1> padding() const { return padding_; }

  template <int N>
  NEONPOOL_INLINE Vecs<T, 2> finish(Vecs<A, N> x) const {
    Vecs<T, 2> all = R::finish(x);
    if (alike_) return all;
    Vecs<T, 1> ends = outermost_.finish(select(lane<A>(0), slice<1>(x, 0), slice<1>(x, N - 1)));
    return select(join(lane<T>(0), lane<T>(kLanes<T> - 1)), ends, all);
  }

 private:
  template <class E>
  NEONPOOL_INLINE static Mask<E, 1> lane(int i) {
    return same_bits(iota<Signed<sizeof(E)>>(), splat<Signed<sizeof(E)>>(i));
  }

  FewLanes<R> outermost_;
  bool alike_;
  Vecs<T, 1> padding_;
};

template <class R>
NEONPOOL_FLATTEN void sweep_row_ends(const Walk<2>& walk, const EndSlide& slide) {
  OfRowEnds<R> reducer(slide);
  auto ends = access<RowEnds<3>>(walk, kLarge);
  const Int along = slide.along, step = slide.output_step;
  for_each_line(walk, [&](Offsets<2> at) {
    Sections<RowEnds<3>, 1> sections(ends, slide.input + at[kLarge], 0, along);
    Out out = slide.output + at[kSmall];
    auto a = reducer.lift(splat<typename R::T, 2>(reducer.neutral())), b = a, c = a;
    for (Int row = slide.rows; row > 1; --row) a = std::exchange(b, sections.next(reducer));
    for (Int left = slide.count; slide_two(reducer, sections, ends, out, step, left, a, b, c);)
      a = c;
  });
}

/// Null for a reducer that is not worth them.
struct SameSweeps {
  void (*three_at_ends)(const Walk<2>&, const EndSlide&);
  Sweeps<Scan>::Sweep five_at_ends;
  Sweeps<Scan> five_between;
};

template <class R>
constexpr SameSweeps kSweeps = [] {
  SameSweeps sweeps{};
  if constexpr (kFavoured<R>) sweeps.three_at_ends = sweep_row_ends<R>;
  if constexpr (kFavoured<R> && R::kOp == Op::max) {
    constexpr int kBlock = sizeof(typename R::T) == 4 ? kTuning.same_word_block_vectors : 1;
    sweeps.five_at_ends = FiveTaps<R, RowEnds<5>>::sweep;
    sweeps.five_between = {.lanes = kLanes<typename R::T>,
                           .block = kBlock,
                           .blocks = FiveTaps<R, RowOfFive<kBlock>>::sweep,
                           .single = FiveTaps<R, RowOfFive<1>>::sweep};
  }
  return sweeps;
}();

const SameSweeps& sweeps_for(const Problem& p) {
  return *with_reducer(p, []<class R>() { return &kSweeps<R>; });
}

/// `row` is the start of the first plane's.
Walk<2> row_ends(const Problem& p, Offsets<2> row, const Loop<2>& planes, const Loop<2>& depth) {
  const Int gap = p.axes[2].extent * p.element_bytes - kVectorBytes;
  return {.origin = row, .middle = planes, .outer = depth, .gap = in_out(gap, gap)};
}

/// The columns that the ends leave: none, or at least a vector whose windows have no padding.
Range between_ends(const Problem& p) {
  const Int lanes = lanes_of(p), width = p.axes[2].extent;
  if (width <= 2 * lanes) return {};
  const Int begin = min(lanes, width - lanes - p.axes[2].pad_begin);
  return {begin, max(width - lanes, begin + lanes)};
}

/// For a box of all the columns but the first and the last, which it computes too.
void pool_rows(const Job& job, Box<2> box) {
  const Problem& p = job.problem;
  const Int size = p.element_bytes, rows = box.taps[1].count, divisor = box.divisor();
  const EndSlide slide{{.input = job.input,
                        .output = job.output,
                        .scaling = scaling(p, 3 * rows, divisor),
                        .along = p.input.spatial[1] * size,
                        .count = box.outputs[1].count,
                        .output_step = box.outputs[1].step[kSmall]},
                       scaling(p, 2 * rows, divisor / 3 * p.axes[2].window(0).divisor),
                       rows};
  sweeps_for(p).three_at_ends(
      row_ends(p, box.origin + in_out(0, -size), box.channels, box.outputs[0]), slide);
  const Range columns = between_ends(p);
  if (columns.size() == 0) return;
  box.origin = box.origin + in_out(size, size) * (columns.begin - 1);
  box.outputs[2].count = columns.size();
  rows == 3 ? slide_box(job, box, sliding_sweeps(p, 1), 1) : pool_directly(job, box);
}

bool compute_three(const Job& job) {
  for_each_real_box(job, [&](const Box<2>& box) {
    if (box.taps[2].count == 3) pool_rows(job, box);
  });
  return true;
}

bool compute_five(const Job& job) {
  const Problem& p = job.problem;
  const SameSweeps& sweeps = sweeps_for(p);
  const Range channels = job.tile.channels, depths = job.tile.spatial[0],
              rows = job.tile.spatial[1];
  const Int size = p.element_bytes;
  const Loop<2> planes{.count = channels.size(), .step = in_out(p.input.c, p.output.c) * size};
  const Loop<2> depth{.count = depths.size(),
                      .step = in_out(p.input.spatial[0], p.output.spatial[0]) * size};
  const Scan down{.input = job.input,
                  .output = job.output + rows.begin * p.output.spatial[1] * size,
                  .extent = p.axes[1].extent,
                  .kernel = 5,
                  .start = rows.begin - p.axes[1].pad_begin,
                  .count = rows.size(),
                  .input_step = p.input.spatial[1] * size,
                  .output_step = p.output.spatial[1] * size};
  const Offsets<2> row = planes.step * channels.begin + depth.step * depths.begin;
  sweeps.five_at_ends(row_ends(p, row, planes, depth), down);
  const Range columns = between_ends(p);
  if (columns.size() == 0) return true;
  cover(sweeps.five_between, down,
        Nest<2>{.origin = row + in_out(size, size) * columns.begin,
                .lanes = {.count = columns.size(), .step = in_out(size, size)},
                .loops = {planes, depth}});
  return true;
}

[[gnu::cold]] bool supports(const Problem& p) {
  const Axis &height = p.axes[1], &width = p.axes[2];
  const Int side = width.kernel, lanes = lanes_of(p);
  const SameSweeps& sweeps = sweeps_for(p);
  const bool known =
      side == 3 ? sweeps.three_at_ends != nullptr : side == 5 && sweeps.five_at_ends != nullptr;
  // Sums of bytes cost more than their transposes, so they must not leave many lanes unused.
  const Int least_tenths = growth_of(p) == 1 ? 0 : width.exclude_padding ? 8 : 7;
  const bool wasteful = 10 * width.extent < least_tenths * lanes * ceil_div(width.extent, lanes);
  return known && width.extent >= lanes + side / 2 && !(wasteful && kNchwPacked.takes(p)) &&
         is_plain(p, Layout::nchw) && !p.needs_totals && first_axis(p) > 0 &&
         height.kernel == side && can_scan(height) && can_scan(width) &&
         width.pad_begin == side / 2 && width.out == width.extent &&
         width.extent <= kTuning.same_row_vectors * lanes;
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  return {.compute = p.axes[2].kernel == 3 ? compute_three : compute_five,
          .tiling = default_tiling(p, p.axes[2].out)};
}

}  // namespace

constinit const Kernel kNchwSame{
    .name = "nchw_same", .ops = {Op::max, Op::avg}, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
