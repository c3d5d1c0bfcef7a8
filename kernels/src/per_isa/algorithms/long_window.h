// Long windows, one or a few at a time, through accumulators in memory.
#pragma once

#include "kernels/src/per_isa/algorithms/slabs.h"

namespace neonpool::detail::NEONPOOL_ISA {

struct LongWindow {
  /// Lanes that lie a multiple of `outputs` apart belong to one output.
  TapStream taps;
  Int outputs;
  Int group;                ///< The most taps in one pass over the lanes.
  bool prefetches = false;  ///< Whether each pass asks for the taps of the next.
  Int planes = 1, plane_step = 0;
  /// So many such windows lie `gap` apart, and their outputs follow one another. If there are
  /// several, the lanes are whole vectors.
  Int count = 1, gap = 0;
  In last = nullptr;  ///< If not null, one more tap for each window, side by side.
};

/// Cuts the taps of each line into the strategy's slabs.
void pool_long_window(const Job& job, const AccumulatorSteps& steps, const Scaling& scaling,
                      const LongWindow& window, Out workspace, Out output);

/// Completes a strategy that has its slabs, for at most these lanes in all windows of a call.
void reserve_for_long_windows(const Problem& p, Int lanes, Strategy& strategy);

}  // namespace neonpool::detail::NEONPOOL_ISA
