// One tensor element: its bit pattern, its value and its text.
#pragma once

#include <cstdint>
#include <string>

#include "neonpool/description.h"

namespace poolcheck {

/// The float, or the code, that these bits hold.
double element_value(neonpool::Type type, std::uint32_t bits);

/// The nearest float, with ties to even. For a quantized type, `value` must be one of its codes.
std::uint32_t element_bits(neonpool::Type type, double value);

enum class NanPayload { keep, drop };

/// Text that reads back to the same bits: 110, -0.0, 0.1, -inf, nan or nan:0x7fa00000.
std::string element_text(neonpool::Type type, std::uint32_t bits,
                         NanPayload payload = NanPayload::keep);

}  // namespace poolcheck
