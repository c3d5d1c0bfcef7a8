// Channels first, many small planes: their rows are too short for vectors, so a vector's worth of
// planes is transposed to channels last, pooled by the best kernel for that, and transposed back.
// The groups of planes in the workspace form that kernel's depth axis.
#include "algorithms/table.h"
#include "simd/memory.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// A square of lanes is transposed by log2(lanes) perfect shuffles. The interleaving store does
/// the last two.
template <class T>
struct Transpose {
  static constexpr int kL = kLanes<T>, kQuarter = kL / 4;

  template <class Load>
  NEONPOOL_INLINE static void pack_square(Out to, Load next) {
    Vecs<T, kL> x = make<T, kL>([&](int) { return next().v[0]; });
    NEONPOOL_UNROLL
    for (int n = 4; n < kL; n *= 2) x = zip(slice<kL / 2>(x, 0), slice<kL / 2>(x, kL / 2));
    NEONPOOL_UNROLL
    for (int i = 0; i < kQuarter; ++i) {
      store_zipped(to + i * 4 * kVectorBytes,
                   make<T, 4>([&](int j) { return x.v[i + j * kQuarter]; }));
    }
  }

  NEONPOOL_INLINE static Vecs<T, kL> unpack_square(In from) {
    Vecs<T, kL> x;
    NEONPOOL_UNROLL
    for (int i = 0; i < kQuarter; ++i) {
      const Vecs<T, 4> four = load_split<T, 4>(from + i * 4 * kVectorBytes);
      NEONPOOL_UNROLL
      for (int j = 0; j < 4; ++j) x.v[i + j * kQuarter] = four.v[j];
    }
    NEONPOOL_UNROLL
    for (int n = 4; n < kL; n *= 2) x = join(alternate<0>(x), alternate<1>(x));
    return x;
  }

  /// kL planes of `bytes` each, `gap` apart. Short planes fill one square all the same.
  [[gnu::flatten]] static void pack(In planes, Int gap, Int bytes, Out to) {
    if (bytes < kVectorBytes) {
      std::byte square[kL * kVectorBytes] = {};
      for (int i = 0; i < kL; ++i) copy_short(square + i * kVectorBytes, planes + i * gap, bytes);
      In from = square;
      return pack_square(to, [&] { return load_step<T, 1>(from, kVectorBytes); });
    }
    const Int last = bytes - kVectorBytes;
    for (Int next = 0; next < bytes; next += kVectorBytes) {
      const Int at = next < last ? next : last;
      In from = planes + at;
      pack_square(to + at * kL, [&] { return load_step<T, 1>(from, gap); });
    }
  }

  [[gnu::flatten]] static void unpack(In from, Int gap, Int bytes, Out planes) {
    if (bytes < kVectorBytes) {
      std::byte square[kL * kVectorBytes];
      store(square, unpack_square(from));
      for (int i = 0; i < kL; ++i) copy_short(planes + i * gap, square + i * kVectorBytes, bytes);
      return;
    }
    const Int last = bytes - kVectorBytes;
    for (Int next = 0; next < bytes; next += kVectorBytes) {
      const Int at = next < last ? next : last;
      const Vecs<T, kL> x = unpack_square(from + at * kL);
      Out to = planes + at;
      NEONPOOL_UNROLL
      for (int i = 0; i < kL; ++i) store_step(to, gap, slice<1>(x, i));
    }
  }
};

Int plane(const Problem& p, Int Axis::* extent) { return p.axes[1].*extent * p.axes[2].*extent; }

Int group_bytes(const Problem& p) {
  return (plane(p, &Axis::extent) + plane(p, &Axis::out)) * kVectorBytes;
}

/// What the workspace holds: `groups` planes of one vector for each pixel.
Problem transposed(const Problem& p, Int groups) {
  Problem inner = p;
  const Int lanes = lanes_of(p);
  inner.layout = Layout::nhwc;
  inner.channels = lanes;
  inner.axes[0] = {.extent = groups, .out = groups};
  inner.input = {0, 1, {plane(p, &Axis::extent) * lanes, p.axes[2].extent * lanes, lanes}};
  inner.output = {0, 1, {plane(p, &Axis::out) * lanes, p.axes[2].out * lanes, lanes}};
  return inner;
}

/// A short plane's square reaches this far past the plane.
constexpr Int kSlack = kVectorBytes * kVectorBytes;

template <class T>
bool run(const Job& job) {
  const Problem& p = job.problem;
  const Strategy& strategy = job.strategy;
  const Range channels = job.tile.channels;
  const Int groups = ceil_div(channels.size(), kLanes<T>);
  const Int in_bytes = plane(p, &Axis::extent) * sizeof(T),
            out_bytes = plane(p, &Axis::out) * sizeof(T);
  const Int in_gap = p.input.c * sizeof(T), out_gap = p.output.c * sizeof(T);
  const Out inputs = job.workspace, outputs = inputs + groups * in_bytes * kLanes<T> + kSlack;
  const auto first_channel = [&](Int group) {
    return group + 1 == groups ? channels.end - kLanes<T> : channels.begin + group * kLanes<T>;
  };

  for (Int g = 0; g < groups; ++g) {
    Transpose<T>::pack(job.input + first_channel(g) * in_gap, in_gap, in_bytes,
                       inputs + g * in_bytes * kLanes<T>);
  }
  const Problem inner = transposed(p, groups);
  for (Int i = 0; i < strategy.inner_tiling.count(); ++i) {
    Tile tile = strategy.inner_tiling.tile(i);
    tile.spatial[0] = {0, groups};
    strategy.inner({inner, strategy, tile, inputs, outputs, nullptr, nullptr,
                    outputs + groups * out_bytes * kLanes<T> + kSlack});
  }
  for (Int g = 0; g < groups; ++g) {
    Transpose<T>::unpack(outputs + g * out_bytes * kLanes<T>, out_gap, out_bytes,
                         job.output + first_channel(g) * out_gap);
  }
  return true;
}

bool supports(const Problem& p) {
  const Axis& depth = p.axes[0];
  return is_plain(p, Layout::nchw) && p.channels >= lanes_of(p) && depth.extent == 1 &&
         depth.out == 1 && depth.kernel == 1 && depth.pad_begin == 0 &&
         plane(p, &Axis::extent) + plane(p, &Axis::out) <= kStagingBytes / kVectorBytes &&
         p.axes[2].out < 16 * lanes_of(p) && is_gapless(p, p.input, &Axis::extent, 1) &&
         is_gapless(p, p.output, &Axis::out, 1);
}

Strategy prepare(const Problem& p) {
  Tiling tiling = whole_item(p);
  tiling.channels.granule = lanes_of(p);
  // An overlapping last group may come on top of those that the limit allows.
  tiling.channels.limit((kStagingBytes / group_bytes(p) - 1) * lanes_of(p));
  const Int groups = ceil_div(tiling.channels.longest(), lanes_of(p));

  const Problem problem = transposed(p, groups);
  const Kernel* const* kernel = kKernelSet.kernels.data();
  while (!(*kernel)->supports(problem)) ++kernel;
  Strategy inner = (*kernel)->prepare(problem);
  inner.tiling.spatial[0].pieces = 1;
  const Int size = p.element_bytes();
  return {size == 4   ? run<u32>
          : size == 2 ? run<u16>
                      : run<u8>,
          tiling, groups * group_bytes(p) + 2 * kSlack + inner.workspace, inner.run, inner.tiling};
}

}  // namespace

constinit const Kernel kNchwPacked{"nchw_packed", supports, prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
