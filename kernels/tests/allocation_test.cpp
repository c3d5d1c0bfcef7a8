// When the library allocates. This program has its own operator new, which counts and can fail.
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <new>
#include <set>

#include "kernels/tests/layers.h"
#include "neonpool/neonpool_c.h"

namespace {

constexpr long kNever = -1;
std::atomic<long> allocations = 0, failing_from = kNever;

/// How often `work` allocates, if its allocations fail after the first `granted`.
long allocations_of(const auto& work, long granted = kNever) {
  allocations = 0;
  failing_from = granted;
  work();
  failing_from = kNever;
  return allocations;
}

void* allocate(std::size_t size) {
  const bool fails = allocations++ >= failing_from && failing_from != kNever;
  return fails ? nullptr : std::malloc(size == 0 ? 1 : size);
}

}  // namespace

void* operator new(std::size_t size) {
  void* memory = allocate(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new[](std::size_t size) { return operator new(size); }
void* operator new[](std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return allocate(size);
}
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace neonpool {
namespace {

// This comes first, since the table is made only once.
TEST(Allocation, TheCApiListsNoKernelsWithoutMemory) {
  size_t kernel_count = 1;
  const char *name = "", *version = nullptr;
  bool available = true;
  const auto list = [&] {
    kernel_count = neonpool_kernel_count();
    name = neonpool_kernel_name(0);
    available = neonpool_kernel_available(0);
    version = neonpool_version();
  };
  if (allocations_of(list, 0) == 0) GTEST_SKIP() << "Another test has made the table.";
  EXPECT_EQ(kernel_count, 0U);
  EXPECT_EQ(name, nullptr);
  EXPECT_FALSE(available);
  EXPECT_EQ(version, neonpool::version());
  EXPECT_STREQ(neonpool_last_error(), "out of memory");
  EXPECT_GT(neonpool_kernel_count(), 0U);
}

TEST(Allocation, TheCApiReportsAFailureAtAnyPointOfPlanning) {
  const int64_t shape[] = {1, 1, 4}, kernel[] = {2};
  const neonpool_description description = {.spatial_axes = 1, .shape = shape, .kernel = kernel};
  neonpool_plan* plan = nullptr;
  neonpool_status status = NEONPOOL_OK;
  const auto create = [&] { status = neonpool_plan_create(&description, nullptr, &plan); };
  long granted = 0;
  for (; allocations_of(create, granted) > granted; ++granted) {
    ASSERT_EQ(status, NEONPOOL_OUT_OF_MEMORY) << granted;
    ASSERT_EQ(plan, nullptr);
  }
  EXPECT_GT(granted, 0);
  EXPECT_EQ(status, NEONPOOL_OK);
  neonpool_plan_destroy(plan);
}

TEST(Allocation, RunningAPlanAllocatesNothing) {
  std::set<std::string> ran;
  for (const Description& layer : layers()) {
    Buffers buffers(layer);
    for (const KernelInfo& kernel : kernels()) {
      if (!supports(kernel, layer)) continue;
      const Plan plan = *Plan::create(layer, {.kernel = &kernel});
      Bytes workspace(plan.workspace_size(2));
      bool as_expected = false;
      const auto run = [&] {
        as_expected = plan.run(buffers.tensors(), workspace) &&
                      plan.run_parallel(buffers.tensors(), 2, workspace) &&
                      !plan.run({}, workspace);
      };
      EXPECT_EQ(allocations_of(run), 0) << kernel.name;
      EXPECT_TRUE(as_expected) << kernel.name;
      ran.insert(kernel.name);
    }
  }
  for (const KernelInfo& kernel : kernels()) {
    EXPECT_EQ(ran.contains(kernel.name), kernel.available) << kernel.name;
  }
}

TEST(Allocation, ARunThatIsLentNoWorkspaceAllocatesOne) {
  int needing = 0;
  for (const Description& layer : layers()) {
    const Plan plan = *Plan::create(layer, {.tile_bytes = 1024});
    if (plan.workspace_size() == 0) continue;
    ++needing;
    Buffers lent(layer), alone(layer), parallel(layer), refused(layer);
    Bytes workspace(plan.workspace_size());
    ASSERT_TRUE(plan.run(lent.tensors(), workspace));
    EXPECT_TRUE(plan.run(alone.tensors()));
    EXPECT_TRUE(plan.run_parallel(parallel.tensors(), 2));
    EXPECT_TRUE(alone == lent && parallel == lent) << plan.kernel().name;

    Status status;
    EXPECT_EQ(allocations_of([&] { status = plan.run(refused.tensors()); }, 0), 1);
    EXPECT_EQ(status.message(), "workspace: none was lent, and there is no memory for one");
    EXPECT_TRUE(refused == Buffers(layer));
  }
  EXPECT_GT(needing, 0);
}

}  // namespace
}  // namespace neonpool
