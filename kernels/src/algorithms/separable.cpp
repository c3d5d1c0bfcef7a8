// Any plain pooling, in two passes. The first merges each window's rows into a buffer, and treats a
// whole row of pixels as one run of lanes, so it is as fast for one channel as for many. The second
// merges along the buffer's rows, where reading too far is harmless. A window of k by k taps costs
// 2k merges.
#include "algorithms/table.h"
#include "loops/accumulate.h"
#include "loops/taps.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

using Sweep = Sweeps<Taps>::Sweep;

/// Second-pass loops for one-element pixels that lie a small stride apart.
struct StridedSweeps {
  Sweep whole = nullptr, last = nullptr;
};

struct Passes {
  Int partial_bytes;
  Sweeps<Taps> down, along;
  Sweep down_short, along_short;
  StridedSweeps strided[3];  ///< Strides 2, 3 and 4.
};

template <class R, int S>
constexpr StridedSweeps strided_sweeps() {
  if constexpr (kGrowth<R> > 4) {
    return {};
  } else {
    return {sweep < SecondPass<R>, Strided<S, 1>, Packed<1>, S == 3 ? 3 : 4 >,
            sweep_listed<SecondPass<R>, Strided<S, 1>, Short>};
  }
}

template <class R>
constexpr Passes kPasses{sizeof(typename R::A),
                         kTapSweeps<FirstPass<R>, 1, 3>,
                         kTapSweeps<SecondPass<R>, 3>,
                         sweep_listed<FirstPass<R>, Short, Packed<1>>,
                         sweep_listed<SecondPass<R>, Packed<1>, Short>,
                         {strided_sweeps<R, 2>(), strided_sweeps<R, 3>(), strided_sweeps<R, 4>()}};

const Passes& passes_for(const Problem& p) {
  return *with_reducers(p, []<class R, class Whole>() { return &kPasses<Whole>; });
}

/// The buffer stays in the level-1 cache, unless a single window's row is longer.
constexpr Int kBufferBytes = 24 << 10;
/// The most that a pass reads or writes past the buffer's last row.
constexpr Int kSlack = 16 * kVectorBytes;

/// The most taps that either pass lists.
Int listed_taps(const Problem& p) {
  const auto real = [&](int a) {
    return p.axes[a].kernel < p.axes[a].extent ? p.axes[a].kernel : p.axes[a].extent;
  };
  return real(0) * real(1) > real(2) ? real(0) * real(1) : real(2);
}

class TilePasses {
 public:
  explicit TilePasses(const Job& job)
      : job_(job),
        p_(job.problem),
        passes_(passes_for(p_)),
        size_(p_.element_bytes()),
        vector_(lanes_of(p_)),
        pixel_(p_.layout == Layout::nhwc ? job.tile.channels.size() : 1),
        columns_(job.tile.spatial[2]),
        read_(input_range(p_.axes[2], columns_)),
        pitch_(read_.size() * pixel_ * passes_.partial_bytes),
        hops_(reinterpret_cast<Int*>(job.workspace)),
        buffer_(job.workspace + listed_taps(p_) * sizeof(Int)) {}

  void run() const {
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
    Nest<2> nest{box.origin, {}, {box.outputs[1], box.outputs[0]}};
    if (p_.layout == Layout::nchw) nest.loops[2] = box.channels;
    auto& [rows, second, third] = nest.loops;
    if (rows.absorb(second)) rows.absorb(third);
    if (third.count > rows.count) std::swap(rows, third);
    const Int batch = pitch_ < kBufferBytes ? kBufferBytes / pitch_ : 1;
    for_each_line(Walk<2>{box.origin, {}, second, third}, [&](Offsets<2> at) {
      for (Int y = 0; y < rows.count; y += batch, at = at + rows.step * batch) {
        const Int count = rows.count - y < batch ? rows.count - y : batch;
        first_pass(box, at[kLarge], {count, {{rows.step[kLarge], pitch_}}});
        second_pass(box, at[kSmall], {count, {{pitch_, rows.step[kSmall]}}});
      }
    });
  }

  void first_pass(const Box<2>& box, Int origin, const Loop<2>& rows) const {
    const Int step = p_.input.spatial[2] * size_;
    Taps taps{job_.input + origin + read_.begin * step, buffer_, scaling(p_, 1, 1)};
    list_taps(taps, {}, box.taps[0], box.taps[1], hops_);
    Loop<2> lanes{pixel_, {{size_, passes_.partial_bytes}}};
    Loop<2> pixels{read_.size(), {{step, pixel_ * passes_.partial_bytes}}};
    if (step == pixel_ * size_) lanes.absorb(pixels);
    if (lanes.count >= vector_)
      return cover(passes_.down, taps, Nest<2>{{}, lanes, {pixels, rows}});
    // Each store spills into the pixels after it, which are written later.
    passes_.down_short({{}, pixels, rows, {}, {}, lanes.count}, taps);
  }

  void second_pass(const Box<2>& box, Int origin, const Loop<2>& rows) const {
    const Axis& width = p_.axes[2];
    const Int pixel_bytes = pixel_ * passes_.partial_bytes, step = p_.output.spatial[2] * size_;
    for (Int o = columns_.begin; o < columns_.end;) {
      const auto [window, begin, length] = width.run(o, columns_.end);
      o += length;
      if (window.count == 0) continue;
      Taps taps{buffer_ + (window.first - read_.begin) * pixel_bytes,
                job_.output + origin + begin * step,
                scaling(p_, box.real_taps() * window.count, box.divisor() * window.divisor)};
      const Int dilation = window.count > 1 ? width.dilation : 1,
                stride = length > 1 ? width.stride : 1;
      list_taps(taps, {}, {}, {window.count, {{dilation * pixel_bytes, 0}}}, hops_);
      along_run(taps, {length, {{stride * pixel_bytes, step}}}, rows, stride, columns_.end - begin);
    }
  }

  /// `room` counts the pixels from the run's first to the end of the tile's row. Stores may spill
  /// into them, since runs are computed from left to right.
  void along_run(const Taps& taps, Loop<2> pixels, const Loop<2>& rows, Int stride,
                 Int room) const {
    Loop<2> lanes{pixel_, {{passes_.partial_bytes, size_}}};
    const bool gapless = pixels.step[kSmall] == pixel_ * size_;
    if (gapless && stride == 1) lanes.absorb(pixels);
    if (lanes.count >= vector_)
      return cover(passes_.along, taps, Nest<2>{{}, lanes, {pixels, rows}});

    Offsets<2> done;
    const auto walk = [&](Sweep sweep, Int count, Int each, Int short_lanes) {
      if (count == 0) return;
      const Loop<2> across{count, pixels.step * each};
      sweep({done,
             count > 1 ? across : rows,
             count > 1 ? rows : across,
             {},
             pixels.step,
             short_lanes},
            taps);
      done = done + across.step * count;
    };
    if (gapless && pixel_ == 1 && stride >= 2 && stride <= 4 &&
        passes_.strided[0].whole != nullptr) {
      const StridedSweeps& sweeps = passes_.strided[stride - 2];
      walk(sweeps.whole, pixels.count / vector_, vector_, 0);
      return walk(sweeps.last, pixels.count % vector_ != 0 ? 1 : 0, 0, pixels.count % vector_);
    }
    // One pixel to a vector.
    const Int block = passes_.along.block, spilling = room + 1 - ceil_div(vector_, pixel_);
    Int blocks = 0;
    if (gapless && passes_.along.spread != nullptr && spilling > 0) {
      blocks = (spilling < pixels.count ? spilling : pixels.count) / block;
    }
    walk(passes_.along.spread, blocks, block, 0);
    walk(passes_.along_short, pixels.count - blocks * block, 1, lanes.count);
  }

  const Job& job_;
  const Problem& p_;
  const Passes& passes_;
  Int size_, vector_;
  Int pixel_;  ///< Elements.
  Range columns_, read_;
  Int pitch_;
  Int* hops_;
  Out buffer_;
};

bool run(const Job& job) {
  TilePasses(job).run();
  return true;
}

Strategy prepare(const Problem& p) {
  const Int partial_bytes = passes_for(p).partial_bytes;
  Tiling tiling = default_tiling(p, 4 * lanes_of(p));
  if (p.layout == Layout::nhwc) tiling.channels.limit(256 / partial_bytes);
  const Int pixel = (p.layout == Layout::nhwc ? tiling.channels.longest() : 1) * partial_bytes;
  // Tiles of less than two windows' width would mostly repeat each other's first pass.
  const Int shortest =
      2 * (p.axes[2].reach() < p.axes[2].extent ? p.axes[2].reach() : p.axes[2].extent);
  tiling.spatial[2].granule = 1;
  tiling.spatial[2].limit(
      outputs_within(p.axes[2], kBufferBytes / pixel > shortest ? kBufferBytes / pixel : shortest));
  const Wide pitch = Wide{input_length(p.axes[2], tiling.spatial[2].longest())} * pixel;
  const Wide whole = Wide{p.axes[2].extent} * pixel * p.axes[1].out * p.axes[0].out *
                     (p.layout == Layout::nchw ? p.channels : 1);
  const Wide rows = pitch > kBufferBytes ? pitch : whole < kBufferBytes ? whole : kBufferBytes;
  const Wide bytes = Wide{listed_taps(p)} * sizeof(Int) + rows + kSlack;
  return {run, tiling, static_cast<std::size_t>(bytes < INT64_MAX ? bytes : INT64_MAX)};
}

/// Worth it where the two passes take well under half the merges of one.
bool overlaps_much(const Problem& p) {
  const Axis& width = p.axes[2];
  const Int down = p.axes[0].kernel * p.axes[1].kernel;
  return has_channel_vectors(p) && !width.adaptive && width.out >= 4 && fits_reducer(p) &&
         2 * (Wide{down} * width.stride + width.kernel + 2) < p.taps();
}

bool is_narrow(const Problem& p) { return p.indices == Indices::none && !has_channel_vectors(p); }

}  // namespace

constinit const Kernel kSeparable{"nhwc_separable", overlaps_much, prepare};
constinit const Kernel kRows{"rows", is_narrow, prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
