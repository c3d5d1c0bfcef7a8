// The walk of the index converters over a pooling's outputs.
#pragma once

#include <optional>

#include "kernels/src/common/problem.h"

namespace neonpool::detail {

using Word = std::uint32_t;

/// Outputs that follow each other in memory. Their windows differ at most in where they start along
/// the width.
struct Run {
  Int item, first, length;
  std::array<Window, 3> windows;
  bool whole;    ///< Whether all taps of the windows are real.
  Word channel;  ///< Of the first output.
  /// What each output adds to the one before it.
  Word channel_step, column_step;
  /// There are so many such runs, `pitch` outputs apart. The windows of each lie this much further
  /// on.
  Int repeats, pitch, next_row, next_column;

  void advance() {
    --repeats;
    first += pitch;
    windows[1].first += next_row;
    windows[2].first += next_column;
  }
};

class RunConverter {
 public:
  /// Whether each index of the run and its repeats names a place.
  virtual bool check(const Run& run) const = 0;
  virtual void write(const Run& run) const = 0;

 protected:
  ~RunConverter() = default;
};

/// Writes all outputs, or else none and returns the first that is wrong. Without `windows`, those
/// of a run are not set, and it is as long as can be.
std::optional<Int> convert_runs(const Problem& p, bool windows, const RunConverter& converter);

}  // namespace neonpool::detail
