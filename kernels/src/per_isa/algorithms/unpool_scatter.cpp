// Any unpooling: clear the output, then store each value at its index. The clearing and the range
// check use vectors; the stores cannot, since neither NEON nor AVX2 scatters.
#include "kernels/src/common/wide.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/algorithms/unpool.h"
#include "kernels/src/per_isa/loops/cover.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/partials.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// Calls `visit(c, at, count)` at the start of each line along the tile's innermost axis, in memory
/// order.
template <class F>
bool for_each_innermost(const Problem& p, const Tile& tile, F visit) {
  const auto& [channels, spatial] = tile;
  const bool nchw = p.layout == Layout::nchw;
  const Int c_step = p.layout == Layout::nhwc ? channels.size() : channel_block(p.layout);
  const Int last_x = nchw ? spatial[2].begin + 1 : spatial[2].end;
  for (Int c = channels.begin; c < channels.end; c += c_step) {
    const Int count = nchw ? spatial[2].size() : min(c_step, channels.end - c);
    for (Int z = spatial[0].begin; z < spatial[0].end; ++z) {
      for (Int y = spatial[1].begin; y < spatial[1].end; ++y) {
        for (Int x = spatial[2].begin; x < last_x; ++x) {
          if (!visit(c, std::array{z, y, x}, count)) return false;
        }
      }
    }
  }
  return true;
}

/// Where elements lie in one of the problem's tensors.
class Places {
 public:
  Places(const Problem& p, const Strides& strides)
      : strides_(strides), lane_bits_(__builtin_ctz(channel_block(p.layout))) {}

  Int operator()(Int c, const std::array<Int, 3>& at) const {
    const Int block = c >> lane_bits_;
    return block * strides_.c + c - (block << lane_bits_) + at[0] * strides_.spatial[0] +
           at[1] * strides_.spatial[1] + at[2] * strides_.spatial[2];
  }

  /// The offsets from a zone's first element to its last, filler included.
  Range stretch(const Tile& zone) const {
    const auto& [depth, height, width] = zone.spatial;
    const Int last = (zone.channels.end - 1) | ((1 << lane_bits_) - 1);
    return {(*this)(zone.channels.begin, {depth.begin, height.begin, width.begin}),
            (*this)(last, {depth.end - 1, height.end - 1, width.end - 1}) + 1};
  }

 private:
  const Strides& strides_;
  int lane_bits_;
};

/// Whether the indices fill a vector, and all lie within the `size` numbers from `first` on, which
/// may wrap.
NEONPOOL_FLATTEN bool all_within(In indices, Int count, u32 first, u32 size) {
  constexpr Int kWidth = kLanes<u32>;
  if (count < kWidth || size == 0) return false;
  Vecs<u32, 1> start = splat<u32>(first);
  Vecs<u32, 1> highest = load<u32, 1>(indices + (count - kWidth) * 4) - start;
  Int i = 0;
  for (; i + 4 * kWidth < count; i += 4 * kWidth) {
    highest = max(highest, collapse<Highest>(load<u32, 4>(indices + i * 4) - start));
  }
  for (; i + kWidth < count; i += kWidth)
    highest = max(highest, load<u32, 1>(indices + i * 4) - start);
  return !any_bit(greater(highest, splat<u32>(size - 1)));
}

/// Whether no index lies in the range. Fewer than a vector are looked at one by one.
bool none_within(In indices, Int count, Range range) {
  if (count >= kLanes<u32>) return all_within(indices, count, range.end, -range.size());
  for (Int i = 0; i < count; ++i) {
    u32 index = 0;
    std::memcpy(&index, indices + i * 4, 4);
    if (index >= range.begin && index < range.end) return false;
  }
  return true;
}

/// Where a flat index lies in an output with gaps, or -1.
Int flat_target(const Problem& p, u32 index) {
  if (index >= p.flat.n) return -1;
  const auto along = [&](int a) { return index / p.flat.spatial[a] % p.axes[a].extent; };
  const Int lanes = channel_block(p.layout);
  const Int c = index / p.flat.c % p.channels * lanes + (index & (lanes - 1));
  return Places(p, p.output)(c, {along(0), along(1), along(2)});
}

/// Where a kernel index lies in the output, or -1.
Int kernel_target(const Problem& p, Int c, std::array<Int, 3> at, u32 index) {
  for (int a = 2; a >= 0; --a) {
    const Axis& axis = p.axes[a];
    const auto taps = static_cast<u32>(axis.kernel);
    at[a] = at[a] * axis.stride - axis.pad_begin + index % taps * axis.dilation;
    if (at[a] < 0 || at[a] >= axis.extent) return -1;
    index /= taps;
  }
  return index == 0 ? Places(p, p.output)(c, at) : -1;
}

/// Spares kernel indices their divisions, in windows that are small and hold no padding.
class TapOffsets {
 public:
  explicit TapOffsets(const Problem& p) : p_(p), output_(p, p.output) {
    if (p.indices != Indices::kernel || p.taps() > kMost) return;
    for (const Axis& axis : p.axes) {
      if (axis.reach() > axis.extent) return;
    }
    const auto loop = [&](int a) {
      const Axis& axis = p.axes[a];
      return Loop<1>{.count = axis.kernel,
                     .step = {{axis.kernel > 1 ? axis.dilation * p.output.spatial[a] : 0}}};
    };
    for_each_output(Nest<1>{.lanes = loop(2), .loops = {loop(1), loop(0)}},
                    [&](Offsets<1> tap) { offsets_[count_++] = tap.at[0]; });
  }

  /// Where the window starts in the output, or -1 if it holds padding or has too many taps.
  Int window(Int c, std::array<Int, 3> at) const {
    for (int a = 0; a < 3; ++a) {
      const Axis& axis = p_.axes[a];
      at[a] = at[a] * axis.stride - axis.pad_begin;
      if (count_ == 0 || at[a] < 0 || at[a] + axis.reach() > axis.extent) return -1;
    }
    return output_(c, at);
  }
  u32 count() const { return count_; }
  Int operator[](u32 tap) const { return offsets_[tap]; }

 private:
  static constexpr Int kMost = 256;
  const Problem& p_;
  Places output_;
  u32 count_ = 0;
  Int offsets_[kMost];
};

template <int kSize>
bool scatter_tile(const Job& job, const Tile& tile, const Tile& zone) {
  const Problem& p = job.problem;
  const bool channels_innermost = p.layout != Layout::nchw, flat = p.indices == Indices::flat;
  const bool direct = flat && (p.channels == 1 || p.output.c == p.flat.c) &&
                      is_gapless(p, p.output, &Axis::extent, p.flat.spatial[2]);
  const Places in_values(p, p.input), in_indices(p, p.index);
  const Range owned = Places(p, p.output).stretch(zone), named = Places(p, p.flat).stretch(zone);
  const Out output = job.output;
  const TapOffsets taps(p);
  return for_each_innermost(p, tile, [&](Int c, std::array<Int, 3> at, Int count) {
    const In values = job.input + in_values(c, at) * kSize;
    const In indices = job.input_indices + in_indices(c, at) * 4;
    const auto index_at = [&](Int i) {
      u32 index = 0;
      std::memcpy(&index, indices + i * 4, 4);
      return index;
    };
    const auto store_at = [&](Int target, Int i) {
      std::memcpy(output + target * kSize, values + i * kSize, kSize);
    };
    // Where a zone ends within a window, no branch could foresee which values are its own.
    const auto store_if_owned = [&](Int target, Int i) {
      std::byte spare[kSize];
      const Out places[] = {spare, output + target * kSize};
      const bool own = (target >= owned.begin) & (target < owned.end);
      std::memcpy(places[own], values + i * kSize, kSize);
    };
    if (direct && all_within(indices, count, named.begin, named.size())) {
      for (Int i = 0; i < count; ++i) store_at(index_at(i), i);
      return true;
    }
    if (flat && all_within(indices, count, 0, p.flat.n)) {
      if (none_within(indices, count, named)) return true;
      if (direct) {
        for (Int i = 0; i < count; ++i) store_if_owned(index_at(i), i);
        return true;
      }
    }
    Int& moving = channels_innermost ? c : at[2];
    for (Int i = 0; i < count;) {
      // The values from i on whose windows are alike.
      const Int alike = channels_innermost || flat
                            ? count - i
                            : p.axes[2].series(at[2], at[2] + count - i).length;
      const Int end = i + alike, step = channels_innermost || alike == 1 ? 1 : p.axes[2].stride;
      if (Int window = taps.window(c, at);
          window >= 0 && all_within(indices + i * 4, alike, 0, taps.count())) {
        if (window >= owned.begin &&
            window + (alike - 1) * step + taps[taps.count() - 1] < owned.end) {
          for (; i < end; ++i, window += step) store_at(window + taps[index_at(i)], i);
        }
        for (; i < end; ++i, window += step) store_if_owned(window + taps[index_at(i)], i);
        moving += alike;
      }
      for (; i < end; ++i, ++moving) {
        const u32 index = index_at(i);
        if (index == kNoIndex) continue;
        Int target = index;
        if (!direct || index >= p.flat.n) {
          target = flat ? flat_target(p, index) : kernel_target(p, c, at, index);
        }
        if (target < 0) return false;
        if (target >= owned.begin && target < owned.end) store_at(target, i);
      }
    }
    return true;
  });
}

/// The values whose kernel indices can name a place in the zone. Those of windows that lie wholly
/// in the padding go to the first and the last zone.
Tile values_near(const Problem& p, const Tile& zone) {
  Tile values = all_of(p, &Axis::out);
  values.channels = zone.channels;
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = p.axes[a];
    const auto [begin, end] = zone.spatial[a];
    const auto windows_before = [&](Int position) {
      return min(ceil_div(max(position + axis.pad_begin, 0), axis.stride), axis.out);
    };
    if (begin > 0) values.spatial[a].begin = windows_before(begin - axis.reach() + 1);
    if (end < axis.extent) values.spatial[a].end = windows_before(end);
  }
  return values;
}

/// The tile is a stretch of the output.
bool compute(const Job& job) {
  const Problem& p = job.problem;
  const Pixels places(p, &Axis::extent);
  const Range stretch = stretch_of(job.tile);
  const bool flat = p.indices == Indices::flat;
  const bool valid = places.all_boxes(stretch, [&](const Tile& box) {
    clear_output(job, box);
    return flat || scatter_values(job, values_near(p, box), box);
  });
  if (!flat) return valid;
  // Each part answers for the bad indices among a like share of the values.
  const Int values = Pixels(p, &Axis::out).count();
  const auto share = [&](Int at) { return divide_product(at, values, 0, places.count()).quotient; };
  const Range own{share(stretch.begin), share(stretch.end)};
  const Tile zone = places.ends(stretch);
  return scatter_stretch(job, values_naming(job, own, zone), zone);
}

[[gnu::cold]] bool supports(const Problem& /*any*/) { return true; }

[[gnu::cold]] Strategy prepare(const Problem& p) {
  return {.compute = compute, .tiling = Pixels(p, &Axis::extent).tiling(), .joins = true};
}

}  // namespace

bool avoids(const Job& job, Range values, const Tile& zone) {
  const Problem& p = job.problem;
  const Places in_indices(p, p.index);
  const Range named = Places(p, p.flat).stretch(zone);
  return Pixels(p, &Axis::out).all_boxes(values, [&](const Tile& box) {
    const auto& [depth, height, width] = box.spatial;
    const Range all = in_indices.stretch(box);
    if (all.size() == box.channels.size() * depth.size() * height.size() * width.size())
      return none_within(job.input_indices + all.begin * 4, all.size(), named);
    return for_each_innermost(p, box, [&](Int c, std::array<Int, 3> at, Int count) {
      return none_within(job.input_indices + in_indices(c, at) * 4, count, named);
    });
  });
}

Range values_naming(const Job& job, Range own, const Tile& zone) {
  Range near{0, Pixels(job.problem, &Axis::out).count()};
  if (own.size() == near.size()) return near;
  const Int step = own.size() / 4 + 1;
  for (Int next = own.begin % step; next <= own.begin; next += step) {
    if (!avoids(job, {near.begin, next}, zone)) break;
    near.begin = next;
  }
  for (Int next = near.end - (near.end - own.end) % step; next >= own.end; next -= step) {
    if (!avoids(job, {next, near.end}, zone)) break;
    near.end = next;
  }
  return near;
}

void clear_output(const Job& job, const Tile& box) {
  const Problem& p = job.problem;
  const Int lanes = channel_block(p.layout);
  const Range blocks{box.channels.begin / lanes, ceil_div(box.channels.end, lanes)};
  Nest<1> nest = output_nest(p, {.channels = blocks, .spatial = box.spatial});
  const Int bytes = std::exchange(nest.lanes.count, 1) * lanes * p.element_bytes;
  const auto zero = static_cast<s16>(p.output_quant.zero_point);
  for_each_output(nest, [&](Offsets<1> at) {
    const Out line = job.output + at.at[0];
    if (zero == 0 || p.element_bytes == 1) {
      std::memset(line, zero, bytes);
    } else if (bytes < kVectorBytes) {
      store_short(line, splat<s16>(zero), bytes);
    } else {
      for (Int i = 0; i < bytes; i += kVectorBytes)
        store(line + min(i, bytes - kVectorBytes), splat<s16>(zero));
    }
  });
}

bool scatter_values(const Job& job, const Tile& values, const Tile& zone) {
  return with_bits(job.problem,
                   [&]<class T>() { return scatter_tile<sizeof(T)>(job, values, zone); });
}

bool scatter_stretch(const Job& job, Range values, const Tile& zone) {
  return Pixels(job.problem, &Axis::out).all_boxes(values, [&](const Tile& box) {
    return scatter_values(job, box, zone);
  });
}

constinit const Kernel kUnpoolScatter{
    .name = "unpool_scatter", .ops = {Op::unpool}, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
