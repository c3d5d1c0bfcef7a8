// The epilogue of a tile: requantization of max, the clamp, the windows with no real tap, NaNs,
// and the flat indices of a merged batch.
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/nans.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// Replaces each vector of a part of a tensor with `map` of it, U at a time.
template <class T, int U, class F>
NEONPOOL_INLINE void map_in_place(Out tensor, const Nest<1>& nest, F map) {
  const Int bytes = nest.lanes.count * sizeof(T);
  for_each_line(Walk<1>{.origin = nest.origin, .middle = nest.loops[1], .outer = nest.loops[2]},
                [&](Offsets<1> start) {
                  for (Int i = 0; i < nest.loops[0].count; ++i) {
                    Out at = tensor + (start + nest.loops[0].step * i).at[0];
                    if (bytes < kVectorBytes) {
                      store_short(at, map(load_short<T>(at, bytes)), bytes);
                      continue;
                    }
                    // The overlapping last vector is read before its neighbour changes.
                    const Out last = at + bytes - kVectorBytes;
                    Vecs<T, 1> tail = map(load<T, 1>(last));
                    for (Int left = (last - at) / (U * kVectorBytes); left != 0;
                         --left, at += U * kVectorBytes)
                      store_each(at, map(load<T, U>(at)));
                    for (; at < last; at += kVectorBytes) store(at, map(load<T, 1>(at)));
                    store(last, tail);
                  }
                });
}

template <class T, int U, class F>
NEONPOOL_INLINE void map_outputs(const Job& job, F map) {
  map_in_place<T, U>(job.output, output_nest(job.problem, job.tile), map);
}

/// Kernels count flat indices on through all channels.
[[maybe_unused]] NEONPOOL_FLATTEN void restart_indices(const Job& job) {
  const Problem& p = job.problem;
  const auto [begin, end] = job.tile.channels;
  Tile part = job.tile;
  for (Int first = begin - begin % p.item_channels; first < end; first += p.item_channels) {
    part.channels = {max(first, begin), min(first + p.item_channels, end)};
    map_in_place<u32, kTuning.block_vectors>(
        job.output_indices, nest_of(p, part, p.index, 4),
        [before = splat<u32>(first * p.flat.c)](auto indices) { return indices - before; });
  }
}

[[maybe_unused]] NEONPOOL_FLATTEN void look_up_codes(const Job& job, const Epilogue& epilogue) {
  const native::Lookup lookup(epilogue.codes.data());
  map_outputs<u8, 2>(job, [&]<int N>(Vecs<u8, N> x) {
    return make<u8, N>([&](int i) { return lookup(x.v[i]); });
  });
}

template <Type kType>
void requantize(const Job& job, const Epilogue& epilogue) {
  if constexpr (element_size(kType) == 1) {
    look_up_codes(job, epilogue);
  } else if constexpr (is_quantized(kType)) {
    using T = Element<kType>;
    constexpr float kSaturating = 0x1p17F;
    const Quantization in = job.problem.input_quant, out = job.problem.output_quant;
    const float ratio = in.scale / out.scale < kSaturating ? in.scale / out.scale : kSaturating;
    map_outputs<T, 2>(job, [=]<int N>(Vecs<T, N> x) {
      auto steps = to_float(widen<s32>(x) - splat<s32>(in.zero_point)) * splat<float>(ratio);
      // A rounding that overflows goes to the lowest integer on some CPUs.
      steps = min(max(steps, splat<float>(-kSaturating)), splat<float>(kSaturating));
      return saturate<T>(round(steps) + splat<s32>(out.zero_point));
    });
  }
}

template <Type kType>
NEONPOOL_FLATTEN void clamp(const Job& job, const Epilogue& epilogue) {
  using R = Max<kType>;
  using T = typename R::T;
  using Bits = Unsigned<sizeof(T)>;
  map_outputs<T, kTuning.block_vectors>(
      job, [low = epilogue.low, high = epilogue.high]<int N>(Vecs<T, N> x) {
        auto ceiling = R::lift(as<T>(splat<Bits, N>(high)));
        auto raised = R::merge(R::lift(x), R::lift(as<T>(splat<Bits, N>(low))));
        if constexpr (R::kNative) {
          return R::finish(min_float(raised, ceiling));
        } else if constexpr (R::kKeyed) {
          auto is_nan = greater(raised, splat<typename R::A>(R::kInfinityBits));
          return R::finish(select(is_nan, raised, min(raised, ceiling)));
        } else {
          return min(raised, ceiling);
        }
      });
}

template <class Bits, int K = kBuiltIndices ? 4 : 2>
void fill_empty(const Job& job, const Epilogue& epilogue) {
  const Problem& p = job.problem;
  auto fill = [&](Offsets<K> at) {
    const auto empty = static_cast<Bits>(epilogue.empty);
    std::memcpy(job.output + at[kSmall], &empty, sizeof(empty));
    if constexpr (K > kIndex) {
      if (p.indices != Indices::none) std::memcpy(job.output_indices + at[kIndex], &kNoIndex, 4);
    }
  };
  for_each_box<K>(job, p, [&](const Box<K>& box) {
    if (box.real_taps() == 0) for_each_output(along_channels(box), fill);
  });
}

[[gnu::cold]] void unify_nans(const Job& job) {
  const Problem& p = job.problem;
  for_each_output(output_nest(p, job.tile), [&](Offsets<1> at) {
    u32 bits = 0;
    std::memcpy(&bits, job.output + at.at[0], p.element_bytes);
    const u32 magnitude = bits & ~(1U << (8 * p.element_bytes - 1));
    if (magnitude > bits_of(p.type, __builtin_inff()))
      std::memset(job.output + at.at[0], 0xFF, p.element_bytes);
  });
}

}  // namespace

void finish_tile(const Job& job, const Epilogue& epilogue) {
  if (epilogue.requantize) {
    with_type(job.problem.type, [&]<Type kType>() { requantize<kType>(job, epilogue); });
  }
  if (epilogue.clamp) {
    with_type(job.problem.type, [&]<Type kType>() { clamp<kType>(job, epilogue); });
  }
  if (kBuiltIndices && is_compiled(Op::max) && epilogue.restart_indices) restart_indices(job);
  if (epilogue.fill_empty) {
    with_bits(job.problem, [&]<class Bits>() { fill_empty<Bits>(job, epilogue); });
  }
  const auto has_nan = [&]<Type kType>() {
    if constexpr (!is_quantized(kType)) return wrote_nan<kType>(job);
    return false;
  };
  if (epilogue.unify_nans && with_type(job.problem.type, has_nan)) unify_nans(job);
}

}  // namespace neonpool::detail::NEONPOOL_ISA
