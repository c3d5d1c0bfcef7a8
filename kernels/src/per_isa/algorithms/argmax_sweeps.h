// The inner loops of max with indices. Winners are tracked by their number within the window, in
// lanes as narrow as the values, and widened to indices once.
#pragma once

#include "kernels/src/per_isa/algorithms/argmax.h"
#include "kernels/src/per_isa/loops/picking.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// How the lanes of a vector lie in the input.
enum class Spacing {
  packed,
  spilling,   ///< Packed, but only the first half is of use.
  parted,     ///< Every other pixel of U channels, and a vector for each channel.
  alternate,  ///< Every other pixel.
  picked,     ///< Small pixels at a stride, and maybe fewer than a vector.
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
      const Int lanes = walk.lanes;
      const auto next_tap = [=](In& tap, Int hop) {
        if constexpr (kFrom == Spacing::narrow) {
          return lift(load_some_step<T>(tap, hop, lanes, limit));
        } else if constexpr (kFrom == Spacing::lone) {
          return lift(load_one_step<T>(tap, hop));
        } else {
          return fetch(tap, hop);
        }
      };
      return [next_tap](In /*window*/) { return next_tap; };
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

}  // namespace neonpool::detail::NEONPOOL_ISA
