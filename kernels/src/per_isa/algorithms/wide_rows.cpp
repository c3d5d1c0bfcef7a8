// Small windows on one plane or a few channels: a whole row is one line of lanes, as if it were a
// pixel of many channels. Where a vector holds several strides, a window is pooled at every
// position, and only those that are wanted are copied out, with their indices if any.
#include "kernels/src/per_isa/algorithms/argmax.h"
#include "kernels/src/per_isa/algorithms/direct.h"
#include "kernels/src/per_isa/algorithms/slide.h"
#include "kernels/src/per_isa/algorithms/spilling.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/compact.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

constexpr Int kStagingBytes = kTuning.wide_staging_bytes;

/// For the column at the side of a plane, whose sections have two taps. Null for the reducers
/// of nchw_same, which takes most such planes.
Sweeps<Slide>::Sweep side_sweep(const Problem& p) {
  return with_reducer(p, []<class R>() -> Sweeps<Slide>::Sweep {
    if constexpr (!kFavoured<R>) return sweep_sliding<FewLanes<R>, OnePixel<1>, OnePixel<1>, 2, 1>;
    return nullptr;
  });
}

template <int K>
bool fills_vector(const Problem& p, const Box<K>& box) {
  return box.outputs[2].count * pixel_elements(p) >= lanes_of(p);
}

/// For a box whose windows lie one pixel apart.
void pool_dense(const Job& job, const Box<2>& box) {
  const Problem& p = job.problem;
  const bool slides = slides_along(p, 1) && box.taps[1].count == p.axes[1].kernel;
  if (slides && box.real_taps() == p.taps() && fills_vector(p, box)) {
    slide_box(job, box, sliding_sweeps(p, 1), 1);
  } else if (slides && box.real_taps() == 6 && pixel_elements(p) == 1 && p.axes[1].stride == 1 &&
             side_sweep(p) != nullptr) {
    slide_box(job, box, without_blocks(1, side_sweep(p)), 1);
  } else {
    pool_directly(job, box);
  }
}

/// What the workspace holds for each byte of values.
Int staged_growth(const Problem& p) {
  return p.indices == Indices::none ? 1 : 1 + 4 / p.element_bytes;
}

/// `pool` writes to the workspace: the indices, if any, and then the values.
template <int K>
void pool_spaced(const Job& job, Box<K> box, void (*pool)(const Job&, const Box<K>&)) {
  const Problem& p = job.problem;
  const Int size = p.element_bytes, pixel = pixel_elements(p), stride = p.axes[2].stride;
  const Int count = box.outputs[2].count * pixel, pitch = count * stride;
  // Rows go a few at a time, or else slices of one row.
  const int a = p.axes[1].extent > 1 ? 1 : 0;
  const Loop<K> rows = box.outputs[a];
  const Walk<K> slices{
      .origin = box.origin,
      .middle = std::exchange(box.outputs[1 - a], {}),
      .outer = p.layout == Layout::nchw ? std::exchange(box.channels, {}) : Loop<K>{}};
  const auto staged_at = [&](Offsets<K> offsets, Int elements) {
    offsets.at[kSmall] = elements * size;
    if constexpr (K == 4) offsets.at[kIndex] = elements * 4;
    return offsets;
  };
  Offsets<K> along = staged_at({{pixel * size}}, pixel);
  if constexpr (K == 4) along.at[kLabel] = box.outputs[2].step[kLabel] / stride;
  box.outputs[2] = {.count = (box.outputs[2].count - 1) * stride + 1, .step = along};
  const Int held = max(kStagingBytes / (pitch * size * staged_growth(p)), 1);
  Job staged = job;
  staged.output_indices = job.workspace;
  staged.output = job.workspace + (K == 4 ? held * pitch * 4 : 0);
  const Compactor values(pixel * size, stride);
  for_each_line(slices, [&](Offsets<K> at) {
    for (Int left = rows.count; left > 0; left -= held, at = at + rows.step * held) {
      const Int now = min(left, held);
      box.origin = staged_at(at, 0);
      box.outputs[a] = {.count = now, .step = staged_at(rows.step, pitch)};
      pool(staged, box);
      values.copy_rows(job.output + at[kSmall], rows.step[kSmall], staged.output, count * size,
                       now);
      if constexpr (K == 4) {
        Compactor(pixel * 4, stride)
            .copy_rows(job.output_indices + at[kIndex], rows.step[kIndex], job.workspace, count * 4,
                       now);
      }
    }
  });
}

bool compute(const Job& job) {
  const Problem& p = job.problem;
  if constexpr (kBuiltIndices) {
    if (p.indices != Indices::none) {
      for_each_real_box<4>(job, [&](const Box<4>& box) {
        fills_vector(p, box) ? pool_spaced(job, box, pool_with_indices)
                             : pool_with_indices(job, box);
      });
      return true;
    }
  }
  for_each_real_box(job, [&](const Box<2>& box) {
    if (p.axes[2].stride == 1) return pool_dense(job, box);
    fills_vector(p, box) ? pool_spaced(job, box, pool_dense) : pool_directly(job, box);
  });
  return true;
}

[[gnu::cold]] bool supports(const Problem& p) {
  const Axis& width = p.axes[2];
  const Int pixel = pixel_elements(p), lanes = lanes_of(p);
  if (p.needs_totals || pixel >= lanes || p.input.spatial[2] != pixel ||
      p.output.spatial[2] != pixel || p.axes[0].adaptive || p.axes[1].adaptive || width.adaptive) {
    return false;
  }
  // `rows` splits the pixels of one element up to stride 4, and argmax up to 2. They take a vector
  // for each other pixel.
  const bool indexed = p.indices != Indices::none;
  const Int split = indexed ? (has_pixel_lanes(p) ? 2 : 1) : (pixel == 1 ? 4 : 1);
  const Int bytes = pixel * p.element_bytes;
  const bool light = width.stride == 2 && width.kernel <= 3 && growth_of(p) == 1;
  const bool spaced = width.stride > split && 2 * bytes <= kPickedBytes &&
                      (light || width.stride <= kTuning.wide_stride_bytes / bytes);
  if (indexed && (!spaced || p.index.spatial[2] != pixel || 4 * pixel >= kPickedBytes))
    return false;
  if (spilling_pays(p) || parts_channels(p)) return false;
  const Int merges = p.taps() * growth_of(p);
  const Int whole = whole_windows(width);
  // Each plane goes through the workspace by itself, but signals along the depth go together.
  const auto repays = [&](Int times) {
    const bool signals = p.axes[1].extent == 1;
    const Int pooled = whole * pixel * (signals ? width.stride : p.axes[1].out);
    return (signals && p.channels == pixel) || pooled >= times * kTuning.wide_slice_vectors * lanes;
  };
  if constexpr (NEONPOOL_HAS_NCHW_PACKED) {
    // Transposing costs less than pooling at every position.
    if (spaced && (2 * merges > kTuning.wide_most_merges || !repays(3)) && kNchwPacked.takes(p))
      return false;
  }
  const bool small = slides_along(p, 1) || merges <= (spaced ? 2 : 1) * kTuning.wide_most_merges;
  return (width.stride == 1 || (spaced && repays(1))) && small &&
         whole * pixel / lanes >=
             max(kTuning.wide_vectors_per_border * (width.out - whole), kTuning.wide_least_vectors);
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  Strategy strategy{.compute = compute, .tiling = vector_tiling(p)};
  if (const Int stride = p.axes[2].stride; stride > 1) {
    const Int step = stride * pixel_elements(p) * p.element_bytes * staged_growth(p);
    Cut& width = strategy.tiling.spatial[2];
    width.limit(kStagingBytes / step);  // The last piece may be longer, by less than a granule.
    strategy.workspace = max(kStagingBytes, width.longest() * step) + 2 * kPickedBytes;
  }
  return strategy;
}

}  // namespace

constinit const Kernel kWideRows{
    .name = "wide_rows", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
