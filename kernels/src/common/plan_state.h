// What a plan holds, and what its ways of running share.
#pragma once

#include <memory>

#include "kernels/src/common/catalog.h"
#include "neonpool/plan.h"

namespace neonpool {
namespace detail {

inline Status bad_argument(const char* message) {
  return Status::from_literal(StatusCode::invalid_argument, message);
}

[[gnu::always_inline]] inline Status check_tensors(const Problem& problem, const Tensors& tensors) {
  if (tensors.input == nullptr) return bad_argument("tensors.input: null");
  if (tensors.output == nullptr) return bad_argument("tensors.output: null");
  if (problem.op == Op::unpool) {
    if (tensors.input_indices == nullptr) return bad_argument("tensors.input_indices: null");
  } else if (problem.indices != Indices::none && tensors.output_indices == nullptr) {
    return bad_argument("tensors.output_indices: null");
  }
  return {};
}

inline Status bad_index() {
  return Status::from_literal(
      StatusCode::invalid_index,
      "input_indices: an index is outside its item or window, or on a tap that is not real");
}

inline constexpr const char* kWorkspaceTooSmall = "workspace: smaller than workspace_size()";
inline constexpr const char* kNoMemoryForWorkspace =
    "workspace: none was lent, and there is no memory for one";

[[gnu::always_inline]] inline std::byte* aligned(std::byte* workspace) {
  return workspace + -reinterpret_cast<std::uintptr_t>(workspace) % kWorkspaceAlignment;
}

}  // namespace detail

struct Plan::State {
  detail::Problem problem;
  const detail::Row* row;
  detail::Strategy strategy;
  detail::Epilogue epilogue;
  Dims output_shape;
  detail::Int tiles_per_item;
  detail::Tile first_tile;
  /// With room to align it, and a multiple of the alignment.
  std::size_t workspace;
  /// The same, for the results of all slabs. Threads share it.
  std::size_t shared_workspace;
  std::unique_ptr<std::byte[]> table;  ///< The strategy's.

  /// The first tile of the first batch item.
  [[gnu::always_inline]] detail::Job first_job(const Tensors& tensors, std::byte* scratch) const {
    return {.problem = problem,
            .strategy = strategy,
            .tile = first_tile,
            .input = static_cast<const std::byte*>(tensors.input),
            .output = static_cast<std::byte*>(tensors.output),
            .output_indices = reinterpret_cast<std::byte*>(tensors.output_indices),
            .input_indices = reinterpret_cast<const std::byte*>(tensors.input_indices),
            .workspace = detail::aligned(scratch)};
  }

  /// Points a job at batch item `n`, where `first` is at item 0.
  [[gnu::always_inline]] void seek(detail::Job& job, const detail::Job& first,
                                   detail::Int n) const {
    const detail::Int block = problem.blocks == 1 ? 0 : n % problem.blocks;
    const detail::Int item = problem.blocks == 1 ? n : n / problem.blocks;
    const auto start = [&](const detail::Strides& strides) {
      return item * strides.n + block * strides.block;
    };
    job.input = first.input + start(problem.input) * problem.element_bytes;
    job.output = first.output + start(problem.output) * problem.element_bytes;
    if (problem.op == Op::unpool) {
      job.input_indices = first.input_indices + start(problem.index) * 4;
    } else if (problem.indices != Indices::none) {
      job.output_indices = first.output_indices + start(problem.index) * 4;
    }
    if (problem.indices == Indices::flat) job.first_label = block * problem.flat.block;
  }

  [[gnu::always_inline]] bool compute(const detail::Job& job) const {
    if (!strategy.compute(job)) return false;
    if (epilogue.any) row->set->finish(job, epilogue);
    return true;
  }
  /// `whole` has the pointers of the first batch item. `instead` may replace the strategy's
  /// function.
  [[gnu::noinline, gnu::visibility("hidden")]] bool compute(
      const detail::Job& whole, Part part, detail::TileFunction instead = nullptr) const;
  [[gnu::visibility("hidden")]] void run_slabs(const ThreadPool& pool, const Tensors& tensors,
                                               int threads, std::byte* scratch) const;
};

}  // namespace neonpool
