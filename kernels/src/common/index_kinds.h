// Each kind of index, read and written four at a time as a position within its plane. A position
// fits a word, since all are of a pooling that could have flat indices.
#pragma once

#include <cstdint>
#include <utility>

#include "kernels/src/common/exact_divisor.h"
#include "kernels/src/common/index_runs.h"
#include "neonpool/indices.h"

namespace neonpool::detail {

inline constexpr int kWords = 4;
using Words [[gnu::vector_size(4 * kWords)]] = Word;
using Mask [[gnu::vector_size(4 * kWords)]] = std::int32_t;

/// What a kind of index counts from, for four outputs of a run.
struct Origin {
  Origin(Word first, Word step) : lanes(first + Words{0, 1, 2, 3} * step), step_(kWords * step) {}
  void advance() { lanes += step_; }

  Words lanes;

 private:
  Word step_;
};

/// Divides numbers below a limit. Others give any result.
class Divider {
 public:
  Divider(Int divisor, Int limit)
      : divisor_(static_cast<Word>(divisor)),
        inverse_(1 / static_cast<float>(divisor)),
        in_floats_(limit <= kExactInFloats) {}

  Words quotient(Words number) const {
    using Floats [[gnu::vector_size(4 * kWords)]] = float;
    if (!in_floats_) [[unlikely]]
      return number / divisor_;
    const Floats middle =
        __builtin_convertvector(Mask(number & (kExactInFloats - 1)), Floats) + 0.5F;
    return Words(__builtin_convertvector(middle * inverse_, Mask));
  }

  /// Leaves the quotient, and returns the remainder.
  Words take(Words& number) const {
    const Words whole = std::exchange(number, quotient(number));
    return whole - number * divisor_;
  }

 private:
  /// Up to here, two roundings move a quotient by less than the half that was added.
  static constexpr Word kExactInFloats = 1 << 21;
  Word divisor_;
  float inverse_;
  bool in_floats_;
};

/// Most factors are 1, and a branch costs less than a product.
inline Words times(Words x, Word factor) { return factor == 1 ? x : x * factor; }

/// What is no multiple gives more than any multiple does.
inline Words operator/(Words multiple, ExactDivisor divisor) {
  const Words product = times(multiple, divisor.inverse);
  return divisor.shift == 0 ? product : product >> divisor.shift | product << (32 - divisor.shift);
}

inline Int plane_size(const Problem& p) {
  return p.axes[0].extent * p.axes[1].extent * p.axes[2].extent;
}

/// `read` and `write` clear `valid` in the lanes that name no place of their kind.
class Flat {
 public:
  explicit Flat(const Problem& p)
      : plane_(plane_size(p)),
        channel_step_(p.flat.c),
        position_step_(p.flat.spatial[2]),
        lane_bits_(__builtin_ctz(channel_block(p.layout))),
        by_step_(position_step_) {}

  Origin origin(const Run& run) const {
    const Word block = run.channel >> lane_bits_;
    return {block * channel_step_ + run.channel - (block << lane_bits_), run.channel_step};
  }
  Words read(const Run& /*run*/, Words origin, Words index, Mask& valid) const {
    const Words position = (index - origin) / by_step_;
    valid &= position < plane_;
    return position;
  }
  Words write(const Run& /*run*/, Words origin, Words position, Mask& /*valid*/) const {
    return times(position, position_step_) + origin;
  }

 private:
  Word plane_, channel_step_, position_step_;
  int lane_bits_;
  ExactDivisor by_step_;
};

/// For the axes from kFirst on. Those before have one tap and one position.
template <int kFirst>
class InWindow {
 public:
  explicit InWindow(const Problem& p) : taps_(p.taps()), axes_{{{p, 0}, {p, 1}, {p, 2}}} {
    Word step = 1, passed = 0;
    for (int a = 2; a >= 0; step *= axes_[a--].extent) {
      axes_[a].gain = axes_[a].dilation * step - passed;
      passed = axes_[a].kernel * axes_[a].dilation * step;
    }
  }

  /// The column of the first real tap.
  static Origin origin(const Run& run) {
    return {static_cast<Word>(run.windows[2].first), run.column_step};
  }
  Words read(const Run& run, Words origin, Words index, Mask& valid) const {
    valid &= index < taps_;
    if (!run.whole) valid &= is_real(run, index);
    Words position = origin + corner(run) + times(index, axes_[2].gain);
#pragma GCC unroll 2
    for (int a = 2; a > kFirst; --a) {
      index = axes_[a].by_kernel.quotient(index);
      position += index * axes_[a - 1].gain;
    }
    return position;
  }
  Words write(const Run& run, Words origin, Words position, Mask& valid) const {
    Words index{};
    Word step = 1;
#pragma GCC unroll 3
    for (int a = 2; a >= kFirst; --a) {
      const Window& window = run.windows[a];
      const Words at = a > kFirst ? axes_[a].by_extent.take(position) : position;
      const Words tap = (a == 2 ? at - origin : at - Word(window.first)) / axes_[a].by_dilation;
      valid &= tap < static_cast<Word>(window.count);
      index += (tap + static_cast<Word>(window.skipped)) * step;
      step *= axes_[a].kernel;
    }
    return index;
  }

 private:
  Mask is_real(const Run& run, Words index) const {
    Mask real = ~Mask{};
#pragma GCC unroll 3
    for (int a = 2; a >= kFirst; --a) {
      const Words tap = a > kFirst ? axes_[a].by_kernel.take(index) : index;
      real &= tap - Word(run.windows[a].skipped) < Word(run.windows[a].count);
    }
    return real;
  }

  /// From the origin to tap 0, real or not.
  Word corner(const Run& run) const {
    Word position = 0;
#pragma GCC unroll 3
    for (int a = kFirst; a < 3; ++a) {
      const Window& window = run.windows[a];
      position = position * axes_[a].extent + (a < 2 ? window.first : 0) -
                 window.skipped * axes_[a].dilation;
    }
    return position;
  }

  struct Along {
    /// A dilation that steps over the input is never taken.
    Along(const Problem& p, int a)
        : extent(p.axes[a].extent),
          kernel(p.axes[a].kernel),
          dilation(p.axes[a].dilation < extent ? p.axes[a].dilation : 1),
          by_extent(extent, plane_size(p)),
          by_kernel(kernel, p.taps()),
          by_dilation(dilation) {}

    Word extent, kernel, dilation;
    /// What a tap of this axis adds to a position, beyond the taps of the next axis that it spans.
    Word gain = 0;
    Divider by_extent, by_kernel;
    ExactDivisor by_dilation;
  };

  Word taps_;
  std::array<Along, 3> axes_;
};

/// Other libraries' indices, less what `item_size` adds for the batch items before.
class Foreign {
 public:
  Foreign(const Problem& p, ForeignIndices kind)
      : plane_(plane_size(p)),
        channel_step_(kind == ForeignIndices::pytorch ? 0 : plane_),
        item_size_(p.channels * channel_step_),
        reversed_(kind == ForeignIndices::onnx_column_major),
        extents_{Word(p.axes[0].extent), Word(p.axes[1].extent), Word(p.axes[2].extent)},
        by_extent_{{{extents_[0], plane_}, {extents_[1], plane_}, {extents_[2], plane_}}} {}

  Int item_size() const { return item_size_; }

  Origin origin(const Run& run) const {
    return {run.channel * channel_step_, run.channel_step * channel_step_};
  }
  Words read(const Run& /*run*/, Words origin, Words index, Mask& valid) const {
    const Words position = index - origin;
    valid &= position < plane_;
    return reversed_ ? reverse(position, 0) : position;
  }
  Words write(const Run& /*run*/, Words origin, Words position, Mask& /*valid*/) const {
    return (reversed_ ? reverse(position, 2) : position) + origin;
  }

 private:
  /// Makes the axis that runs fastest the slowest.
  Words reverse(Words position, int fastest) const {
    const Words outer = by_extent_[fastest].take(position), middle = by_extent_[1].take(position);
    return (outer * extents_[1] + middle) * extents_[2 - fastest] + position;
  }

  Word plane_, channel_step_;
  Int item_size_;
  bool reversed_;
  std::array<Word, 3> extents_;
  std::array<Divider, 3> by_extent_;
};

}  // namespace neonpool::detail
