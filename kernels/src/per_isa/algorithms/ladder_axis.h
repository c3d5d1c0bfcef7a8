// One axis of the ladder kernel: merges partials in the workspace into those of whole windows.
//
// A rung holds, at every position, the merge of so many neighbouring taps. Four neighbours of one
// rung make the next, so windows of k taps take log4(k) passes. A pass only shifts the buffer
// against itself, and so runs in whole vectors for any layout and width. No sum is ever subtracted.
#pragma once

#include "kernels/src/per_isa/algorithms/ladder_ends.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// The most that a pass reads or writes past the end of a buffer.
inline constexpr Int kLadderSlack = 8 * kVectorBytes;

/// Up to this many taps, one pass costs no more than two.
inline constexpr Int kMostTapsInAPass = 7;

/// The positions that some neighbouring windows span, with their padding and overhang.
struct Reach {
  Int length;
  Range real;  ///< In the input.
  Int margin;  ///< The positions before those.

  bool is_padded() const { return real.size() < length; }
};

/// A bound on the length for any `outputs` neighbouring windows. A scan needs no padding.
inline Int reach_length(const Axis& axis, Int outputs, bool scanned) {
  return axis.adaptive || scanned ? input_length(axis, outputs)
                                  : (outputs - 1) * axis.stride + axis.reach();
}

inline Reach reach_of(const Axis& axis, Range outputs, bool scanned) {
  const Range real = input_range(axis, outputs);
  if (axis.adaptive || scanned) return {.length = real.size(), .real = real, .margin = 0};
  return {.length = reach_length(axis, outputs.size(), false),
          .real = real,
          .margin = real.begin - (outputs.begin * axis.stride - axis.pad_begin)};
}

/// Calls `visit(first, count)` for the adaptive windows in turn, without a division for each.
template <class F>
NEONPOOL_INLINE void for_each_adaptive_window(const Axis& axis, Range outputs, F visit) {
  const Int out = axis.out, whole = axis.extent / out, part = axis.extent % out;
  Int first = axis.window(outputs.begin).first;
  // The product may wrap, but the difference is below `out`.
  auto rest = static_cast<Int>(static_cast<u64>(outputs.begin) * axis.extent -
                               static_cast<u64>(first) * out);
  for (Int left = outputs.size(); left != 0; --left) {
    rest += part;
    const Int carry = rest >= out ? 1 : 0;
    rest -= carry * out;
    visit(first, whole + carry + (rest != 0 ? 1 : 0));
    first += whole + carry;
  }
}

/// `lines` of partials, each the whole reach of the axis's `outputs`.
struct LadderAxis {
  const Axis& axis;
  Range outputs;
  Reach reach;
  Int lines;
  Int step;  ///< The bytes of one position.
  /// Where the results go in their buffer: the first, and from one to the next.
  Int result_offset, result_step;
  /// Called on that buffer before they are written, or null.
  void (*fill)(Out partials, Int bytes);

  /// Through the taps and the results.
  Loop<2> each_line() const {
    return {.count = lines, .step = in_out(reach.length * step, outputs.size() * result_step)};
  }
  /// Returns where the first result goes.
  Out clear_results(Out buffer) const {
    if (fill != nullptr) fill(buffer, lines * each_line().step[kSmall]);
    return buffer + result_offset;
  }
};

/// Three buffers of one size. A step takes its partials from the first, and leaves its results
/// there.
struct LadderBuffers {
  Out taps, rung, spare;
};

/// With `may_overlap`, merging a tap twice does no harm.
void merge_windows(const LadderSteps& steps, bool may_overlap, const LadderAxis& work,
                   LadderBuffers& buffers);

}  // namespace neonpool::detail::NEONPOOL_ISA
