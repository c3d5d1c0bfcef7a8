// Which tiles go to which part. Tiles differ in size, so parts share out their outputs.
#pragma once

#include "kernels/src/common/tiling.h"

namespace neonpool::detail {

/// The tiles of a part, numbered through the whole batch. It has one if there are enough.
Range share_of(const Tiling& tiling, Int batch, Int part, Int parts);

/// Whether each part has at most a quarter more outputs than any other.
bool has_even_shares(const Tiling& tiling, Int batch, Int parts);

}  // namespace neonpool::detail
