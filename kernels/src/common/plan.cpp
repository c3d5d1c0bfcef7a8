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
#include "kernels/src/common/plan_state.h"
#include "kernels/src/common/shares.h"
#include "kernels/src/common/wide.h"

namespace neonpool {

using detail::Int;

using detail::bad_argument;

namespace {

/// Which plans need a workspace changes between releases, so a caller who lends none gets one.
[[gnu::cold, gnu::noinline]] Status run_allocating(const Plan& plan, const Tensors& tensors,
                                                   Part part) {
  const std::size_t bytes = plan.workspace_size();
  const std::unique_ptr<std::byte[]> workspace(new (std::nothrow) std::byte[bytes]);
  if (!workspace) return bad_argument(detail::kNoMemoryForWorkspace);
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
    if (row.set->wrap != nullptr) row.set->wrap(*form, strategy);
    detail::balance(*form, strategy.tiling);
    std::unique_ptr<std::byte[]> table;
    if (strategy.table_bytes > 0) {
      table = std::make_unique<std::byte[]>(strategy.table_bytes);
      strategy.write_table(*form, strategy, table.get());
      strategy.table = table.get();
    }
    const detail::Slabs& slabs = strategy.slabs;
    return Plan(std::make_shared<const State>(State{
        .problem = *form,
        .row = &row,
        .strategy = strategy,
        .epilogue = detail::plan_epilogue(*form, strategy),
        .output_shape = detail::output_shape(*problem),
        .tiles_per_item = strategy.tiling.count(),
        .first_tile = strategy.tiling.tile(0),
        .workspace = with_room_to_align(strategy.workspace),
        .shared_workspace = slabs.count == 1
                                ? 0
                                : with_room_to_align(form->batch * slabs.tiling.count() *
                                                     slabs.count * slabs.bytes),
        .table = std::move(table),
    }));
  }
  return no_kernel(options);
}

const Dims& Plan::output_shape() const { return state_->output_shape; }

const KernelInfo& Plan::kernel() const { return *state_->row->info; }

std::size_t Plan::workspace_size(int threads) const {
  std::size_t bytes = 0;
  const bool overflow =
      __builtin_mul_overflow(state_->workspace, std::max(threads, 1), &bytes) ||
      (threads > 1 && __builtin_add_overflow(bytes, state_->shared_workspace, &bytes));
  return overflow ? std::numeric_limits<std::size_t>::max() : bytes;
}

int Plan::useful_parts() const {
  const Int tiles = state_->problem.batch * state_->tiles_per_item;
  return static_cast<int>(std::clamp<Int>(tiles, 1, std::numeric_limits<int>::max()));
}

bool Plan::State::compute(const detail::Job& whole, Part part, detail::TileFunction instead) const {
  const detail::Range share =
      part.count == 1 ? detail::Range{.end = problem.batch * tiles_per_item}
                      : share_of(strategy.tiling, problem.batch, part.index, part.count);
  detail::Job job = whole;
  for (Int i = share.begin; i < share.end; ++i) {
    const auto [n, first] = detail::divide(i, tiles_per_item);
    job.tile = first == 0 ? first_tile : strategy.tiling.tile(first);
    if (strategy.joins) {
      i += strategy.tiling.joinable(first, share.end - i, strategy.needs_cache) - 1;
      job.tile = detail::joined(job.tile, strategy.tiling.tile(i - n * tiles_per_item));
    }
    seek(job, whole, n);
    if (!(instead != nullptr ? instead(job) : compute(job))) return false;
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
                             : bad_argument(detail::kWorkspaceTooSmall);
  }

  const detail::Job job = state.first_job(tensors, workspace.data());
  const bool lone = problem.batch * state.tiles_per_item == 1 && part.count == 1;
  if (lone ? state.compute(job) : state.compute(job, part)) return {};
  return detail::bad_index();
}

}  // namespace neonpool
