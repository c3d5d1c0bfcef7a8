#include "kernels/src/per_isa/algorithms/ladder_axis.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

class Climb {
 public:
  Climb(const LadderSteps& steps, bool may_overlap, const LadderAxis& work, LadderBuffers& buffers)
      : merge_(*steps.merge),
        partial_bytes_(steps.partial_bytes),
        may_overlap_(may_overlap),
        work_(work),
        axis_(work.axis),
        buffers_(buffers),
        reach_(work.reach),
        shortest_(axis_.adaptive ? ceil_div(axis_.extent, axis_.out) : axis_.kernel),
        tap_step_(axis_.kernel > 1 ? axis_.dilation * work.step : 0),
        lines_(work.each_line()) {}

  void run() {
    const Int count = work_.outputs.size();
    Loop<2> lanes{.count = work_.step / partial_bytes_,
                  .step = in_out(partial_bytes_, partial_bytes_)};
    Loop<2> windows{.count = count,
                    .step = in_out((count > 1 ? axis_.stride : 1) * work_.step, work_.result_step)};
    Loop<2> apart = windows;
    if (!axis_.adaptive && lanes.step * lanes.count == windows.step) lanes.absorb(apart);
    // Each adaptive window would take a call of its own, which one vector does not repay.
    const bool picks =
        lanes.count < merge_.lanes + (axis_.adaptive && shortest_ <= kMostTapsInAPass ? 1 : 0);
    picks ? merge_and_pick(windows) : merge_into_place(lanes, apart);
  }

 private:
  /// The last pass computes only the windows, and writes them where they belong.
  void merge_into_place(const Loop<2>& lanes, const Loop<2>& windows) {
    const Int travel = reach_.length / work_.outputs.size();
    const bool direct = shortest_ < kMostListedTaps && shortest_ / kMostTapsInAPass < travel;
    climb_to(direct ? 1 : rung_below(shortest_));
    std::swap(buffers_.taps, buffers_.spare);
    const Out results = work_.clear_results(buffers_.taps);
    if (!axis_.adaptive) {
      return cover(merge_, list(shortest_, results),
                   Nest<2>{.lanes = lanes, .loops = {windows, lines_}});
    }
    Int offset = 0;
    for_each_adaptive_window(axis_, work_.outputs, [&](Int first, Int count) {
      cover(merge_, list(count, results),
            Nest<2>{.origin = in_out((first - reach_.real.begin) * work_.step, offset),
                    .lanes = lanes,
                    .loops = {lines_}});
      offset += work_.result_step;
    });
  }

  /// For positions of at most a vector: a window starts at each, and those that are wanted are
  /// copied. Adaptive windows have one of two lengths.
  void merge_and_pick(const Loop<2>& windows) {
    climb_to(rung_below(shortest_));
    if (axis_.adaptive) pass(shortest_ + 1, buffers_.spare);
    pass(shortest_, buffers_.rung);
    if constexpr (kBuiltTypes != bits(Type::f32)) {
      if (work_.step == 1) return pick<1>(windows);
      if (work_.step == 2) return pick<2>(windows);
    }
    switch (work_.step) {
      case 4: return pick<4>(windows);
      case 8: return pick<8>(windows);
      default: return pick<0>(windows);
    }
  }

  /// For positions of kBytes, or with 0 of any size.
  template <int kBytes>
  NEONPOOL_FLATTEN void pick(const Loop<2>& windows) const {
    const Int step = work_.step, result_step = work_.result_step, shortest = shortest_;
    const auto copy = [=](In from, Out to, Loop<2> loop) {
      for (Int i = loop.count; i != 0; --i, from += loop.step[kLarge], to += loop.step[kSmall]) {
        if constexpr (kBytes > 0) std::memcpy(to, from, kBytes);
        if constexpr (kBytes == 0) copy_short(to, from, step);
      }
    };
    Out to = work_.clear_results(buffers_.taps);
    const In shorter = buffers_.rung, longer = buffers_.spare;
    Loop<2> inner = lines_, outer = windows;
    if (axis_.adaptive) {
      const Int start = reach_.real.begin;
      return for_each_adaptive_window(axis_, work_.outputs, [&](Int first, Int count) {
        copy((count == shortest ? shorter : longer) + (first - start) * step, to, inner);
        to += result_step;
      });
    }
    if (inner.count < outer.count) std::swap(inner, outer);
    for (Int i = 0; i < outer.count; ++i) {
      copy(shorter + i * outer.step[kLarge], to + i * outer.step[kSmall], inner);
    }
  }

  Int rung_below(Int length) const {
    if (length <= kMostTapsInAPass) return 1;
    return may_overlap_ ? ceil_div(length, 4) : length / 4;
  }

  [[gnu::noinline]] void climb_to(Int length) {
    if (length == 1) return;
    climb_to(rung_below(length));
    pass(length, buffers_.rung);
    rung_ = length;
  }

  /// Merges `length` taps at every position. It only reads ahead, so it may write over the rung.
  [[gnu::noinline]] void pass(Int length, Out to) {
    const Int block = merge_.block * kVectorBytes, pitch = lines_.step[kLarge];
    const Int unused = (length - 1) * tap_step_;
    // The last block of a line may spill into that line's unused end, but not into the next line.
    const Int lines = unused >= block ? lines_.count : 1;
    const Int bytes = lines_.count / lines * pitch - unused;
    if (bytes <= 0) return;
    merge_.blocks({.inner = {.count = ceil_div(bytes, block), .step = in_out(block, block)},
                   .middle = {.count = lines, .step = in_out(pitch, pitch)}},
                  list(length, to));
  }

  /// A window of `length` taps as pieces of the rung. What is left over is another piece that
  /// overlaps, or single taps.
  [[gnu::noinline]] Taps list(Int length, Out output) {
    const In pieces = rung_ == 1 ? singles_ : buffers_.rung;
    In last = pieces;
    Int count = 0, done = rung_;
    const auto add = [&](In tap) { hops_[count++] = tap - std::exchange(last, tap); };
    for (; done + rung_ <= length; done += rung_) add(pieces + done * tap_step_);
    if (may_overlap_ && done < length) add(pieces + (length - rung_) * tap_step_);
    for (; !may_overlap_ && done < length; ++done) add(singles_ + done * tap_step_);
    add(last);
    return {.input = pieces, .output = output, .count = count, .hops = hops_};
  }

  const Sweeps<Taps>& merge_;
  Int partial_bytes_;
  bool may_overlap_;
  const LadderAxis& work_;
  const Axis& axis_;
  LadderBuffers& buffers_;
  const Reach& reach_;
  Int shortest_;  ///< Of the windows.
  Int tap_step_;
  Loop<2> lines_;
  In singles_ = buffers_.taps;
  Int rung_ = 1;
  Int hops_[kMostListedTaps];
};

}  // namespace

void merge_windows(const LadderSteps& steps, bool may_overlap, const LadderAxis& work,
                   LadderBuffers& buffers) {
  Climb(steps, may_overlap, work, buffers).run();
}

}  // namespace neonpool::detail::NEONPOOL_ISA
