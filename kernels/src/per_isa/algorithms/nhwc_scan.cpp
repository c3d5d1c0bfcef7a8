// Channels last, large max windows at stride 1, after van Herk, Gil and Werman: k neighbouring
// windows all hold one pivot, so each is a suffix before the pivot merged with a prefix after it.
// That is three merges for each output and axis, whatever the window's size.
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/access.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// One axis. Positions count from the first that the pass may read.
struct Scan {
  In input;
  Out output;
  Out suffixes;  ///< Room for `kernel` blocks, and for a pointer to one block before them.
  Int extent, kernel;
  Int start;  ///< Of the first window; negative in the padding.
  Int count;
  Int input_step, output_step;
};

/// The windows that share one pivot.
struct Group {
  Int pivot;
  Int before, padded;  ///< The real taps and the padding before the pivot, in the first window.
  Int growing, level;  ///< The later windows that add a real tap, and those that add padding.
};

Group group_at(const Scan& scan, Int o) {
  const Int start = scan.start + o, end = start + scan.kernel;
  const Int pivot = min(end, scan.extent) - 1;
  const Int padded = max(-start, 0);
  const Int later = min(pivot - start, scan.count - o - 1);
  const Int growing = min(later, scan.extent - 1 - pivot);
  return {.pivot = pivot,
          .before = pivot - start - padded,
          .padded = padded,
          .growing = growing,
          .level = later - growing};
}

template <class R, template <int> class Block, int U>
NEONPOOL_FLATTEN void sweep_scan(const Walk<2>& walk, const Scan& given) {
  using A = typename R::A;
  constexpr Int kBlockBytes = U * kVectorBytes;
  const R reducer(Scaling{});
  Scan scan = given;
  auto from = access<Block<U>>(walk, kLarge), to = access<Block<U>>(walk, kSmall);
  Loop<2> inner = walk.inner;
  const Int back = -scan.input_step;
  for (Int o = 0; o < scan.count;) {
    Group group = group_at(scan, o);
    const In pivots = scan.input + group.pivot * scan.input_step;
    const Out outputs = scan.output + o * scan.output_step;
    for_each_line(walk, [&](Offsets<2> at) {
      for (Int i = inner.count; i != 0; --i, at = at + inner.step) {
        In tap = pivots + at[kLarge];
        Out out = outputs + at[kSmall], top = scan.suffixes;
        Vecs<A, U> suffix = from.fetch(reducer, tap, back), prefix = suffix;
        const auto save = [&] { store_each(std::exchange(top, top + kBlockBytes), suffix); };
        for (Int j = group.before; j != 0; --j) {
          save();
          suffix = R::merge(suffix, from.fetch(reducer, tap, back));
        }
        for (Int j = group.padded; j != 0; --j) save();
        to.put(out, scan.output_step, reducer.finish(suffix));

        In saved = top - kBlockBytes;
        auto emit = [&] {
          Vecs<A, U> window = R::merge(prefix, load_step<A, U>(saved, -kBlockBytes));
          to.put(out, scan.output_step, reducer.finish(window));
        };
        tap = pivots + at[kLarge] + scan.input_step;
        for (Int j = group.growing; j != 0; --j) {
          prefix = R::merge(prefix, from.fetch(reducer, tap, scan.input_step));
          emit();
        }
        for (Int j = group.level; j != 0; --j) emit();
      }
    });
    o += 1 + group.growing + group.level;
  }
}

constexpr int kBlock = kTuning.scan_block_vectors;

template <class R>
constexpr Sweeps<Scan> kSweeps = [] {
  Sweeps<Scan> sweeps{.lanes = kLanes<typename R::T>,
                      .block = kBlock,
                      .blocks = sweep_scan<R, Packed, kBlock>,
                      .single = sweep_scan<R, Packed, 1>};
  if constexpr (kBlock > 1) sweeps.spread = sweep_scan<R, Spread, kBlock>;
  return sweeps;
}();

/// The start of the workspace, which holds the suffixes of either pass.
Int suffix_bytes(const Problem& p) {
  return (p.axes[1].kernel + p.axes[2].kernel) * kBlock * kVectorBytes;
}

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
  const Out suffixes = job.workspace + kBlock * kVectorBytes,
            buffer = job.workspace + suffix_bytes(p);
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
  if constexpr (R::kKeyed) {
    return scan_tile(job, kSweeps<FirstPass<R>>, kSweeps<SecondPass<R>>);
  } else {
    return scan_tile(job, kSweeps<R>, kSweeps<R>);
  }
}

[[gnu::cold]] bool supports(const Problem& p) {
  auto scans = [](const Axis& axis) {
    return axis.stride == 1 && axis.dilation == 1 && !axis.adaptive &&
           axis.kernel <= kTuning.scan_longest_kernel && !axis.has_empty_window();
  };
  return has_channel_vectors(p) && p.taps() >= kTuning.scan_least_taps && p.axes[0].kernel == 1 &&
         !p.axes[0].has_empty_window() && scans(p.axes[1]) && scans(p.axes[2]) &&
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
