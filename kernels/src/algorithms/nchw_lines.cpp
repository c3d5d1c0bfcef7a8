// Channels first, windows made of long lines, as in global pooling: lanes run along the taps. Four
// windows are summed at once, and a vector of windows is then reduced across its lanes together.
#include "algorithms/table.h"
#include "loops/accumulate.h"
#include "loops/cover.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

struct Lines {
  In input;
  Out output;
  Scaling scaling;
  Int bytes;  ///< Of each line.
  Loop<2> rows, planes;
};

template <class R, class Whole>
class LineSums {
  using T = typename R::T;
  using Sums = Vecs<typename Whole::A, 4>;
  using Partials = Vecs<typename R::A, 4>;
  static constexpr int kL = kLanes<T>;
  /// The most vectors whose sum fits in one register of partial sums.
  static constexpr Int kChunk =
      R::kCapacity == kUnbounded ? Int{1} << 40 : R::kCapacity / kGrowth<R> - 4;

 public:
  [[gnu::flatten]] static void sweep(const Walk<2>& walk, const Lines& lines) {
    const LineSums self(lines);
    const Whole whole(lines.scaling);
    const Int gap = walk.gap[kLarge], count = walk.lanes;
    for_each_line(walk, [&](Offsets<2> at) {
      for (Int i = walk.inner.count; i != 0; --i, at = at + walk.inner.step) {
        std::byte sums[kL * kVectorBytes];
        if (count < kL) std::memset(sums, 0, sizeof(sums));
        for (Int w = 0; w < count; w += 4) {
          In four[4];
          NEONPOOL_UNROLL
          for (int j = 0; j < 4; ++j) {
            four[j] = lines.input + at[kLarge] + (w + j < count ? w + j : w) * gap;
          }
          store(sums + w * kVectorBytes, self.windows(four, lines));
        }
        const Vecs<T, 1> results = whole.finish(across_lanes(load<typename Whole::A, kL>(sums)));
        scatter(lines.output + at[kSmall], walk.gap[kSmall], count, results);
      }
    });
  }

 private:
  NEONPOOL_INLINE explicit LineSums(const Lines& lines)
      : reducer_(lines.scaling), neutral_(splat<T>(reducer_.neutral())), bytes_(lines.bytes) {
    using S = Signed<sizeof(T)>;
    const Int tail = (bytes_ - 1) % kVectorBytes / sizeof(T) + 1;
    const Vecs<S, 1> lane = iota<S>();
    unseen_ = bytes_ < kVectorBytes ? greater(splat<S>(tail), lane)
                                    : greater(lane, splat<S>(kL - 1 - tail));
  }

  /// Merges the registers of one window into one.
  template <class X>
  NEONPOOL_INLINE static auto collapse(X x) {
    if constexpr (X::kCount == 1) {
      return x;
    } else {
      constexpr int kHalf = X::kCount / 2;
      return collapse(Whole::merge(slice<kHalf>(x, 0), slice<kHalf>(x, kHalf)));
    }
  }

  /// From a register for each window to a lane for each.
  template <class X>
  NEONPOOL_INLINE static auto across_lanes(X x) {
    if constexpr (X::kCount == kGrowth<Whole>) {
      return x;
    } else {
      return across_lanes(Whole::merge(alternate<0>(x), alternate<1>(x)));
    }
  }

  template <class F>
  NEONPOOL_INLINE Partials each(F raw) const {
    return make<typename R::A, 4>([&](int j) { return collapse(reducer_.lift(raw(j))).v[0]; });
  }

  NEONPOOL_INLINE static Sums total(Partials partials) {
    return make<typename Whole::A, 4>(
        [&](int j) { return collapse(promote<Whole>(slice<1>(partials, j))).v[0]; });
  }

  /// One line of each of four windows. The last vector overlaps, with the lanes seen before masked.
  NEONPOOL_INLINE Sums line(const In (&four)[4], Int offset) const {
    In at[4] = {four[0] + offset, four[1] + offset, four[2] + offset, four[3] + offset};
    const auto masked = [&](Vecs<T, 1> x) { return select(unseen_, x, neutral_); };
    if (bytes_ < kVectorBytes)
      return total(each([&](int j) { return masked(load_short<T>(at[j], bytes_)); }));

    Partials partials =
        each([&](int j) { return masked(load<T, 1>(at[j] + bytes_ - kVectorBytes)); });
    const auto add = [&](Int vectors) {
      for (Int i = vectors >> 2; i != 0; --i) {
        partials = R::merge(partials,
                            each([&](int j) { return load_step<T, 4>(at[j], 4 * kVectorBytes); }));
      }
      for (Int i = vectors & 3; i != 0; --i) {
        partials =
            R::merge(partials, each([&](int j) { return load_step<T, 1>(at[j], kVectorBytes); }));
      }
    };
    Int left = (bytes_ - 1) / kVectorBytes;
    if constexpr (std::is_same_v<R, Whole>) {
      add(left);
      return partials;
    } else {
      Sums sums{};
      do {
        add(left < kChunk ? left : kChunk);
        sums = sums + total(std::exchange(partials, {}));
      } while ((left -= kChunk) > 0);
      return sums;
    }
  }

  NEONPOOL_INLINE Sums windows(const In (&four)[4], const Lines& lines) const {
    Sums sums{};
    bool first = true;
    for_each_line(Walk<2>{{}, {}, lines.rows, lines.planes}, [&](Offsets<2> at) {
      const Sums next = line(four, at[kLarge]);
      sums = std::exchange(first, false) ? next : Whole::merge(sums, next);
    });
    return sums;
  }

  R reducer_;
  Vecs<T, 1> neutral_;
  Mask<T, 1> unseen_;
  Int bytes_;
};

void pool_lines(const Job& job, Sweeps<Lines>::Sweep sweep, const Box<2>& box) {
  const Int size = job.problem.element_bytes(), vector = lanes_of(job.problem);
  Lines lines{job.input, job.output,  scaling(job.problem, box.real_taps(), box.divisor()),
              0,         box.taps[1], box.taps[0]};
  Int taps = box.taps[2].count;
  for (Loop<2>* outer : {&lines.rows, &lines.planes}) {
    if (outer->count > 1 && outer->step[kLarge] != taps * size) break;
    taps *= std::exchange(outer->count, 1);
  }
  lines.bytes = taps * size;
  cover_any(Sweeps<Lines>{vector, 1, sweep, sweep}, lines, along_longest(box));
}

bool run(const Job& job) {
  const auto sweep =
      with_reducers(job.problem, []<class R, class Whole>() { return &LineSums<R, Whole>::sweep; });
  for_each_real_box(job, [&](const Box<2>& box) { pool_lines(job, sweep, box); });
  return true;
}

bool supports(const Problem& p) {
  const Axis& width = p.axes[2];
  if (!is_plain(p, Layout::nchw) || width.dilation != 1) return false;
  if (is_global(p) && is_gapless(p, p.input, &Axis::extent, 1)) return p.taps() >= lanes_of(p);
  return width.kernel >= 2 * lanes_of(p) &&
         (width.out == 1 || width.adaptive || width.stride > width.kernel / 4);
}

Strategy prepare(const Problem& p) {
  Tiling tiling = default_tiling(p, 1);
  if (is_global(p)) {  // Keep enough planes in a tile to sum four at once.
    const Int pieces = std::exchange(tiling.channels.pieces, 1);
    tiling.channels.granule = pieces * lanes_of(p) <= p.channels ? lanes_of(p) : 4;
    tiling.channels.split(pieces);
  }
  return {run, tiling};
}

}  // namespace

constinit const Kernel kNchwLines{"nchw_lines", supports, prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
