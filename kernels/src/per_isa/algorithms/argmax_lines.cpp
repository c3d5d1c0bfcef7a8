// Max with indices over windows of long lines, with channels first or with a few last: lanes run
// along the taps. One pass finds the maxima, and a second the first tap that equals each.
#include "kernels/src/per_isa/algorithms/argmax.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/labels.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

template <Type kType>
class Search {
  using R = Max<kType>;
  using T = typename R::T;
  using S = Signed<sizeof(T)>;
  using Best = Vecs<typename R::A, 1>;

 public:
  /// Each tap of the line is a pixel of these `channels`.
  Search(const Loop<4>& channels, const Loop<4>& line, const Loop<4>& rows, const Loop<4>& planes)
      : channels_(channels),
        bytes_(line.count * channels.count * sizeof(T)),
        step_(kLanes<T> / channels.count * channels.count * sizeof(T)),
        whole_(max(bytes_ - kVectorBytes + step_, 0) / step_ * step_),
        tail_(step_ == kVectorBytes && whole_ > 0 ? bytes_ - kVectorBytes : whole_),
        label_step_(line.step[kLabel]),
        lines_{.middle = rows, .outer = planes} {
    for (int i = 0; channels.count > 1 && i < kLanes<T>; ++i)
      channel_of_.v[0][i] = static_cast<S>(i % channels.count);
  }

  NEONPOOL_FLATTEN void pool(const Job& job, Offsets<4> at) const {
    const In window = job.input + at[kLarge];
    const Best lowest = R::lift(splat<T>(R::neutral()));
    Best best = lowest;
    for_each_line(lines_, [&](Offsets<4> line) {
      const In from = window + line[kLarge];
      Int done = 0;
      const auto take = [&](Vecs<T, 4> block) {
        best = R::merge(best, collapse<R>(R::lift(block)));
      };
      if (step_ == kVectorBytes) {
        for (; has_block(done); done += 4 * kVectorBytes) take(load<T, 4>(from + done));
      } else {
        for (; has_block(done); done += 4 * step_) take(block_at(from + done));
      }
      for (; done < whole_; done += step_) best = R::merge(best, R::lift(load<T, 1>(from + done)));
      if (whole_ < bytes_) best = R::merge(best, R::lift(tail_of(from)));
    });
    for (Int c = 0; c < channels_.count; ++c, at = at + channels_.step) {
      const Mask<T, 1> own = same_bits(channel_of_, splat<S>(static_cast<S>(c)));
      write_winner(job, window, at, select(own, best, lowest), own);
    }
  }

 private:
  NEONPOOL_INLINE void write_winner(const Job& job, In window, Offsets<4> at, Best best,
                                    Mask<T, 1> own) const {
    NEONPOOL_UNROLL
    for (int n = 1; n < kLanes<T>; n *= 2) {
      best = R::merge(alternate<0>(join(best, best)), alternate<1>(join(best, best)));
    }
    Vecs<T, 1> value = R::finish(best);
    Int label = any_bit(R::is_nan(value))
                    ? find(window, own, [](auto x) { return R::is_nan(x); })
                    : find(window, own, [&](auto x) { return same_bits(x, value); });
    if constexpr (R::kNative) {
      // Under flush to zero, the maximum of subnormals is a zero that no tap need have.
      if (label < 0) label = find(window, own, [](auto x) { return is_zero_or_subnormal(x); });
    }
    store_one(job.output + at[kSmall], value);
    store_one(job.output_indices + at[kIndex], splat<u32>(at[kLabel] + label));
  }

  NEONPOOL_INLINE bool has_block(Int done) const { return done < whole_ - 3 * step_; }
  NEONPOOL_INLINE Vecs<T, 4> block_at(In from) const {
    return make<T, 4>([&](int i) { return load<T, 1>(from + i * step_).v[0]; });
  }

  NEONPOOL_INLINE Vecs<T, 1> tail_of(In line) const {
    const Int left = bytes_ - tail_;
    if (left >= kVectorBytes) [[likely]] {
      return load<T, 1>(line + tail_);
    }
    return select(greater(splat<S>(left / sizeof(T)), iota<S>()), load_short<T>(line + tail_, left),
                  splat<T>(R::neutral()));
  }

  template <int N>
  NEONPOOL_INLINE static Mask<T, N> is_zero_or_subnormal(Vecs<T, N> x) {
    return same_bits(as<S>(x) & splat<S>(R::kInfinityBits), splat<S>(0));
  }

  /// The label of the first tap that `matches` in one of the channel's `own` lanes, or -1.
  template <class F>
  NEONPOOL_INLINE Int find(In window, Mask<T, 1> own, F matches) const {
    for (Int z = 0; z < lines_.outer.count; ++z) {
      for (Int y = 0; y < lines_.middle.count; ++y) {
        const Offsets<4> line = lines_.outer.step * z + lines_.middle.step * y;
        const In from = window + line[kLarge];
        Int done = 0;
        while (has_block(done) && !any_bit(matches(block_at(from + done)))) done += 4 * step_;
        for (; done < bytes_; done += step_) {
          auto found = matches(done < whole_ ? load<T, 1>(from + done) : tail_of(from)) & own;
          if (!any_bit(found)) continue;
          Int tap = (done < whole_ ? done : tail_) / sizeof(T) + first_lane(found);
          if (channels_.count > 1) [[unlikely]]
            tap /= channels_.count;
          return line[kLabel] + tap * label_step_;
        }
      }
    }
    return -1;
  }

  Loop<4> channels_;
  /// Of a line, and from one vector to the next: whole pixels, so that each lane keeps its channel.
  Int bytes_, step_;
  /// The bytes that whole vectors take, and the start of one for the rest. It overlaps them if that
  /// keeps its channels.
  Int whole_, tail_;
  Int label_step_;
  Walk<4> lines_;
  Vecs<S, 1> channel_of_{};
};

template <Type kType>
bool pool_boxes(const Job& job) {
  for_each_real_box<4>(job, [&](Box<4> box) {
    label_taps(job.problem, box);
    auto& [planes, rows, line] = box.taps;
    if (line.count > 1 && line.absorb(rows)) line.absorb(planes);
    const Loop<4> pixel =
        job.problem.layout == Layout::nhwc ? std::exchange(box.channels, {}) : Loop<4>{};
    const Search<kType> search(pixel, line, rows, planes);
    for_each_output(along_longest(box), [&](Offsets<4> at) { search.pool(job, at); });
  });
  return true;
}

bool compute(const Job& job) {
  return pool_indexed_slabs(
      job, with_type(job.problem.type, []<Type kType>() { return &pool_boxes<kType>; }));
}

[[gnu::cold]] bool supports(const Problem& p) {
  if (p.indices == Indices::none) return false;
  if (p.layout == Layout::nchw) return has_long_lines(p);
  return has_lines_of_small_pixels(p) && (pools_whole_slices(p) ? p.taps() : p.axes[2].kernel) >=
                                             kTuning.lines_taps_per_channel * p.channels;
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  return {.compute = compute,
          .tiling = default_tiling(p, pixel_elements(p)),
          .slabs = indexed_slabs(p)};
}

}  // namespace

constinit const Kernel kArgmaxLines{
    .name = "argmax_lines", .ops = {Op::max}, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
