// Max with indices, for every type, layout and window. Winners are tracked by their number within
// the window, in lanes as narrow as the values, and widened to indices once.
#include "kernels/src/per_isa/algorithms/argmax.h"

#include "kernels/src/per_isa/algorithms/spilling.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/taps.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// How the lanes of a vector lie in the input.
enum class Spacing {
  packed,
  spilling,   ///< Packed, but only the first half is of use.
  parted,     ///< Every other pixel of U channels, and a vector for each channel.
  alternate,  ///< Every other pixel.
  picked,     ///< Pixels of any size and stride, and maybe fewer than a vector.
  narrow,     ///< Side by side, and fewer than a vector.
  lone,       ///< Only one.
  gathered,   ///< Any distance apart, in input and outputs, and maybe fewer than a vector.
};

/// A pixel is P lanes.
template <Type kType, Spacing kFrom, int U, int P = 1>
class Argmax {
  using R = Max<kType>;
  using T = typename R::T;
  using Values = Vecs<typename R::A, U>;
  using Highest = Vecs<typename R::A, 1>;
  using Number = Unsigned<sizeof(T)>;
  static constexpr int kWords = U * 4 / sizeof(T);
  static constexpr bool kPacked = kFrom == Spacing::packed || kFrom == Spacing::spilling;

 public:
  /// Any window: its taps are numbered anew in each run along a row. With kCareful, any values too.
  template <bool kCareful>
  NEONPOOL_FLATTEN static void sweep_runs(const Walk<4>& walk, const IndexedTaps& pattern) {
    constexpr Int kRun = kMostNumberedTaps - 1;  // Number 0 is for none.
    Loop<4> across = pattern.taps[2];
    const auto next_tap = [&](In& tap, Int step) {
      if constexpr (kFrom == Spacing::gathered) {
        return lift(gather<T>(std::exchange(tap, tap + step), walk.gap[kLarge], walk.lanes));
      } else {
        return fetch(tap, step);
      }
    };
    Highest highest{};
    for_each_block(walk, pattern, [&](In& window, Int step, const Corner& corner) {
      const In first = window;
      Values best = next_tap(window, step);
      Vecs<u32, kWords> label{};
      Walk<4> rows{.middle = pattern.taps[1], .outer = pattern.taps[0]};
      for_each_line(rows, [&](Offsets<4> row) {
        In tap = first + row[kLarge];
        for (Int x = 0; x < across.count; x += kRun) {
          Vecs<Number, U> winner{};
          Vecs<Number, 1> number{};
          for (Int left = min(across.count - x, kRun); left != 0; --left) {
            Values before = std::exchange(best, R::merge(best, next_tap(tap, across.step[kLarge])));
            Mask<T, U> keep = same_bits(best, before);
            if constexpr (kCareful && R::kNative) keep = keep | R::is_nan(before);
            number = number + splat<Number>(1);
            winner = select(keep, winner, number);
          }
          Vecs<u32, kWords> won = to_words(winner);
          label = select(same_bits(won, splat<u32>(0)), label,
                         won * splat<u32>(across.step[kLabel]) +
                             splat<u32>(row[kLabel] + (x - 1) * across.step[kLabel]));
        }
      });
      if constexpr (!kCareful) highest = R::merge(highest, collapse<R>(best));
      return Maximum{.best = best, .label = corner + label};
    });
    if constexpr (!kCareful) report_nan(highest, pattern);
  }

  /// At most kMostNumberedTaps taps. A tap wins if it changes the bits of the maximum.
  NEONPOOL_FLATTEN static void sweep_listed(const Walk<4>& walk, const IndexedTaps& given) {
    Labels labels = given.labels;
    const Int *const hops = given.hops, *const end = given.end;
    auto reader_at = readers(walk, given.input + given.readable);
    Highest highest{};
    for_each_block(walk, given, [&, reader_at](In& window, Int step, const Corner& corner) {
      In tap = std::exchange(window, window + step);
      auto next_tap = reader_at(tap);
      Values best = next_tap(tap, hops[0]);
      Vecs<Number, U> winner{};
      Vecs<Number, 1> number{};
      const auto take = [&, next_tap](Int hop) {
        Values next = R::merge(best, next_tap(tap, hop));
        number = number + splat<Number>(1);
        winner = select(same_bits(std::exchange(best, next), next), winner, number);
      };
      // Two taps to a turn, so that the old and the new maximum swap registers and none is copied.
      const Int* hop = hops + 1;
      constexpr bool kSingly = kFrom == Spacing::narrow;  // Its loads have too much code.
      while (kSingly && hop != end) take(*hop++);
      if (!kSingly && ((end - hop) & 1) != 0) take(*hop++);
      for (; !kSingly && hop != end; hop += 2) {
        const Int a = hop[0], b = hop[1];
        take(a);
        take(b);
      }
      if constexpr (R::kNative) highest = R::merge(highest, collapse<R>(best));
      return Maximum{.best = best, .label = corner + labels.of_numbers(to_words(winner))};
    });
    report_nan(highest, given);
  }

  /// Two rows of two taps: the maximum first, then the first row and tap with the same bits.
  /// Words have a loop of their own for kernel indices that count from 0, which is kNumbered.
  template <bool kNumbered = false>
  NEONPOOL_FLATTEN static void sweep_2x2(const Walk<4>& walk, const IndexedTaps& given) {
    if constexpr (sizeof(T) == 4 && !kNumbered) {
      if (!given.labels.has_origin) return sweep_2x2<true>(walk, given);
    }
    IndexedTaps pattern = given;
    const Int right = pattern.taps[2].step[kLarge], down = pattern.taps[1].step[kLarge];
    const auto second = static_cast<u32>(pattern.taps[2].step[kLabel]),
               third = static_cast<u32>(pattern.taps[1].step[kLabel]), fourth = second + third;
    Highest highest{};
    auto reader_at = readers(walk, given.input + given.readable);
    for_each_block(walk, pattern, [&, reader_at](In& window, Int step, const Corner& corner) {
      const In next = window + step;
      auto next_tap = reader_at(window);
      auto [a, top] = fetch_two(next_tap, window, right, down);
      auto [c, bottom] = fetch_two<true>(next_tap, window, right, step - down);
      if constexpr (kFrom == Spacing::picked) window = next;
      Values best = R::merge(top, bottom);
      if constexpr (R::kNative) highest = R::merge(highest, collapse<R>(best));
      Mask<T, U> upper = same_bits(top, best), left = same_bits(select_into(upper, a, c), best);
      if constexpr (kNumbered) {
        return Maximum{.best = best,
                       .label = select(upper, splat<u32>(1), splat<u32>(fourth)) + as<u32>(left)};
      } else if constexpr (sizeof(T) == 4) {
        // The corner comes free with the two choices.
        auto column = select(left, splat<u32>(corner.first), splat<u32>(corner.first + second));
        return Maximum{
            .best = best,
            .label = column + select(upper, corner.lanes, corner.lanes + splat<u32>(third))};
      }
      // A label is chosen in pieces as narrow as the values, as many as it has.
      const auto piece = [&](int shift) {
        return piece_of_label(upper, left, second, third, shift);
      };
      const auto half = [&](int shift) {
        if constexpr (sizeof(T) == 1) {
          return widen<u32>(as<u16>(zip(piece(shift), piece(shift + 8))));
        } else {
          return widen<u32>(piece(shift));
        }
      };
      if (!corner.any && fourth <= UINT8_MAX)
        return Maximum{.best = best, .label = to_words(piece(0))};
      Vecs<u32, kWords> label = corner.lanes + half(0) + splat<u32>(corner.first);
      if (fourth > UINT16_MAX) [[unlikely]] {
        label = label + (half(16) << 16);
      }
      return Maximum{.best = best, .label = label};
    });
    report_nan(highest, given);
  }

 private:
  struct Maximum {
    Values best;
    Vecs<u32, kWords> label;
  };
  /// The labels of the first real taps of a block's windows.
  struct Corner {
    bool any;  ///< False if all are 0.
    u32 first;
    Vecs<u32, kWords> lanes;  ///< What each lane adds to the first.

    NEONPOOL_INLINE Vecs<u32, kWords> operator+(Vecs<u32, kWords> label) const {
      return any ? label + lanes + splat<u32>(first) : label;
    }
  };
  struct Two {
    Values first, both;
  };

  NEONPOOL_INLINE static Values lift(Vecs<T, U> x) { return R::lift_with_one_nan(x); }

  /// The bits from `shift` on of the label of each lane's winner in a square. The first tap has
  /// label 0.
  NEONPOOL_INLINE static Vecs<Number, U> piece_of_label(Mask<T, U> upper, Mask<T, U> left,
                                                        u32 second, u32 third, int shift) {
    const u32 fourth = second + third;
#if NEONPOOL_NEON
    if constexpr (sizeof(T) == 1) {
      const auto byte = [=](u32 label) { return label >> shift & UINT8_MAX; };
      const auto table =
          Vec<u8>(splat<u32>(byte(second) << 8 | byte(third) << 16 | byte(fourth) << 24).v[0]);
      Vecs<u8, U> number = select(upper, splat<u8>(1), splat<u8>(3)) + as<u8>(left);
      return make<u8, U>([&](int i) { return native::look_up(table, number.v[i]); });
    }
#endif
    const auto of = [=](u32 label) { return splat<Number>(static_cast<Number>(label >> shift)); };
    auto column = select(left, of(0), of(second));
    if (shift == 0) return column + select(upper, of(0), of(third));  // No carry comes in.
    return select(upper, column, select(left, of(0), of(fourth) - of(third)) + of(third));
  }

  /// NEON widens on one of its pipes only, and in two steps.
  NEONPOOL_INLINE static Vecs<u32, kWords> to_words(Vecs<Number, U> x) {
#if NEONPOOL_NEON
    if constexpr (sizeof(T) == 1) {
      return make<u32, kWords>([&](int i) {
        const Vecs<u32, 1> order = iota<u32>() + splat<u32>(~u32{UINT8_MAX} + i % 4 * kLanes<u32>);
        return native::look_up(x.v[i / 4], Vec<u8>(order.v[0]));
      });
    }
#endif
    return widen<u32>(x);
  }

  /// A native float max may change a NaN's bits, which misleads the fast loops.
  NEONPOOL_INLINE static void report_nan([[maybe_unused]] Highest highest,
                                         [[maybe_unused]] const IndexedTaps& pattern) {
    if constexpr (R::kNative) *pattern.met_nan |= any_bit(R::is_nan(highest));
  }

  template <bool kEach = false>
  NEONPOOL_INLINE static Values fetch(In& from, Int step) {
    prefetch<U>(from + kTuning.prefetch_bytes);
    if constexpr (kEach) return lift(load_each_step<T, U>(from, step));
    if constexpr (kPacked) return lift(load_step<T, U>(from, step));
    return lift(as<T>(load_alternate<Pixel<T, P>, U>(std::exchange(from, from + step))));
  }

  /// With kSpent the first is overwritten, which is free only in registers that were loaded singly.
  template <bool kSpent = false>
  NEONPOOL_INLINE static Two fetch_two(auto next_tap, In& from, Int right, Int step) {
    if constexpr (kPacked || kFrom == Spacing::picked) {
      Values first = kSpent && kPacked ? fetch<true>(from, right) : next_tap(from, right);
      return {first, R::merge(first, next_tap(from, step - right))};
    } else if constexpr (kFrom == Spacing::parted) {
      Values front = lift(load_split_step<T, U>(from, U * kVectorBytes));
      Values back = lift(load_split_step<T, U>(from, step - U * kVectorBytes));
      auto pairs =
          make<typename R::A, 2 * U>([&](int i) { return (i % 2 == 0 ? front : back).v[i / 2]; });
      return {alternate<0>(pairs), merge_pairs<R>(pairs)};
    } else {
      // NEON loads a block at once, but the labels of bytes leave no registers for that.
      constexpr int kEach = NEONPOOL_NEON && sizeof(T) > 1 ? U : 1;
      constexpr Int kBytes = 2 * kEach * kVectorBytes;
      Two two;
      NEONPOOL_UNROLL
      for (int i = 0; i < U; i += kEach) {
        auto pairs = R::lift_with_one_nan(
            load_step<T, 2 * kEach>(from, i + kEach < U ? kBytes : step - 2 * i * kVectorBytes));
        auto first = as<typename R::A>(alternate<0>(as<Pixel<T, P>>(pairs)));
        auto second = as<typename R::A>(alternate<1>(as<Pixel<T, P>>(pairs)));
        replace(two.first, i, first);
        replace(two.both, i,
                NEONPOOL_NEON && P == 1 ? merge_pairs<R>(pairs) : R::merge(first, second));
      }
      return two;
    }
  }

  /// A function of a window's first tap, which it may move back. Its result fetches the taps.
  NEONPOOL_INLINE static auto readers(const Walk<4>& walk, In limit) {
    if constexpr (kFrom == Spacing::picked) {
      return [picker = Picker(walk), limit](In& window) {
        return [near = picker.keeping_to(limit, window)](In& tap, Int hop) {
          return lift(near.template load<T>(tap, hop));
        };
      };
    } else {
      return [lanes = walk.lanes, limit](In /*window*/) {
        return [=](In& tap, Int hop) {
          if constexpr (kFrom == Spacing::narrow)
            return lift(load_some_step<T>(tap, hop, lanes, limit));
          else if constexpr (kFrom == Spacing::lone)
            return lift(load_one_step<T>(tap, hop));
          else
            return fetch(tap, hop);
        };
      };
    }
  }

  /// For pixels that lie `gap` apart.
  NEONPOOL_INLINE static Vecs<u32, kWords> labels_of_lanes(Offsets<4> gap) {
    const Int step = gap[kLabel];
    if constexpr (kFrom == Spacing::picked) {
      // A flat index counts the elements of a row as they lie.
      const Vecs<u8, 1> bytes{{picked_offsets(gap[kSmall], gap[kLarge])}};
      return to_words((as<Number>(bytes) & splat<Number>(step != 0 ? UINT8_MAX : 0)) >>
                      std::countr_zero(sizeof(T)));
    }
    if constexpr (kFrom != Spacing::parted) return lane_labels<kWords, P>(step);
    constexpr int kEach = kWords / U;
    return make<u32, kWords>([&](int i) {
      return (lane_labels<kEach, 1>(step) + splat<u32>(step != 0 ? i / kEach : 0)).v[i % kEach];
    });
  }

  NEONPOOL_INLINE static void store_parted(Out indices, Vecs<u32, kWords> label) {
    NEONPOOL_UNROLL
    for (int i = 0; i < kWords / U; ++i) {
      store_zipped(indices + i * U * kVectorBytes,
                   make<u32, U>([&](int c) { return label.v[c * kWords / U + i]; }));
    }
  }

  template <class F>
  NEONPOOL_INLINE static void for_each_block(const Walk<4>& walk, const IndexedTaps& pattern,
                                             F decide) {
    Loop<4> inner = walk.inner;
    Offsets<4> gap = walk.gap;
    const Int lanes = walk.lanes * (kFrom == Spacing::picked ? gap[kSmall] / sizeof(T) : 1);
    constexpr bool kShort = kFrom == Spacing::narrow || kFrom == Spacing::picked;
    Int exact = 0;
    if constexpr (kShort) {
      exact = inner.step[kIndex] == 4 * lanes || lanes == kLanes<T>
                  ? unspillable(inner.count, inner.step[kSmall], lanes * sizeof(T))
                  : inner.count;
    }
    Corner corner{.any = pattern.labels.has_origin, .lanes = labels_of_lanes(gap)};
    for_each_line(walk, [&](Offsets<4> at) {
      In window = pattern.input + at[kLarge];
      Out out = pattern.output + at[kSmall], indices = pattern.indices + at[kIndex];
      corner.first = at[kLabel];
      Int i = inner.count;
      do {
        auto [best, label] = decide(window, inner.step[kLarge], corner);
        corner.first += inner.step[kLabel];
        asm("" : "+r"(corner.first));  // Or GCC counts in the vector pipes, which are the limit.
        if constexpr (kFrom == Spacing::gathered) {
          scatter(out, gap[kSmall], lanes, R::finish(best));
          scatter(indices, gap[kIndex], lanes, label);
        } else if (kShort && i <= exact) {
          store_short(out, R::finish(best), lanes * sizeof(T));
          store_short(indices, label, lanes * sizeof(u32));
        } else if constexpr (kFrom == Spacing::lone) {
          store_one(out, R::finish(best));
          store_one(indices, label);
        } else if constexpr (kFrom == Spacing::parted) {
          store_zipped(out, R::finish(best));
          store_parted(indices, label);
        } else {
          store_each(out, R::finish(best));
          constexpr int kStored = kFrom == Spacing::spilling ? kWords / 2 : kWords;
          store_each(indices, slice<kStored>(label, 0));
        }
        out += inner.step[kSmall];
        indices += inner.step[kIndex];
      } while (--i != 0);
    });
  }
};

/// The loops that a NaN can mislead, for one spacing of the lanes.
struct FastSweeps {
  Sweeps<IndexedTaps, 4> listed, two_by_two;
};

struct ArgmaxSweeps {
  FastSweeps packed, alternate;
  Sweeps<IndexedTaps, 4> runs;
  Sweeps<IndexedTaps, 4>::Sweep careful, gathered, narrow;
  /// Optional. The last three are for 2x2.
  Sweeps<IndexedTaps, 4>::Sweep lone, picked, picked_square, spilling, parted;
};

template <Type kType, Spacing kFrom, int U, int P = 1>
constexpr FastSweeps kFastSweeps = [] {
  constexpr int kWidth = kLanes<Element<kType>> / P;
  using Block = Argmax<kType, kFrom, U, P>;
  using One = Argmax<kType, kFrom, 1, P>;
  FastSweeps sweeps{
      .listed = {
          .lanes = kWidth, .block = U, .blocks = Block::sweep_listed, .single = One::sweep_listed}};
  sweeps.two_by_two = sweeps.listed;
  if constexpr (kUnrolled<Max<kType>>) {
    sweeps.two_by_two.blocks = Block::template sweep_2x2<>;
    sweeps.two_by_two.single = One::template sweep_2x2<>;
  }
  return sweeps;
}();

template <Type kType, int P>
constexpr ArgmaxSweeps kSweeps = [] {
  constexpr int kWidth = kLanes<Element<kType>>;
  constexpr int kBlock =
      kIsFallback<Max<kType>> ? 1 : min(block_for<Max<kType>>(2), kTuning.indexed_block_vectors);
  constexpr int kPackedBlock =
      element_size(kType) == 4 ? kTuning.indexed_word_block_vectors : kBlock;
  constexpr int kAlternateBlock = P == 1 ? kBlock : 1;
  ArgmaxSweeps sweeps{
      .packed = kFastSweeps<kType, Spacing::packed, kPackedBlock>,
      .alternate = kFastSweeps<kType, Spacing::alternate, kAlternateBlock, P>,
      .careful = Argmax<kType, Spacing::packed, 1>::template sweep_runs<true>,
      .gathered = Argmax<kType, Spacing::gathered, 1>::template sweep_runs<true>,
  };
  sweeps.runs = without_blocks(kWidth, sweeps.careful);
  if constexpr (kTuning.unrolls) {
    sweeps.runs.block = kPackedBlock;
    sweeps.runs.blocks = Argmax<kType, Spacing::packed, kPackedBlock>::template sweep_runs<false>;
    sweeps.narrow = Argmax<kType, Spacing::narrow, 1>::sweep_listed;
    sweeps.lone = Argmax<kType, Spacing::lone, 1>::sweep_listed;
    sweeps.picked = sweeps.picked_square = Argmax<kType, Spacing::picked, 1>::sweep_listed;
    if constexpr (kUnrolled<Max<kType>>)
      sweeps.picked_square = Argmax<kType, Spacing::picked, 1>::template sweep_2x2<>;
    // Half of a narrower vector is picked.
    if constexpr (kPicksTwice && element_size(kType) == 1)
      sweeps.spilling = Argmax<kType, Spacing::spilling, 1>::template sweep_2x2<>;
    if constexpr (NEONPOOL_HAS_NHWC_RGB && kFavoured<Max<kType>>)
      sweeps.parted = Argmax<kType, Spacing::parted, 3>::template sweep_2x2<>;
  } else {
    sweeps.narrow = sweeps.gathered;
  }
  return sweeps;
}();

bool compute(const Job& job) { return pool_indexed_slabs(job, compute_argmax); }

[[gnu::cold]] bool supports(const Problem& p) { return p.indices != Indices::none; }

[[gnu::cold]] Strategy prepare(const Problem& p) {
  const bool few = has_few_windows(p);
  return {.compute = compute,
          .tiling = few ? vector_tiling(p, lanes_of(p)) : vector_tiling(p),
          .joins = few,
          .slabs = indexed_slabs(p)};
}

}  // namespace

Work<IndexedTaps, 4> argmax_work(const Job& job, Box<4> box, Int* hops) {
  const Problem& p = job.problem;
  const ArgmaxSweeps& sweeps = *with_type(p.type, [&]<Type kType>() {
    return with_pixel<Element<kType>>(p, []<int P>() { return &kSweeps<kType, P>; });
  });
  const Labels labels = label_taps(p, box);
  IndexedTaps pattern{.input = job.input,
                      .output = job.output,
                      .indices = job.output_indices,
                      .labels = labels,
                      .taps = {box.taps[0], box.taps[1], box.taps[2]},
                      .hops = hops};
  const Int size = p.element_bytes, pixel = pixel_elements(p) * size;
  Nest<4> nest = along_memory(p, box);
  if (nest.lanes.count < lanes_of(p)) simplify(nest);
  const Offsets<4> step = nest.lanes.step;
  const Int together =
      step[kLarge] == size && step[kSmall] == size && step[kIndex] == 4 ? nest.lanes.count : 1;
  const bool packed = together >= lanes_of(p);
  if (hops == nullptr || box.real_taps() > kMostNumberedTaps) {
    auto& [planes, rows, line] = pattern.taps;
    if (line.absorb(rows)) line.absorb(planes);
    if (!packed) return {without_blocks(lanes_of(p), sweeps.gathered), pattern, along_longest(box)};
    return {hops == nullptr ? without_blocks(lanes_of(p), sweeps.careful) : sweeps.runs, pattern,
            nest};
  }

  pattern.end = list_hops(box.taps[0], box.taps[1], box.taps[2], hops);
  // A border's two taps go as a square whose rows are the same. The upper one wins.
  if (box.taps[1].count == 1) pattern.taps[1].step = {};
  const bool two_by_two =
      box.taps[0].count == 1 && box.taps[1].count <= 2 && box.taps[2].count == 2;
  const bool half_spills = box.channels.count >= 2 * p.channels;
  if (two_by_two && half_spills && sweeps.spilling != nullptr)
    return {without_blocks(lanes_of(p), sweeps.spilling), pattern, nest};
  if (packed) return {two_by_two ? sweeps.packed.two_by_two : sweeps.packed.listed, pattern, nest};
  const Loop<4>& columns = box.outputs[2];
  const bool halves = columns.step[kLarge] == 2 * pixel && columns.step[kSmall] == pixel;
  const bool pairs = two_by_two && box.taps[2].step[kLarge] == pixel;
  if (halves && pairs && parts_channels(p) && columns.count >= lanes_of(p) &&
      sweeps.parted != nullptr)
    return {without_blocks(lanes_of(p), sweeps.parted), pattern, along_pixels(p, box)};
  if (halves && has_pixel_lanes(p) && columns.count >= pixel_lanes(p)) {
    return {pairs ? sweeps.alternate.two_by_two : sweeps.alternate.listed, pattern,
            along_pixels(p, box)};
  }
  if (const Int pixels = picked_pixels(p, box); pixels > 1) {
    pattern.readable = last_pickable(p, box);
    return {without_blocks(pixels, two_by_two ? sweeps.picked_square : sweeps.picked), pattern,
            along_pixels(p, box), true};
  }
  if (together == 1) {
    return {sweeps.lone != nullptr ? without_blocks(1, sweeps.lone)
                                   : without_blocks(lanes_of(p), sweeps.gathered),
            pattern, along_longest(box)};
  }
  pattern.readable = readable_bytes(p);
  return {without_blocks(lanes_of(p), sweeps.narrow), pattern, nest, true};
}

void pool_with_indices(const Job& job, const Box<4>& box) {
  bool met_nan = false;
  const auto pool = [&](const Box<4>& part, Int* hops) {
    Work<IndexedTaps, 4> work = argmax_work(job, part, hops);
    work.pattern.met_nan = &met_nan;
    cover_any(work.sweeps, work.pattern, work.nest);
  };
  Int hops[kMostNumberedTaps];
  spill_pixels<4>(job.problem, box, [&](const Box<4>& part) { pool(part, hops); });
  if (met_nan) pool(box, nullptr);
}

bool compute_argmax(const Job& job) {
  for_each_real_box<4>(job, [&](const Box<4>& box) { pool_with_indices(job, box); });
  return true;
}

constinit const Kernel kArgmax{
    .name = "argmax", .ops = {Op::max}, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
