// Max with indices, for every type, layout and window: it chooses the loops for each box.
#include "kernels/src/per_isa/algorithms/argmax.h"

#include "kernels/src/per_isa/algorithms/argmax_sweeps.h"
#include "kernels/src/per_isa/algorithms/spilling.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// The loops that a NaN can mislead, for one spacing of the lanes.
struct FastSweeps {
  Sweeps<IndexedTaps, 4> listed, two_by_two;
};

struct ArgmaxSweeps {
  FastSweeps packed, alternate;
  Sweeps<IndexedTaps, 4> runs;
  Sweeps<IndexedTaps, 4>::Sweep careful, gathered, narrow, lone;
  /// Optional. The last three are for 2x2.
  Sweeps<IndexedTaps, 4>::Sweep picked, picked_square, spilling, parted;
};

template <Type kType, Spacing kFrom, int U, int P = 1>
constexpr FastSweeps kFastSweeps = [] {
  constexpr int kWidth = kLanes<Element<kType>> / P;
  using Block = Argmax<kType, kFrom, U, P>;
  using One = Argmax<kType, kFrom, 1, P>;
  FastSweeps sweeps{
      .listed = {
          .lanes = kWidth, .block = U, .blocks = Block::sweep_listed, .single = One::sweep_listed}};
  sweeps.two_by_two = sweeps.listed;
  if constexpr (kUnrolled<Max<kType>>) {
    sweeps.two_by_two.blocks = Block::template sweep_2x2<>;
    sweeps.two_by_two.single = One::template sweep_2x2<>;
  }
  return sweeps;
}();

template <Type kType, int P>
constexpr ArgmaxSweeps kSweeps = [] {
  constexpr int kWidth = kLanes<Element<kType>>;
  constexpr int kBlock =
      kIsFallback<Max<kType>> ? 1 : min(block_for<Max<kType>>(2), kTuning.indexed_block_vectors);
  constexpr int kPackedBlock =
      element_size(kType) == 4 ? kTuning.indexed_word_block_vectors : kBlock;
  constexpr int kAlternateBlock = P == 1 ? kBlock : 1;
  ArgmaxSweeps sweeps{
      .packed = kFastSweeps<kType, Spacing::packed, kPackedBlock>,
      .alternate = kFastSweeps<kType, Spacing::alternate, kAlternateBlock, P>,
      .careful = Argmax<kType, Spacing::packed, 1>::template sweep_runs<true>,
      .gathered = Argmax<kType, Spacing::gathered, 1>::template sweep_runs<true>,
  };
  sweeps.runs = without_blocks(kWidth, sweeps.careful);
  if constexpr (kTuning.unrolls) {
    sweeps.runs.block = kPackedBlock;
    sweeps.runs.blocks = Argmax<kType, Spacing::packed, kPackedBlock>::template sweep_runs<false>;
    sweeps.narrow = Argmax<kType, Spacing::narrow, 1>::sweep_listed;
    sweeps.lone = Argmax<kType, Spacing::lone, 1>::sweep_listed;
    sweeps.picked = sweeps.picked_square = Argmax<kType, Spacing::picked, 1>::sweep_listed;
    if constexpr (kUnrolled<Max<kType>>)
      sweeps.picked_square = Argmax<kType, Spacing::picked, 1>::template sweep_2x2<>;
    // A narrower vector picks all pixels that fill only half of it.
    if constexpr (kPicksTwice && element_size(kType) == 1)
      sweeps.spilling = Argmax<kType, Spacing::spilling, 1>::template sweep_2x2<>;
    if constexpr (NEONPOOL_HAS_NHWC_RGB && kFavoured<Max<kType>>)
      sweeps.parted = Argmax<kType, Spacing::parted, 3>::template sweep_2x2<>;
  } else {
    sweeps.narrow = sweeps.lone = sweeps.gathered;
  }
  return sweeps;
}();

bool compute(const Job& job) { return pool_indexed_slabs(job, compute_argmax); }

[[gnu::cold]] bool supports(const Problem& p) { return p.indices != Indices::none; }

[[gnu::cold]] Strategy prepare(const Problem& p) {
  const bool few = has_few_windows(p);
  const bool one_pass =
      !few && has_whole_blocks(p, kTuning.indexed_word_block_vectors) && is_one_pass(p);
  return {.compute = compute,
          .tiling = few ? vector_tiling(p, lanes_of(p)) : vector_tiling(p),
          .joins = few || one_pass,
          .orders_nans = one_pass,
          .slabs = indexed_slabs(p)};
}

}  // namespace

Work<IndexedTaps, 4> argmax_work(const Job& job, Box<4> box, Int* hops) {
  const Problem& p = job.problem;
  const ArgmaxSweeps& sweeps = *with_type(p.type, [&]<Type kType>() {
    return with_pixel<Element<kType>>(p, []<int P>() { return &kSweeps<kType, P>; });
  });
  const Labels labels = label_taps(p, box);
  IndexedTaps pattern{.input = job.input,
                      .output = job.output,
                      .indices = job.output_indices,
                      .labels = labels,
                      .taps = {box.taps[0], box.taps[1], box.taps[2]},
                      .hops = hops};
  const Int size = p.element_bytes, pixel = pixel_elements(p) * size;
  Nest<4> nest = along_memory(p, box);
  if (nest.lanes.count < lanes_of(p)) simplify(nest);
  const Offsets<4> step = nest.lanes.step;
  const Int together =
      step[kLarge] == size && step[kSmall] == size && step[kIndex] == 4 ? nest.lanes.count : 1;
  const bool packed = together >= lanes_of(p);
  if (hops == nullptr || box.real_taps() > kMostNumberedTaps) {
    auto& [planes, rows, line] = pattern.taps;
    if (line.absorb(rows)) line.absorb(planes);
    if (!packed) return {without_blocks(lanes_of(p), sweeps.gathered), pattern, along_longest(box)};
    return {hops == nullptr ? without_blocks(lanes_of(p), sweeps.careful) : sweeps.runs, pattern,
            nest};
  }

  pattern.end = list_hops(box.taps[0], box.taps[1], box.taps[2], hops);
  // A border's two taps go as a square whose rows are the same. The upper one wins.
  if (box.taps[1].count == 1) pattern.taps[1].step = {};
  const bool two_by_two =
      box.taps[0].count == 1 && box.taps[1].count <= 2 && box.taps[2].count == 2;
  const bool half_spills = box.channels.count >= 2 * p.channels;
  if (two_by_two && half_spills && sweeps.spilling != nullptr)
    return {without_blocks(lanes_of(p), sweeps.spilling), pattern, nest};
  if (packed) return {two_by_two ? sweeps.packed.two_by_two : sweeps.packed.listed, pattern, nest};
  const Loop<4>& columns = box.outputs[2];
  const bool halves = columns.step[kLarge] == 2 * pixel && columns.step[kSmall] == pixel;
  const bool pairs = two_by_two && box.taps[2].step[kLarge] == pixel;
  if (halves && pairs && parts_channels(p) && columns.count >= lanes_of(p) &&
      sweeps.parted != nullptr)
    return {without_blocks(lanes_of(p), sweeps.parted), pattern, along_pixels(p, box)};
  if (halves && has_pixel_lanes(p) && columns.count >= pixel_lanes(p)) {
    return {pairs ? sweeps.alternate.two_by_two : sweeps.alternate.listed, pattern,
            along_pixels(p, box)};
  }
  if (const Int pixels = picked_pixels(p, box); pixels > 1) {
    pattern.readable = last_pickable(p, box);
    return {without_blocks(pixels, two_by_two ? sweeps.picked_square : sweeps.picked), pattern,
            along_pixels(p, box), true};
  }
  if (together == 1)
    return {without_blocks(kTuning.unrolls ? 1 : lanes_of(p), sweeps.lone), pattern,
            along_longest(box)};
  pattern.readable = readable_bytes(p);
  return {without_blocks(lanes_of(p), sweeps.narrow), pattern, nest, true};
}

void pool_with_indices(const Job& job, const Box<4>& box) {
  bool met_nan = false;
  const auto pool = [&](const Box<4>& part, Int* hops) {
    Work<IndexedTaps, 4> work = argmax_work(job, part, hops);
    work.pattern.met_nan = &met_nan;
    cover_any(work.sweeps, work.pattern, work.nest);
  };
  Int hops[kMostNumberedTaps];
  spill_pixels<4>(job.problem, box, [&](const Box<4>& part) { pool(part, hops); });
  if (met_nan) pool(box, nullptr);
}

bool compute_argmax(const Job& job) {
  for_each_real_box<4>(job, [&](const Box<4>& box) { pool_with_indices(job, box); });
  return true;
}

constinit const Kernel kArgmax{
    .name = "argmax", .ops = {Op::max}, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
