// What the contract says of max unpooling.
#pragma once

#include <optional>
#include <vector>

#include "reference/view.h"

namespace reference {

/// The dense output; nothing if an index names no real place.
std::optional<std::vector<Bits>> unpool(const neonpool::Description& description,
                                        const View& values, const View& indices);

/// The place in the larger tensor that a kernel index names, for the pooled element at `p`.
/// Nothing if it lies outside the window, or its tap is not real.
std::optional<Point> place_of_kernel_index(const std::array<Axis, 3>& axes, Point p, Int index);

}  // namespace reference
