// Facts about a description that the tools' input and output need.
#pragma once

#include <cstdint>

#include "neonpool/description.h"

namespace poolcheck {

/// The product of the numbers, which are not negative. It stops at the largest `uint64_t`.
std::uint64_t element_count(const neonpool::Dims& shape);

/// The output's shape. Throws `InputError` with the library's message for an invalid description.
neonpool::Dims checked_output_shape(const neonpool::Description& description);

/// The valid description with its stride, dilation and padding written out, and with `global` and
/// `auto_pad` turned into plain numbers. Adaptive pooling and flat unpooling have no window.
neonpool::Description with_explicit_window(neonpool::Description description);

}  // namespace poolcheck
