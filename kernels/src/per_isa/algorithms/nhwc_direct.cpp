// Channels last, any window of up to 256 taps: each output reads its taps, up to four vectors of
// channels at a time. Small windows are unrolled, with a pointer for each tap in a register.
// Pixels that fill no vector spill.
#include "kernels/src/per_isa/algorithms/costs.h"
#include "kernels/src/per_isa/algorithms/direct.h"
#include "kernels/src/per_isa/algorithms/picked.h"
#include "kernels/src/per_isa/algorithms/spilling.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {

namespace {

template <class R>
constexpr Sweeps<Taps> kSweeps = [] {
  using Block = Packed<block_for<R>(1)>;
  using Apart = Spread<block_for<R>(1)>;
  Sweeps<Taps> sweeps = kTapSweeps<R, false>;
  if constexpr (kFavoured<R>) {
    sweeps.blocks = sweep<R, Block, Block, 1, 2, 3, 4, 6, 8, 9>;
    sweeps.spread = sweep<R, Apart, Apart, 2, 4, 6, 9>;
  } else {
    sweeps.blocks = sweep<R, Block, Block, 2, 3, 4, 6, 9>;
    if constexpr (block_for<R>(1) > 1) sweeps.spread = sweep<R, Apart, Apart, 2, 4>;
  }
  if constexpr (block_for<R>(1) == 4 && kUnrolled<R>) {
    sweeps.shorter[0] = sweep<R, Packed<2>, Packed<2>, 4>;
    sweeps.shorter[1] = sweep<R, Packed<3>, Packed<3>, 4>;
  }
  return sweeps;
}();

/// For `together` lanes, which fill no vector.
template <class R>
Sweeps<Taps> short_sweeps(Int together) {
  const bool few = together <= kLanes<typename R::A>;
  return without_blocks(kLanes<typename R::T>, few ? sweep_listed<FewLanes<R>, Short, Short>
                                                   : sweep_listed<R, Short, Short>);
}

[[gnu::noinline]] void pool_listed(const Job& job, const Box<2>& box) {
  Int hops[kMostListedTaps];
  const Work<Taps, 2> work = direct_work(job, box, hops);
  cover_any(work.sweeps, work.pattern, work.nest);
}

[[gnu::cold]] bool supports(const Problem& p) {
  if (!is_plain(p, Layout::nhwc) || p.needs_totals || p.taps() > kMostListedTaps) return false;
  if (p.channels >= lanes_of(p)) return true;
  // Windows that can share a vector have kernels of their own.
  const Axis& width = p.axes[2];
  return (width.adaptive || width.stride > 1) && !picks(p) && is_cheapest(p, kNhwcDirect);
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  return with_joins(p, compute_directly, vector_tiling(p), has_whole_blocks(p));
}

}  // namespace

Work<Taps, 2> direct_work(const Job& job, const Box<2>& box, Int* hops) {
  const Problem& p = job.problem;
  Taps taps{.input = job.input,
            .output = job.output,
            .scaling = scaling(p, box.real_taps(), box.divisor())};
  list_taps(taps, box.taps[0], box.taps[1], box.taps[2], hops);
  Nest<2> nest = along_memory(p, box);
  if (nest.lanes.count < lanes_of(p)) simplify(nest);
  const Int together =
      nest.lanes.step == in_out(p.element_bytes, p.element_bytes) ? nest.lanes.count : 1;
  if (together >= lanes_of(p))
    return {*with_reducer(p, []<class R>() { return &kSweeps<Unordered<R>>; }), taps, nest};
  if constexpr (NEONPOOL_HAS_PICKED) {
    if (const Int pixels = picked_pixels(p, box); pixels > 1) {
      taps.readable = last_pickable(p, box);
      const auto picking = []<class R>() { return &sweep_picked<Unordered<R>>; };
      return {without_blocks(pixels, with_reducer(p, picking)), taps, along_pixels(p, box), true};
    }
  }
  if (together == 1 || (has_pixel_lanes(p) && together == pixel_elements(p) && p.op != Op::l2)) {
    const auto pixel = [&]<class R, int P>() {
      return together == 1 ? kPixelSweep<R, 1> : kPixelSweep<R, P>;
    };
    return {without_blocks(1, with_reducer_and_pixel(p, pixel)), taps,
            together == 1 ? along_longest(box) : along_pixels(p, box)};
  }
  taps.readable = readable_bytes(p);
  taps.span = span_of(box);
  return {with_reducer(p, [&]<class R>() { return short_sweeps<R>(together); }), taps, nest, true};
}

void pool_directly(const Job& job, const Box<2>& box) {
  if (box.channels.count * job.problem.element_bytes >= kVectorBytes) return pool_listed(job, box);
  spill_pixels<2>(job.problem, box, [&](const Box<2>& part) { pool_listed(job, part); });
}

bool compute_directly(const Job& job) {
  for_each_real_box(job, [&](const Box<2>& box) { pool_directly(job, box); });
  return true;
}

[[gnu::cold]] Strategy with_joins(const Problem& p, TileFunction compute, const Tiling& tiling,
                                  bool one_loop) {
  const bool keyed = p.op == Op::max && !native::has_float_max(Type::f32);
  const bool exact = keyed || (p.quantized && p.op != Op::l2);
  const auto& [depth, height, width] = tiling.spatial;
  const bool rows_fit = height.pieces < height.extent && tiling.channels.pieces == 1;
  const bool cut_rows = width.pieces > 1 && (one_loop || rows_fit);
  const bool small = wanted_parts(p) == 1 && p.tile_bytes == 0;
  const bool one_pass = one_loop && is_one_pass(p);
  return {.compute = compute,
          .tiling = tiling,
          .joins = one_pass || ((one_loop || exact) && (small || cut_rows)),
          .orders_nans = one_loop || keyed,
          .needs_cache = !one_pass};
}

constinit const Kernel kNhwcDirect{
    .name = "nhwc_direct", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
