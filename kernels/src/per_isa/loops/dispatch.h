// From a problem's operation and type, known at run time, to the template that serves them.
#pragma once

#include "kernels/src/common/built.h"
#include "kernels/src/per_isa/loops/quick_max.h"
#include "kernels/src/per_isa/loops/totals.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// The FP16 build holds code for f16 max and sums in FP16, and the FHM build for f16 sums in FP32:
/// all else is the same without their instructions.
[[gnu::always_inline]] constexpr bool is_compiled(Type type) {
  return is_built(type) && (!NEONPOOL_FP16 || type == Type::f16);
}
[[gnu::always_inline]] constexpr bool is_compiled(Op op) {
  return is_built(op) && (!NEONPOOL_FP16 || op == Op::avg || (op == Op::max && !NEONPOOL_FHM));
}

/// Calls `f.operator()<kType>()`. The type must be built.
template <class F>
auto with_type(Type type, F f) {
  switch (type) {
    case Type::f32:
      if constexpr (is_compiled(Type::f32)) return f.template operator()<Type::f32>();
      break;
    case Type::f16:
      if constexpr (is_compiled(Type::f16)) return f.template operator()<Type::f16>();
      break;
    case Type::u8:
      if constexpr (is_compiled(Type::u8)) return f.template operator()<Type::u8>();
      break;
    case Type::s8:
      if constexpr (is_compiled(Type::s8)) return f.template operator()<Type::s8>();
      break;
    case Type::bf16:
      if constexpr (is_compiled(Type::bf16)) return f.template operator()<Type::bf16>();
      break;
    case Type::s16:
      if constexpr (is_compiled(Type::s16)) return f.template operator()<Type::s16>();
      break;
  }
  __builtin_unreachable();
}

/// Calls `f.operator()<kType, kOp>()`. The operation must be one of kReductions.
template <class F>
auto with_type_and_op(const Problem& p, F f) {
  return with_type(p.type, [&]<Type kType>() {
    switch (p.op) {
      case Op::max:
        if constexpr (is_compiled(Op::max)) return f.template operator()<kType, Op::max>();
        break;
      case Op::avg:
        if constexpr (is_compiled(Op::avg)) return f.template operator()<kType, Op::avg>();
        break;
      case Op::l2:
        if constexpr (is_compiled(Op::l2)) return f.template operator()<kType, Op::l2>();
        break;
      case Op::unpool: break;
    }
    __builtin_unreachable();
  });
}

#if NEONPOOL_FP16 && !NEONPOOL_FHM
template <Type kType>
using Mean = HalfMean;
#else
template <Type kType>
using Mean = std::conditional_t<is_quantized(kType), CodeMean<kType>, FloatMean<kType, Op::avg>>;
#endif
template <Type kType>
using Norm = std::conditional_t<is_quantized(kType), CodeNorm<kType>, FloatMean<kType, Op::l2>>;

/// Calls `f.operator()<R>()` with the problem's reducer.
template <class F>
auto with_reducer(const Problem& p, F f) {
  return with_type_and_op(p, [&]<Type kType, Op kOp>() {
    if constexpr (kOp == Op::max) return with_max<kType>(p, f);
    if constexpr (kOp == Op::avg) return f.template operator()<Mean<kType>>();
    if constexpr (kOp == Op::l2) return f.template operator()<Norm<kType>>();
  });
}

/// Returns `f.operator()<R, Whole>()`: Whole is the first of R and its totals that the taps fit.
template <class F>
auto with_reducers(const Problem& p, Int taps, F f) {
  return with_reducer(p, [&]<class R>() {
    if (taps > Subtotal<R>::kCapacity || p.needs_totals)
      return f.template operator()<R, Total<R>>();
    return taps <= R::kCapacity ? f.template operator()<R, R>()
                                : f.template operator()<R, Subtotal<R>>();
  });
}

/// Calls `f.operator()<T>()` with the unsigned integer of an element's size, for code that only
/// moves elements.
template <class F>
auto with_bits(const Problem& p, F f) {
  return with_type(
      p.type, [&]<Type kType>() { return f.template operator()<Unsigned<element_size(kType)>>(); });
}

/// Calls `f.operator()<P>()` with the elements of T in a pixel. Only where `has_pixel_lanes` holds
/// does that mean anything.
template <class T, class F>
auto with_pixel(const Problem& p, F f) {
  if constexpr (kSmallBlocks && sizeof(T) == 1) {
    if (p.layout == Layout::nhwc && p.channels == 8) return f.template operator()<8>();
  }
  if constexpr (kSmallBlocks && sizeof(T) <= 2) {
    if (p.layout == Layout::nhwc) return f.template operator()<4>();
  }
  return f.template operator()<1>();
}

/// Calls `f.operator()<R, P>()` with both. L2 has no loops for small blocks.
template <class F>
auto with_reducer_and_pixel(const Problem& p, F f) {
  return with_reducer(p, [&]<class R>() {
    return with_pixel<typename R::T>(
        p, [&]<int P>() { return f.template operator()<R, R::kOp == Op::l2 ? 1 : P>(); });
  });
}

}  // namespace neonpool::detail::NEONPOOL_ISA
