#include <gtest/gtest.h>

#include <array>
#include <cfloat>
#include <cmath>
#include <memory>
#include <string_view>
#include <thread>
#include <vector>

#include "neonpool/neonpool_c.h"

namespace {

using Floats = std::vector<float>;
using Plan = std::unique_ptr<neonpool_plan, decltype(&neonpool_plan_destroy)>;

constexpr int64_t kShape[] = {1, 1, 4}, kZero[] = {0}, kOne[] = {1}, kTwo[] = {2}, kThree[] = {3};
constexpr neonpool_description kPairs = {.spatial_axes = 1, .shape = kShape, .kernel = kTwo};
const Floats kInput = {1, 4, 3, 2};

Plan make_plan(const neonpool_description& description, const char* choice = nullptr) {
  neonpool_plan* plan = nullptr;
  EXPECT_EQ(neonpool_plan_create(&description, choice, &plan), NEONPOOL_OK)
      << neonpool_last_error();
  return {plan, neonpool_plan_destroy};
}

neonpool_status run(const neonpool_description& description, const neonpool_tensors& tensors) {
  const Plan plan = make_plan(description);
  std::vector<char> workspace(neonpool_plan_workspace_size(plan.get(), 1));
  return neonpool_run(plan.get(), &tensors, workspace.data(), workspace.size());
}

// Pools with kPairs, after `change` has changed it.
template <class T = float>
std::vector<T> pooled(const auto& change, const std::vector<T>& input = kInput) {
  neonpool_description description = kPairs;
  change(description);
  std::array<int64_t, NEONPOOL_MAX_DIMS> shape{};
  EXPECT_EQ(neonpool_output_shape(&description, shape.data()), NEONPOOL_OK);
  std::vector<T> output(shape[0] * shape[1] * shape[2]);
  EXPECT_EQ(run(description, {input.data(), output.data()}), NEONPOOL_OK);
  return output;
}

void expect_error(neonpool_status status, neonpool_status wanted, std::string_view words) {
  EXPECT_EQ(status, wanted);
  EXPECT_NE(std::string_view(neonpool_last_error()).find(words), words.npos)
      << neonpool_last_error();
}

TEST(CApi, PassesOnTheGeometry) {
  EXPECT_EQ(pooled([](auto&) {}), (Floats{4, 3}));
  EXPECT_EQ(pooled([](auto& d) { d.stride = kOne; }), (Floats{4, 4, 3}));
  EXPECT_EQ(pooled([](auto& d) { d.dilation = kTwo; }), (Floats{3}));
  EXPECT_EQ(pooled([](auto& d) { d.pad_begin = kOne; }), (Floats{1, 4}));
  EXPECT_EQ(pooled([](auto& d) { d.kernel = kThree, d.pad_end = kTwo; }), (Floats{4, 2}));
  EXPECT_EQ(pooled([](auto& d) { d.kernel = kThree, d.ceil_mode = true; }), (Floats{4, 2}));
  EXPECT_EQ(pooled([](auto& d) { d.stride = kOne, d.auto_pad = NEONPOOL_SAME_LOWER; }),
            (Floats{1, 4, 4, 3}));
  EXPECT_EQ(pooled([](auto& d) { d.kernel = nullptr, d.global = true; }), (Floats{4}));
  EXPECT_EQ(pooled([](auto& d) { d.kernel = nullptr, d.adaptive = kThree; }), (Floats{4, 4, 3}));
}

TEST(CApi, PassesOnTheArithmetic) {
  const auto average = [](auto& d) { d.op = NEONPOOL_AVG, d.pad_begin = kOne; };
  EXPECT_EQ(pooled(average), (Floats{0.5, 3.5}));
  EXPECT_EQ(pooled([&](auto& d) { average(d), d.exclude_padding = true; }), (Floats{1, 3.5}));
  const float low = 3.25, high = 3.5;
  EXPECT_EQ(pooled([&](auto& d) { d.output_min = &low, d.output_max = &high; }),
            (Floats{3.5, 3.25}));
  EXPECT_EQ(pooled([](auto& d) { d.pad_end = kTwo; }).back(), -INFINITY);
  EXPECT_EQ(pooled([](auto& d) { d.pad_end = kTwo, d.finite_limit = true; }).back(), -FLT_MAX);

  const neonpool_quantization from = {1, -10}, to = {2, 5};
  const auto requantize = [&](auto& d) {
    d.type = NEONPOOL_S8, d.input_quant = &from, d.output_quant = &to;
  };
  EXPECT_EQ(pooled<int8_t>(requantize, {-2, -30, 10, 0}), (std::vector<int8_t>{9, 15}));
}

TEST(CApi, PassesOnViewsIndicesAndUnpooling) {
  const int64_t shape[] = {1, 1, 2}, spaced[] = {6, 1, 2}, wider[] = {9, 1, 3};
  neonpool_description d = kPairs;
  d.layout = NEONPOOL_NHWC;
  d.indices = NEONPOOL_FLAT_INDICES;
  d.output_strides = spaced;
  d.index_strides = wider;
  Floats values(3), restored(4);
  std::vector<uint32_t> indices(4);
  ASSERT_EQ(run(d, {kInput.data(), values.data(), indices.data()}), NEONPOOL_OK);
  EXPECT_EQ(values, (Floats{4, 0, 3}));
  EXPECT_EQ(indices, (std::vector<uint32_t>{1, 0, 0, 2}));

  d.op = NEONPOOL_UNPOOL;
  d.shape = shape;
  d.output_shape = kShape;
  d.kernel = d.output_strides = nullptr;
  d.input_strides = spaced;
  const neonpool_tensors back = {
      .input = values.data(), .output = restored.data(), .input_indices = indices.data()};
  ASSERT_EQ(run(d, back), NEONPOOL_OK);
  EXPECT_EQ(restored, (Floats{0, 4, 3, 0}));
  indices[0] = 4;
  EXPECT_EQ(run(d, back), NEONPOOL_INVALID_INDEX);
}

TEST(CApi, RunsInPartsAndInParallel) {
  const Plan plan = make_plan(kPairs);
  std::vector<char> workspace(neonpool_plan_workspace_size(plan.get(), 2));
  Floats output(2);
  const neonpool_tensors tensors = {kInput.data(), output.data()};
  const auto part = [&](int index) {
    return neonpool_run_part(plan.get(), &tensors, index, 2, workspace.data(), workspace.size());
  };
  EXPECT_EQ(part(1), NEONPOOL_OK);
  EXPECT_EQ(part(0), NEONPOOL_OK);
  EXPECT_EQ(output, (Floats{4, 3}));
  EXPECT_EQ(part(2), NEONPOOL_INVALID_ARGUMENT);
  output = {0, 0};
  EXPECT_EQ(neonpool_run_parallel(plan.get(), &tensors, 2, workspace.data(), workspace.size()),
            NEONPOOL_OK);
  EXPECT_EQ(output, (Floats{4, 3}));
}

TEST(CApi, RunsOnTheCallersPool) {
  const int64_t shape[] = {1, 1, 300'000};
  const Plan plan = make_plan({.spatial_axes = 1, .shape = shape, .global = true});
  EXPECT_EQ(neonpool_plan_useful_parts(plan.get()), 1);
  EXPECT_EQ(neonpool_plan_useful_threads(plan.get()), 8);
  Floats input(300'000, 1), output(1);
  input[200'000] = 5;
  const neonpool_tensors tensors = {input.data(), output.data()};
  const auto spread = [](void* tasks, int count, void (*task)(void*, int), void* context) {
    *static_cast<int*>(tasks) += count;
    for (int i = 0; i < count; ++i) task(context, i);
  };
  int tasks = 0;
  EXPECT_EQ(neonpool_run_on(plan.get(), spread, &tasks, &tensors, 4, nullptr, 0), NEONPOOL_OK);
  EXPECT_EQ(tasks, 4);
  EXPECT_EQ(output, Floats{5});
  EXPECT_EQ(neonpool_run_on(plan.get(), nullptr, &tasks, &tensors, 4, nullptr, 0),
            NEONPOOL_INVALID_ARGUMENT);
}

TEST(CApi, ChoosesABackEndOrAKernel) {
  const std::string portable = neonpool_plan_kernel(make_plan(kPairs, "portable").get());
  EXPECT_TRUE(portable.starts_with("portable/")) << portable;
  EXPECT_EQ(neonpool_plan_kernel(make_plan(kPairs, portable.c_str()).get()), portable);
  EXPECT_TRUE(neonpool_kernel_available(neonpool_kernel_count() - 1));
  EXPECT_NE(neonpool_kernel_name(0), nullptr);
  EXPECT_EQ(neonpool_kernel_name(neonpool_kernel_count()), nullptr);
}

TEST(CApi, ConvertsIndices) {
  uint32_t indices[] = {1, 0};
  int64_t foreign[2] = {};
  ASSERT_EQ(neonpool_kernel_to_flat(&kPairs, indices, indices, 2), NEONPOOL_OK);
  ASSERT_EQ(neonpool_flat_to_foreign(&kPairs, NEONPOOL_PYTORCH, indices, foreign, 2), NEONPOOL_OK);
  EXPECT_EQ(foreign[1], 2);
  foreign[1] = 3;
  ASSERT_EQ(neonpool_foreign_to_flat(&kPairs, NEONPOOL_PYTORCH, foreign, indices, 2), NEONPOOL_OK);
  ASSERT_EQ(neonpool_flat_to_kernel(&kPairs, indices, indices, 2), NEONPOOL_OK);
  EXPECT_EQ(indices[1], 1U);
  expect_error(neonpool_flat_to_foreign(&kPairs, 9, indices, foreign, 2), NEONPOOL_INVALID_ARGUMENT,
               "kind");
}

TEST(CApi, ErrorsHaveACodeAndAMessageForEachThread) {
  const Plan good = make_plan(kPairs);
  neonpool_plan* plan = good.get();
  neonpool_description d = kPairs;
  expect_error(neonpool_plan_create(&d, "vax", &plan), NEONPOOL_UNSUPPORTED, "'vax'");
  EXPECT_EQ(plan, nullptr);
  d.stride = kZero;
  expect_error(neonpool_plan_create(&d, nullptr, &plan), NEONPOOL_INVALID_DESCRIPTION,
               "stride: [0]");
  d.type = 77;
  expect_error(neonpool_plan_create(&d, nullptr, &plan), NEONPOOL_INVALID_DESCRIPTION, "77");
  d.spatial_axes = 4;
  expect_error(neonpool_plan_create(&d, nullptr, &plan), NEONPOOL_INVALID_DESCRIPTION,
               "spatial_axes: 4");
  expect_error(neonpool_output_shape(nullptr, nullptr), NEONPOOL_INVALID_ARGUMENT, "description");
  expect_error(neonpool_run(nullptr, nullptr, nullptr, 0), NEONPOOL_INVALID_ARGUMENT, "plan");
  expect_error(neonpool_run(good.get(), nullptr, nullptr, 0), NEONPOOL_INVALID_ARGUMENT, "tensors");
  std::thread([] { EXPECT_STREQ(neonpool_last_error(), ""); }).join();
  EXPECT_STREQ(neonpool_status_name(NEONPOOL_INVALID_INDEX), "invalid_index");
}

}  // namespace
