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
  Int ahead = 0;  ///< How far beyond a tap to ask for memory.
};

/// No limit on the taps of one pass.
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
  /// Merges so many bytes of sums with others, for `count` pairs that lie twice as far apart as
  /// their results. It reads and writes whole vectors.
  using Merge = void (*)(Out to, In first, In second, Int bytes, Int count);
  Merge merge_partials, merge;
  /// Once folded in halves, the totals lie lane for lane as the outputs do.
  void (*finish)(const Scaling&, In totals, Out output, Int lanes, bool folded);
  void (*fill_neutral)(const Scaling&, Out elements, Int vectors);
};

const AccumulatorSteps& accumulator_steps(const Problem& p);

}  // namespace neonpool::detail::NEONPOOL_ISA
