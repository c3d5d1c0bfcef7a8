// Translates between neonpool_c.h and the C++ interface. No exception leaves this file.
#include <algorithm>
#include <array>
#include <new>
#include <string>

#include "kernels/c_api/constants.h"
#include "kernels/c_api/sized.h"

struct neonpool_plan {
  neonpool::Plan plan;
};

namespace {

using namespace neonpool;
using namespace neonpool::c_api;

// Of a fixed size, so that a failed run allocates nothing either.
thread_local std::array<char, 512> last_error;

Status bad_argument(const char* message) {
  return Status::from_literal(StatusCode::invalid_argument, message);
}

Status too_new(const char* message) {
  return Status::from_literal(StatusCode::unsupported, message);
}

neonpool_status report(const Status& status) {
  if (!status) last_error[status.message().copy(last_error.data(), last_error.size() - 1)] = '\0';
  return to_c(status.code());
}

/// In a build without exceptions, the standard library ends the program when memory runs out.
neonpool_status guarded(const auto& body) {
#if __cpp_exceptions
  try {
    return report(body());
  } catch (const std::bad_alloc&) {
    return report(Status::from_literal(StatusCode::out_of_memory, "out of memory"));
  }
#else
  return report(body());
#endif
}

/// Empty if there is no memory for the table, which is made when it is first asked for.
std::span<const KernelInfo> listed_kernels() {
  const neonpool_status made = guarded([] {
    kernels();
    return Status();
  });
  return made == NEONPOOL_OK ? kernels() : std::span<const KernelInfo>();
}

[[gnu::cold]] Description translate(const neonpool_description& c) {
  const auto list = [&](const int64_t* numbers, int leading = 0) {
    return numbers == nullptr ? Dims{} : Dims(numbers, numbers + leading + c.spatial_axes);
  };
  Description d = {.op = Op(c.op),
                   .type = Type(c.type),
                   .layout = Layout(c.layout),
                   .shape = list(c.shape, 2),
                   .kernel = list(c.kernel),
                   .stride = list(c.stride),
                   .dilation = list(c.dilation),
                   .pad_begin = list(c.pad_begin),
                   .pad_end = list(c.pad_end),
                   .ceil_mode = c.ceil_mode,
                   .auto_pad = AutoPad(c.auto_pad),
                   .global = c.global,
                   .adaptive = list(c.adaptive),
                   .exclude_padding = c.exclude_padding,
                   .use_inf_as_limit = !c.finite_limit,
                   .indices = Indices(c.indices),
                   .output_shape = list(c.output_shape, 2),
                   .input_strides = list(c.input_strides, 2),
                   .output_strides = list(c.output_strides, 2),
                   .index_strides = list(c.index_strides, 2),
                   .fp_mixed_precision = !c.fp16_sums,
                   .ties = Ties(c.ties)};
  if (c.divisor != 0) d.divisor = c.divisor;
  if (c.input_quant != nullptr) d.input_quant = {c.input_quant->scale, c.input_quant->zero_point};
  if (c.output_quant != nullptr) {
    d.output_quant = {c.output_quant->scale, c.output_quant->zero_point};
  }
  if (c.output_min != nullptr) d.output_min = *c.output_min;
  if (c.output_max != nullptr) d.output_max = *c.output_max;
  return d;
}

[[gnu::cold]] neonpool_status with_description(size_t size, const neonpool_description* given,
                                               const auto& body) {
  return guarded([&]() -> Status {
    if (given == nullptr) return bad_argument("description: null");
    if (size < kFirstSize<neonpool_description>) {
      return bad_argument("description_size: smaller than any neonpool_description");
    }
    const auto description = read_sized<neonpool_description>(given, size);
    if (!description) return too_new("description: sets a field that is newer than this library");
    if (description->spatial_axes < 1 || description->spatial_axes > 3) {
      return {StatusCode::invalid_description,
              "spatial_axes: " + std::to_string(description->spatial_axes) + " must be 1, 2 or 3"};
    }
    return body(translate(*description));
  });
}

[[gnu::cold]] Result<PlanOptions> choose(const char* choice) {
  if (choice == nullptr) return PlanOptions{};
  for (const KernelInfo& kernel : kernels()) {
    if (kernel.name == choice) return PlanOptions{.kernel = &kernel};
    if (name(kernel.backend) == choice) return PlanOptions{.backend = kernel.backend};
  }
  // Planning then says which option left it out.
  if (name(Backend::portable) == choice) return PlanOptions{.backend = Backend::portable};
  return Status(StatusCode::unsupported,
                "choice: this build has no back end or kernel named '" + std::string(choice) + "'");
}

neonpool_status run(size_t tensors_size, const neonpool_plan* plan, const neonpool_tensors* given,
                    void* workspace, size_t workspace_size, const auto& body) {
  return guarded([&] {
    if (plan == nullptr) return bad_argument("plan: null");
    if (given == nullptr) return bad_argument("tensors: null");
    if (workspace == nullptr && workspace_size > 0) return bad_argument("workspace: null");
    if (tensors_size < kFirstSize<neonpool_tensors>) {
      return bad_argument("tensors_size: smaller than any neonpool_tensors");
    }
    const auto tensors = read_sized<neonpool_tensors>(given, tensors_size);
    if (!tensors) return too_new("tensors: sets a field that is newer than this library");
    return body(Tensors{.input = tensors->input,
                        .output = tensors->output,
                        .output_indices = tensors->output_indices,
                        .input_indices = tensors->input_indices},
                std::span(static_cast<std::byte*>(workspace), workspace_size));
  });
}

[[gnu::cold]] neonpool_status convert(size_t description_size, const neonpool_description* pooling,
                                      const auto* from, auto* to, size_t count,
                                      const auto& converter, auto... kind) {
  return with_description(description_size, pooling, [&](const Description& d) {
    if (count > 0 && (from == nullptr || to == nullptr)) return bad_argument("from or to: null");
    return converter(d, ForeignIndices(kind)..., {from, count}, {to, count});
  });
}

}  // namespace

const char* neonpool_status_name(neonpool_status status) {
  switch (status) {
    case NEONPOOL_OK: return "ok";
    case NEONPOOL_INVALID_DESCRIPTION: return "invalid_description";
    case NEONPOOL_UNSUPPORTED: return "unsupported";
    case NEONPOOL_INVALID_ARGUMENT: return "invalid_argument";
    case NEONPOOL_INVALID_INDEX: return "invalid_index";
    case NEONPOOL_OUT_OF_MEMORY: return "out_of_memory";
  }
  return "unknown";
}

const char* neonpool_last_error() { return last_error.data(); }

const char* neonpool_version() { return version().data(); }

[[gnu::cold]] neonpool_status neonpool_output_shape_sized(size_t description_size,
                                                          const neonpool_description* description,
                                                          int64_t* shape) {
  return with_description(description_size, description, [&](const Description& d) {
    if (shape == nullptr) return bad_argument("shape: null");
    const Result<Dims> extents = output_shape(d);
    if (extents) std::ranges::copy(*extents, shape);
    return extents.status();
  });
}

size_t neonpool_kernel_count() { return listed_kernels().size(); }

const char* neonpool_kernel_name(size_t kernel) {
  const auto table = listed_kernels();
  return kernel < table.size() ? table[kernel].name.c_str() : nullptr;
}

bool neonpool_kernel_available(size_t kernel) {
  const auto table = listed_kernels();
  return kernel < table.size() && table[kernel].available;
}

[[gnu::cold]] neonpool_status neonpool_plan_create_sized(size_t description_size,
                                                         const neonpool_description* description,
                                                         const char* choice, neonpool_plan** plan) {
  if (plan == nullptr) return report(bad_argument("plan: null"));
  *plan = nullptr;
  return with_description(description_size, description, [&](const Description& d) {
    const Result<PlanOptions> options = choose(choice);
    if (!options) return options.status();
    const Result<Plan> made = Plan::create(d, *options);
    if (made) *plan = new neonpool_plan{*made};
    return made.status();
  });
}

void neonpool_plan_destroy(neonpool_plan* plan) { delete plan; }

const char* neonpool_plan_kernel(const neonpool_plan* plan) {
  return plan == nullptr ? nullptr : plan->plan.kernel().name.c_str();
}

size_t neonpool_plan_workspace_size(const neonpool_plan* plan, int threads) {
  return plan == nullptr ? 0 : plan->plan.workspace_size(threads);
}

int neonpool_plan_useful_parts(const neonpool_plan* plan) {
  return plan == nullptr ? 0 : plan->plan.useful_parts();
}

int neonpool_plan_useful_threads(const neonpool_plan* plan) {
  return plan == nullptr ? 0 : plan->plan.useful_threads();
}

neonpool_status neonpool_run_sized(size_t tensors_size, const neonpool_plan* plan,
                                   const neonpool_tensors* tensors, void* workspace,
                                   size_t workspace_size) {
  return run(tensors_size, plan, tensors, workspace, workspace_size,
             [&](const Tensors& t, auto bytes) { return plan->plan.run(t, bytes); });
}

neonpool_status neonpool_run_part_sized(size_t tensors_size, const neonpool_plan* plan,
                                        const neonpool_tensors* tensors, int part, int parts,
                                        void* workspace, size_t workspace_size) {
  return run(tensors_size, plan, tensors, workspace, workspace_size,
             [&](const Tensors& t, auto bytes) {
               return plan->plan.run_part(t, {.index = part, .count = parts}, bytes);
             });
}

neonpool_status neonpool_run_parallel_sized(size_t tensors_size, const neonpool_plan* plan,
                                            const neonpool_tensors* tensors, int threads,
                                            void* workspace, size_t workspace_size) {
  return run(
      tensors_size, plan, tensors, workspace, workspace_size,
      [&](const Tensors& t, auto bytes) { return plan->plan.run_parallel(t, threads, bytes); });
}

neonpool_status neonpool_run_on_sized(size_t tensors_size, const neonpool_plan* plan,
                                      neonpool_spread* spread, void* pool,
                                      const neonpool_tensors* tensors, int threads, void* workspace,
                                      size_t workspace_size) {
  return run(tensors_size, plan, tensors, workspace, workspace_size,
             [&](const Tensors& t, auto bytes) {
               return plan->plan.run_on({spread, pool}, t, threads, bytes);
             });
}

neonpool_status neonpool_kernel_to_flat_sized(size_t description_size,
                                              const neonpool_description* pooling,
                                              const uint32_t* from, uint32_t* to, size_t count) {
  return convert(description_size, pooling, from, to, count, kernel_to_flat);
}

neonpool_status neonpool_flat_to_kernel_sized(size_t description_size,
                                              const neonpool_description* pooling,
                                              const uint32_t* from, uint32_t* to, size_t count) {
  return convert(description_size, pooling, from, to, count, flat_to_kernel);
}

neonpool_status neonpool_flat_to_foreign_sized(size_t description_size,
                                               const neonpool_description* pooling, int32_t kind,
                                               const uint32_t* from, int64_t* to, size_t count) {
  return convert(description_size, pooling, from, to, count, flat_to_foreign, kind);
}

neonpool_status neonpool_foreign_to_flat_sized(size_t description_size,
                                               const neonpool_description* pooling, int32_t kind,
                                               const int64_t* from, uint32_t* to, size_t count) {
  return convert(description_size, pooling, from, to, count, foreign_to_flat, kind);
}
