// Works out, when a plan is made, what follows the kernel: requantization, clamp, empty windows.
#include <algorithm>
#include <cmath>

#include "kernels/src/common/kernel.h"

namespace neonpool::detail {
namespace {

/// For each byte of the input, the output's code of the same real value, clamped.
std::array<std::uint8_t, 256> requantized_codes(const Problem& problem) {
  const Quantization in = problem.input_quant, out = problem.output_quant;
  const TypeTraits traits = type_traits(problem.type);
  std::array<std::uint8_t, 256> codes{};
  for (int code = traits.lowest_code; code <= traits.highest_code; ++code) {
    const double real = static_cast<double>(in.scale) * (code - in.zero_point);
    const double mapped = std::nearbyint(real / out.scale) + out.zero_point;
    codes[static_cast<std::uint8_t>(code)] = static_cast<std::uint8_t>(
        static_cast<int>(std::clamp<double>(mapped, problem.low, problem.high)));
  }
  return codes;
}

/// Real zero within the clamp. A float clamp that ends at -0 has no room for +0.
float clamped_zero(const Problem& problem) {
  if (!problem.quantized && std::signbit(problem.high)) return problem.high;
  return std::clamp(static_cast<float>(problem.output_quant.zero_point), problem.low, problem.high);
}

}  // namespace

Epilogue plan_epilogue(const Problem& problem, const Strategy& strategy) {
  Epilogue epilogue{};
  switch (problem.op) {
    case Op::max:
      epilogue.requantize = problem.input_quant != problem.output_quant;
      epilogue.empty = bits_of(problem.type, problem.low);
      break;
    case Op::avg:
    case Op::l2: epilogue.empty = bits_of(problem.type, clamped_zero(problem)); break;
    case Op::unpool: return epilogue;
  }
  const bool looks_up = epilogue.requantize && problem.element_bytes == 1;
  if (looks_up) epilogue.codes = requantized_codes(problem);
  epilogue.clamp = problem.clamped && !looks_up;
  epilogue.low = bits_of(problem.type, problem.low);
  epilogue.high = bits_of(problem.type, problem.high);

  epilogue.fill_empty = std::ranges::any_of(problem.axes, &Axis::has_empty_window);
  epilogue.unify_nans =
      !problem.quantized && !strategy.orders_nans && (strategy.joins || strategy.slabs.count > 1);
  epilogue.restart_indices = problem.item_channels > 0;
  epilogue.any = epilogue.requantize || epilogue.clamp || epilogue.fill_empty ||
                 epilogue.unify_nans || epilogue.restart_indices;
  return epilogue;
}

}  // namespace neonpool::detail
