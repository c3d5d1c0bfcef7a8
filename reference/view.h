// Read access to a tensor of any element size, with or without gaps.
#pragma once

#include "reference/geometry.h"
#include "reference/reference.h"

namespace reference {

struct View {
  const void* data;
  std::size_t element_size;
  Grid grid;

  Bits at(Int offset) const {
    if (element_size == 4) return static_cast<const std::uint32_t*>(data)[offset];
    if (element_size == 2) return static_cast<const std::uint16_t*>(data)[offset];
    return static_cast<const std::uint8_t*>(data)[offset];
  }
  Bits at(const Point& p) const { return at(grid.offset(p)); }
};

}  // namespace reference
