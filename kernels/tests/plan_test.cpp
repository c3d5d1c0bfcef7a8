// Plans: the choice of kernel, arguments, parts, threads and very large tensors. The results of
// the kernels themselves are poolcheck's business.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <thread>

#include "kernels/tests/layers.h"

namespace neonpool {
namespace {

using Floats = std::vector<float>;

Floats noise(std::size_t size) {
  std::minstd_rand random(1);
  Floats values(size);
  for (float& value : values) value = static_cast<float>(random() % 2001) / 7 - 100;
  return values;
}

/// Large enough for several tiles.
const Description kLayers[] = {
    {.op = Op::avg,
     .layout = Layout::nhwc,
     .shape = {2, 40, 40, 30},
     .kernel = {3, 3},
     .stride = {1, 1}},
    {.op = Op::avg,
     .shape = {1, 36, 40, 40},
     .kernel = {5, 4},
     .stride = {1, 2},
     .pad_end = {2, 2}},
    {.layout = Layout::nhwc, .shape = {1, 70, 30, 30}, .kernel = {5, 5}, .stride = {1, 1}},
    {.op = Op::l2, .layout = Layout::nhwc, .shape = {1, 3, 20000}, .kernel = {3}, .output_max = 50},
};

Floats run_alone(const Plan& plan, const Floats& input) {
  Floats output(count(plan.output_shape()));
  Bytes workspace(plan.workspace_size());
  EXPECT_TRUE(plan.run({input.data(), output.data()}, workspace));
  return output;
}

TEST(Plan, OnePlanRunsFromManyThreads) {
  for (const Description& layer : kLayers) {
    const Plan plan = *Plan::create(layer);
    const Floats input = noise(count(layer.shape));
    std::vector<Floats> outputs(4);
    std::vector<std::thread> threads;
    threads.reserve(outputs.size());
    for (Floats& output : outputs) threads.emplace_back([&] { output = run_alone(plan, input); });
    for (std::thread& thread : threads) thread.join();
    for (const Floats& output : outputs) EXPECT_EQ(output, run_alone(plan, input));
  }
}

TEST(Plan, PartsInTheCallersThreadsMakeOneRun) {
  for (const Description& layer : kLayers) {
    const Plan plan = *Plan::create(layer);
    const Floats input = noise(count(layer.shape));
    for (const int parts : {2, 3, 17}) {
      Floats output(count(plan.output_shape()), -1e9F);
      std::vector<std::thread> threads;
      threads.reserve(parts);
      for (int i = 0; i < parts; ++i) {
        threads.emplace_back([&, i] {
          Bytes workspace(plan.workspace_size() + 1);  // Lent from an odd address.
          EXPECT_TRUE(plan.run_part({input.data(), output.data()}, {i, parts},
                                    std::span(workspace).subspan(1)));
        });
      }
      for (std::thread& thread : threads) thread.join();
      EXPECT_EQ(output, run_alone(plan, input));
    }
  }
}

TEST(Plan, ParallelRunEqualsOneRun) {
  for (const Description& layer : kLayers) {
    const Plan plan = *Plan::create(layer);
    const Floats input = noise(count(layer.shape));
    Floats output(count(plan.output_shape()));
    Bytes workspace(plan.workspace_size(3));
    ASSERT_TRUE(plan.run_parallel({input.data(), output.data()}, 3, workspace));
    EXPECT_EQ(output, run_alone(plan, input));
  }
}

TEST(Plan, BadArgumentsAreNamed) {
  const Plan plan = *Plan::create({.shape = {1, 1, 9000}, .kernel = {500}, .stride = {1}});
  const Plan indexed = *Plan::create({.shape = {1, 1, 9}, .kernel = {5}, .indices = Indices::flat});
  Floats input(9000), output(8501);
  const Tensors tensors{input.data(), output.data()};
  ASSERT_GT(plan.workspace_size(), 0U);
  Bytes workspace(plan.workspace_size());
  const auto expect = [](const Status& status, std::string_view field) {
    EXPECT_EQ(status.code(), StatusCode::invalid_argument);
    EXPECT_TRUE(status.message().starts_with(field)) << status.message();
  };
  expect(plan.run({nullptr, output.data()}, workspace), "tensors.input");
  expect(plan.run({input.data(), nullptr}, workspace), "tensors.output");
  expect(indexed.run(tensors), "tensors.output_indices");
  expect(plan.run(tensors, std::span(workspace).subspan(1)), "workspace");
  expect(plan.run_parallel(tensors, 2, workspace), "workspace");
  expect(plan.run_parallel(tensors, 0, workspace), "threads");
  expect(plan.run_part(tensors, {2, 2}, workspace), "part");
}

TEST(Plan, EmptyBatchNeedsNoTensors) {
  const Plan plan = *Plan::create({.shape = {0, 1, 9}, .kernel = {5}, .stride = {1}});
  EXPECT_TRUE(plan.run({}));
  EXPECT_TRUE(plan.run_parallel({}, 4));
}

TEST(Plan, TakesTheFirstKernelThatFitsOrTheOneAskedFor) {
  const Description& layer = kLayers[0];
  const KernelInfo* first = nullptr;
  for (const KernelInfo& kernel : kernels()) {
    const Result<Plan> plan = Plan::create(layer, {.kernel = &kernel});
    ASSERT_EQ(plan.ok(), supports(kernel, layer)) << kernel.name;
    EXPECT_EQ(plan.status().code(), plan ? StatusCode::ok : StatusCode::unsupported);
    if (!plan) continue;
    EXPECT_EQ(&plan->kernel(), &kernel);
    if (first == nullptr) first = &kernel;
  }
  EXPECT_EQ(&Plan::create(layer)->kernel(), first);
  const bool has_neon = kernels().front().backend == Backend::neon;
  EXPECT_EQ(Plan::create(layer, {.backend = Backend::portable})->kernel().name,
            has_neon ? "portable/rows" : "portable/nhwc_3x3");
  EXPECT_EQ(Plan::create(layer, {.backend = Backend::neon}).ok(), has_neon);
}

/// Zeros that take no memory until they are written.
class Zeros {
 public:
  explicit Zeros(std::size_t size)
      : size_(size),
        data_(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {}
  Zeros(const Zeros&) = delete;
  Zeros& operator=(const Zeros&) = delete;
  ~Zeros() { munmap(data_, size_); }

  std::uint8_t* data() const {
    return data_ == MAP_FAILED ? nullptr : static_cast<std::uint8_t*>(data_);
  }

 private:
  std::size_t size_;
  void* data_;
};

TEST(Plan, TensorOfMoreThan2To31Elements) {
  constexpr std::int64_t kSide = 6000, kChannels = 64, kSize = kSide * kSide * kChannels;
  static_assert(kSize > std::int64_t{1} << 31);
  const Zeros input(kSize);
  ASSERT_NE(input.data(), nullptr);
  input.data()[kSize - 1] = 200;
  for (const Layout layout : {Layout::nhwc, Layout::nchw}) {
    // Four windows, at the corners.
    Description d{.type = Type::u8,
                  .layout = layout,
                  .shape = {1, kChannels, kSide, kSide},
                  .kernel = {2, 2},
                  .stride = {kSide - 2, kSide - 2},
                  .indices = Indices::flat};
    std::vector<std::uint8_t> output(4 * kChannels, 9);
    std::vector<std::uint32_t> indices(output.size());
    ASSERT_TRUE(Plan::create(d)->run({input.data(), output.data(), indices.data()}));
    EXPECT_EQ(output.back(), 200);
    EXPECT_EQ(indices.back(), kSize - 1);
    EXPECT_EQ(std::count(output.begin(), output.end(), 0), 4 * kChannels - 1);

    // One window over everything: the last channel's sum of 200, scaled to come out as 100.
    d = {.op = Op::avg, .type = Type::u8, .layout = layout, .shape = d.shape, .global = true};
    d.output_quant = Quantization{2.0F / (kSide * kSide), 0};
    const Plan global = *Plan::create(d);
    Bytes workspace(global.workspace_size());
    ASSERT_TRUE(global.run({input.data(), output.data()}, workspace));
    EXPECT_EQ(output[kChannels - 1], 100);
    EXPECT_EQ(output[kChannels - 2], 0);
  }
}

}  // namespace
}  // namespace neonpool
