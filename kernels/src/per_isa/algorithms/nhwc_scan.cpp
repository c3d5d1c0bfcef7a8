// Channels last, large max windows at stride 1: one scan down the columns, straight from the input,
// and one along the rows, straight to the output.
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/scan.h"
#include "kernels/src/per_isa/loops/taps.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

constexpr int kBlock = kTuning.scan_block_vectors;

/// For windows of five taps, as in YOLO's pyramids, the taps stay in registers. Each pair of
/// them is merged once, and serves four windows. Padding repeats the edge.
template <class R, template <int> class Block, int U>
class FiveTaps {
 public:
  NEONPOOL_FLATTEN static void sweep(const Walk<2>& walk, const Scan& scan) {
    FiveTaps line(walk, scan);
    Loop<2> inner = walk.inner;
    const In first = scan.input + max(scan.start, 0) * scan.input_step;
    for_each_line(walk, [&](Offsets<2> at) {
      for (Int i = inner.count; i != 0; --i, at = at + inner.step)
        line.pool(scan, first + at[kLarge], scan.output + at[kSmall]);
    });
  }

 private:
  using Partials = Vecs<typename R::A, U>;

  NEONPOOL_INLINE FiveTaps(const Walk<2>& walk, const Scan& scan)
      : from_(singly(access<Block<U>>(walk, kLarge))),
        to_(access<Block<U>>(walk, kSmall)),
        input_step_(scan.input_step),
        output_step_(scan.output_step),
        next_line_(walk.inner.step[kLarge]),
        at_end_(scan.start + scan.count + 5 - scan.extent) {}

  NEONPOOL_INLINE void pool(const Scan& scan, In tap, Out out) {
    const u64 start = scan.start, last = scan.extent - 1;
    Partials a = fetch(tap, start < last), pair = fetch(tap, start + 1 < last);
    Partials b = fetch(tap, start + 2 < last), odd = fetch(tap, start + 3 < last), other = b;
    pair = R::merge(pair, b);
    Int left = scan.count;
    while (emit_two(tap, out, left, odd, a, pair, other) &&
           emit_two(tap, out, left, odd, b, other, pair)) {
    }
  }

  NEONPOOL_INLINE Partials fetch(In& tap, bool moves_on) const {
    prefetch<U>(tap + next_line_);
    return from_.fetch(R(Scaling{}), tap, moves_on ? input_step_ : 0);
  }

  /// Returns whether windows are left. The first has the taps `oldest`, two in `front`, `odd` and a
  /// new one.
  NEONPOOL_INLINE bool emit_two(In& tap, Out& out, Int& left, Partials& odd, Partials& oldest,
                                Partials front, Partials& back) const {
    Partials three = R::merge(oldest, front);
    oldest = fetch(tap, left > at_end_);
    back = R::merge(odd, oldest);
    to_.put(out, output_step_, R(Scaling{}).finish(R::merge(three, back)));
    if (--left == 0) return false;
    odd = fetch(tap, left > at_end_);
    to_.put(out, output_step_, R(Scaling{}).finish(R::merge(R::merge(front, back), odd)));
    return --left != 0;
  }

  Spread<U> from_;  ///< GCC would copy what a load of several registers brings.
  Block<U> to_;
  Int input_step_, output_step_, next_line_;
  Int at_end_;  ///< The windows that hold the last position.
};

template <class R>
const Sweeps<Scan>& sweeps_for(const Axis& axis) {
  if constexpr (kUnrolled<R>) {
    static constexpr Sweeps<Scan> kFive{.lanes = kLanes<typename R::T>,
                                        .block = kBlock,
                                        .blocks = FiveTaps<R, Packed, kBlock>::sweep,
                                        .single = FiveTaps<R, Packed, 1>::sweep,
                                        .spread = FiveTaps<R, Spread, kBlock>::sweep};
    if (axis.kernel == 5) return kFive;
  }
  return kScanSweeps<R>;
}

/// The start of the workspace, which holds the suffixes of either pass.
Int suffix_bytes(const Problem& p) { return max(scan_bytes(p.axes[1]), scan_bytes(p.axes[2])); }

/// The channels that go through the buffer together: a block, or one and the odd rest.
Int slab(Int left, Int lanes) { return left < (kBlock + 1) * lanes ? left : kBlock * lanes; }
Int longest_slab(const Problem& p) {
  return min(p.channels, kBlock * lanes_of(p) + p.channels % lanes_of(p));
}

/// Down the columns into the buffer, then along its rows into the output.
bool scan_tile(const Job& job, const Sweeps<Scan>& down, const Sweeps<Scan>& along) {
  const Problem& p = job.problem;
  const Axis &height = p.axes[1], &width = p.axes[2];
  const auto& [depths, rows, columns] = job.tile.spatial;
  const Range read = input_range(width, columns);
  const Int size = p.element_bytes;
  const auto &in = p.input.spatial, &out = p.output.spatial;
  const Out suffixes = job.workspace, buffer = job.workspace + suffix_bytes(p);
  for (Int z = depths.begin; z < depths.end; ++z) {
    const Int plane = p.axes[0].window(z).first * in[0];
    for (Int c = job.tile.channels.begin, lanes = 0; c < job.tile.channels.end; c += lanes) {
      lanes = slab(job.tile.channels.end - c, lanes_of(p));
      const Int pixel = lanes * size, pitch = read.size() * pixel;
      Loop<2> channels{.count = lanes, .step = in_out(size, size)};
      const In source = job.input + (plane + read.begin * in[2] + c) * size;
      const Out target =
          job.output + (z * out[0] + rows.begin * out[1] + columns.begin * out[2] + c) * size;
      Scan vertical{.input = source,
                    .output = buffer,
                    .suffixes = suffixes,
                    .extent = height.extent,
                    .kernel = height.kernel,
                    .start = rows.begin - height.pad_begin,
                    .count = rows.size(),
                    .input_step = in[1] * size,
                    .output_step = pitch};
      Loop<2> each_column{.count = read.size(), .step = in_out(in[2] * size, pixel)};
      cover(down, vertical, Nest<2>{.lanes = channels, .loops = {each_column}});

      Scan horizontal{.input = buffer,
                      .output = target,
                      .suffixes = suffixes,
                      .extent = read.size(),
                      .kernel = width.kernel,
                      .start = columns.begin - width.pad_begin - read.begin,
                      .count = columns.size(),
                      .input_step = pixel,
                      .output_step = out[2] * size};
      Loop<2> each_row{.count = rows.size(), .step = in_out(pitch, out[1] * size)};
      cover(along, horizontal, Nest<2>{.lanes = channels, .loops = {each_row}});
    }
  }
  return true;
}

template <Type kType>
bool compute(const Job& job) {
  using R = Max<kType>;
  const auto& axes = job.problem.axes;
  return scan_tile(job, sweeps_for<FirstPass<R>>(axes[1]), sweeps_for<SecondPass<R>>(axes[2]));
}

[[gnu::cold]] bool supports(const Problem& p) {
  return has_channel_vectors(p) && p.taps() >= kTuning.scan_least_taps && p.axes[0].kernel == 1 &&
         !p.axes[0].has_empty_window() && can_scan(p.axes[1]) && can_scan(p.axes[2]) &&
         p.axes[1].out * p.axes[2].out >= kTuning.scan_least_outputs;
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  const Axis &height = p.axes[1], &width = p.axes[2];
  const Int pixel = longest_slab(p) * p.element_bytes;
  const Int pixels = buffer_budget(p, kTuning.scan_buffer_bytes) / pixel;
  Tiling tiling = whole_item(p);
  // Parts of a block cost less than the rows that a cut of the height would repeat.
  const bool few =
      wanted_parts(p) > 1 && p.channels < kTuning.scan_channel_pieces * kBlock * lanes_of(p);
  tiling.channels.granule = (few ? 1 : kBlock) * lanes_of(p);
  tiling.channels.split(kTuning.scan_channel_pieces);
  // The first pass repeats the columns that neighbouring tiles share, and a tile of few rows
  // repeats its suffixes: aim for a window's height, then take all the width that fits.
  const Int rows = min(height.out, height.kernel);
  const Int columns = max(pixels / rows, 2 * width.kernel);
  tiling.spatial[2].limit(outputs_within(width, columns));
  const Int read = input_length(width, tiling.spatial[2].longest());
  if (height.kernel * read <= pixels) tiling.spatial[1].granule = height.kernel;
  tiling.spatial[1].limit(pixels / read);
  return {.compute = with_type(p.type, []<Type kType>() { return &compute<kType>; }),
          .tiling = tiling,
          .workspace = suffix_bytes(p) + tiling.spatial[1].longest() * read * pixel};
}

}  // namespace

constinit const Kernel kNhwcScan{
    .name = "nhwc_scan", .ops = {Op::max}, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
