// Running a plan on several threads: OpenMP's, or the caller's.
#include <algorithm>
#include <atomic>
#include <limits>
#include <new>

#include "kernels/src/common/plan_state.h"

namespace neonpool {

using detail::bad_argument;
using detail::Int;

namespace {

void run_on_openmp(void* /*pool*/, int count, void (*task)(void*, int), void* context) {
#ifdef _OPENMP
#pragma omp parallel for num_threads(count) schedule(static, 1)
#endif
  for (int i = 0; i < count; ++i) task(context, i);
}

/// Calls `task(part)` for each of `count` parts.
template <class F>
void spread(const ThreadPool& pool, int count, F task) {
  auto numbered = [&](int index) { task(Part{.index = index, .count = count}); };
  if (count == 1) return numbered(0);
  const auto call = [](void* f, int index) { (*static_cast<decltype(numbered)*>(f))(index); };
  pool.run(pool.pool, count, call, &numbered);
}

}  // namespace

void Plan::State::run_slabs(const ThreadPool& pool, const Tensors& tensors, int threads,
                            std::byte* scratch) const {
  const detail::Slabs& slabs = strategy.slabs;
  const Int tiles = slabs.tiling.count(), windows = problem.batch * tiles;
  std::byte* const shared = detail::aligned(scratch + threads * workspace);
  // Shares out some steps of each window: its slabs, or its merge.
  const auto for_each = [&](detail::Range steps, auto compute_step) {
    const Int all = windows * steps.size();
    // Even idle threads take part: OpenMP would end them, and start them anew for the next run.
    spread(pool, all == 1 ? 1 : threads, [&](Part part) {
      const detail::Job first = first_job(tensors, scratch + part.index * workspace);
      detail::Job job = first;
      for (auto [i, end] = detail::Cut{.extent = all, .pieces = part.count}.piece(part.index);
           i < end; ++i) {
        const Int window = i / steps.size();
        seek(job, first, window / tiles);
        job.tile = slabs.tiling.tile(window % tiles);
        job.partials = shared + window * slabs.count * slabs.bytes;
        job.slab = steps.begin + i % steps.size();
        compute_step(job);
      }
    });
  };
  for_each({0, slabs.count}, strategy.compute);
  for_each({slabs.count, slabs.count + 1}, [this](const detail::Job& job) { compute(job); });
}

int Plan::useful_threads() const {
  const detail::Slabs& slabs = state_->strategy.slabs;
  if (slabs.count == 1) return useful_parts();
  const Int all = state_->problem.batch * slabs.tiling.count() * slabs.count;
  return static_cast<int>(std::clamp<Int>(all, 1, std::numeric_limits<int>::max()));
}

Status Plan::run_on(const ThreadPool& pool, const Tensors& tensors, int threads,
                    std::span<std::byte> workspace) const {
  if (pool.run == nullptr) return bad_argument("pool.run: null");
  if (threads < 1) return bad_argument("threads: must be at least 1");
  const State& state = *state_;
  if (state.problem.batch == 0) return {};
  if (!workspace.empty() && workspace.size() < workspace_size(threads)) {
    return bad_argument(detail::kWorkspaceTooSmall);
  }
  threads = std::min(threads, useful_threads());
  if (threads == 1) return run(tensors, workspace);
  if (Status status = check_tensors(state.problem, tensors); !status) return status;
  std::unique_ptr<std::byte[]> allocated;
  if (const std::size_t bytes = workspace_size(threads); workspace.size() < bytes) {
    allocated.reset(new (std::nothrow) std::byte[bytes]);
    if (!allocated) return bad_argument(detail::kNoMemoryForWorkspace);
    workspace = {allocated.get(), bytes};
  }

  if (state.strategy.slabs.count > 1) {
    state.run_slabs(pool, tensors, threads, workspace.data());
    return {};
  }
  const auto all_succeed = [&](detail::TileFunction instead) {
    std::atomic_flag failed;
    spread(pool, threads, [&](Part part) {
      const detail::Job job =
          state.first_job(tensors, workspace.data() + part.index * state.workspace);
      if (!state.compute(job, part, instead)) failed.test_and_set();
    });
    return !failed.test();
  };
  const detail::Strategy& strategy = state.strategy;
  if (all_succeed(strategy.hope) || (strategy.redo != nullptr && all_succeed(strategy.redo)))
    return {};
  return detail::bad_index();
}

Status Plan::run_parallel(const Tensors& tensors, int threads,
                          std::span<std::byte> workspace) const {
  return run_on({.run = run_on_openmp}, tensors, threads, workspace);
}

}  // namespace neonpool
