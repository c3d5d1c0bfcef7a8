#include "kernels/src/per_isa/algorithms/long_window.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// A vector's lanes are a power of two.
Int vectors(const AccumulatorSteps& steps, Int lanes) {
  return (lanes + steps.lanes - 1) >> __builtin_ctzll(steps.lanes);
}

Int total_bytes(const AccumulatorSteps& steps, Int lanes) {
  return vectors(steps, lanes) * steps.lanes * steps.total_bytes;
}

/// The sums of a call's windows, in two buffers of a workspace. Taps are added to the front one and
/// flushed to the back one. Folding then goes to and fro.
class Accumulator {
 public:
  /// One spare vector lets `totals` read whole registers.
  static Int bytes(const AccumulatorSteps& steps, Int lanes) {
    return 2 * total_bytes(steps, lanes + steps.lanes);
  }

  Accumulator(const AccumulatorSteps& steps, const Scaling& scaling, const LongWindow& window,
              Out workspace)
      : steps_(steps),
        scaling_(scaling),
        window_(window),
        front_(workspace),
        back_(workspace + bytes(steps, window.count * window.taps.lanes) / 2) {}

  /// Adds the taps, at most `group` of them in one pass over the lanes.
  void add(TapStream taps, Int group) {
    // The last two groups are even.
    const auto next = [](Int left, Int most) {
      return left <= most ? left : min((left + 1) / 2, most);
    };
    const Int count = taps.count;
    for (Int rows = taps.rows; rows > 0;
         rows -= taps.rows, taps.first += taps.rows * taps.row_step) {
      const Int whole_rows =
          rows == 1 ? 1 : min(next(rows, group / count), steps_.capacity / count);
      taps.rows = max(whole_rows, 1);
      TapStream pass = taps;
      for (Int left = count; left > 0; left -= pass.count, pass.first += pass.count * pass.step) {
        pass.count = min(next(left, group), steps_.capacity);
        if (kTuning.prefetches && window_.prefetches) {
          pass.ahead = left > pass.count ? pass.count * pass.step
                                         : taps.first + taps.rows * taps.row_step - pass.first;
        }
        add_pass(pass, window_.gap);
      }
    }
  }

  void add_pass(TapStream taps, Int gap) {
    if (taps.count * taps.rows > steps_.capacity - held_) flush(taps.lanes);
    const Pass pass = held_ == 0 ? Pass::first : Pass::further;
    held_ += taps.count * taps.rows;
    for (Int i = 0; i < window_.count; ++i, taps.first += gap)
      steps_.add(scaling_, taps, front_ + i * taps.lanes * steps_.partial_bytes, pass);
  }

  /// Folds the lanes of each window in halves, until they are its outputs. Partials are narrower
  /// than totals, so they go first while they have room.
  Out totals() {
    Int lanes = window_.taps.lanes;
    const auto can_fold = [&] { return lanes / 2 >= window_.outputs; };
    const auto fold = [&](AccumulatorSteps::Merge merge, Int lane_bytes) {
      lanes /= 2;
      const Int bytes = lanes * lane_bytes;
      merge(back_, front_, front_ + bytes, bytes, window_.count);
      std::swap(front_, back_);
    };
    if (steps_.flush != nullptr) {
      for (; can_fold() && !flushed_ && 2 * held_ <= steps_.capacity; held_ *= 2)
        fold(steps_.merge_partials, steps_.partial_bytes);
      flush(lanes);
      std::swap(front_, back_);
    }
    while (can_fold()) fold(steps_.merge, steps_.total_bytes);
    return front_;
  }

 private:
  void flush(Int lanes) {
    steps_.flush(front_, back_, vectors(steps_, window_.count * lanes), !flushed_);
    flushed_ = true;
    held_ = 0;
  }

  const AccumulatorSteps& steps_;
  const Scaling& scaling_;
  const LongWindow& window_;
  Out front_, back_;
  Int held_ = 0;
  bool flushed_ = false;
};

/// Returns the totals, which lie in the workspace.
[[gnu::noinline]] Out sum_slab(const AccumulatorSteps& steps, const Scaling& scaling,
                               const LongWindow& window, Range slab, Out workspace) {
  TapStream taps = window.taps;
  taps.first += slab.begin * taps.step;
  taps.count = slab.size();
  Accumulator sums(steps, scaling, window, workspace);
  for (Int z = 0; z < window.planes; ++z, taps.first += window.plane_step)
    sums.add(taps, window.group);
  if (window.last != nullptr && slab.end == window.taps.count)
    sums.add_pass({.first = window.last, .lanes = taps.lanes, .count = 1}, taps.step);
  return sums.totals();
}

}  // namespace

void pool_long_window(const Job& job, const AccumulatorSteps& steps, const Scaling& scaling,
                      const LongWindow& window, Out workspace, Out output) {
  const Out totals = sum_slabs(
      job, window.taps.count, total_bytes(steps, window.outputs), [&](Range slab, bool first) {
        const Int skipped = first ? 0 : Accumulator::bytes(steps, window.taps.lanes);
        return sum_slab(steps, scaling, window, slab, workspace + skipped);
      });
  if (totals == nullptr) return;
  steps.finish(scaling, totals, output, window.count * window.outputs,
               window.outputs < window.taps.lanes);
}

[[gnu::cold]] void reserve_for_long_windows(const Problem& p, Int lanes, Strategy& strategy) {
  const AccumulatorSteps& steps = accumulator_steps(p);
  Slabs& slabs = strategy.slabs;
  slabs.bytes = total_bytes(steps, slabs.tiling.channels.longest());
  strategy.workspace += min(slabs_alone(p, slabs), 2) * Accumulator::bytes(steps, lanes);
}

}  // namespace neonpool::detail::NEONPOOL_ISA
