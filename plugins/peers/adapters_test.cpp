// On ordinary data and layers the peers are right, so a difference here is an adapter's mistake.
#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <random>

#include "harness/cases/descriptor.h"
#include "harness/cases/geometry.h"
#include "harness/subjects/select.h"
#include "reference/number.h"
#include "reference/reference.h"

namespace harness {
namespace {

using neonpool::Description;

constexpr const char* kLayers[] = {
    "max f32 nhwc 2x5x9x11 k=3x2 s=2x1 p=1x0:1",
    "max f32 nchw 2x5x10x12 k=3x3 s=2x2 ceil",
    "max f32 nhwc 1x5x10x12 k=3x3 s=2x2 ceil min=0 max=6",
    "max f32 nhwc 1x3x9x9 k=2x3 s=1x1 d=2x2",
    "max f32 nhwc 2x3x2x6x8 k=1x2x2",
    "max f16 nhwc 1x9x6x8 k=2x2",
    "max u8 nhwc 1x19x30 k=3 zp=7",
    "max s8 nhwc 1x19x6x6 k=3x3 s=1x1 same_upper in_strides=720x1x120x20",
    "max u8 nchw 2x3x7x9 k=3x3 s=2x2 p=1x1",
    "max f32 nchw 1x3x9x9 k=2x3 s=1x1 d=2x2",
    "max f32 nchw 2x3x4x4x6 k=2x2x2",
    "max f32 nhwc 2x5x4x4x6 k=2x2x2",
    "max f32 nhwc 2x5x6x8 k=2x2 indices=flat",
    "max f32 nchw 2x5x6x8 k=2x2 indices=flat",
    "max f32 nhwc 2x5x7x8 k=2x3 ceil indices=kernel",
    "avg f32 nhwc 2x5x7x9 k=3x3 s=1x1 p=1x1 exclude_padding",
    "avg f32 nchw 1x2x7x9 k=3x3 s=1x1 p=1x1",
    "avg f32 nhwc 1x2x7x9 k=2x2 ceil",
    "avg f32 nchw 1x2x9x9 k=3x3",
    "avg f32 nchw 1x3x4x4x6 k=2x2x2",
    "avg f32 nchw 1x2x9x9 k=2x2 s=1x1 d=2x2",
    "avg f32 nhwc 1x5x4x4x6 k=2x2x2",
    "avg f16 nhwc 1x9x6x8 k=2x2",
    "avg f32 nchw 2x6x7x7 global",
    "avg u8 nchw 2x6x7x7 global zp=3",
    "avg f16 nhwc 2x9x3x3 global",
    "avg s8 nhwc 2x17x7x7 global",
    "avg u8 nhwc 1x17x6x6 k=3x3 s=2x2 p=1x1",
    "l2 f32 nhwc 1x5x6x6 k=2x3",
    "unpool f32 nhwc 2x5x4x3 k=2x3 ceil indices=kernel out=2x5x7x8",
    "unpool f32 nhwc 2x5x3x4 indices=flat out=2x5x6x8",
    "unpool f32 nchw 2x5x3x4 indices=flat out=2x5x5x8"};

/// Room for any layer above, with its gaps and spare bytes.
struct Buffers {
  static constexpr std::size_t kElements = 2048;

  explicit Buffers(const Description& d) {
    std::mt19937 random(1);
    const std::size_t size = element_size(d.type);
    for (std::size_t i = 0; i < kElements; ++i) {
      const double value = static_cast<double>(random() % 120) - (is_quantized(d.type) ? 0 : 60);
      const std::uint32_t bits = reference::bits_of(d.type, value);
      std::memcpy(reinterpret_cast<char*>(input.data()) + i * size, &bits, size);
      const std::uint32_t index = random() % (d.indices == neonpool::Indices::flat ? 200 : 2);
      indices[i] = i % 7 == 0 ? neonpool::kNoIndex : index;
    }
  }

  neonpool::Tensors tensors() {
    return {input.data(), output.data(), indices.data(), indices.data()};
  }

  std::array<std::uint32_t, kElements> input{}, output{}, indices{};
};

void expect_agreement(const Subject& subject, const Description& d, int threads) {
  SCOPED_TRACE(subject.name + " " + descriptor(d) + ", threads " + std::to_string(threads));
  const auto runner = subject.prepare(d, threads);
  ASSERT_TRUE(runner) << runner.status().message();
  Buffers buffers(d);
  // A benchmark repeats the call, and must be left with the right result.
  for (int call = 0; call < 2; ++call) ASSERT_EQ((*runner)(buffers.tensors()).message(), "");
  const auto verdict = reference::judge(d, buffers.tensors(), {subject.conventions.results});
  EXPECT_TRUE(verdict.ok()) << reference::describe(d, verdict.mismatches.at(0));
}

class Adapter : public testing::TestWithParam<std::string> {};

TEST_P(Adapter, AgreesWithTheReferenceOnOrdinaryLayers) {
  const std::string file = ADAPTERS "/" + GetParam() + ".so";
  if (!std::filesystem::exists(file)) GTEST_SKIP() << file << " is not built; see ci/peers";
  int checked = 0;
  for (const Subject& subject : load_plugin(file, Staging::first_call)) {
    if (std::getenv("EXPECT_HELD") != nullptr) {
      EXPECT_TRUE(subject.version.ends_with(" held to AVX2")) << subject.version;
    }
    for (const char* layer : kLayers) {
      const Description d = parse_descriptor(layer);
      if (!subject.supports(d)) continue;
      for (const int threads : {1, 2}) expect_agreement(subject, d, threads);
      ++checked;
    }
  }
  EXPECT_GE(checked, 12);
}

INSTANTIATE_TEST_SUITE_P(Peers, Adapter, testing::Values("xnnpack", "onednn", "acl", "onnxruntime"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace harness
