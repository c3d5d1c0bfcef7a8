// The inner loops of nhwc_3x3 and nhwc_2x2, which wide_rows uses too.
#pragma once

#include "kernels/src/per_isa/loops/sliding.h"

namespace neonpool::detail::NEONPOOL_ISA {

/// Whether the windows are squares of 2 or 3 taps a side that share sections along this axis.
bool slides_along(const Problem& p, int a);

/// For whole windows that do so, with lanes that fill a vector.
const Sweeps<Slide>& sliding_sweeps(const Problem& p, int a);

void slide_box(const Job& job, Box<2> box, const Sweeps<Slide>& sweeps, int a);

}  // namespace neonpool::detail::NEONPOOL_ISA
