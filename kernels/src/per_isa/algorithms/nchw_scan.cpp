// Large windows at stride 1, on rows whose pixels fill no vector: max, and averages of f32 with one
// divisor. Nothing is transposed: lanes run along the rows. A scan down the columns writes rows
// with neutral gaps for the padding, and that buffer is merged against itself as one line, in rungs
// as in the ladder kernel.
#include "kernels/src/per_isa/algorithms/costs.h"
#include "kernels/src/per_isa/algorithms/ladder_axis.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/max_scan.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

constexpr Int kMostPieces = 5;

/// How a pass merges a line of taps: as a few pieces that an earlier pass has merged. For max the
/// last piece overlaps, and a sum ends with single taps.
struct Pieces {
  Int length = 1, count, singles = 0;

  Pieces(Op op, Int taps) : count(taps) {
    if (taps <= kMostPieces + (op == Op::max ? 0 : 2)) return;
    const Int wanted = taps > 9 ? 4 : 3;
    length = op == Op::max ? ceil_div(taps, wanted) : taps / wanted;
    count = op == Op::max ? ceil_div(taps, length) : taps / length;
    singles = max(taps - count * length, 0);
  }

  Int all() const { return count + singles; }
};

/// Neighbouring rows share the padding between them.
Int longest_gap(const Axis& width) {
  return max(width.pad_begin, (width.out - 1) - width.pad_begin + width.kernel - width.extent);
}

class RowScan {
 public:
  RowScan(const Job& job, const Sweeps<Scan>& down, const Sweeps<Taps>& along)
      : job_(job),
        p_(job.problem),
        steps_(ladder_steps(p_)),
        down_(down),
        along_(along),
        rows_(job.tile.spatial[1]),
        columns_(job.tile.spatial[2]),
        reach_(reach_of(p_.axes[2], columns_, false)),
        pixel_(pixel_elements(p_) * p_.element_bytes),
        gap_(max(reach_.margin, reach_.length - reach_.margin - reach_.real.size()) * pixel_),
        pitch_(reach_.real.size() * pixel_ + gap_),
        scaling_(scaling(p_, p_.taps(), p_.taps())),
        half_bytes_((job.strategy.workspace - scan_bytes(p_.axes[1])) / 2),
        buffer_(job.workspace + scan_bytes(p_.axes[1])) {}

  void compute() const {
    const Int size = p_.element_bytes;
    const Axis& depth = p_.axes[0];
    const Range channels = job_.tile.channels, depths = job_.tile.spatial[0];
    Loop<2> planes{.count = channels.size() / pixel_elements(p_),
                   .step = in_out(p_.input.c, p_.output.c) * size};
    const Offsets<2> slice = in_out(p_.input.spatial[0], p_.output.spatial[0]) * size;
    Loop<2> outer{
        .count = depths.size(),
        .step = in_out(slice[kLarge] * (depths.size() > 1 ? depth.stride : 1), slice[kSmall])};
    Offsets<2> origin =
        planes.step * channels.begin +
        in_out(depth.window(depths.begin).first * slice[kLarge] + reach_.real.begin * pixel_,
               depths.begin * slice[kSmall] + rows_.begin * p_.output.spatial[1] * size +
                   columns_.begin * pixel_);
    if (outer.count > planes.count) std::swap(planes, outer);
    const Int plane_bytes = rows_.size() * pitch_;
    const Int group = min((half_bytes_ - gap_ - kLadderSlack) / plane_bytes, planes.count);
    if (gap_ > 0) steps_.fill_neutral(buffer_, group * plane_bytes + gap_);
    for (Int i = 0; i < outer.count; ++i, origin = origin + outer.step) {
      for (Int first = 0; first < planes.count; first += group) {
        pool(origin + planes.step * first,
             {.count = min(planes.count - first, group), .step = planes.step});
      }
    }
  }

 private:
  void pool(Offsets<2> at, const Loop<2>& planes) const {
    const Axis& height = p_.axes[1];
    const Int size = p_.element_bytes, plane_bytes = rows_.size() * pitch_;
    const auto lanes = [&](Range pixels) {
      return Loop<2>{.count = pixels.size() * pixel_elements(p_), .step = in_out(size, size)};
    };
    cover(down_,
          Scan{.input = job_.input + at[kLarge],
               .output = buffer_ + reach_.margin * pixel_,
               .suffixes = job_.workspace,
               .extent = height.extent,
               .kernel = height.kernel,
               .start = rows_.begin - height.pad_begin,
               .count = rows_.size(),
               .input_step = p_.input.spatial[1] * size,
               .output_step = pitch_},
          Nest<2>{.lanes = lanes(reach_.real),
                  .loops = {
                      {.count = planes.count, .step = in_out(planes.step[kLarge], plane_bytes)}}});
    Int hops[2 * kMostPieces];
    cover(along_,
          pieces(p_.axes[2].kernel, planes.count * plane_bytes + gap_, hops,
                 job_.output + at[kSmall]),
          Nest<2>{.lanes = lanes(columns_),
                  .loops = {
                      {.count = rows_.size(), .step = in_out(pitch_, p_.output.spatial[1] * size)},
                      {.count = planes.count, .step = in_out(plane_bytes, planes.step[kSmall])}}});
  }

  /// Lists a window of `length` taps as a few pieces, and first merges those at every position of
  /// so many `bytes`. A rung only reads ahead, so it may write over the one below.
  Taps pieces(Int length, Int bytes, Int* hops, Out output) const {
    const Pieces parts(p_.op, length);
    Taps taps{.input = buffer_,
              .output = output,
              .scaling = scaling_,
              .count = parts.all(),
              .hops = hops};
    if (parts.length > 1) {
      const Out rung = buffer_ + half_bytes_;
      const Int block = steps_.merge->block * kVectorBytes;
      steps_.merge->blocks({.inner = {.count = ceil_div(bytes - (parts.length - 1) * pixel_, block),
                                      .step = in_out(block, block)}},
                           pieces(parts.length, bytes, hops, rung));
      taps.input = rung;
    }
    const auto tap = [&](Int i) {
      return i < parts.count ? taps.input + min(i * parts.length, length - parts.length) * pixel_
                             : buffer_ + (length - parts.all() + i) * pixel_;
    };
    for (Int i = 0; i < taps.count; ++i) hops[i] = i + 1 < taps.count ? tap(i + 1) - tap(i) : 0;
    return taps;
  }

  const Job& job_;
  const Problem& p_;
  const LadderSteps& steps_;
  const Sweeps<Scan>& down_;
  const Sweeps<Taps>& along_;
  Range rows_, columns_;
  Reach reach_;
  Int pixel_, gap_, pitch_;  ///< In bytes.
  Scaling scaling_;
  Int half_bytes_;  ///< Of the buffer, and of the rung after it.
  Out buffer_;
};

template <Type kType>
bool maximum(const Job& job) {
  using R = Max<kType>;
  if constexpr (is_compiled(Op::max))
    RowScan(job, max_scan_sweeps<FirstPass<R>>(job.problem.axes[1]),
            kTapSweeps<SecondPass<R>, true, 3, 4, 5>)
        .compute();
  return true;
}

bool average(const Job& job) {
  if constexpr (is_compiled(Type::f32) && is_compiled(Op::avg))
    RowScan(job, *ladder_steps(job.problem).scan, kTapSweeps<Mean<Type::f32>, true, 3, 4, 5, 6, 7>)
        .compute();
  return true;
}

[[gnu::cold]] bool supports(const Problem& p) {
  const Int pixel = pixel_elements(p);
  const Axis &height = p.axes[1], &width = p.axes[2];
  if (p.indices != Indices::none || pixel >= lanes_of(p) || p.input.spatial[2] != pixel ||
      p.output.spatial[2] != pixel || !has_scannable_windows(p) || height.kernel < 3 ||
      min(width.extent, width.out) * pixel < lanes_of(p)) {
    return false;
  }
  if (p.op == Op::avg && (p.type != Type::f32 || has_own_words(p, whole_item(p).tile(0))))
    return false;
  Int rung_taps = 0;
  const Pieces last(p.op, width.kernel);
  for (Pieces rung = last; rung.length > 1; rung_taps += rung.all())
    rung = Pieces(p.op, rung.length);
  return row_scan_pays(p, longest_gap(width), rung_taps, last.all());
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  const Int pixel = pixel_elements(p) * p.element_bytes, gap = longest_gap(p.axes[2]);
  const Tiling usual = default_tiling(p, pixel_elements(p));
  Tiling tiling = whole_item(p);
  tiling.channels = usual.channels;
  tiling.spatial[0] = usual.spatial[0];
  tiling.spatial[2].granule = ceil_div(lanes_of(p), pixel_elements(p));
  const Int pixels =
      fit_scans(p, buffer_budget(p, kTuning.scan_buffer_bytes / 2) / pixel, gap, tiling);
  const Int planes = p.channels / pixel_elements(p) * p.axes[0].out;
  const Int group =
      min(max(buffer_budget(p, kTuning.scan_group_bytes) / (pixels * pixel), 1), planes);
  const Int half =
      ceil_div((group * pixels + gap) * pixel + kLadderSlack, kVectorBytes) * kVectorBytes;
  return {.compute = p.op == Op::avg
                         ? average
                         : with_type(p.type, []<Type kType>() { return &maximum<kType>; }),
          .tiling = tiling,
          .workspace = scan_bytes(p.axes[1]) + 2 * half};
}

}  // namespace

constinit const Kernel kNchwScan{.name = "nchw_scan",
                                 .ops = {Op::max, Op::avg},
                                 .supports = supports,
                                 .prepare = prepare,
                                 .rigid = true};

}  // namespace neonpool::detail::NEONPOOL_ISA
