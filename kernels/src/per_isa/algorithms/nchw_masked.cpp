// Channels first, a few small planes whose windows share their shapes with few others. Lanes run
// along the taps: the plan lists the vectors that hold each window, with a mask of its taps in
// each. A run spends nothing on borders, and no call on any window.
#include "kernels/src/per_isa/algorithms/argmax.h"
#include "kernels/src/per_isa/algorithms/costs.h"
#include "kernels/src/per_isa/algorithms/measures.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/adapters.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// Some neighbouring taps. The whole vector lies within the plane.
struct Piece {
  std::byte mask[kVectorBytes];
  Int offset;
  Int label;  ///< That of the first lane, whether or not it is a tap.
};

/// In the table, its pieces follow it, in the order of their taps.
struct Listed {
  Scaling scaling;
  Int output, index;  ///< Offsets in a plane.
  Int pieces;

  NEONPOOL_INLINE const Piece* begin() const { return reinterpret_cast<const Piece*>(this + 1); }
  NEONPOOL_INLINE const Piece* end() const { return begin() + pieces; }
};

/// Returns the table's bytes. With null for `table`, it only measures.
[[gnu::cold, gnu::noinline]] Int list_windows(const Problem& p, Out table) {
  const Strategy none{};
  Job job{.problem = p, .strategy = none, .tile = whole_item(p).tile(0)};
  job.tile.channels.end = 1;
  const Int size = p.element_bytes, last = pixels(p) * size - kVectorBytes;
  Int bytes = 0;
  const auto append = [&](const auto& entry) {
    if (table != nullptr) std::memcpy(table + bytes, &entry, sizeof(entry));
    bytes += sizeof(entry);
  };
  for_each_real_box<4>(job, [&](Box<4> box) {
    const Scaling scale = scaling(p, box.real_taps(), box.divisor());
    label_taps(p, box);
    auto& [planes, rows, line] = box.taps;
    if (line.count > 1 && line.absorb(rows)) line.absorb(planes);
    const Loop<4> vectors{.count = ceil_div(line.count, lanes_of(p)),
                          .step = line.step * lanes_of(p)};
    for_each_output(along_width(box), [&](Offsets<4> window) {
      append(Listed{.scaling = scale,
                    .output = window[kSmall],
                    .index = window[kIndex],
                    .pieces = vectors.count * rows.count * planes.count});
      for_each_line(Walk<4>{.origin = window, .middle = rows, .outer = planes}, [&](Offsets<4> at) {
        for (Int left = line.count * size; left > 0; left -= kVectorBytes, at = at + vectors.step) {
          const Int before = max(at[kLarge] - last, 0);
          Piece piece{.offset = at[kLarge] - before, .label = at[kLabel] - before / size};
          std::memset(piece.mask + before, 0xFF, min(left, kVectorBytes));
          append(piece);
        }
      });
    });
  });
  return bytes;
}

void write_table(const Problem& p, const Strategy& /*unused*/, Out table) {
  list_windows(p, table);
}

/// Calls `visit(window)` until it returns false, and returns whether it never did.
template <class F>
NEONPOOL_INLINE bool for_each_listed(const Strategy& strategy, F visit) {
  const In end = strategy.table + strategy.table_bytes;
  for (In at = strategy.table; at != end;) {
    const auto& window = *reinterpret_cast<const Listed*>(at);
    if (!visit(window)) return false;
    at = reinterpret_cast<In>(window.end());
  }
  return true;
}

/// Every lane gets the merge of the window's taps, as a partial result of Whole.
template <class Whole, class R>
NEONPOOL_INLINE auto merge_taps(const R& reducer, const Listed& window, In plane) {
  using T = typename R::T;
  const auto fetch = [&](const Piece& piece) {
    auto taps = select(load<Signed<sizeof(T)>, 1>(piece.mask), load<T, 1>(plane + piece.offset),
                       splat<T>(reducer.neutral()));
    if constexpr (std::is_same_v<R, Whole>) {
      return collapse<R>(reducer.lift(taps));
    } else {
      return widen_pairs(as<s16>(widen_pairs(taps)));
    }
  };
  const Piece* piece = window.begin();
  auto merged = fetch(*piece);
  while (++piece != window.end()) merged = Whole::merge(merged, fetch(*piece));
  return merge_lanes<Whole>(merged);
}

template <class R>
NEONPOOL_FLATTEN bool compute(const Job& job) {
  const Problem& p = job.problem;
  const Loop<2> planes{.count = p.channels,
                       .step = in_out(p.input.c, p.output.c) * sizeof(typename R::T)};
  return for_each_listed(
      job.strategy, [=, input = job.input, output = job.output](const Listed& window) {
        R reducer(window.scaling);
        FewLanes<Subtotal<R>> whole(window.scaling);
        Offsets<2> at = in_out(0, window.output);
        for (Int c = planes.count; c > 0; --c, at = at + planes.step) {
          store_one(output + at[kSmall],
                    whole.finish(merge_taps<Subtotal<R>>(reducer, window, input + at[kLarge])));
        }
        return true;
      });
}

/// Returns false if the maximum is a NaN, whose bits may have changed, or if no tap has its bits.
template <class R>
NEONPOOL_INLINE bool pool_indexed(const Job& job, const Listed& window, Int channel) {
  using T = typename R::T;
  const Problem& p = job.problem;
  const In plane = job.input + channel * p.input.c * sizeof(T);
  Vecs<T, 1> best = R::finish(merge_taps<R>(R(window.scaling), window, plane));
  if (R::is_nan(best).v[0][0] != 0) return false;
  for (const Piece& piece : window) {
    auto found =
        same_bits(load<T, 1>(plane + piece.offset), best) & load<Signed<sizeof(T)>, 1>(piece.mask);
    if (!any_bit(found)) continue;
    const Int label =
        piece.label + first_lane(found) + (p.indices == Indices::flat ? channel * p.flat.c : 0);
    store_one(job.output + window.output + channel * p.output.c * sizeof(T), best);
    store_one(job.output_indices + window.index + channel * p.index.c * 4, splat<u32>(label));
    return true;
  }
  return false;
}

template <Type kType>
NEONPOOL_FLATTEN bool compute_indexed(const Job& job) {
  for (Int c = 0; c < job.problem.channels; ++c) {
    const auto pool = [&](const Listed& window) {
      return pool_indexed<Max<kType>>(job, window, c);
    };
    if (!for_each_listed(job.strategy, pool)) return compute_argmax(job);
  }
  return true;
}

[[gnu::cold]] bool supports(const Problem& p) {
  const Int real_taps = min(p.axes[0].kernel, p.axes[0].extent) *
                        min(p.axes[1].kernel, p.axes[1].extent) *
                        min(p.axes[2].kernel, p.axes[2].extent);
  return p.layout == Layout::nchw && !p.needs_totals && p.taps() <= kByteDivisor &&
         real_taps <= capacity_of(p) && p.axes[2].dilation == 1 &&
         is_gapless(p, p.input, &Axis::extent, 1) && pixels(p) >= lanes_of(p) &&
         !are_too_few(p, p.batch) &&
         masked_vectors(p) + 3 * real(pixels(p, &Axis::out)) <= kTuning.masked_vectors &&
         is_cheapest(p, kNchwMasked);
}

/// A template, so that even -O0 keeps nothing for indices in a build without them.
template <bool kIndices>
[[gnu::cold]] Strategy prepare(const Problem& p) {
  Strategy strategy{.compute = with_reducer(p, []<class R>() { return &compute<R>; }),
                    .tiling = uncut_item(p),
                    .table_bytes = list_windows(p, nullptr),
                    .write_table = write_table};
  if constexpr (kIndices) {
    if (p.indices != Indices::none)
      strategy.compute = with_type(p.type, []<Type kType>() { return &compute_indexed<kType>; });
  }
  return strategy;
}

}  // namespace

constinit const Kernel kNchwMasked{.name = "nchw_masked",
                                   .ops = kReductions,
                                   .supports = supports,
                                   .prepare = prepare<kBuiltIndices>,
                                   .rigid = true};

}  // namespace neonpool::detail::NEONPOOL_ISA
