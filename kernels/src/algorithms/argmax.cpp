// Max with indices, for every type, layout and window. Winners are tracked by their number within
// the window, in lanes as narrow as the values, and widened to indices once.
#include "algorithms/table.h"
#include "loops/labels.h"
#include "loops/reducers.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

struct Contest {
  In input;
  Out output, indices;
  Labels labels;
  Loop<4> taps[3];
};

enum class Lanes {
  packed,
  alternate,  ///< Every other element.
  gathered,   ///< Any distance apart, in input and outputs, and maybe fewer than a vector.
};

template <Type kType, Lanes kFrom, int U>
class Argmax {
  using R = Max<kType>;
  using T = typename R::T;
  using Values = Vecs<typename R::A, U>;
  using Number = Unsigned<sizeof(T)>;
  static constexpr int kL = kLanes<T>, kWords = U * 4 / sizeof(T);

 public:
  /// Any window. kNumbered is for narrow types and at most 256 taps.
  template <bool kNumbered>
  [[gnu::flatten]] static void sweep(const Walk<4>& walk, const Contest& given) {
    const Contest contest = given;
    const Loop<4> across = contest.taps[2];
    for_each_block(walk, contest, [&](In window, const Offsets<4>& gap, Int lanes) {
      Values best = fetch(window, gap[kLarge], lanes);
      std::conditional_t<kNumbered, Vecs<Number, U>, Vecs<u32, kWords>> winner{};
      u32 number = 0;
      Int skip = 1;  // The very first tap is already there.
      for_each_line(Walk<4>{{}, {}, contest.taps[1], contest.taps[0]}, [&](Offsets<4> row) {
        for (Int x = std::exchange(skip, 0); x < across.count; ++x) {
          const Offsets<4> tap = row + across.step * x;
          const Mask<T, U> keep = advance(best, fetch(window + tap[kLarge], gap[kLarge], lanes));
          if constexpr (kNumbered) {
            winner = select(keep, winner, splat<Number>(++number));
          } else {
            winner = select(widen<s32>(keep), winner, splat<u32>(tap[kLabel]));
          }
        }
      });
      if constexpr (kNumbered) {
        return Outcome{best, contest.labels.of_numbers(widen<u32>(winner))};
      } else {
        return Outcome{best, winner};
      }
    });
  }

  /// Two rows of two taps: the maximum first, then the first tap with the same bits. A native float
  /// max may change a NaN's bits, so a walk that met one is done again the careful way.
  [[gnu::flatten]] static void sweep_2x2(const Walk<4>& walk, const Contest& given) {
    const Contest contest = given;
    const Int right = contest.taps[2].step[kLarge], down = contest.taps[1].step[kLarge];
    constexpr bool kNumbered = sizeof(T) < 4;
    const Int second = kNumbered ? 1 : contest.taps[2].step[kLabel];
    const Int third = kNumbered ? 2 : contest.taps[1].step[kLabel];
    Values highest{};
    for_each_block(walk, contest, [&](In window, const Offsets<4>& /*gap*/, Int /*lanes*/) {
      const auto [a, b] = fetch_two(window, right);
      const auto [c, d] = fetch_two(window + down, right);
      const Values best = R::merge(R::merge(a, b), R::merge(c, d));
      if constexpr (R::kNative) highest = R::merge(highest, best);
      auto winner = select(same_bits(c, best), splat<Number>(third), splat<Number>(third + second));
      winner = select(same_bits(b, best), splat<Number>(second), winner);
      winner = select(same_bits(a, best), splat<Number>(0), winner);
      return Outcome{
          best, kNumbered ? contest.labels.of_numbers(widen<u32>(winner)) : widen<u32>(winner)};
    });
    if constexpr (R::kNative) {
      const Mask<T, U> nans = is_nan(highest);
      for (int i = 0; i < U; ++i) {
        if (any_bit(slice<1>(nans, i))) return sweep<kNumbered>(walk, given);
      }
    }
  }

 private:
  struct Outcome {
    Values best;
    Vecs<u32, kWords> label;  ///< Counted from the window's first real tap.
  };
  struct Two {
    Values first, second;
  };

  NEONPOOL_INLINE static Mask<T, U> is_nan(Values x) {
    using S = Signed<sizeof(T)>;
    return greater(as<S>(x) & splat<S>(std::numeric_limits<S>::max()), splat<S>(R::kInfinityBits));
  }

  /// All NaNs get one key, so that the first wins.
  NEONPOOL_INLINE static Values lift(Vecs<T, U> x) {
    if constexpr (R::kKeyed) return min(R::lift(x), splat<typename R::A>(R::kInfinityBits + 1));
    return R::lift(x);
  }

  /// Takes in one tap. Returns the lanes whose winner stays.
  NEONPOOL_INLINE static Mask<T, U> advance(Values& best, Values tap) {
    const Values before = std::exchange(best, R::merge(best, tap));
    if constexpr (R::kNative) return same_bits(best, before) | is_nan(before);
    return same_bits(best, before);
  }

  NEONPOOL_INLINE static Values fetch(In from, Int gap, Int lanes) {
    if constexpr (kFrom == Lanes::packed) return lift(load<T, U>(from));
    if constexpr (kFrom == Lanes::alternate) return lift(load_alternate<T, U>(from));
    if constexpr (kFrom == Lanes::gathered) return lift(gather<T>(from, gap, lanes));
  }

  NEONPOOL_INLINE static Two fetch_two(In from, Int right) {
    if constexpr (kFrom == Lanes::packed) {
      return {lift(load<T, U>(from)), lift(load<T, U>(from + right))};
    } else {
      Vecs<T, U> even, odd;
      NEONPOOL_UNROLL
      for (int i = 0; i < U; ++i) {
        const Vecs<T, 2> pair = load_split<T, 2>(from + 2 * i * kVectorBytes);
        even.v[i] = pair.v[0];
        odd.v[i] = pair.v[1];
      }
      return {lift(even), lift(odd)};
    }
  }

  template <class F>
  NEONPOOL_INLINE static void for_each_block(const Walk<4>& walk, const Contest& contest,
                                             F decide) {
    const Loop<4> inner = walk.inner;
    const Offsets<4> gap = walk.gap;
    const Int lanes = walk.lanes;
    const bool offset = contest.labels.has_origin;
    const Vecs<u32, kWords> lane_labels = iota<u32, kWords>() * splat<u32>(gap[kLabel]);
    for_each_line(walk, [&](Offsets<4> at) {
      In window = contest.input + at[kLarge];
      Out out = contest.output + at[kSmall], indices = contest.indices + at[kIndex];
      u32 origin = at[kLabel];
      Int i = inner.count;
      do {
        auto [best, label] = decide(window, gap, lanes);
        if (offset) {
          label = label + lane_labels + splat<u32>(origin);
          origin += inner.step[kLabel];
        }
        window += inner.step[kLarge];
        if constexpr (kFrom == Lanes::gathered) {
          scatter(std::exchange(out, out + inner.step[kSmall]), gap[kSmall], lanes,
                  R::finish(best));
          scatter(std::exchange(indices, indices + inner.step[kIndex]), gap[kIndex], lanes, label);
        } else {
          store_step(out, inner.step[kSmall], R::finish(best));
          store_step(indices, inner.step[kIndex], label);
        }
      } while (--i != 0);
    });
  }
};

struct Loops {
  /// For packed and for alternate lanes.
  Sweeps<Contest, 4> small[2], two_by_two[2];
  Sweeps<Contest, 4> large, gathered;
};

template <Type kType>
constexpr Loops kLoops = [] {
  constexpr int kL = kLanes<Element<kType>>, kU = block_for<Max<kType>>(2) > 1 ? 2 : 1;
  constexpr bool kNarrow = kType != Type::f32;
  constexpr int kWidest = NEONPOOL_NEON && !kNarrow ? 4 : kU;
  using Packed = Argmax<kType, Lanes::packed, kWidest>;
  using PackedOne = Argmax<kType, Lanes::packed, 1>;
  using Alternate = Argmax<kType, Lanes::alternate, kU>;
  using AlternateOne = Argmax<kType, Lanes::alternate, 1>;
  constexpr auto kGathered = Argmax<kType, Lanes::gathered, 1>::template sweep<false>;
  return Loops{
      {{kL, kWidest, Packed::template sweep<kNarrow>, PackedOne::template sweep<kNarrow>},
       {kL, kU, Alternate::template sweep<kNarrow>, AlternateOne::template sweep<kNarrow>}},
      {{kL, kWidest, Packed::sweep_2x2, PackedOne::sweep_2x2},
       {kL, kU, Alternate::sweep_2x2, AlternateOne::sweep_2x2}},
      {kL, 1, PackedOne::template sweep<false>, PackedOne::template sweep<false>},
      {kL, 1, kGathered, kGathered}};
}();

void pool_box(const Job& job, const Loops& loops, Box<4> box) {
  const Problem& p = job.problem;
  const Labels labels = label_taps(p, box);
  const Contest contest{
      job.input, job.output, job.output_indices, labels, {box.taps[0], box.taps[1], box.taps[2]}};
  const Nest<4> nest = p.layout == Layout::nhwc ? along_channels(box) : along_width(box);
  const Int size = p.element_bytes(), gap = nest.lanes.step[kLarge];
  const bool small = size == 4 || box.real_taps() <= kMostNumberedTaps;
  if (nest.lanes.count < lanes_of(p) || gap > (small ? 2 : 1) * size) {
    return cover_any(loops.gathered, contest, along_longest(box));
  }
  const int alternate = gap == size ? 0 : 1;
  const bool two_by_two = box.real_taps() == 4 && box.taps[1].count == 2 &&
                          box.taps[2].count == 2 &&
                          (alternate == 0 || box.taps[2].step[kLarge] == size);
  cover(two_by_two ? loops.two_by_two[alternate]
        : small    ? loops.small[alternate]
                   : loops.large,
        contest, nest);
}

bool run(const Job& job) {
  const Loops& loops = *with_type(job.problem.type, []<Type kType>() { return &kLoops<kType>; });
  for_each_real_box<4>(job, [&](const Box<4>& box) { pool_box(job, loops, box); });
  return true;
}

bool supports(const Problem& p) { return p.op == Op::max && p.indices != Indices::none; }

Strategy prepare(const Problem& p) { return {run, default_tiling(p, 4 * lanes_of(p))}; }

}  // namespace

constinit const Kernel kArgmax{"argmax", supports, prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
