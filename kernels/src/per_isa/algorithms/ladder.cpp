// Any pooling, indices included, at a cost that hardly depends on the window, the layout or the
// channels. A tile's input becomes partials in the workspace, with neutral ones for the padding.
// One axis after another is merged into windows there, and the last results become outputs.
#include "kernels/src/per_isa/algorithms/costs.h"
#include "kernels/src/per_isa/algorithms/ladder_axis.h"
#include "kernels/src/per_isa/algorithms/ladder_ends.h"
#include "kernels/src/per_isa/algorithms/ladder_scan.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/partials.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// Below this many taps, a sum of codes is exact in a float, and a sum of squares fits 31 bits.
constexpr Int kMostCodeTaps = kSquareSumTaps;
/// Windows that need larger buffers are left to other kernels. Divisors then are exact floats, too.
constexpr double kLargestBuffer = 8 << 20;

/// What a step along an axis adds to a label. Within any one window, a kernel label then exceeds
/// that of the window's start by the kernel index times `pixel`. Its channels count up, as flat
/// labels do.
Int label_step(const Problem& p, int a, Int pixel) {
  if (p.indices != Indices::kernel) return p.indices == Indices::flat ? p.flat.spatial[a] : 0;
  if (p.axes[a].kernel == 1) return 0;
  return pixel * (a < 2 ? p.axes[2].kernel : 1) * (a < 1 ? p.axes[1].kernel : 1);
}

/// Whether a factor divides sums of bytes exactly.
bool has_exact_factor(const Scaling& s) {
  return s.division != Division::corrected && max(s.divisor, s.real_taps) <= kByteDivisor;
}

class Ladder {
 public:
  explicit Ladder(const Job& job)
      : job_(job),
        p_(job.problem),
        steps_(ladder_steps(p_)),
        first_(first_axis(p_)),
        channels_(job.tile.channels),
        pixel_(p_.layout == Layout::nhwc ? channels_.size() : 1),
        quarter_bytes_((job.strategy.workspace - suffix_room(p_)) / 4),
        buffers_{.taps = quarter(0), .rung = quarter(1), .spare = quarter(2)},
        ends_{.scaling = scaling(p_, p_.taps(), p_.taps())} {
    for (int a = 0; a < 3; ++a) {
      scanned_[a] = scanning(p_, a) != Scanning::none;
      reaches_[a] = reach_of(p_.axes[a], job.tile.spatial[a], scanned_[a]);
    }
  }

  void compute() {
    for (const Reach& reach : reaches_) {
      if (reach.real.size() <= 0) return;
    }
    lift();
    Int lines = channels_.size() / pixel_;
    for (int a = 0; a < 3; lines *= outputs(a++)) {
      if (a >= first_) merge(a, lines);
    }
    finish();
  }

 private:
  /// Three buffers and the words. The suffixes of a scan come after them.
  Out quarter(int i) const { return job_.workspace + i * quarter_bytes_; }
  Int outputs(int a) const { return job_.tile.spatial[a].size(); }

  bool numbers_channels() const { return p_.indices == Indices::kernel && pixel_ > 1; }

  /// The bytes of one position of an axis, while those inside it are as in the input.
  Int position_bytes(int a) const {
    return a == 2 ? pixel_ * steps_.partial_bytes
                  : position_bytes(a + 1) * reaches_[a + 1].real.size();
  }

  [[gnu::noinline]] Nest<4> nest(Offsets<4> origin, const Loop<4>& channels,
                                 const Loop<4> (&spatial)[3]) const {
    Box<4> box{
        .origin = origin, .channels = channels, .outputs = {spatial[0], spatial[1], spatial[2]}};
    Nest<4> nest = along_memory(p_, box);
    simplify(nest);
    return nest;
  }

  void lift() {
    const Int size = p_.element_bytes, flat = p_.indices == Indices::flat ? p_.flat.c : 0;
    const Int label = numbers_channels() ? 1 : flat;
    Offsets<4> origin{
        {channels_.begin * p_.input.c * size, 0, 0, channels_.begin * flat + job_.first_label}};
    Loop<4> spatial[3];
    Int bytes = pixel_ * steps_.partial_bytes;
    for (int a = 2; a >= 0; --a) {
      const Reach& reach = reaches_[a];
      const Int step = p_.input.spatial[a] * size, start = reach.real.begin;
      spatial[a] = {.count = reach.real.size(),
                    .step = {{step, bytes, 0, label_step(p_, a, pixel_)}}};
      origin = origin + Offsets<4>{{start * step, a == first_ ? reach.margin * bytes : 0, 0,
                                    start * label_step(p_, a, pixel_)}};
      bytes *= a == first_ ? reach.length : reach.real.size();
    }
    if (reaches_[first_].is_padded())
      steps_.fill_neutral(buffers_.taps, channels_.size() / pixel_ * bytes);
    const Loop<4> channels{
        .count = channels_.size(),
        .step = {{p_.input.c * size, p_.layout == Layout::nhwc ? steps_.partial_bytes : bytes, 0,
                  label}}};
    ends_.from = job_.input;
    ends_.to = buffers_.taps;
    cover_any(steps_.lift, ends_, nest(origin, channels, spatial));
  }

  /// The results get the margins of the next axis.
  void merge(int a, Int lines) {
    LadderAxis work{.axis = p_.axes[a],
                    .outputs = job_.tile.spatial[a],
                    .reach = reaches_[a],
                    .lines = lines,
                    .step = position_bytes(a),
                    .result_step = position_bytes(a)};
    if (a < 2 && reaches_[a + 1].is_padded()) {
      work.result_offset = reaches_[a + 1].margin * position_bytes(a + 1);
      work.result_step = reaches_[a + 1].length * position_bytes(a + 1);
      work.fill = steps_.fill_neutral;
    }
    scanned_[a] ? scan_windows(steps_, work, buffers_, quarter(3), quarter(4))
                : merge_windows(steps_, p_.op == Op::max, work, buffers_);
  }

  void finish() {
    const Int size = p_.element_bytes, partial = steps_.partial_bytes;
    const Int word = has_own_words(p_, job_.tile) ? 4 : 0,
              index = p_.indices != Indices::none ? 4 : 0;
    Offsets<4> origin{
        {0, channels_.begin * p_.output.c * size, channels_.begin * p_.index.c * index, 0}};
    Loop<4> spatial[3];
    Int count = pixel_;
    for (int a = 2; a >= 0; count *= outputs(a--)) {
      const Offsets<4> step{{0, p_.output.spatial[a] * size, p_.index.spatial[a] * index, 0}};
      spatial[a] = {.count = outputs(a), .step = step + Offsets<4>{{partial, 0, 0, word}} * count};
      origin = origin + step * job_.tile.spatial[a].begin;
    }
    const bool nhwc = p_.layout == Layout::nhwc;
    const Loop<4> channels{.count = channels_.size(),
                           .step = {{nhwc ? partial : count * partial, p_.output.c * size,
                                     p_.index.c * index, nhwc ? word : 0}}};
    ends_.from = buffers_.taps;
    ends_.to = job_.output;
    ends_.indices = job_.output_indices;
    ends_.words = quarter(3);
    ends_.multiplies = word == 0 && (!p_.quantized || has_exact_factor(ends_.scaling));
    ends_.by_pixel = ExactDivisor(numbers_channels() ? pixel_ : 1);
    word > 0
        ? write_words()
        : fill_words(quarter(3), kBlockOfWords / 4, p_.op == Op::max ? 0 : ends_.scaling.divisor);
    cover_any(steps_.finish, ends_, nest(origin, channels, spatial));
  }

  /// Each word is `step` more than the last. Writes up to a vector too many.
  NEONPOOL_INLINE static void fill_words(Out to, Int count, u32 first, u32 step = 0) {
    Vecs<u32, 1> words = iota<u32>() * splat<u32>(step) + splat<u32>(first);
    for (Int i = 0; i < count; i += kLanes<u32>, words = words + splat<u32>(kLanes<u32> * step))
      store(to + 4 * i, words);
  }

  /// Calls `visit(word, outputs)` for the outputs of an axis, with its share of their words.
  template <class F>
  NEONPOOL_INLINE void for_each_word(int a, F visit) const {
    const Axis& axis = p_.axes[a];
    const Range range = job_.tile.spatial[a];
    if (kBuiltIndices && p_.op == Op::max) {
      const Int step = label_step(p_, a, pixel_);
      for (Int o = range.begin; o < range.end; ++o) {
        visit(static_cast<u32>(o * axis.stride - axis.pad_begin) * static_cast<u32>(step), 1);
      }
    } else if (axis.adaptive) {
      for_each_adaptive_window(axis, range, [&](Int /*first*/, Int count) { visit(count, 1); });
    } else {
      for (Int o = range.begin; o < range.end;) {
        const Series series = axis.series(o, range.end);
        visit(series.window.divisor, series.length);
        o += series.length;
      }
    }
  }

  /// The shares of a divisor multiply, and those of a label add up.
  NEONPOOL_FLATTEN void write_words() const {
    const Int pixel = pixel_;
    const u32 step = numbers_channels() ? 1 : 0;
    Out to = buffers_.spare;
    for_each_word(2, [&](u32 word, Int count) {
      fill_words(to, count * pixel, word, step);
      to += 4 * count * pixel;
    });
    const Int row = to - buffers_.spare;
    const bool deep = first_ == 0 || outputs(0) > 1;
    repeat_words(1, buffers_.spare, row, deep ? buffers_.rung : quarter(3));
    if (deep) repeat_words(0, buffers_.rung, row * outputs(1), quarter(3));
  }

  /// Writes the words of the axes inside `a` once for each of its outputs, with that one's share.
  [[gnu::noinline]] NEONPOOL_FLATTEN void repeat_words(int a, In from, Int bytes, Out to) const {
    for_each_word(a, [&](u32 word, Int count) {
      Vecs<u32, 1> factor = splat<u32>(p_.op == Op::max ? 1 : word),
                   term = splat<u32>(p_.op == Op::max ? word : 0);
      for (; count > 0; --count, to += bytes) {
        for (Int i = 0; i < bytes; i += kVectorBytes)
          store(to + i, load<u32, 1>(from + i) * factor + term);
      }
    });
  }

  const Job& job_;
  const Problem& p_;
  const LadderSteps& steps_;
  int first_;
  Range channels_;
  Int pixel_;  ///< Elements.
  Int quarter_bytes_;
  bool scanned_[3];
  Reach reaches_[3];
  LadderBuffers buffers_;
  Ends ends_;
};

bool compute(const Job& job) {
  Ladder(job).compute();
  return true;
}

/// The partials of a tile at their most.
double partials_of(const Problem& p, const Tiling& tiling) {
  auto count = real(tiling.channels.longest());
  for (int a = 0; a < 3; ++a) {
    const Int outputs = tiling.spatial[a].longest();
    count *= real(max(reach_length(p.axes[a], outputs, scanning(p, a) != Scanning::none), outputs));
  }
  return count;
}

/// Halves tiles until they fit their buffers, or until they would mostly repeat each other's work.
[[gnu::cold]] Tiling fitting_tiles(const Problem& p) {
  const Int budget = buffer_budget(p, kTuning.ladder_buffer_bytes) / ladder_steps(p).partial_bytes;
  Tiling tiling = whole_item(p);
  const auto halve = [&](Cut& cut, Int shortest) {
    while (partials_of(p, tiling) > real(budget) &&
           cut.longest() >= 2 * max(shortest, cut.granule)) {
      cut.split(2 * cut.pieces);
    }
  };
  const bool nhwc = p.layout == Layout::nhwc;
  if (nhwc) tiling.channels.granule = min(p.channels, lanes_of(p));
  keep_scans_wide(p, tiling);
  // Where windows do not overlap, cutting their axis costs nothing, and keeps pixels whole.
  const auto shared = [&](int a) {
    return p.axes[a].adaptive ? 0 : p.axes[a].reach() / p.axes[a].stride - 1;
  };
  if (!nhwc) halve(tiling.channels, 1);
  for (int a = 0; a < 2; ++a) halve(tiling.spatial[a], 8 * shared(a));
  halve(tiling.channels, kCacheLineBytes / p.element_bytes);
  for (int a = 0; a < 3; ++a) halve(tiling.spatial[a], 2 * shared(a));
  halve(tiling.channels, 1);
  return tiling;
}

double doubt(const Problem& p) {
  if (!has_channel_vectors(p)) return 1;
  const Axis& width = p.axes[2];
  const bool strided =
      !width.adaptive && width.stride > 1 && width.stride >= ceil_div(width.kernel, 3);
  return strided ? kTuning.ladder_strided_doubt : kTuning.ladder_doubt;
}

[[gnu::cold]] bool supports(const Problem& p) {
  double highest_label = 0;
  if (p.indices == Indices::flat) highest_label = real(p.flat.n);
  if (p.indices == Indices::kernel) highest_label = real(p.channels);
  const double pixel = real(pixel_elements(p));
  for (int a = 0; a < 3 && p.indices == Indices::kernel; ++a) {
    if (p.axes[a].dilation > 1) return false;
    highest_label += real(p.axes[a].extent) * real(label_step(p, a, 1)) * pixel;
  }
  return highest_label < real((Int{1} << label_bits(p.element_bytes)) - 1) &&
         (p.op == Op::max || !p.quantized || p.taps() <= kMostCodeTaps) && !p.needs_totals &&
         is_cheapest(p, kLadder, doubt(p)) &&
         partials_of(p, fitting_tiles(p)) * real(ladder_steps(p).partial_bytes) <= kLargestBuffer;
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  const Tiling tiling = fitting_tiles(p);
  const Int bytes = static_cast<Int>(partials_of(p, tiling)) * ladder_steps(p).partial_bytes;
  const Int vectors = ceil_div(bytes + max(kLadderSlack, kBlockOfWords), kVectorBytes);
  return {.compute = compute,
          .tiling = tiling,
          .workspace = 4 * vectors * kVectorBytes + suffix_room(p)};
}

}  // namespace

constinit const Kernel kLadder{
    .name = "ladder", .ops = kReductions, .supports = supports, .prepare = prepare, .rigid = true};

}  // namespace neonpool::detail::NEONPOOL_ISA
