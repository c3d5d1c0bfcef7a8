// What a workspace holds before a run changes no result. Spare lanes compute on it, so under UBSan
// this also shows that they wrap.
#include <gtest/gtest.h>

#include "kernels/tests/layers.h"

namespace neonpool {
namespace {

/// NaNs, and the ends of the ranges of 32-bit and 64-bit sums.
constexpr std::uint64_t kFills[] = {0x7FFFFFFF7FFFFFFF, 0x8000000080000000, 0x7FFFFFFFFFFFFFFF,
                                    0x8000000000000000};

/// The usual layers, and averages of codes that take a zero point off sums of each width.
std::vector<Description> layers_with_zero_points() {
  std::vector<Description> all;
  for (Description d : layers()) {
    if (d.op != Op::avg || d.type != Type::u8) {
      all.push_back(d);
      continue;
    }
    for (const Type type : {Type::u8, Type::s16}) {
      d.type = type;
      d.input_quant.zero_point = type == Type::u8 ? 255 : -32768;
      all.push_back(d);
      all.emplace_back(d).divisor = 1 << 24;
    }
  }
  return all;
}

Buffers run_on_workspace_of(std::uint64_t fill, const Plan& plan, Buffers buffers) {
  std::vector<std::uint64_t> workspace(plan.workspace_size() / sizeof fill + 1, fill);
  EXPECT_TRUE(plan.run(buffers.tensors(), std::as_writable_bytes(std::span(workspace))));
  return buffers;
}

TEST(Workspace, ItsContentChangesNoResult) {
  int number = 0, runs = 0;
  for (const Description& layer : layers_with_zero_points()) {
    const Buffers fresh(layer);
    ++number;
    for (const KernelInfo& kernel : kernels()) {
      if (!supports(kernel, layer)) continue;
      const Plan plan = *Plan::create(layer, {.kernel = &kernel});
      if (plan.workspace_size() == 0) continue;
      const Buffers expected = run_on_workspace_of(0, plan, fresh);
      for (const std::uint64_t fill : kFills) {
        ++runs;
        EXPECT_TRUE(run_on_workspace_of(fill, plan, fresh) == expected)
            << kernel.name << ", layer " << number << ", " << std::hex << fill;
      }
    }
  }
  EXPECT_GT(runs, 0);
}

}  // namespace
}  // namespace neonpool
