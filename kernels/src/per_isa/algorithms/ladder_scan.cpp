#include "kernels/src/per_isa/algorithms/ladder_scan.h"

#include "kernels/src/per_isa/algorithms/table.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// The first extent that alone has a vector of rows, or null.
Cut* cut_of_rows(const Problem& p, Tiling& tiling, Int lanes) {
  for (Cut* cut : {&tiling.spatial[1], &tiling.spatial[0]}) {
    if (cut->extent >= lanes) return cut;
  }
  return p.layout == Layout::nchw && p.channels >= lanes ? &tiling.channels : nullptr;
}

void scan_lanes(const LadderSteps& steps, const Scan& scan, const Loop<2>& lines) {
  const Int size = steps.partial_bytes;
  cover(*steps.scan, scan,
        Nest<2>{.lanes = {.count = scan.input_step / size, .step = in_out(size, size)},
                .loops = {lines}});
}

/// A block of lines at a time goes through `packed` and `results`. Its last vector may overlap.
void scan_transposed(const LadderSteps& steps, Scan scan, const Loop<2>& lines, Out packed,
                     Out results) {
  const Int size = steps.partial_bytes, lanes = steps.scan->lanes, pixel = scan.input_step / size;
  const Int block = steps.scan->block * lanes;
  const In input = std::exchange(scan.input, packed);
  const Out output = std::exchange(scan.output, results);
  for (Int end = lines.count; end > 0; end -= block) {
    const Int first = max(end - block, 0), count = max(end - first, lanes), pitch = count * size;
    const Planes in{.count = scan.extent * pixel, .gap = lines.step[kLarge], .pitch = pitch};
    const Planes out{.count = scan.count * pixel, .gap = lines.step[kSmall], .pitch = pitch};
    for (Int i = 0; i < count; i += lanes) {
      const Int line = min(i, count - lanes);
      steps.pack(input + (first + line) * in.gap, in, packed + line * size);
    }
    scan.input_step = scan.output_step = pixel * pitch;
    scan_lanes(steps, scan, {});
    for (Int i = 0; i < count; i += lanes) {
      const Int line = min(i, count - lanes);
      steps.unpack(results + line * size, out, output + (first + line) * out.gap);
    }
  }
}

}  // namespace

Scanning scanning(const Problem& p, int a) {
  const Axis &axis = p.axes[a], &width = p.axes[2];
  if (axis.kernel < kTuning.ladder_scan_taps || !can_scan(axis)) return Scanning::none;
  const Int lanes = ladder_steps(p).scan->lanes;
  if (pixel_elements(p) >= lanes) return Scanning::straight;
  if (width.adaptive || width.has_empty_window() ||
      min(width.out, width.extent) * pixel_elements(p) < lanes) {
    return Scanning::none;
  }
  if (a < 2) return Scanning::straight;
  Tiling tiling = whole_item(p);
  return kLadderTransposes && axis.kernel > lanes + kTuning.ladder_transposed_taps &&
                 cut_of_rows(p, tiling, lanes) != nullptr
             ? Scanning::transposed
             : Scanning::none;
}

[[gnu::cold]] void keep_scans_wide(const Problem& p, Tiling& tiling) {
  const Int lanes = ladder_steps(p).scan->lanes;
  if (pixel_elements(p) < lanes) tiling.spatial[2].granule = min(p.axes[2].out, lanes);
  if (scanning(p, 2) == Scanning::transposed) cut_of_rows(p, tiling, lanes)->granule = lanes;
}

Int suffix_room(const Problem& p) {
  Int bytes = 0;
  for (const Axis& axis : p.axes) {
    if (axis.kernel <= kTuning.scan_longest_kernel) bytes = max(bytes, scan_bytes(axis));
  }
  return bytes;
}

void scan_windows(const LadderSteps& steps, const LadderAxis& work, LadderBuffers& buffers,
                  Out scratch, Out suffixes) {
  std::swap(buffers.taps, buffers.spare);
  const Scan scan{.input = buffers.spare,
                  .output = work.clear_results(buffers.taps),
                  .suffixes = suffixes,
                  .extent = work.reach.length,
                  .kernel = work.axis.kernel,
                  .start = work.outputs.begin - work.axis.pad_begin - work.reach.real.begin,
                  .count = work.outputs.size(),
                  .input_step = work.step,
                  .output_step = work.result_step};
  if (kLadderTransposes && work.step < kVectorBytes) {
    return scan_transposed(steps, scan, work.each_line(), buffers.rung, scratch);
  }
  scan_lanes(steps, scan, work.each_line());
}

}  // namespace neonpool::detail::NEONPOOL_ISA
