// Channels last, large max windows at stride 1: one scan down the columns, straight from the input,
// and one along the rows, straight to the output.
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/max_scan.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

constexpr int kBlock = kTuning.scan_block_vectors;

/// The start of the workspace, which holds the suffixes of either pass.
Int suffix_bytes(const Problem& p) { return max(scan_bytes(p.axes[1]), scan_bytes(p.axes[2])); }

/// The channels that go through the buffer together: a block, or one and the odd rest.
Int group(Int left, Int lanes) { return left < (kBlock + 1) * lanes ? left : kBlock * lanes; }
Int widest_group(const Problem& p) {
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
      lanes = group(job.tile.channels.end - c, lanes_of(p));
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
  const auto& axes = job.problem.axes;
  return with_max<kType>(job.problem, [&]<class R>() {
    return scan_tile(job, max_scan_sweeps<FirstPass<R>>(axes[1]),
                     max_scan_sweeps<SecondPass<R>>(axes[2]));
  });
}

[[gnu::cold]] bool supports(const Problem& p) {
  const auto& [depth, height, width] = p.axes;
  if (!has_channel_vectors(p) || !has_scannable_windows(p)) return false;
  const Int outputs = height.out * width.out;
  const double merges = real(outputs * ceil_div(p.channels, lanes_of(p))) *
                        real(min(height.kernel, height.extent) * min(width.kernel, width.extent));
  return outputs >= kTuning.scan_least_outputs &&
         (depth.out < kTuning.scan_many_slices || merges >= kTuning.scan_slice_merges);
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  const Int pixel = widest_group(p) * p.element_bytes;
  Tiling tiling = whole_item(p);
  // Parts of a block cost less than the rows that a cut of the height would repeat.
  const bool few =
      wanted_parts(p) > 1 && p.channels < kTuning.scan_channel_pieces * kBlock * lanes_of(p);
  tiling.channels.granule = (few ? 1 : kBlock) * lanes_of(p);
  tiling.channels.split(kTuning.scan_channel_pieces);
  const Int pixels = fit_scans(p, buffer_budget(p, kTuning.scan_buffer_bytes) / pixel, 0, tiling);
  return {.compute = with_type(p.type, []<Type kType>() { return &compute<kType>; }),
          .tiling = tiling,
          .workspace = suffix_bytes(p) + pixels * pixel};
}

}  // namespace

constinit const Kernel kNhwcScan{
    .name = "nhwc_scan", .ops = {Op::max}, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
