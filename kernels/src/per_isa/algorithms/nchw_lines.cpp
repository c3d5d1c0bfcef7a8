// Channels first, windows made of long lines, as in global pooling: lanes run along the taps. Four
// windows are summed at once, and a vector of windows is then reduced across its lanes together.
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/taps.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

struct Lines {
  In input;
  Out output;
  Scaling scaling;
  Int bytes;                ///< Of each line.
  Int count = 1, rows = 1;  ///< The lines of a window, and of each of its planes.
  Int row_step = 0, plane_step = 0;
};

/// The same line of four windows.
struct Four {
  In at[4];
};

/// For lines shorter than a vector, as at a border.
[[gnu::noinline, gnu::cold]] Four copy_short_lines(Out to, Four lines, Int bytes) {
  std::memset(to, 0, 4 * kVectorBytes);
  for (In& line : lines.at) {
    std::memcpy(to, line, bytes);
    line = std::exchange(to, to + kVectorBytes);
  }
  return lines;
}

template <class R, class Whole>
class LineSums {
  using T = typename R::T;
  using Sums = Vecs<typename Whole::A, 4>;
  using Partials = Vecs<typename R::A, 4>;
  static constexpr int kWidth = kLanes<T>;
  static constexpr bool kAddsBytes = R::kOp == Op::avg && sizeof(T) == 1;
  /// The most vectors whose sum fits in one register of partial sums.
  static constexpr Int kChunk =
      R::kCapacity == kUnbounded ? Int{1} << 40 : R::kCapacity / kGrowth<R> - 4;

 public:
  NEONPOOL_FLATTEN static void sweep(const Walk<2>& walk, const Lines& lines) {
    LineSums self(lines);
    Whole whole(lines.scaling);
    const Int count = walk.lanes;
    // Windows go in fours. Those that fill the last four repeat the last window.
    Int starts[kWidth];
    for (int w = 0; w < kWidth; ++w) starts[w] = min(w, count - 1) * walk.gap[kLarge];
    std::byte sums[kWidth * kVectorBytes];
    if (count < kWidth) std::memset(sums, 0, sizeof(sums));
    for_each_line(walk, [&](Offsets<2> at) {
      for (Int i = walk.inner.count; i != 0; --i, at = at + walk.inner.step) {
        In line = lines.input + at[kLarge];
        for (Int done = 0, row = 0;;) {
          self.add_lines(line, starts, count, sums, done > 0);
          if (++done == lines.count) [[likely]]
            break;
          line += lines.row_step;
          if (++row == lines.rows)
            line += lines.plane_step - std::exchange(row, 0) * lines.row_step;
        }
        Vecs<T, 1> results = whole.finish(across_lanes(load<typename Whole::A, kWidth>(sums)));
        scatter(lines.output + at[kSmall], walk.gap[kSmall], count, results);
      }
    });
  }

 private:
  NEONPOOL_INLINE explicit LineSums(const Lines& lines)
      : reducer_(lines.scaling),
        neutral_(splat<T>(reducer_.neutral())),
        bytes_(lines.bytes),
        last_(max(bytes_ - kVectorBytes, 0)) {
    using S = Signed<sizeof(T)>;
    const Int tail = (bytes_ - 1) % kVectorBytes / sizeof(T) + 1;
    Vecs<S, 1> lane = iota<S>();
    unseen_ = bytes_ < kVectorBytes ? greater(splat<S>(tail), lane)
                                    : greater(lane, splat<S>(kWidth - 1 - tail));
  }

  /// From a register for each window to a lane for each.
  template <class X>
  NEONPOOL_INLINE static auto across_lanes(X x) {
    if constexpr (X::kCount == kGrowth<Whole>) {
      return x;
    } else {
      return across_lanes(merge_pairs<Whole>(x));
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

  /// One line of each of four windows. The last vector overlaps, with the lanes seen before masked.
  NEONPOOL_INLINE Sums line(Four four) const {
    auto& at = four.at;
    const auto masked = [&](Vecs<T, 1> x) { return select(unseen_, x, neutral_); };
    std::byte copies[4 * kVectorBytes];
    if (bytes_ < kVectorBytes) [[unlikely]] {
      four = copy_short_lines(copies, four, bytes_);
    }
    Partials partials = each([&](int j) { return masked(load_each<T, 1>(at[j], last_)); });
    auto add = [&](Int vectors) {
      for (Int i = kLight<R> ? vectors >> 2 : 0; i != 0; --i) {
        partials = with_each(partials,
                             [&](int j) { return load_each_step<T, 4>(at[j], 4 * kVectorBytes); });
      }
      for (Int i = kLight<R> ? vectors & 3 : vectors; i != 0; --i) {
        partials =
            with_each(partials, [&](int j) { return load_each_step<T, 1>(at[j], kVectorBytes); });
      }
    };
    Int left = (bytes_ - 1) / kVectorBytes;
    if constexpr (std::is_same_v<R, Whole>) {
      add(left);
      return partials;
    } else {
      Sums sums{};
      do {
        add(min(left, kChunk));
        sums = sums + total(std::exchange(partials, {}));
      } while ((left -= kChunk) > 0);
      return sums;
    }
  }

  NEONPOOL_INLINE void add_lines(In from, const Int* starts, Int count, Out sums,
                                 bool further) const {
    for (const Int* const end = starts + count; starts < end;
         starts += 4, sums += 4 * kVectorBytes) {
      Sums next = line({{from + starts[0], from + starts[1], from + starts[2], from + starts[3]}});
      if (further) next = Whole::merge(load<typename Whole::A, 4>(sums), next);
      store_each(sums, next);
    }
  }

  R reducer_;
  Vecs<T, 1> neutral_;
  Mask<T, 1> unseen_;
  Int bytes_, last_;  ///< Of a line, and where its last vector starts.
};

void pool_lines(const Job& job, Sweeps<Lines>::Sweep sweep, const Box<2>& box) {
  const Int size = job.problem.element_bytes, vector = lanes_of(job.problem);
  Loop<2> rows = box.taps[1], planes = box.taps[0];
  Int taps = box.taps[2].count;
  for (Loop<2>* outer : {&rows, &planes}) {
    if (outer->count > 1 && outer->step[kLarge] != taps * size) break;
    taps *= std::exchange(outer->count, 1);
  }
  const Lines lines{.input = job.input,
                    .output = job.output,
                    .scaling = scaling(job.problem, box.real_taps(), box.divisor()),
                    .bytes = taps * size,
                    .count = rows.count * planes.count,
                    .rows = rows.count,
                    .row_step = rows.step[kLarge],
                    .plane_step = planes.step[kLarge]};
  cover_any(without_blocks(vector, sweep), lines, along_longest(box));
}

Sweeps<Lines>::Sweep sweep_for(const Problem& p) {
  return with_reducers(p, p.taps(),
                       []<class R, class Whole>() { return &LineSums<R, Whole>::sweep; });
}

bool compute(const Job& job) {
  auto sweep = sweep_for(job.problem);
  for_each_real_box(job, [&](const Box<2>& box) { pool_lines(job, sweep, box); });
  return true;
}

/// Each plane is one line, so there are no boxes to find.
bool compute_planes(const Job& job) {
  const Problem& p = job.problem;
  const Int taps = pixels(p), size = p.element_bytes;
  const Loop<2> planes{.count = job.tile.channels.size(),
                       .step = in_out(p.input.c * size, p.output.c * size)};
  const Lines lines{.input = job.input,
                    .output = job.output,
                    .scaling = scaling(p, taps, taps),
                    .bytes = taps * size};
  cover_any(without_blocks(lanes_of(p), sweep_for(p)), lines,
            Nest<2>{.origin = planes.step * job.tile.channels.begin, .lanes = planes});
  return true;
}

bool pools_whole_planes(const Problem& p) {
  return is_global(p) && is_gapless(p, p.input, &Axis::extent, 1) && p.taps() == pixels(p);
}

[[gnu::cold]] bool supports(const Problem& p) {
  // Planes that fill no vector are better transposed, if there are enough of them.
  return is_plain(p, Layout::nchw) &&
         (has_long_lines(p) || (pools_whole_planes(p) && p.channels < lanes_of(p)));
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  Tiling tiling = default_tiling(p, 1);
  if (is_global(p)) {  // Keep enough planes in a tile to sum four at once.
    const Int pieces = std::exchange(tiling.channels.pieces, 1);
    tiling.channels.granule = 4 * pieces * lanes_of(p) <= p.channels ? lanes_of(p) : 4;
    tiling.channels.split(pieces);
  }
  return {.compute = pools_whole_planes(p) ? compute_planes : compute, .tiling = tiling};
}

}  // namespace

constinit const Kernel kNchwLines{
    .name = "nchw_lines", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
