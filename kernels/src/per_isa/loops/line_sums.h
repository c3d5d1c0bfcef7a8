// Lanes run along the taps. Four windows are summed at once, and a vector of windows is then
// reduced across its lanes together.
#pragma once

#include "kernels/src/per_isa/loops/taps.h"
#include "kernels/src/per_isa/loops/totals.h"

namespace neonpool::detail::NEONPOOL_ISA {

struct Lines {
  Scaling scaling;
  Int bytes;                ///< Of each line.
  Int count = 1, rows = 1;  ///< The lines of a window, and of each of its planes.
  Int row_step = 0, plane_step = 0;
  Int ahead = 0;              ///< How far beyond a tap to ask for memory.
  In whole_before = nullptr;  ///< From below this, a short line may be read as a whole vector.
  In mask = nullptr;          ///< For `sum_masked`: all ones in the bytes of a line that are taps.
};

/// `sum` takes `count` windows that lie `gap` apart, and leaves a vector or two for each four.
/// `finish` writes whole vectors of results, and may write them over those sums. They are two
/// functions so that the first has all the registers.
struct LineSteps {
  using Summer = void (*)(const Lines& lines, In from, Int gap, Int count, Out sums);
  Summer sum;
  Summer sum_masked;  ///< Optional: for one line of 1 to `Tuning::lines_masked_vectors`.
  void (*finish)(const Lines& lines, Out sums, Int count, Out to);
};

/// The starts of four windows.
struct Four {
  In at[4];
};

/// For lines shorter than a vector, near the end of the input. It is static so that GCC knows which
/// registers it spares.
[[gnu::noinline, gnu::cold]] static void copy_short_lines(Out to, Four four, Int line, Int bytes) {
  std::memset(to, 0, 4 * kVectorBytes);
  for (int j = 0; j < 4; ++j) copy_short(to + j * kVectorBytes, four.at[j] + line, bytes);
}

template <class R, class Whole>
class LineSums {
  using T = typename R::T;
  using Sums = Vecs<typename Whole::A, 4>;
  using Partials = Vecs<typename R::A, 4>;
  static constexpr int kWidth = kLanes<T>;
  /// The registers in which the sums of four windows wait for `finish`.
  static constexpr int kKept = max(4 / kLanes<typename Whole::A>, 1);
  static constexpr bool kAddsBytes = R::kOp == Op::avg && sizeof(T) == 1;
  /// The most vectors whose sum fits in one register of partial sums.
  static constexpr Int kChunk =
      R::kCapacity == kUnbounded ? Int{1} << 40 : R::kCapacity / kGrowth<R> - 4;

 public:
  template <bool kMasked>
  NEONPOOL_FLATTEN static void sum(const Lines& lines, In from, Int gap, Int count, Out sums) {
    LineSums self(lines);
    Four four;
    NEONPOOL_UNROLL
    for (int j = 0; j < 4; ++j) four.at[j] = from + min(j, count - 1) * gap;
    for (Int at = 0; true; at += 4 * gap) {
      store_step(sums, kKept * kVectorBytes,
                 across_lanes<kKept>(kMasked ? self.mask_four(four, at) : self.sum_four(four, at)));
      if ((count -= 4) >= 4) [[likely]]
        continue;
      if (count <= 0) return;
      // Those that fill the last four repeat the last window.
      NEONPOOL_UNROLL
      for (int j = 1; j < 4; ++j) four.at[j] = four.at[0] + min(j, count - 1) * gap;
    }
  }

  NEONPOOL_FLATTEN static void finish(const Lines& lines, Out sums, Int count, Out to) {
    Whole whole(lines.scaling);
    for (Int fours = ceil_div(count, 4); fours % (kWidth / 4) != 0; ++fours)
      store_each(sums + fours * kKept * kVectorBytes, Vecs<T, kKept>{});
    constexpr int kAll = kWidth / 4 * kKept;
    for (In from = sums; count > 0; count -= kWidth) {
      auto fours = load_step<typename Whole::A, kAll>(from, kAll * kVectorBytes);
      store_step(to, kVectorBytes, whole.finish(across_lanes<kGrowth<Whole>>(fours)));
    }
  }

 private:
  NEONPOOL_INLINE explicit LineSums(const Lines& lines)
      : lines_(lines),
        reducer_(lines.scaling),
        neutral_(splat<T>(reducer_.neutral())),
        bytes_(lines.bytes),
        last_(max(bytes_ - kVectorBytes, 0)) {
    using S = Signed<sizeof(T)>;
    const Int tail = (bytes_ - 1) % kVectorBytes / sizeof(T) + 1;
    Vecs<S, 1> lane = iota<S>();
    unseen_ = bytes_ < kVectorBytes ? greater(splat<S>(tail), lane)
                                    : greater(lane, splat<S>(kWidth - 1 - tail));
  }

  /// Merges the neighbouring lanes of each window until N registers are left.
  template <int N, class X>
  NEONPOOL_INLINE static auto across_lanes(X x) {
    if constexpr (X::kCount == N) {
      return x;
    } else {
      return across_lanes<N>(merge_pairs<Whole>(x));
    }
  }

  template <class F>
  NEONPOOL_INLINE Partials each(F raw) const {
    return make<typename R::A, 4>([&](int j) {
      if constexpr (kAddsBytes) return collapse<R>(lift_pairs(reducer_, raw(j))).v[0];
      return collapse<R>(reducer_.lift(raw(j))).v[0];
    });
  }

  template <class F>
  NEONPOOL_INLINE Partials with_each(Partials partials, F raw) const {
    if constexpr (kAddsBytes || NEONPOOL_FHM) {
      return make<typename R::A, 4>([&](int j) {
        auto x = raw(j);
        NEONPOOL_UNROLL
        for (Vec<T> elements : x.v) partials.v[j] = native::add_pairs<T>(partials.v[j], elements);
        return partials.v[j];
      });
    } else {
      return R::merge(partials, each(raw));
    }
  }

  NEONPOOL_INLINE static Sums total(Partials partials) {
    return make<typename Whole::A, 4>(
        [&](int j) { return collapse<Whole>(promote<Whole>(slice<1>(partials, j))).v[0]; });
  }

  /// The last vector of a line overlaps, with the lanes seen before masked.
  NEONPOOL_INLINE auto ends_of(Four four, Int line) const {
    Vecs<T, 4> ends;
    if (bytes_ < kVectorBytes && four.at[3] + line >= lines_.whole_before) [[unlikely]] {
      std::byte copies[4 * kVectorBytes];
      copy_short_lines(copies, four, line, bytes_);
      ends = load_each<T, 4>(copies);
    } else {
      ends = make<T, 4>([&](int j) { return load_each<T, 1>(four.at[j], line + last_).v[0]; });
    }
    return [this, ends](int j) { return select(unseen_, slice<1>(ends, j), neutral_); };
  }

  NEONPOOL_INLINE Partials with_vectors(Partials partials, Four four, Int at, Int vectors) const {
    const Int end = at + vectors * kVectorBytes;
    constexpr bool kInFours = kLight<R> && (sizeof(T) < 4 || kTuning.lines_words_in_fours);
    if (kInFours && vectors >= 4) {
      // GCC folds loads into x86's conversions only if their pointers move on afterwards.
      constexpr Int kAtOnce = NEONPOOL_NEON ? 4 * kVectorBytes : 0;
      In from[4] = {four.at[0] + at, four.at[1] + at, four.at[2] + at, four.at[3] + at};
      for (Int i = vectors >> 2; i != 0; --i) {
        partials = with_each(partials, [&](int j) {
          prefetch_far<4>(from[j], lines_.ahead);
          return load_each_step<T, 4>(from[j], kAtOnce);
        });
        NEONPOOL_UNROLL
        for (In& line : from) line += 4 * kVectorBytes - kAtOnce;
      }
      at += (vectors & ~3) * kVectorBytes;
    }
    const auto add_one = [&] {
      partials = with_each(partials, [&](int j) { return load_each<T, 1>(four.at[j], at); });
      at += kVectorBytes;
    };
    if constexpr (kInFours && kFavoured<R>) {
      if ((vectors & 2) != 0) {
        add_one();
        add_one();
      }
      if ((vectors & 1) != 0) add_one();
    } else {
      while (at != end) add_one();
    }
    return partials;
  }

  /// All the lines of four windows, the first of which lies `line` bytes on.
  NEONPOOL_INLINE Sums sum_four(Four four, Int line) const {
    const Int vectors = (bytes_ - 1) / kVectorBytes;
    Partials partials = each(ends_of(four, line));
    Sums sums{};
    for (Int left = lines_.count - 1, row = 0, room = kChunk;; --left) {
      if constexpr (std::is_same_v<R, Whole>) {
        partials = with_vectors(partials, four, line, vectors);
        if (left == 0) [[likely]]
          return partials;
      } else {
        Int added = 0;
        do {
          const Int now = min(vectors - added, room);
          partials = with_vectors(partials, four, line + added * kVectorBytes, now);
          added += now;
          if ((room -= now + 1) > 0 && left > 0) break;
          sums = sums + total(std::exchange(partials, {}));
          room = kChunk;
        } while (added < vectors);
        if (left == 0) return sums;
      }
      line += lines_.row_step;
      if (++row == lines_.rows) line += lines_.plane_step - std::exchange(row, 0) * lines_.row_step;
      partials = with_each(partials, ends_of(four, line));
    }
  }

  /// The same for one line each, of which only the lanes in the mask are taps.
  NEONPOOL_INLINE Sums mask_four(Four four, Int line) const {
    static_assert(kTuning.lines_masked_vectors <= kChunk);
    using S = Signed<sizeof(T)>;
    In masks = lines_.mask;
    NEONPOOL_UNROLL
    for (In& window : four.at) window += line;
    Mask<T, 1> at_end = load<S, 1>(masks + last_) & unseen_;
    Partials partials =
        each([&](int j) { return select(at_end, load_each<T, 1>(four.at[j], last_), neutral_); });
    const auto add = [&]<int N>() {
      Mask<T, N> taps = load_step<S, N>(masks, N * kVectorBytes);
      partials = with_each(partials, [&](int j) {
        return select(taps, load_step<T, N>(four.at[j], N * kVectorBytes),
                      splat<T, N>(reducer_.neutral()));
      });
    };
    const Int vectors = (bytes_ - 1) / kVectorBytes;
    for (Int i = vectors >> 1; i != 0; --i) add.template operator()<2>();
    if ((vectors & 1) != 0) add.template operator()<1>();
    return total(partials);
  }

  Lines lines_;
  R reducer_;
  Vecs<T, 1> neutral_;
  Mask<T, 1> unseen_;
  Int bytes_, last_;  ///< Of a line, and where its last vector starts.
};

}  // namespace neonpool::detail::NEONPOOL_ISA
