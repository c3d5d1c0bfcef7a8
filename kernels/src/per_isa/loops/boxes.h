// Boxes: the outputs of a tile, grouped so that all windows of a group have one shape and one
// divisor. A loop that takes a box sees only counts and steps, and no padding, ceil mode, dilation
// or adaptive window.
#pragma once

#include "kernels/src/common/kernel.h"
#include "kernels/src/per_isa/simd/base.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// The things that move together through a loop. Plain pooling has the first two.
enum Field {
  kLarge,  ///< Bytes into pooling's input or unpooling's output.
  kSmall,  ///< Bytes into the other tensor.
  kIndex,  ///< Bytes into the indices.
  kLabel,  ///< The value of a flat index; 0 for kernel indices.
};

template <int K>
struct Offsets {
  Int at[K] = {};

  NEONPOOL_INLINE Int operator[](Field field) const { return at[field]; }
  NEONPOOL_INLINE Offsets operator+(Offsets other) const {
    NEONPOOL_UNROLL
    for (int i = 0; i < K; ++i) other.at[i] += at[i];
    return other;
  }
  NEONPOOL_INLINE Offsets operator*(Int times) const {
    Offsets product;
    NEONPOOL_UNROLL
    for (int i = 0; i < K; ++i) product.at[i] = at[i] * times;
    return product;
  }
  NEONPOOL_INLINE bool operator==(const Offsets& other) const {
    NEONPOOL_UNROLL
    for (int i = 0; i < K; ++i) {
      if (at[i] != other.at[i]) return false;
    }
    return true;
  }
};

/// For two fields: the bytes in what a loop reads, and in what it writes.
NEONPOOL_INLINE Offsets<2> in_out(Int input, Int output) { return {{input, output}}; }

template <int K>
struct Loop {
  Int count = 1;
  Offsets<K> step;

  /// Takes over `outer` if that only continues this loop. `outer` then runs once.
  NEONPOOL_INLINE bool absorb(Loop& outer) {
    if (outer.count == 1) return true;
    if (count == 1) step = outer.step;
    if (!(step * count == outer.step)) return false;
    count *= outer.count;
    outer.count = 1;
    return true;
  }
};

template <int K>
struct Box {
  /// The first output, and its first real tap.
  Offsets<K> origin;
  Loop<K> channels;
  /// Depth, height and width: the outputs, and the real taps of each. Taps move through the larger
  /// tensor only.
  Loop<K> outputs[3], taps[3];
  Window windows[3];

  Int real_taps() const { return taps[0].count * taps[1].count * taps[2].count; }
  Int divisor() const { return windows[0].divisor * windows[1].divisor * windows[2].divisor; }
};

/// A reference to a function of a box, through which all kernels share one copy of the walk.
template <int K>
class BoxVisitor {
 public:
  template <class F>
  BoxVisitor(const F& visit)
      : function_(&visit), call_([](const void* function, const Box<K>& box) {
          (*static_cast<const F*>(function))(box);
        }) {}

  void operator()(const Box<K>& box) const { call_(function_, box); }

 private:
  const void* function_;
  void (*call_)(const void*, const Box<K>&);
};

/// Calls `visit(box)` for boxes that together hold the job's tile, empty windows included.
template <int K>
[[gnu::noinline]] void for_each_box(const Job& job, const Problem& p, BoxVisitor<K> visit) {
  const Int size = p.element_bytes;
  const Strides& large = p.op == Op::unpool ? p.output : p.input;
  const Strides& small = p.op == Op::unpool ? p.input : p.output;
  const Int flat = p.indices == Indices::flat ? 1 : 0;
  Box<K> box;
  const auto steps = [](Int in_large, Int in_small, Int in_index, Int in_label) {
    if constexpr (K == 2) return Offsets<K>{{in_large, in_small}};
    if constexpr (K == 4) return Offsets<K>{{in_large, in_small, in_index * 4, in_label}};
  };
  const auto along = [&](const auto& self, int a, Offsets<K> origin) -> void {
    const Axis& axis = p.axes[a];
    const Offsets<K> tap = steps(large.spatial[a] * size, 0, 0, p.flat.spatial[a] * flat);
    const Offsets<K> out = steps(0, small.spatial[a] * size, p.index.spatial[a], 0);
    const Range range = job.tile.spatial[a];
    // An adaptive axis takes windows that lie a period apart together, and another a series.
    for (Int first = range.begin; first < min(range.begin + axis.period, range.end); ++first) {
      for (Int o = first; o < range.end;) {
        Series series = axis.series(o, range.end);
        if (axis.adaptive) series.length = axis.repeats(o, range.end);
        box.windows[a] = series.window;
        // A stride or dilation that is never taken may be too large to multiply.
        box.outputs[a] = {
            .count = series.length,
            .step = series.length > 1 ? tap * axis.distance() + out * axis.period : tap + out};
        box.taps[a] = {.count = series.window.count,
                       .step = tap * (series.window.count > 1 ? axis.dilation : 1)};
        box.origin = origin + tap * series.window.first + out * o;
        a == 2 ? visit(box) : self(self, a + 1, box.origin);
        o += series.length * axis.period;
      }
    }
  };
  box.channels = {.count = job.tile.channels.size(),
                  .step = steps(large.c * size, small.c * size, p.index.c, p.flat.c * flat)};
  // Most problems have no depth, and the box is already that of none.
  const Axis& depth = p.axes[0];
  const bool deep = depth.extent > 1 || depth.out > 1 || depth.kernel > 1 || depth.pad_begin > 0;
  box.windows[0] = {.first = 0, .count = 1, .skipped = 0, .divisor = 1};
  along(along, deep ? 0 : 1,
        box.channels.step * job.tile.channels.begin + steps(0, 0, 0, job.first_label));
}

/// The same without the empty windows, which the epilogue fills.
template <int K = 2, class F>
void for_each_real_box(const Job& job, F visit) {
  for_each_box<K>(job, job.problem, [visit](const Box<K>& box) {
    if (box.real_taps() > 0) visit(box);
  });
}

}  // namespace neonpool::detail::NEONPOOL_ISA
