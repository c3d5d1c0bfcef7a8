// Plans: check a description and choose a kernel once, then run it any number of times.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "neonpool/description.h"
#include "neonpool/export.h"
#include "neonpool/kernels.h"
#include "neonpool/status.h"

namespace neonpool {

/// Checks a description against the contract, and gives the output's N, C and spatial extents.
/// Its cost does not grow with the tensors.
NEONPOOL_API Result<Dims> output_shape(const Description& description);

/// Whether the description is valid and this row of `kernels()` can compute it on this CPU.
NEONPOOL_API bool supports(const KernelInfo& kernel, const Description& description);

/// Narrows the choice of kernel. By default a plan takes the fastest that this CPU can run.
struct PlanOptions {
  std::optional<Backend> backend;
  /// A row of `kernels()`.
  const KernelInfo* kernel = nullptr;
  /// For tuning and testing: about how many bytes of a tensor make one tile, the unit of work that
  /// parts share out. 0 lets the plan choose. A small value, down to 1, gives even a small tensor
  /// many tiles. It never changes the choice of kernel, and a kernel that must take a batch item
  /// whole still does. A float sum may be added in another order.
  std::size_t tile_bytes = 0;
};

/// One of `count` independent shares of a run.
struct Part {
  int index = 0;
  int count = 1;
};

/// The caller's own threads. `run` must call `task(context, i)` once for each i below `count`, in
/// any order or all at once, and return when all have. Tasks never wait for each other.
struct ThreadPool {
  void (*run)(void* pool, int count, void (*task)(void* context, int i), void* context) = nullptr;
  void* pool = nullptr;
};

/// Immutable and cheap to copy. Many threads may run one plan at once, each with its own workspace.
/// No way of splitting the work changes a bit of the result.
class NEONPOOL_API Plan {
 public:
  static Result<Plan> create(const Description& description, const PlanOptions& options = {});

  const Dims& output_shape() const;
  const KernelInfo& kernel() const;
  /// The bytes of scratch memory that a run borrows. Any alignment and any content will do.
  /// A run that is lent none allocates them, and otherwise allocates nothing.
  std::size_t workspace_size(int threads = 1) const;

  /// The most parts that all get work from `run_part`.
  int useful_parts() const;
  /// The same for `run_parallel` and `run_on`, whose threads can also share a global window.
  int useful_threads() const;

  /// Runs on the calling thread.
  Status run(const Tensors& tensors, std::span<std::byte> workspace = {}) const;

  /// For the caller's own thread pool: running parts 0 to count - 1, in any order or all at once,
  /// equals one `run`. Parts that run at once each need `workspace_size()` bytes of their own.
  Status run_part(const Tensors& tensors, Part part, std::span<std::byte> workspace = {}) const;

  /// Runs on OpenMP, or on the calling thread in a build without it.
  /// It borrows `workspace_size(threads)` bytes.
  Status run_parallel(const Tensors& tensors, int threads,
                      std::span<std::byte> workspace = {}) const;

  /// The same on the caller's pool, which gets at most two rounds of at most `threads` tasks.
  Status run_on(const ThreadPool& pool, const Tensors& tensors, int threads,
                std::span<std::byte> workspace = {}) const;

 private:
  struct State;
  explicit Plan(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace neonpool
