// In a long window, the first of two equal winners is found wherever it lies.
#include <gtest/gtest.h>

#include "kernels/tests/layers.h"

namespace neonpool {
namespace {

/// The window is the first `columns` of each row, in the last channel.
void expect_first_winners(const Description& d, std::int64_t columns, int threads) {
  const Plan plan = *Plan::create(d, {.tile_bytes = 3000});
  const std::int64_t channels = d.shape[1], rows = d.shape[2], width = d.shape[3];
  const auto place = [&](std::int64_t tap) {
    return (tap / columns * width + tap % columns) * channels + channels - 1;
  };
  std::vector<std::uint8_t> input(count(d.shape), 7), output(channels);
  std::vector<std::uint32_t> indices(channels);
  Bytes workspace(plan.workspace_size(threads));
  const std::int64_t taps = rows * columns;
  for (std::int64_t tap = 0; tap < taps; tap += 37) {
    const std::int64_t later = std::min(tap + tap % 1000, taps - 1);
    input[place(tap)] = input[place(later)] = 9;
    ASSERT_TRUE(
        plan.run_parallel({input.data(), output.data(), indices.data()}, threads, workspace));
    ASSERT_EQ(output.back(), 9);
    ASSERT_EQ(indices.back(), place(tap)) << plan.kernel().name << ", tap " << tap;
    input[place(tap)] = input[place(later)] = 7;
  }
}

Description bytes(std::int64_t channels, std::int64_t rows, std::int64_t width) {
  return {.type = Type::u8,
          .layout = Layout::nhwc,
          .shape = {1, channels, rows, width},
          .indices = Indices::flat};
}

TEST(Winners, InMoreRowsThanAByteCounts) {
  for (const std::int64_t channels : {1, 3}) {
    Description d = bytes(channels, 300, 71);
    d.kernel = {300, 70};
    expect_first_winners(d, 70, 1);
  }
}

TEST(Winners, InOneLineThatIsTakenInPiecesOrSlabs) {
  for (const std::int64_t channels : {1, 3}) {
    Description d = bytes(channels, 131, 199);
    d.global = true;
    for (const int threads : {1, 2}) expect_first_winners(d, 199, threads);
  }
}

}  // namespace
}  // namespace neonpool
