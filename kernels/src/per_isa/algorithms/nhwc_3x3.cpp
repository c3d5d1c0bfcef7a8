// Channels last, 3x3 windows that overlap: sliding along one axis, each cross-section of three taps
// is reduced once. That takes 3.5 merges for each output at stride 1 and 6 at stride 2, not 8.
// 2x2 windows at stride 1 slide alike, and load two taps for each output, not four.
#include "kernels/src/per_isa/algorithms/direct.h"
#include "kernels/src/per_isa/algorithms/slide.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// Stride 2 over pixels of exactly one vector: one load brings four sections.
template <class R>
NEONPOOL_FLATTEN void sweep_dense_pixels(const Walk<2>& walk, const Slide& slide) {
  if (slide.along != kVectorBytes) return sweep_sliding<R, Packed<1>, Packed<1>, 3, 2>(walk, slide);
  R reducer(slide.scaling);
  const Int step = slide.output_step;
  for_each_line(walk, [&](Offsets<2> at) {
    for (Int i = walk.inner.count; i > 0; --i, at = at + walk.inner.step) {
      const In first = slide.input + at[kLarge];
      Out out = slide.output + at[kSmall];
      auto carried = Sections<Packed<1>, 3>({}, first, slide.across, 0).next(reducer);
      const auto emit = [&](auto sections, int first_new) {
        auto two = R::merge(carried, slice<kGrowth<R>>(sections, first_new * kGrowth<R>));
        carried = slice<kGrowth<R>>(sections, (first_new + 1) * kGrowth<R>);
        store_step(out, step, reducer.finish(R::merge(two, carried)));
      };
      In rest = first + kVectorBytes;
      if (slide.count % 2 != 0) {
        emit(Sections<Packed<2>, 3>({}, rest, slide.across, 0).next(reducer), 0);
        rest += 2 * kVectorBytes;
      }
      Sections<Packed<4>, 3> fours({}, rest, slide.across, 4 * kVectorBytes);
      for (Int left = slide.count / 2; left != 0; --left) {
        auto sections = fours.next(reducer);
        emit(sections, 0);
        emit(sections, 2);
      }
    }
  });
}

template <class R, int S, int K = 3>
constexpr Sweeps<Slide> kSweeps = [] {
  constexpr int kBlock = block_for<R>(S == 1 ? 2 : 1);
  Sweeps<Slide> sweeps{.lanes = kLanes<typename R::T>,
                       .block = kBlock,
                       .blocks = sweep_sliding<R, Packed<kBlock>, Packed<kBlock>, K, S, K>,
                       .single = sweep_sliding<R, Packed<1>, Packed<1>, K, S, K>};
  if constexpr (S == 2 && kTuning.loads_four_pixels && kFavoured<R>) {
    sweeps.single = sweep_dense_pixels<R>;
  }
  // At stride 1, it is short rows of words that leave two or three vectors.
  constexpr bool kRows = NEONPOOL_HAS_NCHW_SAME && K == 3 && sizeof(typename R::T) == 4;
  if constexpr (kBlock == 4 && (S == 2 || kRows) && kFavoured<R>) {
    sweeps.shorter[0] = sweep_sliding<R, Packed<2>, Packed<2>, 3, S>;
    sweeps.shorter[1] = sweep_sliding<R, Packed<3>, Packed<3>, 3, S>;
  }
  return sweeps;
}();

/// At stride 1, a border slides with sections of two taps. Returns false if the box is no such
/// border, or has too few channels for that to pay.
bool slide_along_border(const Job& job, const Box<2>& box) {
  const Problem& p = job.problem;
  const int a = box.taps[2].count == 3 ? 2 : 1;
  if (box.real_taps() != 6 || box.outputs[a].count < kTuning.shortest_inner_loop ||
      p.axes[a].stride != 1)
    return false;
  return with_reducer(p, [&]<class R>() {
    if constexpr (kFavoured<R>) {
      using Block = Packed<block_for<R>(2)>;
      static constexpr Sweeps<Slide> kSide = without_blocks(
          block_for<R>(2) * kLanes<typename R::T>, sweep_sliding<Unordered<R>, Block, Block, 2, 1>);
      if (box.channels.count < kSide.lanes) return false;
      slide_box(job, box, kSide, a);
      return true;
    }
    return false;
  });
}

/// How many sections apart windows start along an axis: 1, 2, or 0 if they share none that way.
/// With dilation d at stride 1, every d-th window forms such a series.
int advance(const Axis& axis) {
  if (axis.adaptive) return 0;
  if (axis.dilation % axis.stride == 0) return 1;
  return axis.stride == 2 * axis.dilation ? 2 : 0;
}

/// Sliding downwards walks each row in memory order. Channels that do not fill a `block` then go on
/// into the next pixel's, and sums of `f32`, which wait only for memory, get it sooner.
bool slides_downwards(const Problem& p, Int block) {
  const bool streams = kTuning.prefetches && p.op == Op::avg && p.element_bytes == 4 &&
                       p.channels > 2 * block && p.channels <= kTuning.slide_down_channels &&
                       p.channels * pixels(p) >= kTuning.slide_down_elements;
  return p.axes[2].stride == 1 && advance(p.axes[1]) == 1 && (streams || p.channels % block != 0) &&
         p.input.spatial[2] == p.channels && p.output.spatial[2] == p.channels;
}

bool compute(const Job& job) {
  const Problem& p = job.problem;
  const Sweeps<Slide>& sweeps = sliding_sweeps(p, 2);
  const bool downwards = slides_downwards(p, Int{sweeps.block} * sweeps.lanes);
  for_each_real_box(job, [&](const Box<2>& box) {
    if (box.real_taps() == p.taps()) return slide_box(job, box, sweeps, downwards ? 1 : 2);
    if (!slide_along_border(job, box)) pool_directly(job, box);
  });
  return true;
}

template <int K>
[[gnu::cold]] bool supports(const Problem& p) {
  const Int pixel = p.channels * p.element_bytes;
  return has_small_sums(p) && p.axes[2].kernel == K && slides_along(p, 2) &&
         (K > 2 || pixel <= kTuning.slide_2x2_pixel_bytes) &&
         (advance(p.axes[2]) == 1 || pixel <= kTuning.slide_halving_pixel_bytes);
}

/// Sliding takes the channels block by block anyway, so it loses less to a cut of those than to
/// short rows.
[[gnu::cold]] Strategy prepare(const Problem& p) {
  const Int groups = p.channels * p.element_bytes / kTuning.slide_group_bytes;
  return with_joins(p, compute, vector_tiling(p, kTuning.tile_vectors * lanes_of(p), groups));
}

}  // namespace

bool slides_along(const Problem& p, int a) {
  const Int side = p.axes[2].kernel;
  if (p.axes[0].kernel != 1 || p.axes[1].kernel != side || side > 3) return false;
  const int sections = advance(p.axes[a]);
  return sections > 0 && sections < side;
}

const Sweeps<Slide>& sliding_sweeps(const Problem& p, int a) {
  return *with_reducer(p, [&]<class R>() {
    if (p.axes[a].kernel == 2) return &kSweeps<Unordered<R>, 1, 2>;
    return advance(p.axes[a]) == 1 ? &kSweeps<Unordered<R>, 1> : &kSweeps<Unordered<R>, 2>;
  });
}

void slide_box(const Job& job, Box<2> box, const Sweeps<Slide>& sweeps, int a) {
  const Axis& axis = job.problem.axes[a];
  const Loop<2> outputs = std::exchange(box.outputs[a], {});
  const Int phases = axis.dilation > axis.stride ? axis.dilation / axis.stride : 1;
  Slide slide{.input = job.input,
              .output = job.output,
              .scaling = scaling(job.problem, box.real_taps(), box.divisor()),
              .across = box.taps[3 - a].step[kLarge],
              .along = box.taps[a].step[kLarge],
              .output_step = outputs.step[kSmall] * phases};
  for (Int phase = 0; phase < phases && phase < outputs.count; ++phase) {
    slide.count = ceil_div(outputs.count - phase, phases);
    cover(sweeps, slide, along_memory(job.problem, box));
    box.origin = box.origin + outputs.step;
  }
}

constinit const Kernel kNhwc3x3{
    .name = "nhwc_3x3", .ops = kReductions, .supports = supports<3>, .prepare = prepare};
constinit const Kernel kNhwc2x2{
    .name = "nhwc_2x2", .ops = kReductions, .supports = supports<2>, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
