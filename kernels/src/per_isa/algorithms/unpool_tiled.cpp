// Unpooling from small windows that tile the output: each tap compares the indices with its own
// and stores the value or zero, so every output is written once, in whole vectors.
//
// Flat indices come with no geometry, so it is guessed from the shapes. Wherever an index matches
// no tap of its window, the scattering kernel takes over.
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/algorithms/unpool.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/labels.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

constexpr int kMostTaps = kTuning.unpool_most_taps;

/// A window's taps, as offsets in the output and as the labels that choose them.
struct UnpoolTaps {
  In values, indices;
  Out output;
  s32 zero;
  int count;
  Int offsets[kMostTaps];
  u32 labels[kMostTaps];
  bool* missed;  ///< Set when an index matches no tap.
};

/// Unrolled loops over narrow elements compare labels in 16 bits, so each must be below this.
constexpr Int kShortLabels = UINT16_MAX - 1;

/// With P above 0, pixels of so many lanes run along the width, and two neighbouring taps are
/// stored interleaved. kTaps is the number of taps, or 0 for any. With kNumbered, the indices are
/// the taps' numbers.
template <class T, int U, int P, int kTaps, bool kNumbered>
NEONPOOL_FLATTEN void sweep(const Walk<4>& walk, const UnpoolTaps& pattern) {
  constexpr int kWords = U * 4 / sizeof(T);
  constexpr bool kZipped = P > 0;
  Loop<4> inner = walk.inner;
  Vecs<T, 1> zero = splat<T>(static_cast<T>(pattern.zero));
  constexpr bool kShort = kTaps > 0 && !kNumbered && sizeof(T) < 4;
  using Label = std::conditional_t<kShort, u16, u32>;
  // Label 0 moves to just above the lowest s16, so that an index which saturates matches no tap.
  constexpr u32 kBias = kShort ? INT16_MAX : 0;
  auto of_lanes = truncate<Label>(lane_labels<kWords, max(P, 1)>(walk.gap[kLabel]));
  const int count = kTaps > 0 ? kTaps : pattern.count;
  Int offsets[kTaps + 1];
  decltype(of_lanes) labels[kTaps + 1];
  NEONPOOL_UNROLL
  for (int t = 0; t < kTaps; ++t) {
    offsets[t] = pattern.offsets[t];
    labels[t] = of_lanes + splat<Label>(static_cast<Label>(pattern.labels[t] - kBias));
  }
  // Only f32 has four bytes, and its zero has no bits set. A code's zero may have some.
  const auto or_zero = [&](Mask<T, U> here, Vecs<T, U> value) {
    return sizeof(T) < 4 ? select(here, value, zero) : as<T>(here) & value;
  };
  Vecs<u32, U> highest{};
  Mask<T, 1> all_matched = splat<Signed<sizeof(T)>>(-1);
  const auto advance = splat<u32>(inner.step[kLabel]);
  for_each_line(walk, [&](Offsets<4> at) {
    In values = pattern.values + at[kSmall], indices = pattern.indices + at[kIndex];
    Out window = pattern.output + at[kLarge];
    auto origin = splat<u32>(at[kLabel] + kBias);
    Int i = inner.count;
    do {
      Vecs<T, U> value = load_step<T, U>(values, inner.step[kSmall]);
      Vecs<u32, kWords> index = load_step<u32, kWords>(indices, inner.step[kIndex]);
      Mask<T, U> matched{};
      auto within = of_lanes;
      if constexpr (kNumbered) {
        NEONPOOL_UNROLL
        for (int w = 0; w < kWords; w += U) highest = max(highest, slice<U>(index, w));
      } else if constexpr (kShort) {
        within = as<u16>(saturate<s16>(as<s32>(index - origin)));
      } else {
        within = kTaps > 0 ? index - origin : index - origin - of_lanes;
      }
      const auto tap = [&](int t) {
        if constexpr (kNumbered) return or_zero(same_bits(truncate<T>(index), splat<T>(t)), value);
        auto label = kTaps > 0 ? labels[t] : splat<Label, of_lanes.kCount>(pattern.labels[t]);
        auto here = truncate<Signed<sizeof(T)>>(same_bits(within, label));
        matched = matched | here;
        return or_zero(here, value);
      };
      const auto write = [&](int t) {
        const Out to = window + (kTaps > 0 ? offsets[t] : pattern.offsets[t]);
        if constexpr (kZipped) {
          Vecs<T, U> even = tap(t), odd = tap(t + 1);
          NEONPOOL_UNROLL
          for (int u = 0; u < U; ++u) {
            store_zipped(to + 2 * u * kVectorBytes,
                         as<Pixel<T, P>>(Vecs<T, 2>{{even.v[u], odd.v[u]}}));
          }
        } else {
          store(to, tap(t));
        }
      };
      if constexpr (kTaps > 0) {
        NEONPOOL_UNROLL
        for (int t = 0; t < kTaps; t += kZipped ? 2 : 1) write(t);
      } else {
        for (int t = 0; t < count; t += kZipped ? 2 : 1) write(t);
      }
      NEONPOOL_UNROLL
      for (int u = 0; u < U && !kNumbered; ++u) all_matched = all_matched & slice<1>(matched, u);
      window += inner.step[kLarge];
      origin = origin + advance;
    } while (--i != 0);
  });
  *pattern.missed |= kNumbered ? any_bit(greater(highest, splat<u32>(kTaps - 1)))
                               : any_bit(same_bits(as<T>(all_matched), splat<T>(0)));
}

/// One vector of bytes already has four of indices, and a loop over any number of taps gains
/// nothing.
template <class T, int P, int kTaps, bool kNumbered>
consteval int block_vectors() {
  if (sizeof(T) == 1 || kTaps == 0) return 1;
  return sizeof(T) == 4 && P == 0 && kNumbered ? kTuning.indexed_word_block_vectors
                                               : kTuning.indexed_block_vectors;
}

template <class T, int P, int kTaps, bool kNumbered,
          int U = block_vectors<T, P, kTaps, kNumbered>()>
constexpr Sweeps<UnpoolTaps, 4> kSweeps{
    .lanes = kLanes<T> / max(P, 1),
    .block = U,
    .blocks = sweep<T, U, P, kTaps, kNumbered>,
    .single = sweep<T, 1, P, kTaps, kNumbered>,
};

template <class T, int P>
const Sweeps<UnpoolTaps, 4>& sweeps_for(const UnpoolTaps& pattern, const Labels& labels) {
  // The last tap has the highest label, and each lane of a block adds at most 2.
  const bool fits =
      sizeof(T) == 4 ||
      Int{pattern.labels[3]} + 2 * block_vectors<T, P, 4, false>() * kLanes<T> < kShortLabels;
  if (pattern.count != 4 || !fits) return kSweeps<T, P, 0, false>;
  return labels.consecutive && !labels.has_origin ? kSweeps<T, P, 4, true>
                                                  : kSweeps<T, P, 4, false>;
}

/// For the borders of rows whose lanes run along the width.
template <class T>
void unpool_singly(const Nest<4>& nest, const UnpoolTaps& pattern) {
  for_each_output(nest, [&](Offsets<4> at) {
    u32 index = 0;
    std::memcpy(&index, pattern.indices + at[kIndex], 4);
    auto zero = static_cast<T>(pattern.zero);
    bool matched = false;
    for (int t = 0; t < pattern.count; ++t) {
      const bool here = index == at[kLabel] + pattern.labels[t];
      const void* from = here ? static_cast<const void*>(pattern.values + at[kSmall]) : &zero;
      std::memcpy(pattern.output + at[kLarge] + pattern.offsets[t], from, sizeof(T));
      matched |= here;
    }
    *pattern.missed |= !matched;
  });
}

template <class T>
void unpool_box(const Job& job, Box<4> box, bool& missed) {
  const Problem& p = job.problem;
  const Labels labels = label_taps(p, box);
  UnpoolTaps pattern{.values = job.input,
                     .indices = job.input_indices,
                     .output = job.output,
                     .zero = p.output_quant.zero_point,
                     .missed = &missed};
  for_each_output(Nest<4>{.lanes = box.taps[2], .loops = {box.taps[1], box.taps[0]}},
                  [&](Offsets<4> tap) {
                    pattern.offsets[pattern.count] = tap[kLarge];
                    pattern.labels[pattern.count++] = tap[kLabel];
                  });

  if (!has_pixel_lanes(p)) {
    cover(sweeps_for<T, 0>(pattern, labels), pattern, along_channels(box));
  } else if (box.taps[2].count == 2 && box.outputs[2].count >= pixel_lanes(p)) {
    cover(*with_pixel<T>(p, [&]<int P>() { return &sweeps_for<T, P>(pattern, labels); }), pattern,
          along_pixels(p, box));
  } else {
    unpool_singly<T>(along_width(box), pattern);
  }
}

/// The problem with windows: its own, or for flat indices the likeliest.
Problem with_windows(Problem p) {
  for (Axis& axis : p.axes) {
    if (p.indices == Indices::kernel) break;
    axis.kernel = axis.stride = (axis.extent + axis.out / 2) / axis.out;
  }
  return p;
}

bool leaves_gaps(const Problem& p) {
  for (const Axis& axis : p.axes) {
    if (axis.out * axis.kernel < axis.extent) return true;
  }
  return false;
}

/// The part of the output that the tile's windows cover, and what lies past the last window.
Tile covered_by(const Problem& p, Tile tile) {
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = p.axes[a];
    const auto [begin, end] = tile.spatial[a];
    tile.spatial[a] = {begin * axis.kernel, end == axis.out ? axis.extent : end * axis.kernel};
  }
  return tile;
}

/// Returns whether each index named a tap of its own window.
bool fill_windows(const Job& job) {
  const Problem p = with_windows(job.problem);
  if (leaves_gaps(p)) clear_output(job, covered_by(p, job.tile));
  const auto unpool = with_bits(p, []<class T>() { return &unpool_box<T>; });
  bool missed = false;
  for_each_box<4>(job, p, [&](const Box<4>& box) { unpool(job, box, missed); });
  return !missed;
}

/// Kernel indices stay within the tile, where each output is right unless its index is bad or
/// kNoIndex, whose low bits match no tap.
bool compute_from_kernel(const Job& job) {
  return fill_windows(job) || scatter_values(job, job.tile, all_of(job.problem, &Axis::extent));
}

// With flat indices, a tile is a stretch of the values.

bool fill_stretch(const Job& job) {
  Job inner = job;
  return Pixels(job.problem, &Axis::out).all_boxes(stretch_of(job.tile), [&](const Tile& box) {
    inner.tile = box;
    return fill_windows(inner);
  });
}

/// Whether `visit` holds for the zones that the stretch's windows cover. Where it ends within a row
/// of windows, each row of their taps is one.
template <class F>
bool all_zones(const Job& job, F visit) {
  const Problem p = with_windows(job.problem);
  return Pixels(p, &Axis::out).all_boxes(stretch_of(job.tile), [&](const Tile& box) {
    Tile zone = covered_by(p, box);
    const auto [depth, height, width] = zone.spatial;
    const bool whole_rows = width.size() == p.axes[2].extent;
    const Int rows = whole_rows ? height.size() : 1;
    const Int planes = whole_rows && rows == p.axes[1].extent ? depth.size() : 1;
    for (Int z = depth.begin; z < depth.end; z += planes) {
      for (Int y = height.begin; y < height.end; y += rows) {
        zone.spatial = {{{z, z + planes}, {y, y + rows}, width}};
        if (!visit(zone)) return false;
      }
    }
    return true;
  });
}

/// Scatters into each of those zones that is not yet `filled`, or that other values name.
bool mend(const Job& job, bool filled) {
  const Range own = stretch_of(job.tile);
  const Tile ends = Pixels(job.problem, &Axis::out).ends(own);
  const Range near = values_naming(job, own, covered_by(with_windows(job.problem), ends));
  return all_zones(job, [&](const Tile& zone) {
    if (filled && avoids(job, {near.begin, own.begin}, zone) &&
        avoids(job, {own.end, near.end}, zone))
      return true;
    clear_output(job, zone);
    return scatter_stretch(job, near, zone);
  });
}

bool scatter_all(const Job& job) { return mend(job, false); }

bool compute_from_flat(const Job& job) {
  const bool filled = fill_stretch(job);
  const bool alone = stretch_of(job.tile).size() == Pixels(job.problem, &Axis::out).count();
  return (filled && alone) || mend(job, filled);
}

[[gnu::cold]] bool supports(const Problem& given) {
  if (channel_block(given.layout) > 1) return false;
  const Problem p = with_windows(given);
  for (const Axis& axis : p.axes) {
    if (axis.kernel < 1 || axis.kernel > kMostTaps || axis.stride != axis.kernel ||
        axis.dilation != 1 || axis.pad_begin != 0 || (axis.out - 1) * axis.kernel >= axis.extent ||
        (axis.out + 1) * axis.kernel <= axis.extent) {
      return false;
    }
  }
  return p.taps() <= kMostTaps &&
         (has_pixel_lanes(p) ? p.axes[2].kernel == 2 && p.axes[2].extent >= 2 * pixel_lanes(p)
                             : p.channels >= lanes_of(p));
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  if (p.indices == Indices::kernel)
    return {.compute = compute_from_kernel, .tiling = vector_tiling(p)};
  return {.compute = compute_from_flat,
          .tiling = Pixels(p, &Axis::out).tiling(),
          .joins = true,
          .hope = fill_stretch,
          .redo = scatter_all};
}

}  // namespace

constinit const Kernel kUnpoolTiled{
    .name = "unpool_tiled", .ops = {Op::unpool}, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
