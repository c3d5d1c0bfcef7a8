// Any plain pooling, in two passes. The first merges each window's rows into a buffer, and treats a
// whole row of pixels as one line of lanes, so it is as fast for one channel as for many. The
// second merges along the buffer's rows, where reading too far is harmless. A window of k by k taps
// costs 2k merges.
#include "kernels/src/per_isa/algorithms/measures.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/picking.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

using Sweep = Sweeps<Taps>::Sweep;

struct Passes {
  Int partial_bytes;
  Sweeps<Taps> down, along;
  Sweep down_short;
  /// For a pixel whose partial results fill at most one of four registers. May be null.
  Sweep along_few;
  /// For one-element pixels at strides 2, 3 and 4. May be null.
  Sweep strided[3];
  /// For other small pixels at a stride. May be null.
  Sweep picked;
};

/// Without channels first, such pixels are rare.
template <class R, int S>
constexpr Sweep strided_sweep() {
  if constexpr (kTuning.unrolls && is_built(Layout::nchw) && sizeof(typename R::A) < 8)
    return sweep_listed<SecondPass<R>, Strided<S, 1>, Packed<1>>;
  return nullptr;
}

/// Only the first register of partial results.
struct FirstPartials : Access {
  template <class R>
  NEONPOOL_INLINE auto fetch(const R& /*reducer*/, In& from, Int step) const {
    return load_step<typename R::A, 1>(from, step);
  }
};

template <class R>
constexpr Sweep few_sweep() {
  if constexpr (kTuning.unrolls && kGrowth<R> > 2 && sizeof(typename R::A) < 8)
    return sweep_listed<FewLanes<R>, FirstPartials, Packed<1>>;
  return nullptr;
}

template <class R>
constexpr Sweep picked_sweep() {
  if constexpr (NEONPOOL_HAS_PICKED && kMergesElements<R>) return sweep_picked<R>;
  return nullptr;
}

template <class R>
constexpr Passes kPasses{
    .partial_bytes = sizeof(typename R::A),
    .down = kTapSweeps<FirstPass<R>, false, 2, 3>,
    .along = kTapSweeps<SecondPass<R>, true, 2, 3>,
    .down_short = sweep_listed<FirstPass<R>, Short, Packed<1>>,
    .along_few = few_sweep<R>(),
    .strided = {strided_sweep<R, 2>(), strided_sweep<R, 3>(), strided_sweep<R, 4>()},
    .picked = picked_sweep<R>(),
};

/// What counts against a reducer's capacity: all codes, but of floats only one chain of additions.
Int summed_taps(const Problem& p) {
  return p.quantized ? p.taps() : p.axes[0].kernel * p.axes[1].kernel + p.axes[2].kernel;
}

const Passes& passes_for(const Problem& p) {
  return *with_reducers(p, summed_taps(p), []<class R, class Whole>() { return &kPasses<Whole>; });
}

constexpr Int kBufferBytes = kTuning.separable_buffer_bytes;
/// The most that a pass reads or writes past the buffer's last row.
constexpr Int kSlack = 16 * kVectorBytes;

/// The most taps that either pass lists.
Int listed_taps(const Problem& p) {
  const auto taps = [&](int a) { return min(p.axes[a].kernel, p.axes[a].extent); };
  return max(taps(0) * taps(1), taps(2));
}

class TilePasses {
 public:
  explicit TilePasses(const Job& job)
      : job_(job),
        p_(job.problem),
        passes_(passes_for(p_)),
        size_(p_.element_bytes),
        vector_lanes_(lanes_of(p_)),
        pixel_(p_.layout == Layout::nhwc ? job.tile.channels.size() : 1),
        columns_(job.tile.spatial[2]),
        read_(input_range(p_.axes[2], columns_)),
        pitch_(read_.size() * pixel_ * passes_.partial_bytes),
        hops_(reinterpret_cast<Int*>(job.workspace)),
        staged_pitch_(pixel_ < vector_lanes_ ? columns_.size() * pixel_ * size_ + kVectorBytes : 0),
        held_rows_(pitch_ + staged_pitch_ < kBufferBytes
                       ? kBufferBytes / (pitch_ + staged_pitch_ + 1)
                       : 1),
        buffer_(job.workspace + listed_taps(p_) * sizeof(Int)) {}

  void compute() const {
    if (read_.size() <= 0) return;
    // To the boxes, the width is one column that starts at the first position read.
    Problem vertical = p_;
    vertical.axes[2] = {};
    Job column = job_;
    column.tile.spatial[2] = {0, 1};
    for_each_box<2>(column, vertical, [&](const Box<2>& box) {
      if (box.real_taps() > 0) pool_rows(box);
    });
  }

 private:
  void pool_rows(const Box<2>& box) const {
    Nest<2> nest{.origin = box.origin, .loops = {box.outputs[1], box.outputs[0]}};
    if (p_.layout == Layout::nchw) nest.loops[2] = box.channels;
    auto& [rows, second, third] = nest.loops;
    if (rows.absorb(second)) rows.absorb(third);
    if (second.count > rows.count) std::swap(rows, second);
    if (third.count > rows.count) std::swap(rows, third);
    Walk<2> planes{.origin = box.origin, .middle = second, .outer = third};
    for_each_line(planes, [&](Offsets<2> at) {
      for (Int y = 0; y < rows.count; y += held_rows_, at = at + rows.step * held_rows_) {
        const Int count = min(rows.count - y, held_rows_);
        const Int step = p_.output.spatial[2] * size_;
        const Out output = job_.output + at[kSmall] + columns_.begin * step;
        first_pass(box, at[kLarge], {.count = count, .step = in_out(rows.step[kLarge], pitch_)});
        if (staged_pitch_ == 0) {
          second_pass(box, output, step,
                      {.count = count, .step = in_out(pitch_, rows.step[kSmall])});
        } else {
          const Out staged = buffer_ + count * pitch_;
          second_pass(box, staged, pixel_ * size_,
                      {.count = count, .step = in_out(pitch_, staged_pitch_)});
          copy_out(staged, output,
                   {.count = count, .step = in_out(staged_pitch_, rows.step[kSmall])});
        }
      }
    });
  }

  void first_pass(const Box<2>& box, Int origin, const Loop<2>& rows) const {
    const Int step = p_.input.spatial[2] * size_;
    Taps taps{.input = job_.input + origin + read_.begin * step,
              .output = buffer_,
              .scaling = scaling(p_, 1, 1)};
    list_taps(taps, {}, box.taps[0], box.taps[1], hops_);
    Loop<2> lanes{.count = pixel_, .step = in_out(size_, passes_.partial_bytes)};
    Loop<2> pixels{.count = read_.size(), .step = in_out(step, pixel_ * passes_.partial_bytes)};
    if (step == pixel_ * size_) lanes.absorb(pixels);
    if (lanes.count >= vector_lanes_) {
      return cover(passes_.down, taps, Nest<2>{.lanes = lanes, .loops = {pixels, rows}});
    }
    // Each store spills into the pixels after it, which are written later.
    taps.readable = max(readable_bytes(p_) - (taps.input - job_.input), 0);
    passes_.down_short({.inner = pixels, .middle = rows, .lanes = lanes.count}, taps);
  }

  void second_pass(const Box<2>& box, Out output, Int step, const Loop<2>& rows) const {
    const Axis& width = p_.axes[2];
    const Int pixel_bytes = pixel_ * passes_.partial_bytes;
    for (Int o = columns_.begin; o < columns_.end;) {
      auto [window, begin, length] = width.series(o, columns_.end);
      // Runs of a longer period would spill over the windows between theirs.
      if (width.adaptive && width.period == 1) length = width.repeats(o, columns_.end);
      o += length;
      if (window.count == 0) continue;
      Taps taps{
          .input = buffer_ + (window.first - read_.begin) * pixel_bytes,
          .output = output + (begin - columns_.begin) * step,
          .scaling = scaling(p_, box.real_taps() * window.count, box.divisor() * window.divisor),
          .readable = rows.count * pitch_};
      const Int dilation = window.count > 1 ? width.dilation : 1,
                stride = length > 1 ? width.distance() : 1;
      list_taps(taps, {}, {}, {.count = window.count, .step = in_out(dilation * pixel_bytes, 0)},
                hops_);
      along_series(taps, {.count = length, .step = in_out(stride * pixel_bytes, step)}, rows,
                   stride);
    }
  }

  /// Pixels narrower than a vector are stored whole all the same. What spills lands on the pixels
  /// to the right, which come later, or on the padding of the staged row.
  void along_series(const Taps& taps, Loop<2> pixels, const Loop<2>& rows, Int stride) const {
    Loop<2> lanes{.count = pixel_, .step = in_out(passes_.partial_bytes, size_)};
    if (stride == 1 && pixels.step[kSmall] == pixel_ * size_) lanes.absorb(pixels);
    if (pixel_ == 1 && stride >= 2 && stride <= 4 && passes_.strided[stride - 2] != nullptr) {
      const Loop<2> across{.count = ceil_div(pixels.count, vector_lanes_),
                           .step = pixels.step * vector_lanes_};
      return passes_.strided[stride - 2]({.inner = across, .middle = rows}, taps);
    }
    if (stride > 1 && pixel_ < vector_lanes_ && passes_.picked != nullptr) {
      if (const Int picked = pickable_pixels(pixel_ * size_, pixels.step[kLarge]);
          picked >= kTuning.separable_least_picked)
        return cover_any(without_blocks(picked, passes_.picked), taps,
                         Nest<2>{.lanes = pixels, .loops = {rows}});
    }
    if (lanes.count * passes_.partial_bytes <= kVectorBytes && passes_.along_few != nullptr)
      return passes_.along_few({.inner = pixels, .middle = rows}, taps);
    if (lanes.count < vector_lanes_) lanes.count = vector_lanes_;
    cover(passes_.along, taps, Nest<2>{.lanes = lanes, .loops = {pixels, rows}});
  }

  void copy_out(In staged, Out output, const Loop<2>& rows) const {
    const Int pixel = pixel_ * size_, step = p_.output.spatial[2] * size_;
    const Int bytes = step == pixel ? columns_.size() * pixel : pixel;
    const Loop<2> pixels{.count = step == pixel ? 1 : columns_.size(), .step = in_out(pixel, step)};
    for_each_line(Walk<2>{.middle = rows, .outer = pixels}, [&](Offsets<2> at) {
      std::memcpy(output + at[kSmall], staged + at[kLarge], bytes);
    });
  }

  const Job& job_;
  const Problem& p_;
  const Passes& passes_;
  Int size_;  ///< Of an element.
  Int vector_lanes_;
  Int pixel_;             ///< Elements.
  Range columns_, read_;  ///< Of the output, and of the input.
  Int pitch_;             ///< Of the rows in the buffer.
  Int* hops_;
  /// Of the output rows in the workspace; 0 where pixels fill a vector and go straight out.
  Int staged_pitch_;
  Int held_rows_;  ///< The rows that the workspace holds.
  Out buffer_;
};

bool compute(const Job& job) {
  TilePasses(job).compute();
  return true;
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  const Int partial_bytes = passes_for(p).partial_bytes;
  Tiling tiling = vector_tiling(p);
  if (p.layout == Layout::nhwc) {
    tiling.channels.limit(kTuning.separable_pixel_bytes / partial_bytes);
  }
  const Int pixel = (p.layout == Layout::nhwc ? tiling.channels.longest() : 1) * partial_bytes;
  // Tiles of less than two windows' width would mostly repeat each other's first pass.
  const Int shortest = 2 * min(p.axes[2].reach(), p.axes[2].extent);
  const Int longest = max(kBufferBytes / pixel, shortest);
  tiling.spatial[2].granule = 1;
  tiling.spatial[2].limit(longest);
  tiling.spatial[2].limit(outputs_within(p.axes[2], longest));
  const Int columns = tiling.spatial[2].longest();
  const double pitch =
      real(input_length(p.axes[2], columns) + columns) * real(pixel) + kVectorBytes;
  const double whole =
      pitch * real(p.axes[1].out * p.axes[0].out * (p.layout == Layout::nchw ? p.channels : 1));
  double rows = whole < kBufferBytes ? whole : kBufferBytes;
  if (rows < pitch) rows = pitch;
  const double bytes = real(listed_taps(p)) * sizeof(Int) + rows + kSlack;
  return {.compute = compute,
          .tiling = tiling,
          .workspace = bytes < 0x1p53 ? static_cast<Int>(bytes) : INT64_MAX};
}

/// Worth it where the two passes take well under half the merges of one.
[[gnu::cold]] bool overlaps_much(const Problem& p) {
  const Axis& width = p.axes[2];
  const Int down = p.axes[0].kernel * p.axes[1].kernel;
  return has_small_sums(p) && !width.adaptive && width.out >= kTuning.separable_least_columns &&
         summed_taps(p) <= capacity_of(p) &&
         2 * (real(down) * real(width.stride) + real(width.kernel) + 2) < real(p.taps());
}

bool is_left_over(const Problem& p) {
  return p.indices == Indices::none && !(NEONPOOL_HAS_NHWC_DIRECT && has_channel_vectors(p));
}

}  // namespace

constinit const Kernel kSeparable{
    .name = "nhwc_separable", .ops = kReductions, .supports = overlaps_much, .prepare = prepare};
constinit const Kernel kRows{
    .name = "rows", .ops = kReductions, .supports = is_left_over, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
