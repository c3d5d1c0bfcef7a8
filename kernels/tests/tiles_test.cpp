// However a kernel's work is cut into tiles, its results are the same.
#include <gtest/gtest.h>

#include <map>

#include "kernels/tests/layers.h"

namespace neonpool {
namespace {

void run_part(const Plan& plan, Buffers& buffers, Part part = {}) {
  Bytes workspace(plan.workspace_size());
  EXPECT_TRUE(plan.run_part(buffers.tensors(), part, workspace));
}

TEST(Tiles, TheirSizeChangesNoResult) {
  std::map<std::string, bool> was_cut;
  int number = 0;
  for (const Description& layer : layers()) {
    const Buffers fresh(layer);
    ++number;
    for (const KernelInfo& kernel : kernels()) {
      if (!supports(kernel, layer)) continue;
      Buffers expected = fresh;
      run_part(*Plan::create(layer, {.kernel = &kernel}), expected);
      for (const std::size_t tile_bytes : {std::size_t{1}, std::size_t{2000}, SIZE_MAX}) {
        const Plan plan = *Plan::create(layer, {.kernel = &kernel, .tile_bytes = tile_bytes});
        const int parts = 2 * static_cast<int>(layer.shape[0]);
        Buffers actual = fresh;
        int busy_parts = 0;
        for (int i = parts - 1; i >= 0; --i) {
          const Bytes before = actual.output;
          run_part(plan, actual, {i, parts});
          if (std::memcmp(before.data(), actual.output.data(), before.size()) != 0) ++busy_parts;
        }
        was_cut[kernel.name] |= busy_parts == parts;
        EXPECT_TRUE(actual == expected)
            << kernel.name << ", layer " << number << ", " << tile_bytes;
      }
    }
  }
  // Beside NEON, the portable back end has only the general kernels.
  const std::string backend = kernels().front().backend == Backend::neon ? "neon/" : "portable/";
  for (const char* name :
       {"unpool_tiled", "unpool_scatter", "argmax_lines", "argmax", "ladder", "nhwc_2x2",
        "nhwc_scan", "nchw_scan", "nhwc_3x3", "nchw_lines", "nchw_strided", "nchw_packed",
        "nhwc_separable", "nhwc_passes", "nhwc_direct", "rows", "wide_rows"}) {
    EXPECT_TRUE(was_cut[backend + name]) << name;
  }
  if (kernels().front().backend != Backend::portable) {
    EXPECT_TRUE(was_cut["neon/nchw_same"] || was_cut["avx2/nchw_same"]);
    EXPECT_TRUE(was_cut["neon/picked"] || was_cut["avx2/picked"]);
  }
}

// nchw_packed cuts this into bands of one row, and hands each to a kernel that takes all it gets.
TEST(Tiles, TwoWindowsFarApartInNarrowPlanes) {
  constexpr std::int64_t kRows = 6000, kPlane = kRows * 2;
  std::vector<float> input(8 * kPlane);
  std::iota(input.begin(), input.end(), 0.0F);
  for (const std::int64_t planes : {4, 8}) {  // One vector of 16 bytes, or of 32.
    const Description d{.shape = {1, planes, kRows, 2}, .kernel = {2, 2}, .stride = {kRows - 2, 2}};
    for (const KernelInfo& kernel : kernels()) {
      if (!supports(kernel, d)) continue;
      const Plan plan = *Plan::create(d, {.kernel = &kernel});
      std::vector<float> output(planes * 2);
      Bytes workspace(plan.workspace_size());
      ASSERT_TRUE(plan.run({input.data(), output.data()}, workspace));
      for (std::int64_t c = 0; c < planes; ++c) {
        EXPECT_EQ(output[2 * c], c * kPlane + 3) << kernel.name;
        EXPECT_EQ(output[2 * c + 1], (c + 1) * kPlane - 1) << kernel.name;
      }
    }
  }
}

}  // namespace
}  // namespace neonpool
