// Accumulators in memory, for windows too large to read a block of channels at a time: a few taps
// stream past all channels, then the next few.
#pragma once

#include "loops/boxes.h"
#include "loops/reducers.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// `count` taps, `step` bytes apart, of `lanes` neighbouring windows.
struct TapRun {
  In first;
  Int lanes, count, step;
};

/// The steps for one reducer. The buffers hold whole vectors; where the lanes do not divide, the
/// last vector overlaps the one before it in the tensor, but not in the buffer.
struct AccumulatorSteps {
  Int lanes, block, capacity;
  Int partial_bytes, total_bytes;  ///< Of one lane.
  void (*add)(const Scaling&, const TapRun&, Out partials, bool fresh);
  /// Null if the partials hold the whole window.
  void (*flush)(In partials, Out totals, Int vectors, bool fresh);
  /// Merges lanes [half, 2 * half) of the totals into [0, half).
  void (*fold)(Out totals, Int half);
  /// After a fold, the totals lie lane for lane as the outputs do.
  void (*finish)(const Scaling&, In totals, Out output, Int lanes, bool folded);
  void (*fill_neutral)(const Scaling&, Out elements, Int vectors);
};

template <class R, class Whole>
struct Accumulate {
  using T = typename R::T;
  using Sums = typename Whole::A;
  static constexpr int kL = kLanes<T>, kU = block_for<R>(1), kWide = kGrowth<Whole>;

  template <int U>
  NEONPOOL_INLINE static void add_block(const R& reducer, In tap, Int count, Int step, Out partial,
                                        bool fresh) {
    const auto next = [&] { return reducer.lift(load_step<T, U>(tap, step)); };
    auto sum = fresh ? next() : load<typename R::A, U * kGrowth<R>>(partial);
    const Int left = fresh ? count - 1 : count;
    for (Int i = left >> 2; i != 0; --i) {
      NEONPOOL_UNROLL
      for (int t = 0; t < 4; ++t) sum = R::merge(sum, next());
    }
    for (Int i = left & 3; i != 0; --i) sum = R::merge(sum, next());
    store(partial, sum);
  }

  [[gnu::flatten]] static void add(const Scaling& s, const TapRun& run, Out partials, bool fresh) {
    const R reducer(s);
    const auto [first, lanes, count, step] = run;
    In tap = first;
    for (Int i = lanes / (kU * kL); i != 0; --i) {
      add_block<kU>(reducer, tap, count, step, partials, fresh);
      tap += kU * kVectorBytes;
      partials += kU * kGrowth<R> * kVectorBytes;
    }
    const In end = first + lanes * sizeof(T), last = end - kVectorBytes;
    for (; tap < end; tap += kVectorBytes, partials += kGrowth<R> * kVectorBytes) {
      add_block<1>(reducer, tap < last ? tap : last, count, step, partials, fresh);
    }
  }

  static void flush(In partials, Out totals, Int vectors, bool fresh) {
    for (Int i = 0; i < vectors; ++i, totals += kWide * kVectorBytes) {
      auto sum =
          promote<Whole>(load<typename R::A, kGrowth<R>>(partials + i * kGrowth<R> * kVectorBytes));
      if (!fresh) sum = Whole::merge(sum, load<Sums, kWide>(totals));
      store(totals, sum);
    }
  }

  static void fold(Out totals, Int half) {
    const Int bytes = half * sizeof(Sums);
    for (Int at = 0; at < bytes; at += kVectorBytes) {
      store(totals + at,
            Whole::merge(load<Sums, 1>(totals + at), load<Sums, 1>(totals + bytes + at)));
    }
  }

  static void finish(const Scaling& s, In totals, Out output, Int lanes, bool folded) {
    const Whole reducer(s);
    const Int bytes = lanes * sizeof(T), last = bytes - kVectorBytes;
    for (Int at = 0; at < bytes; at += kVectorBytes) {
      const Int to = at < last || last < 0 ? at : last;
      const Vecs<T, 1> result =
          reducer.finish(load<Sums, kWide>(totals + (folded ? to : at) * kWide));
      if (last < 0) return store_short(output, result, bytes);
      store(output + to, result);
    }
  }

  static void fill_neutral(const Scaling& s, Out elements, Int vectors) {
    const Vecs<T, 1> neutral = splat<T>(R(s).neutral());
    for (Int i = 0; i < vectors; ++i) store(elements + i * kVectorBytes, neutral);
  }

  static constexpr AccumulatorSteps kSteps{kL,
                                           kU,
                                           R::kCapacity,
                                           sizeof(typename R::A),
                                           sizeof(Sums),
                                           add,
                                           std::is_same_v<R, Whole> ? nullptr : flush,
                                           fold,
                                           finish,
                                           fill_neutral};
};

/// Returns `f.operator()<R, Whole>()`: Whole is R if the windows fit it, and Total<R> otherwise.
template <class F>
auto with_reducers(const Problem& p, F f) {
  return with_reducer(p, [&]<class R>() {
    return fits_reducer(p) ? f.template operator()<R, R>() : f.template operator()<R, Total<R>>();
  });
}

/// The sums of one window for `lanes` lanes, in a workspace.
class Accumulator {
 public:
  static Int bytes(const AccumulatorSteps& steps, Int lanes) {
    // One spare vector lets `fold` read whole registers.
    return (vectors(steps, lanes) + 1) * steps.lanes * (steps.partial_bytes + steps.total_bytes);
  }

  Accumulator(const AccumulatorSteps& steps, const Scaling& scaling, Int lanes, Out workspace)
      : steps_(steps),
        scaling_(scaling),
        lanes_(lanes),
        partials_(workspace),
        totals_(steps.flush == nullptr
                    ? workspace
                    : workspace + vectors(steps, lanes) * steps.lanes * steps.partial_bytes) {}

  /// Adds `count` taps, `step` bytes apart, at most `group` in one pass over the lanes.
  void add(In first, Int count, Int step, Int group) {
    while (count > 0) {
      if (held_ == steps_.capacity) flush();
      const Int room = steps_.capacity - held_, wanted = count < group + group / 2 ? count : group;
      const Int now = wanted < room ? wanted : room;
      steps_.add(scaling_, {first, lanes_, now, step}, partials_, held_ == 0);
      held_ += now;
      count -= now;
      first += now * step;
    }
  }

  /// Writes the results. Lanes that lie a multiple of `outputs` apart belong to one window; their
  /// number is a power of two.
  void finish(Out output, Int outputs) {
    if (steps_.flush != nullptr) flush();
    for (Int half = lanes_ / 2; half >= outputs; half /= 2) steps_.fold(totals_, half);
    steps_.finish(scaling_, totals_, output, outputs, outputs < lanes_);
  }

 private:
  static Int vectors(const AccumulatorSteps& steps, Int lanes) {
    return ceil_div(lanes, steps.lanes);
  }

  void flush() {
    steps_.flush(partials_, totals_, vectors(steps_, lanes_), !flushed_);
    flushed_ = true;
    held_ = 0;
  }

  const AccumulatorSteps& steps_;
  const Scaling& scaling_;
  Int lanes_;
  Out partials_, totals_;
  Int held_ = 0;
  bool flushed_ = false;
};

}  // namespace neonpool::detail::NEONPOOL_ISA
