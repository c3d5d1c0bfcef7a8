// Channels first, many narrow planes: their rows are too short for vectors, so groups of a vector's
// worth of planes are transposed to channels last, pooled by the best kernel for that, and
// transposed back. A tile is a band of rows. Small blocks go alike, as planes of wider elements,
// and so does a batch of small images with a few channels last.
#include "kernels/src/per_isa/algorithms/costs.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/transpose.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// Channels last have their planes along the depth, and channels first along the channels.
bool is_stacked(const Problem& p) { return p.layout == Layout::nhwc; }
Int planes_of(const Problem& p) { return is_stacked(p) ? p.axes[0].out : p.channels; }
Int plane_step(const Problem& p, const Strides& strides) {
  return is_stacked(p) ? strides.spatial[0] : strides.c;
}
bool has_volumes(const Problem& p) { return p.rank == 3 && !is_stacked(p); }

/// The axis that is cut into bands: the outermost within a plane.
int band_axis(const Problem& p) { return has_volumes(p) ? 0 : 1; }

/// A unit is transposed as one lane: a whole pixel if that is possible, and else an element.
Int pixel_units(const Problem& p) { return has_pixel_lanes(p) ? 1 : p.channels; }
Int unit_lanes(const Problem& p) { return has_pixel_lanes(p) ? pixel_lanes(p) : lanes_of(p); }

/// In one row of a band.
Int row_units(const Problem& p, Int Axis::* extent) {
  return pixel_units(p) * p.axes[2].*extent * (has_volumes(p) ? p.axes[1].*extent : 1);
}

/// The units that the workspace holds for a band of output rows: at least one square.
Int input_band(const Problem& p, Int rows) {
  return max(input_length(p.axes[band_axis(p)], rows) * row_units(p, &Axis::extent), unit_lanes(p));
}
Int output_band(const Problem& p, Int rows) {
  return max(rows * row_units(p, &Axis::out), unit_lanes(p));
}
/// The same in vectors of one group, indices included. It may be too large for an Int.
double group_vectors(const Problem& p, Int rows) {
  const Int for_each_output = p.indices == Indices::none ? 1 : 1 + 4 / p.element_bytes;
  return real(input_band(p, rows)) + real(output_band(p, rows)) * real(for_each_output);
}
Int group_bytes(const Problem& p, Int rows) {
  return static_cast<Int>(group_vectors(p, rows)) * kVectorBytes;
}

/// Groups lie side by side in each unit, as channels. Where it speeds up the transposes and the
/// depth is free, they lie one after another along that.
bool has_groups_in_depth(const Problem& p) {
  return kTuning.interleaves && !has_volumes(p) && p.indices == Indices::none;
}

/// What the workspace holds.
Problem transposed(const Problem& p, Int groups, Int rows) {
  Problem inner = p;
  const Int deep = has_groups_in_depth(p) ? groups : 1, unit = groups / deep * lanes_of(p);
  inner.layout = Layout::nhwc;
  inner.channels = pixel_units(p) * unit;
  if (!has_volumes(p)) inner.axes[0] = {.extent = deep, .out = deep};
  const auto strides = [&](Int Axis::* extent, Int band) {
    const Int slice = has_volumes(p) ? row_units(p, extent) : band;
    return Strides{.c = 1,
                   .spatial = {slice * unit, p.axes[2].*extent * inner.channels, inner.channels}};
  };
  inner.input = strides(&Axis::extent, input_band(p, rows));
  inner.output = inner.index = strides(&Axis::out, output_band(p, rows));
  return inner;
}

/// The inner kernel's tiles are those of the whole problem. A band gets tiles that are no larger.
void pool_transposed(Job job, int band_axis, Int rows) {
  Tiling tiling = job.strategy.inner_tiling;
  if (band_axis > 0) tiling.spatial[0] = {.extent = job.problem.axes[0].out};
  Cut& band = tiling.spatial[band_axis];
  band = {.extent = rows, .pieces = ceil_div(rows, band.longest())};
  for (Int i = 0; i < tiling.count(); ++i) {
    job.tile = tiling.tile(i);
    job.tile.channels.end = min(job.tile.channels.end, job.problem.channels);
    if (job.tile.channels.size() > 0) job.strategy.inner(job);
  }
}

/// The transposes for units of one size.
struct Units {
  Int bytes, lanes;
  void (*pack)(In, Planes, Out), (*unpack)(In, Planes, Out);
};

/// The last group overlaps the planes before it, and a lone short one its own.
[[gnu::noinline]] void pool_groups(const Job& job, const Units& units, Range planes) {
  const Problem& p = job.problem;
  const int a = band_axis(p);
  const Range rows = job.tile.spatial[a], read = input_range(p.axes[a], rows);
  if (read.size() <= 0) return;
  const Int groups = ceil_div(planes.size(), units.lanes), size = p.element_bytes;
  const Int missing = max(units.lanes - planes.size(), 0);
  const auto first_plane = [&](Int group) {
    return min(planes.begin + group * units.lanes, planes.end + missing - units.lanes);
  };
  const Int in_row = row_units(p, &Axis::extent), out_row = row_units(p, &Axis::out);
  Problem inner = transposed(p, groups, rows.size());
  if (rows.size() < p.axes[a].out)
    inner.axes[a] = p.axes[a].band(rows.begin, rows.size(), read.begin);
  const auto group_step = [&](const Strides& strides) {
    return has_groups_in_depth(p) ? strides.spatial[0] * size : kVectorBytes;
  };
  const Int lanes = inner.channels / pixel_units(p), pitch = lanes * size,
            unit = groups * kVectorBytes;
  const Planes in{.count = read.size() * in_row,
                  .gap = plane_step(p, p.input) * size,
                  .pitch = pitch,
                  .missing = missing};
  const Planes out{.count = rows.size() * out_row,
                   .gap = plane_step(p, p.output) * size,
                   .pitch = pitch,
                   .missing = missing};
  const Out inputs = job.workspace, outputs = inputs + input_band(p, rows.size()) * unit,
            indices = outputs + output_band(p, rows.size()) * unit;

  for (Int g = 0; g < groups; ++g) {
    units.pack(job.input + first_plane(g) * in.gap + read.begin * in_row * units.bytes, in,
               inputs + g * group_step(inner.input));
  }
  pool_transposed({.problem = inner,
                   .strategy = job.strategy,
                   .input = inputs,
                   .output = outputs,
                   .output_indices = indices,
                   .workspace = inputs + groups * group_bytes(p, rows.size()),
                   .first_label = p.indices == Indices::flat
                                      ? first_plane(0) * p.flat.c + read.begin * p.flat.spatial[a]
                                      : 0},
                  a, rows.size());
  for (Int g = 0; g < groups; ++g) {
    units.unpack(outputs + g * group_step(inner.output), out,
                 job.output + first_plane(g) * out.gap + rows.begin * out_row * units.bytes);
  }
  if (!kBuiltIndices || p.indices == Indices::none) return;
  const Planes words{.count = out.count,
                     .gap = plane_step(p, p.index) * 4,
                     .pitch = lanes * 4,
                     .missing = units.bytes == 4 ? missing : 0};
  for (Int c = 0; c < lanes; c += kLanes<u32>) {
    const Int lane = c & (units.lanes - 1);
    const Int plane =
        first_plane(c * units.bytes / kVectorBytes) + lane - (lane < units.lanes / 2 ? 0 : missing);
    Transpose<u32>::unpack(indices + c * 4, words,
                           job.output_indices + plane * words.gap + rows.begin * out_row * 4);
  }
}

/// Flat indices grow evenly from lane to lane, so a group that overlaps goes alone.
template <class T>
bool compute(const Job& job) {
  const auto [begin, end] = is_stacked(job.problem) ? job.tile.spatial[0] : job.tile.channels;
  const Int rest = job.problem.indices == Indices::flat ? (end - begin) % kLanes<T> : 0;
  const Units units{.bytes = sizeof(T),
                    .lanes = kLanes<T>,
                    .pack = Transpose<T>::pack,
                    .unpack = Transpose<T>::unpack};
  pool_groups(job, units, {begin, end - rest});
  if (rest > 0) pool_groups(job, units, {end - kLanes<T>, end});
  return true;
}

/// The most output rows whose band fits in `bytes`, or 0.
Int band_rows(const Problem& p, Int bytes) {
  Int rows = p.axes[band_axis(p)].out;
  while (rows > 0 && group_vectors(p, rows) * kVectorBytes > real(bytes)) rows /= 2;
  return rows;
}

/// Whether the pixels of each plane follow one another.
bool has_whole_planes(const Problem& p, Strides strides, Int Axis::* extent) {
  if (is_stacked(p)) strides.spatial[0] = p.channels * p.axes[1].*extent * p.axes[2].*extent;
  return is_gapless(p, strides, extent, pixel_elements(p));
}

/// Whether pixels leave so much of a vector unused that transposing their elements pays.
bool has_wasteful_pixels(const Problem& p) {
  const Axis& width = p.axes[2];
  return p.layout == Layout::nhwc && p.channels < max(8 / p.element_bytes, 4) &&
         min(width.kernel, width.extent) + min(width.stride, width.extent) <=
             kTuning.packed_window_bytes / p.element_bytes;
}

/// Just over half of many lanes are still worth it. Flat indices must grow evenly with the lane.
Int least_planes(const Problem& p) {
  const Int lanes = unit_lanes(p);
  return lanes < kTuning.packed_many_lanes || p.indices == Indices::flat ? lanes : lanes / 2 + 1;
}

[[gnu::cold]] bool supports(const Problem& p) {
  const Axis &height = p.axes[band_axis(p)], &width = p.axes[2];
  const bool indexed = p.indices != Indices::none;
  if (!(has_pixel_lanes(p) || has_wasteful_pixels(p)) || planes_of(p) < least_planes(p) ||
      !has_whole_planes(p, p.input, &Axis::extent) || !has_whole_planes(p, p.output, &Axis::out) ||
      (indexed && !has_whole_planes(p, p.index, &Axis::out))) {
    return false;
  }
  if (has_tall_windows(p) || (is_stacked(p) && first_axis(p) == 0)) return false;
  // Indices are transposed element by element, and flat ones must grow evenly with the lane.
  if (is_stacked(p) && indexed && (has_pixel_lanes(p) || p.indices == Indices::flat)) return false;
  const bool long_rows = width.out >= kTuning.packed_long_row_vectors * pixel_lanes(p);
  const bool light = width.kernel <= kTuning.packed_short_kernel || width.kernel == p.taps();
  if (long_rows && light && width.stride == 1) return false;
  const Int rows = band_rows(p, kTuning.packed_staging_bytes);
  if (rows == 0 ||
      (rows < height.out && kTuning.packed_bands_per_window * rows < input_length(height, 1)))
    return false;
  return is_cheapest(p, kNchwPacked, kTuning.packed_doubt);
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  Tiling tiling = uncut_item(p);
  tiling.spatial[band_axis(p)].granule = 1;
  const Int budget = buffer_budget(p, kTuning.packed_staging_bytes), lanes = unit_lanes(p);
  tiling.spatial[band_axis(p)].limit(band_rows(p, budget));
  const Int rows = tiling.spatial[band_axis(p)].longest();
  Cut& planes = is_stacked(p) ? tiling.spatial[0] : tiling.channels;
  planes.granule = lanes;
  // An overlapping last group may come on top of those that the limit allows.
  const Int spare = planes.extent % lanes != 0 ? 1 : 0,
            fitting = budget / group_bytes(p, rows) - spare;
  planes.limit(fitting * lanes);
  const Int groups = ceil_div(planes.longest(), lanes);

  const Problem problem = transposed(p, groups, rows);
  const Kernel* const* kernel = kKernelSet.kernels.data();
  while ((*kernel)->rigid || !(*kernel)->takes(problem)) ++kernel;
  const Strategy inner = (*kernel)->prepare(problem);
  return {.compute = with_bits(p,
                               [&]<class T>() {
                                 if (!has_pixel_lanes(p)) return &compute<T>;
                                 return with_pixel<T>(
                                     p, []<int P>() { return &compute<Pixel<T, P>>; });
                               }),
          .tiling = tiling,
          .workspace = groups * group_bytes(p, rows) + inner.workspace,
          .inner = inner.compute,
          .inner_tiling = inner.tiling};
}

}  // namespace

[[gnu::cold]] Packing packing(const Problem& p) {
  const Int rows = band_rows(p, kTuning.packed_staging_bytes);
  return {.channels = min(
              planes_of(p) * pixel_elements(p),
              kTuning.packed_staging_bytes / group_bytes(p, rows) * pixel_units(p) * lanes_of(p)),
          .overlap = real(input_length(p.axes[band_axis(p)], rows)) / real(rows)};
}

constinit const Kernel kNchwPacked{
    .name = "nchw_packed", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
