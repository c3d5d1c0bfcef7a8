#include "properties/execute/guarded_plan.h"

#include "neonpool/plan.h"

namespace poolcheck {
namespace {

using neonpool::Plan;
using neonpool::Status;

std::span<std::byte> fresh_workspace(std::size_t bytes, const Placement& placement) {
  static Buffer buffer;
  buffer.place({{1, 1, static_cast<Int>(bytes)}, Layout::nchw}, 1,
               {.guard_before = placement.guard_before,
                .offset = placement.offset,
                .poison = placement.poison});
  return {static_cast<std::byte*>(buffer.data()), bytes};
}

void run_backwards(void* /*pool*/, int count, void (*task)(void*, int), void* context) {
  while (count > 0) task(context, --count);
}

Status run_guarded(const Plan& plan, const Placement& placement, const neonpool::Tensors& tensors,
                   Monitor& monitor) {
  const int threads = placement.threads;
  Status status;
  const auto call = [&](int at_once, const auto& run) {
    const auto workspace = fresh_workspace(plan.workspace_size(at_once), placement);
    monitor.run([&] { status = run(workspace); });
  };
  if (threads == 1) {
    call(1, [&](auto workspace) { return plan.run(tensors, workspace); });
  } else if (threads % kRealThreads == 0) {
    call(threads, [&](auto workspace) { return plan.run_parallel(tensors, threads, workspace); });
  } else if (threads % kPooledThreads == 0) {
    call(threads,
         [&](auto workspace) { return plan.run_on({run_backwards}, tensors, threads, workspace); });
  } else {
    for (int part = threads - 1; part >= 0 && status; --part)
      call(1, [&](auto workspace) { return plan.run_part(tensors, {part, threads}, workspace); });
  }
  return status;
}

}  // namespace

neonpool::Result<Runner> prepare_guarded(const neonpool::KernelInfo& row,
                                         const Description& description, const Placement& placement,
                                         Monitor& monitor) {
  auto plan = Plan::create(
      description, {.kernel = &row, .tile_bytes = static_cast<std::size_t>(placement.tile_bytes)});
  if (!plan) return plan.status();
  return Runner([plan = *std::move(plan), placement, &monitor](const neonpool::Tensors& tensors) {
    return run_guarded(plan, placement, tensors, monitor);
  });
}

}  // namespace poolcheck
