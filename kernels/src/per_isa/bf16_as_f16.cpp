// Max of bf16 by the kernels for f16, since NEON has no maximum for bf16. Both are a sign and a
// magnitude, so their bits are in the same order, except that f16 takes magnitudes above 2^121 for
// NaN. Such a tap shows in an output, and the tile is then pooled again as what it is.
#include "kernels/src/per_isa/algorithms/slabs.h"
#include "kernels/src/per_isa/loops/nans.h"

namespace neonpool::detail::neon {
extern const KernelSet kKernelSet;
}

namespace neonpool::detail::neon_fp16::bf16_as_f16 {
namespace {

Problem as_f16(Problem p) {
  p.type = Type::f16;
  return p;
}

/// One row of the table, in both instruction sets, and so with the same tiles and workspace.
struct Twins {
  const Kernel *attempt, *exact;
};

/// The first that takes the problem as either type. The rows for unpooling, which only one set has,
/// come before all others.
Twins twins_for(const Problem& p) {
  const auto halves = neon_fp16::kKernelSet.kernels;
  const auto exact = neon::kKernelSet.kernels.last(halves.size());
  std::size_t i = 0;
  while (!halves[i]->takes(as_f16(p)) || !exact[i]->takes(p)) ++i;
  return {.attempt = halves[i], .exact = exact[i]};
}

/// The subnormals of f16 are normal numbers of bf16.
bool flushes_f16() {
  constexpr u64 kFz16 = 1 << 19;
  u64 control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  return (control & kFz16) != 0;
}

bool compute(const Job& job) {
  const bool flushes = flushes_f16();
  if (!flushes) job.strategy.attempt(job.as(as_f16(job.problem), job.strategy));
  if (job.partials != nullptr && !merges_slabs(job)) {
    // A NaN tells the merge that this thread could not do its slab.
    if (flushes) std::memset(results_of(job, job.slab), 0xFF, job.strategy.slabs.bytes);
    return true;
  }
  if (!flushes && !wrote_nan<Type::f16>(job)) return true;
  const Strategy exact = twins_for(job.problem).exact->prepare(job.problem);
  Job alone = job.as(job.problem, exact);
  alone.partials = nullptr;
  alone.slab = 0;
  return exact.compute(alone);
}

/// No kernel writes the output of an empty window, so it could not be read. A table would
/// serve only one of the types.
bool supports(const Problem& p) {
  return !p.axes[0].has_empty_window() && !p.axes[1].has_empty_window() &&
         !p.axes[2].has_empty_window() &&
         twins_for(p).attempt->prepare(as_f16(p)).write_table == nullptr;
}

Strategy prepare(const Problem& p) {
  Strategy strategy = twins_for(p).attempt->prepare(as_f16(p));
  strategy.attempt = std::exchange(strategy.compute, compute);
  return strategy;
}

constexpr Kernel kKernel{
    .name = "bf16_as_f16", .ops = {Op::max}, .supports = supports, .prepare = prepare};
constexpr const Kernel* kTable[] = {&kKernel};

}  // namespace

extern constinit const KernelSet kKernelSet{
    .kernels = kTable,
    .serves = [](const Problem& p) { return p.type == Type::bf16; },
    .finish = [](const Job& job, const Epilogue& left) { neon::kKernelSet.finish(job, left); }};

}  // namespace neonpool::detail::neon_fp16::bf16_as_f16
