// Adaptive windows are pooled in runs that lie a period apart. Each must still be its own.
#include <gtest/gtest.h>

#include "kernels/tests/layers.h"

namespace neonpool {
namespace {

using Int = std::int64_t;

/// One channel rises and the next falls, so their maxima are a window's last and first position.
void expect_windows(Int extent, Int out, std::size_t tile_bytes) {
  constexpr Int kChannels = 8;
  const Description d{.layout = Layout::nhwc, .shape = {1, kChannels, extent}, .adaptive = {out}};
  std::vector<float> input, expected;
  for (Int i = 0; i < extent * kChannels; ++i) {
    const Int position = i / kChannels;
    input.push_back(static_cast<float>(i % 2 == 0 ? position : extent - position));
  }
  for (Int i = 0; i < out * kChannels; ++i) {
    const Int o = i / kChannels, first = o * extent / out, last = ((o + 1) * extent - 1) / out;
    expected.push_back(static_cast<float>(i % 2 == 0 ? last : extent - first));
  }
  for (const KernelInfo& kernel : kernels()) {
    if (!supports(kernel, d)) continue;
    const Plan plan = *Plan::create(d, {.kernel = &kernel, .tile_bytes = tile_bytes});
    std::vector<float> output(expected.size());
    ASSERT_TRUE(plan.run({input.data(), output.data()}));
    ASSERT_EQ(output, expected) << kernel.name << ", " << extent << " to " << out;
  }
}

TEST(Adaptive, EveryShortAxis) {
  for (Int extent = 1; extent <= 40; ++extent) {
    for (Int out = 1; out <= 40; ++out) expect_windows(extent, out, 0);
  }
}

TEST(Adaptive, LongAxesInTiles) {
  for (const auto& [extent, out] :
       {std::pair{1167, 136}, {8000, 999}, {500, 224}, {987, 610}, {233, 1597}, {2999, 3000}}) {
    for (const std::size_t tile_bytes : {0, 3000}) expect_windows(extent, out, tile_bytes);
  }
}

}  // namespace
}  // namespace neonpool
