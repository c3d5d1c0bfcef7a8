// Windows of two or three cross-sections that overlap their neighbours: each section is reduced
// once and stays in registers for the next window.
#pragma once

#include "kernels/src/per_isa/loops/access.h"

namespace neonpool::detail::NEONPOOL_ISA {

struct Slide {
  In input;
  Out output;
  Scaling scaling;
  Int across;              ///< From one tap of a section to the next.
  Int along;               ///< From one section to the next.
  Int count, output_step;  ///< The windows.
};

/// Reads section after section, each of N taps.
template <class R, class From, int N>
  requires(N <= 3)
class Sections {
 public:
  NEONPOOL_INLINE Sections(const R& reducer, From from, In first, Int across, Int along)
      : reducer_(reducer),
        from_(from),
        taps_{first, first + min(N - 1, 1) * across, first + (N - 1) * across},
        along_(along) {}

  NEONPOOL_INLINE auto next() {
    auto section = fetch_streamed(from_, reducer_, taps_[0], along_, N == 2);
    if constexpr (N >= 2)
      section = R::merge(section, fetch_streamed(from_, reducer_, taps_[1], along_, N == 2));
    if constexpr (N == 3)
      section = R::merge(section, fetch_streamed(from_, reducer_, taps_[2], along_, true));
    return section;
  }

 private:
  const R& reducer_;
  From from_;
  In taps_[3];  ///< Without loops over them, which would make GCC keep them on the stack.
  Int along_;
};

/// At every place of the walk, computes a series of windows of K sections, S sections apart.
template <class R, class From, class To, int N, int S, int K = 3>
NEONPOOL_FLATTEN void sweep_sliding(const Walk<2>& walk, const Slide& slide) {
  const R reducer(slide.scaling);
  auto from = access<From>(walk, kLarge);
  auto to = access<To>(walk, kSmall);
  const Int step = slide.output_step;
  // Results that were narrowed would be copied into the neighbours that a store of several needs.
  const auto put = [&](Out& out, auto partials) {
    if constexpr (kGrowth<R> == 1 || !std::is_same_v<To, Packed<2>>)
      return to.put(out, step, reducer.finish(partials));
    store_each(out, reducer.finish(partials));
    out += step;
  };
  for_each_line(walk, [&](Offsets<2> at) {
    for (Int i = walk.inner.count; i > 0; --i, at = at + walk.inner.step) {
      Sections<R, From, N> sections(reducer, from, slide.input + at[kLarge], slide.across,
                                    slide.along);
      Out out = slide.output + at[kSmall];
      Int left = slide.count;
      // Each carried section is used up before its successor is made, so no register is copied.
      auto a = sections.next();
      if constexpr (K == 2) {
        while (true) {
          auto b = sections.next();
          store_each(out, reducer.finish(R::merge(a, b)));
          if (--left == 0) break;
          a = sections.next();
          store_each(out + step, reducer.finish(R::merge(b, a)));
          out += 2 * step;
          if (--left == 0) break;
        }
      } else if constexpr (S == 2) {
        do {
          auto two = R::merge(a, sections.next());
          a = sections.next();
          put(out, R::merge(two, a));
        } while (--left != 0);
      } else {
        auto b = sections.next();
        while (true) {
          auto two = R::merge(a, b);
          a = sections.next();
          put(out, R::merge(two, a));
          if (--left == 0) break;
          two = R::merge(b, a);
          b = sections.next();
          put(out, R::merge(two, b));
          if (--left == 0) break;
        }
      }
    }
  });
}

}  // namespace neonpool::detail::NEONPOOL_ISA
