#include "neonpool/plan.h"

#include <algorithm>
#include <limits>
#include <new>
#include <string>
#include <utility>

#include "kernels/src/common/built.h"
#include "kernels/src/common/catalog.h"
#include "kernels/src/common/forms.h"
#include "kernels/src/common/names.h"
#include "kernels/src/common/shares.h"

namespace neonpool {

using detail::Int;

struct Plan::State {
  detail::Problem problem;
  const detail::Row* row;
  detail::Strategy strategy;
  detail::Epilogue epilogue;
  Dims output_shape;
  Int tiles_per_item;
  detail::Tile first_tile;
  /// With room to align it, and a multiple of the alignment.
  std::size_t workspace;
  std::unique_ptr<std::byte[]> table;  ///< The strategy's.

  [[gnu::always_inline]] bool compute(const detail::Job& job) const {
    if (!strategy.compute(job)) return false;
    if (epilogue.requantize || epilogue.clamp || epilogue.fill_empty)
      row->set->finish(job, epilogue);
    return true;
  }
  /// `whole` has the pointers of the first batch item.
  [[gnu::noinline, gnu::visibility("hidden")]] bool compute(const detail::Job& whole,
                                                            Part part) const;
};

namespace {

Status bad_argument(const char* message) {
  return Status::from_literal(StatusCode::invalid_argument, message);
}

Status check_tensors(const detail::Problem& problem, const Tensors& tensors) {
  if (tensors.input == nullptr) return bad_argument("tensors.input: null");
  if (tensors.output == nullptr) return bad_argument("tensors.output: null");
  if (problem.op == Op::unpool) {
    if (tensors.input_indices == nullptr) return bad_argument("tensors.input_indices: null");
  } else if (problem.indices != Indices::none && tensors.output_indices == nullptr) {
    return bad_argument("tensors.output_indices: null");
  }
  return {};
}

constexpr const char* kWorkspaceTooSmall = "workspace: smaller than workspace_size()";

/// Which plans need a workspace changes between releases, so a caller who lends none gets one.
[[gnu::cold, gnu::noinline]] Status run_allocating(const Plan& plan, const Tensors& tensors,
                                                   Part part) {
  const std::size_t bytes = plan.workspace_size();
  const std::unique_ptr<std::byte[]> workspace(new (std::nothrow) std::byte[bytes]);
  if (!workspace) return bad_argument("workspace: none was lent, and there is no memory for one");
  return plan.run_part(tensors, part, {workspace.get(), bytes});
}

bool is_chosen(const detail::Row& row, const PlanOptions& options) {
  return (!options.backend || row.info->backend == *options.backend) &&
         (options.kernel == nullptr || row.info->name == options.kernel->name);
}

[[gnu::cold, gnu::noinline]] Status unsupported(std::initializer_list<std::string_view> parts) {
  std::string message;
  for (const std::string_view part : parts) message += part;
  return {StatusCode::unsupported, std::move(message)};
}

Status no_kernel(const PlanOptions& options) {
  if (options.kernel != nullptr) {
    return unsupported({"kernel: ", options.kernel->name, " cannot run this description here"});
  }
  const bool portable = !options.backend || options.backend == Backend::portable;
  if (portable && kernels().back().backend != Backend::portable) {
    return unsupported(
        {"backend: this build lacks portable; set the CMake option NEONPOOL_PORTABLE_BACKEND"});
  }
  if (options.backend) {
    return unsupported({"backend: ", name(*options.backend), " cannot run on this CPU"});
  }
  return unsupported({"description: no kernel of this build can run it"});
}

Status check_built(const Description& d) {
  const auto left_out = [](const char* field, const char* name, const char* option) {
    return unsupported(
        {field, ": this build lacks ", name, "; add it to the CMake option ", option});
  };
  if (!detail::is_built(d.type)) return left_out("type", detail::name_of(d.type), "NEONPOOL_TYPES");
  if (!detail::is_built(d.layout)) {
    return left_out("layout", detail::name_of(d.layout), "NEONPOOL_LAYOUTS");
  }
  if (!detail::is_built(d.op)) return left_out("op", detail::op_traits(d.op).name, "NEONPOOL_OPS");
  if (!detail::kBuiltIndices && d.op == Op::max && d.indices != Indices::none) {
    return left_out("indices", "indices", "NEONPOOL_OPS");
  }
  return {};
}

/// The form of the problem that this row takes, if any.
const detail::Problem* form_for(const detail::Row& row, const detail::Problem& merged,
                                const detail::Problem& given) {
  if (row.supports(merged)) return &merged;
  return merged.batch != given.batch && row.supports(given) ? &given : nullptr;
}

std::size_t with_room_to_align(std::uint64_t bytes) {
  constexpr std::size_t kAlignment = detail::kWorkspaceAlignment;
  const std::size_t blocks = std::min<std::uint64_t>(bytes / kAlignment + 2, SIZE_MAX / kAlignment);
  return bytes == 0 ? 0 : blocks * kAlignment;
}

}  // namespace

[[gnu::cold]] Result<Dims> output_shape(const Description& description) {
  const Result<detail::Problem> problem = detail::resolve(description);
  if (!problem) return problem.status();
  return detail::output_shape(*problem);
}

[[gnu::cold]] bool supports(const KernelInfo& kernel, const Description& description) {
  const Result<detail::Problem> problem = detail::resolve(description);
  if (!problem || !check_built(description)) return false;
  const detail::Problem given = with_blocks_unpacked(*problem), merged = with_batch_merged(given);
  return std::ranges::any_of(detail::rows(), [&](const detail::Row& row) {
    return is_chosen(row, {.kernel = &kernel}) && form_for(row, merged, given) != nullptr;
  });
}

[[gnu::cold]] Result<Plan> Plan::create(const Description& description,
                                        const PlanOptions& options) {
  Result<detail::Problem> problem = detail::resolve(description);
  if (!problem) return problem.status();
  if (Status status = check_built(description); !status) return status;
  problem->tile_bytes = static_cast<Int>(
      std::min<std::uint64_t>(options.tile_bytes, std::numeric_limits<Int>::max()));
  const detail::Problem given = with_blocks_unpacked(*problem), merged = with_batch_merged(given);
  for (const detail::Row& row : detail::rows()) {
    if (!is_chosen(row, options)) continue;
    const detail::Problem* form = form_for(row, merged, options.kernel != nullptr ? given : merged);
    if (form == nullptr) continue;
    detail::Strategy strategy = row.kernel->prepare(*form);
    detail::balance(*form, strategy.tiling);
    std::unique_ptr<std::byte[]> table;
    if (strategy.table_bytes > 0) {
      table = std::make_unique<std::byte[]>(strategy.table_bytes);
      strategy.write_table(*form, strategy, table.get());
      strategy.table = table.get();
    }
    return Plan(std::make_shared<const State>(State{
        .problem = *form,
        .row = &row,
        .strategy = strategy,
        .epilogue = detail::plan_epilogue(*form),
        .output_shape = detail::output_shape(*problem),
        .tiles_per_item = strategy.tiling.count(),
        .first_tile = strategy.tiling.tile(0),
        .workspace = with_room_to_align(strategy.workspace),
        .table = std::move(table),
    }));
  }
  return no_kernel(options);
}

const Dims& Plan::output_shape() const { return state_->output_shape; }

const KernelInfo& Plan::kernel() const { return *state_->row->info; }

std::size_t Plan::workspace_size(int threads) const {
  std::size_t bytes = 0;
  const bool overflow = __builtin_mul_overflow(state_->workspace, std::max(threads, 1), &bytes);
  return overflow ? std::numeric_limits<std::size_t>::max() : bytes;
}

int Plan::useful_parts() const {
  const Int tiles = state_->problem.batch * state_->tiles_per_item;
  return static_cast<int>(std::clamp<Int>(tiles, 1, std::numeric_limits<int>::max()));
}

bool Plan::State::compute(const detail::Job& whole, Part part) const {
  const detail::Range share =
      part.count == 1 ? detail::Range{.end = problem.batch * tiles_per_item}
                      : share_of(strategy.tiling, problem.batch, part.index, part.count);
  detail::Job job = whole;
  for (Int i = share.begin; i < share.end; ++i) {
    const Int n = i == 0 ? 0 : i / tiles_per_item, first = i - n * tiles_per_item;
    job.tile = first == 0 ? first_tile : strategy.tiling.tile(first);
    if (strategy.joins) {
      const Int run = strategy.tiling.run();
      i = std::min(share.end, i - first % run + run) - 1;
      job.tile = detail::joined(job.tile, strategy.tiling.tile(i % tiles_per_item));
    }
    const Int block = problem.blocks == 1 ? 0 : n % problem.blocks;
    const Int item = problem.blocks == 1 ? n : n / problem.blocks;
    const auto start = [&](const detail::Strides& strides) {
      return item * strides.n + block * strides.block;
    };
    job.input = whole.input + start(problem.input) * problem.element_bytes;
    job.output = whole.output + start(problem.output) * problem.element_bytes;
    if (problem.op == Op::unpool) {
      job.input_indices = whole.input_indices + start(problem.index) * 4;
    } else if (problem.indices != Indices::none) {
      job.output_indices = whole.output_indices + start(problem.index) * 4;
    }
    if (problem.indices == Indices::flat) job.first_label = block * problem.flat.block;
    if (!compute(job)) return false;
  }
  return true;
}

Status Plan::run(const Tensors& tensors, std::span<std::byte> workspace) const {
  return run_part(tensors, {}, workspace);
}

Status Plan::run_part(const Tensors& tensors, Part part, std::span<std::byte> workspace) const {
  const State& state = *state_;
  const detail::Problem& problem = state.problem;
  if (part.index < 0 || part.index >= part.count) {
    return bad_argument("part: the index must be at least 0 and below the count");
  }
  if (problem.batch == 0) return {};
  if (Status status = check_tensors(problem, tensors); !status) return status;
  if (workspace.size() < state.workspace) [[unlikely]] {
    return workspace.empty() ? run_allocating(*this, tensors, part)
                             : bad_argument(kWorkspaceTooSmall);
  }

  void* scratch = workspace.data();
  std::size_t room = workspace.size();
  std::align(detail::kWorkspaceAlignment, 0, scratch, room);
  const detail::Job job{
      .problem = problem,
      .strategy = state.strategy,
      .tile = state.first_tile,
      .input = static_cast<const std::byte*>(tensors.input),
      .output = static_cast<std::byte*>(tensors.output),
      .output_indices = reinterpret_cast<std::byte*>(tensors.output_indices),
      .input_indices = reinterpret_cast<const std::byte*>(tensors.input_indices),
      .workspace = static_cast<std::byte*>(scratch),
  };
  const bool lone = problem.batch * state.tiles_per_item == 1 && part.count == 1;
  if (lone ? state.compute(job) : state.compute(job, part)) return {};
  return Status::from_literal(
      StatusCode::invalid_index,
      "input_indices: an index is outside its item or window, or on a tap that is not real");
}

Status Plan::run_parallel(const Tensors& tensors, int threads,
                          std::span<std::byte> workspace) const {
  if (threads < 1) return bad_argument("threads: must be at least 1");
  const Int tiles = state_->problem.batch * state_->tiles_per_item;
  if (tiles > 0 && !workspace.empty() && workspace.size() < workspace_size(threads)) {
    return bad_argument(kWorkspaceTooSmall);
  }
  const int count = static_cast<int>(std::min<Int>(threads, tiles));
  if (count <= 1) return run(tensors, workspace);
  const std::size_t share = workspace.empty() ? 0 : state_->workspace;
  Status result;
#ifdef _OPENMP
#pragma omp parallel for num_threads(count) schedule(static, 1)
#endif
  for (int i = 0; i < count; ++i) {
    Status status = run_part(tensors, {.index = i, .count = count}, workspace.subspan(i * share));
    if (status) continue;
#ifdef _OPENMP
#pragma omp critical(neonpool_status)
#endif
    result = std::move(status);
  }
  return result;
}

}  // namespace neonpool
