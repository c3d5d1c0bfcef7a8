// On AVX2, a tile of f32 max is first pooled by `QuickMax`. If that met a NaN or gave a -0, the
// same kernel pools it again by keys. Either way the bits are those of the keys.
#include "kernels/src/per_isa/loops/quick_max.h"

#include "kernels/src/per_isa/algorithms/table.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// Whether `work` raises the flag. The caller's flags stay as they were, and its traps and its
/// flushing of subnormals do not apply. Writing the register is slow, and seldom needed.
template <class F>
bool raises_invalid(F work) {
  const unsigned callers = _mm_getcsr();
  const unsigned ours = (callers | _MM_MASK_MASK) & ~(_MM_EXCEPT_INVALID | _MM_DENORMALS_ZERO_MASK);
  if (ours != callers) _mm_setcsr(ours);
  work();
  const unsigned after = _mm_getcsr();
  if (after != callers) _mm_setcsr(callers);
  return (after & _MM_EXCEPT_INVALID) != 0;
}

/// Emulators such as Valgrind keep no flags.
bool has_flags() {
  return raises_invalid([] { signal_nans(splat<float>(__builtin_nanf(""))); });
}

bool compute(const Job& job) {
  const TileFunction kernel = job.strategy.attempt;
  // Threads that share a window must agree on the form of its partial results.
  if (job.partials != nullptr) return kernel(job);
  Problem quick = job.problem;
  quick.quick_max = true;
  const bool doubtful = raises_invalid([&] { kernel(job.as(quick, job.strategy)); });
  return !doubtful || kernel(job);
}

}  // namespace

[[gnu::cold]] void try_quick_max(const Problem& p, Strategy& strategy) {
  // A kernel with a table has chosen its loops by now.
  if (p.op == Op::max && p.type == Type::f32 && p.indices == Indices::none &&
      strategy.write_table == nullptr && has_flags())
    strategy.attempt = std::exchange(strategy.compute, compute);
}

}  // namespace neonpool::detail::NEONPOOL_ISA
