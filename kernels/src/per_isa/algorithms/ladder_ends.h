// The steps of the ladder kernel that depend on the type: from elements to partials, and back.
#pragma once

#include "kernels/src/common/exact_divisor.h"
#include "kernels/src/per_isa/loops/scan.h"
#include "kernels/src/per_isa/loops/taps.h"
#include "kernels/src/per_isa/loops/transpose.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// Lifting reads elements at kLarge, labelled kLabel, and writes partials at kSmall. Finishing
/// reads partials at kLarge and a word for each at kLabel: its divisor, or the label of its
/// window's start.
struct Ends {
  In from;
  Out to, indices;
  In words;
  ExactDivisor by_pixel{1};  ///< What is left of a label is a multiple of this.
  Scaling scaling;
  bool multiplies = false;  ///< Whether the scaling's factor can take the place of the divisors.
};

/// Whether a tile's outputs differ in their divisor, or in the label of their window's start.
bool has_own_words(const Problem& p, const Tile& tile);

/// The most that one turn of either reads of the words.
inline constexpr Int kBlockOfWords = 4 * 4 * kVectorBytes;

/// A build without channels first is spared that code.
inline constexpr bool kLadderTransposes = NEONPOOL_HAS_NCHW_PACKED;

struct LadderSteps {
  Int partial_bytes;
  Sweeps<Ends, 4> lift, finish;
  const Sweeps<Taps>* merge;
  const Sweeps<Scan>* scan;
  void (*pack)(In, Planes, Out), (*unpack)(In, Planes, Out);
  /// Writes up to four vectors too many.
  void (*fill_neutral)(Out partials, Int bytes);
};

const LadderSteps& ladder_steps(const Problem& p);

}  // namespace neonpool::detail::NEONPOOL_ISA
