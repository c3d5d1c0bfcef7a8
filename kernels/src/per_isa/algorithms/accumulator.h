// Accumulators in memory, for windows too large to read a block of channels at a time: a few taps
// stream past all channels, then the next few.
#pragma once

#include "kernels/src/common/scaling.h"
#include "kernels/src/per_isa/simd/base.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// `rows` of `count` taps each, of `lanes` neighbouring windows. Steps are in bytes.
struct TapStream {
  In first;
  Int lanes, count, step;
  Int rows = 1, row_step = 0;
};

/// For `Accumulator::add`: no limit on the taps of one pass.
inline constexpr Int kOnePass = 1 << 20;

/// A window's first pass writes partials, and further ones add to them. Its only one writes
/// outputs.
enum class Pass { first, further, only };

/// The steps for one reducer. The buffers hold whole vectors; where the lanes do not divide, the
/// last vector overlaps the one before it in the tensor, but not in the buffer.
struct AccumulatorSteps {
  Int lanes, block, capacity;
  Int partial_bytes, total_bytes;  ///< Of one lane.
  void (*add)(const Scaling&, const TapStream&, Out to, Pass);
  /// Null if the partials hold the whole window.
  void (*flush)(In partials, Out totals, Int vectors, bool fresh);
  /// Merges lanes [half, 2 * half) of the totals into [0, half).
  void (*fold)(Out totals, Int half);
  /// After a fold, the totals lie lane for lane as the outputs do.
  void (*finish)(const Scaling&, In totals, Out output, Int lanes, bool folded);
  /// Gives every NaN among the outputs the same bits.
  void (*unify_nans)(Out output, Int lanes);
  void (*fill_neutral)(const Scaling&, Out elements, Int vectors);
};

const AccumulatorSteps& accumulator_steps(const Problem& p);

/// The sums of one window for `lanes` lanes, in a workspace.
class Accumulator {
 public:
  static Int bytes(const AccumulatorSteps& steps, Int lanes) {
    // One spare vector lets `fold` read whole registers.
    return (vectors(steps, lanes) + 1) * steps.lanes * (steps.partial_bytes + steps.total_bytes);
  }

  Accumulator(const AccumulatorSteps& steps, const Scaling& scaling, Int lanes, Out workspace)
      : steps_(steps),
        scaling_(scaling),
        lanes_(lanes),
        partials_(workspace),
        totals_(steps.flush == nullptr
                    ? workspace
                    : workspace + vectors(steps, lanes) * steps.lanes * steps.partial_bytes) {}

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
        if (pass.count * pass.rows > steps_.capacity - held_) flush();
        steps_.add(scaling_, pass, partials_, held_ == 0 ? Pass::first : Pass::further);
        held_ += pass.count * pass.rows;
      }
    }
  }

  /// Writes the results. Lanes that lie a multiple of `outputs` apart belong to one window; their
  /// number is a power of two.
  void finish(Out output, Int outputs) {
    if (steps_.flush != nullptr) flush();
    for (Int half = lanes_ / 2; half >= outputs; half /= 2) steps_.fold(totals_, half);
    steps_.finish(scaling_, totals_, output, outputs, outputs < lanes_);
  }

 private:
  static Int vectors(const AccumulatorSteps& steps, Int lanes) {
    return ceil_div(lanes, steps.lanes);
  }

  void flush() {
    steps_.flush(partials_, totals_, vectors(steps_, lanes_), !flushed_);
    flushed_ = true;
    held_ = 0;
  }

  const AccumulatorSteps& steps_;
  const Scaling& scaling_;
  Int lanes_;
  Out partials_, totals_;
  Int held_ = 0;
  bool flushed_ = false;
};

}  // namespace neonpool::detail::NEONPOOL_ISA
