// Windows of two or three cross-sections that overlap their neighbours: each section is reduced
// once and stays in registers for the next window.
#pragma once

#include "kernels/src/per_isa/loops/taps.h"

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
template <class From, int N>
  requires(N <= 3)
class Sections {
 public:
  NEONPOOL_INLINE Sections(From from, In first, Int across, Int along)
      : from_(from),
        taps_{first, first + min(N - 1, 1) * across, first + (N - 1) * across},
        along_(along) {}

  template <class R>
  NEONPOOL_INLINE auto next(const R& reducer) {
    auto section = fetch_streamed(from_, reducer, taps_[0], along_, N == 2);
    if constexpr (N >= 2)
      section = R::merge(section, fetch_streamed(from_, reducer, taps_[1], along_, N == 2));
    if constexpr (N == 3)
      section = R::merge(section, fetch_streamed(from_, reducer, taps_[2], along_, true));
    return section;
  }

 private:
  From from_;
  In taps_[3];  ///< Without loops over them, which would make GCC keep them on the stack.
  Int along_;
};

/// Writes up to two windows of three sections at stride 1, which share the merge of their two
/// common ones. Returns whether any are `left`.
template <class R, class Source, class To, class X>
NEONPOOL_INLINE bool slide_two(const R& reducer, Source& sections, To to, Out& out, Int step,
                               Int& left, X oldest, X& middle, X& newest) {
  newest = sections.next(reducer);
  X two = R::merge(middle, newest);
  put_finished(to, reducer, out, step, R::merge(oldest, two));
  if (--left == 0) return false;
  middle = sections.next(reducer);
  put_finished(to, reducer, out, step, R::merge(two, middle));
  return --left != 0;
}

/// At every place of the walk, computes a series of windows of K sections, S sections apart.
template <class R, class From, class To, int N, int S, int K = 3>
NEONPOOL_FLATTEN void sweep_sliding(const Walk<2>& walk, const Slide& slide) {
  R reducer(slide.scaling);
  auto from = access<From>(walk, kLarge);
  auto to = access<To>(walk, kSmall);
  const Int step = slide.output_step;
  for_each_line(walk, [&](Offsets<2> at) {
    for (Int i = walk.inner.count; i > 0; --i, at = at + walk.inner.step) {
      Sections<From, N> sections(from, slide.input + at[kLarge], slide.across, slide.along);
      Out out = slide.output + at[kSmall];
      Int left = slide.count;
      // Carried sections take turns in their registers, so that none is copied.
      auto a = sections.next(reducer);
      if constexpr (K == 2) {
        while (true) {
          auto b = sections.next(reducer);
          store_each(out, reducer.finish(R::merge(a, b)));
          if (--left == 0) break;
          a = sections.next(reducer);
          store_each(out + step, reducer.finish(R::merge(b, a)));
          out += 2 * step;
          if (--left == 0) break;
        }
      } else if constexpr (S == 2 && requires { From::kUnmerged; }) {
        // A section that is still as it was loaded would be copied into the next turn.
        for (auto two = R::merge(a, sections.next(reducer)); true;) {
          auto last = sections.next(reducer);
          put_finished(to, reducer, out, step, R::merge(two, last));
          if (--left == 0) break;
          two = R::merge(last, sections.next(reducer));
        }
      } else if constexpr (S == 2) {
        do {
          auto two = R::merge(a, sections.next(reducer));
          a = sections.next(reducer);
          put_finished(to, reducer, out, step, R::merge(two, a));
        } while (--left != 0);
      } else {
        auto b = sections.next(reducer), c = b;
        while (slide_two(reducer, sections, to, out, step, left, a, b, c)) {
          if constexpr (kFavoured<R> && N == 3 && decltype(a)::kCount > kGrowth<R>) {
            if (!slide_two(reducer, sections, to, out, step, left, c, b, a)) break;
          } else {
            a = c;  // That copy saves half the code.
          }
        }
      }
    }
  });
}

}  // namespace neonpool::detail::NEONPOOL_ISA
