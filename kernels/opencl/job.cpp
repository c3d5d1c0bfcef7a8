#include "kernels/opencl/job.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

namespace neonpool::opencl {
namespace {

/// Flat indices come without a geometry. Their pooling's strides were most likely the ratios of the
/// extents. A wrong guess costs only time.
detail::Axis with_likely_stride(detail::Axis axis) {
  const Int nearest = (axis.extent + axis.out / 2) / axis.out;
  const bool fits = nearest * axis.out <= std::numeric_limits<std::int32_t>::max() / 2;
  axis.stride = std::max<Int>(1, fits ? nearest : axis.extent / axis.out);
  return axis;
}

/// What `Job::places` numbers. Pooling leaves out the taps that cannot be real.
Tensor places_of(const Problem& p) {
  if (p.op == Op::unpool && p.indices == Indices::flat) return output_of(p);
  Tensor taps = {.batch = 1};
  std::ranges::transform(p.axes, taps.spatial.begin(), [&](const detail::Axis& a) {
    return p.op == Op::unpool ? a.kernel : std::min(a.kernel, a.extent);
  });
  return taps;
}

/// Four bytes of elements that change no result: the lowest value for a max, and else real zero.
unsigned neutral_word(const Problem& p) {
  const float lowest = p.quantized ? float(type_traits(p.type).lowest_code)
                                   : -std::numeric_limits<float>::infinity();
  const float value = p.op == Op::max ? lowest : float(p.input_quant.zero_point);
  const unsigned mask = ~0U >> (32 - 8 * p.element_bytes);
  return (detail::bits_of(p.type, value) & mask) * (~0U / mask);
}

template <class Index>
struct Encoder {
#include "kernels/opencl/device/job.cl"

  // The ten other arguments are pointers and offsets.
  static_assert(sizeof(Job) + 10 * sizeof(std::uint64_t) <= kArgumentBytes);

  // Granlund and Montgomery's round-up method, for dividends under 2^31.
  static Divider divider(Int by) {
    if (sizeof(Index) == 8) return {Index(by)};
    const int shift = std::bit_width(std::uint64_t(by - 1));
    return {Index(by), Index((((Int{1} << shift) - by) << 32) / by + 1), shift};
  }

  static Grid grid(const Tensor& t) {
    return {.inner = divider(t.inner),
            .x = divider(t.spatial[2]),
            .y = divider(t.spatial[1]),
            .z = divider(t.spatial[0]),
            .outer = divider(t.outer),
            .items = Index(t.elements())};
  }

  static Axis axis(const Problem& p, detail::Axis a) {
    if (p.op == Op::unpool && p.indices == Indices::flat) a = with_likely_stride(a);
    return {.extent = Index(a.extent),
            .out = Index(a.out),
            .taps = Index(a.kernel),
            .stride = Index(a.stride),
            .dilation = Index(a.dilation),
            .pad_begin = Index(a.pad_begin),
            .pad_end = Index(a.pad_end),
            .adaptive = Index(a.adaptive),
            .per_stride = divider(a.stride)};
  }

  static Steps steps(const detail::Strides& s) {
    return {Index(s.n), Index(s.c), Index(s.spatial[0]), Index(s.spatial[1]), Index(s.spatial[2])};
  }

  static std::vector<std::byte> encode(const Problem& p, const Tensor& items,
                                       const Sharing& sharing) {
    const auto& [z, y, x] = p.axes;
    const Steps flat = steps(p.flat);
    const bool in_window = p.indices == Indices::kernel;
    // The device counts all codes from 0.
    const int bias = -type_traits(p.type).lowest_code;
    // Past these bounds every result saturates or is zero anyway.
    const double ratio =
        std::clamp(double(p.input_quant.scale) / double(p.output_quant.scale), 0x1p-100, 0x1p100);
    const Job job = {
        .grid = grid(items),
        .source = grid(input_of(p)),
        .places = grid(places_of(p)),
        .z = axis(p, z),
        .y = axis(p, y),
        .x = axis(p, x),
        .input = steps(p.input),
        .output = steps(p.output),
        .index = steps(p.index),
        .flat = flat,
        .channels = Index(p.channels),
        .plane = Index(input_of(p).plane()),
        .slices = divider(sharing.slices),
        .team_shift = std::countr_zero(unsigned(sharing.team)),
        .places_y = Index(in_window ? y.kernel : y.extent),
        .places_x = Index(in_window ? x.kernel : x.extent),
        .place_step = in_window ? 1 : flat.x,
        .kernel_indices = in_window,
        .exclude_padding = x.exclude_padding,
        .divisor = int(p.divisor),
        .neutral = neutral_word(p),
        .clamped = p.clamped,
        .low = bias != 0 ? p.low + float(bias) : p.low,  // Adding 0 would lose the sign of -0.
        .high = bias != 0 ? p.high + float(bias) : p.high,
        .flip = bias,
        .input_zero = p.input_quant.zero_point + bias,
        .output_zero = p.output_quant.zero_point + bias,
        .ties_away = p.ties_away,
        .rescaled = p.input_quant.scale != p.output_quant.scale,
        .scale_ratio = float(ratio),
    };
    const auto bytes = std::as_bytes(std::span(&job, 1));
    return {bytes.begin(), bytes.end()};
  }
};

}  // namespace

std::vector<std::byte> encode_job(const Problem& problem, const Tensor& items,
                                  const Sharing& sharing, bool wide) {
  return wide ? Encoder<std::int64_t>::encode(problem, items, sharing)
              : Encoder<std::int32_t>::encode(problem, items, sharing);
}

}  // namespace neonpool::opencl
