// Channels last, any window of up to 256 taps: each output reads its taps, up to four vectors of
// channels at a time. Small windows are unrolled, with a pointer for each tap in a register.
#include "kernels/src/per_isa/algorithms/direct.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {

namespace {

template <class R>
constexpr Sweeps<Taps> kSweeps = [] {
  Sweeps<Taps> sweeps = kTapSweeps<R, false, 2, 3, 4, 6, 8, 9>;
  if constexpr (constexpr int kBlock = block_for<R>(1); kBlock > 1) {
    sweeps.spread = sweep<R, Spread<kBlock>, Spread<kBlock>, 2, 4, 6, 9>;
  }
  if constexpr (block_for<R>(1) == 4 && kUnrolled<R>) {
    sweeps.shorter[0] = sweep<R, Packed<2>, Packed<2>, 4>;
    sweeps.shorter[1] = sweep<R, Packed<3>, Packed<3>, 4>;
  }
  return sweeps;
}();

}  // namespace

const Sweeps<Taps>& direct_sweeps(const Problem& p) {
  return *with_reducer(p, []<class R>() { return &kSweeps<Unordered<R>>; });
}

namespace {

bool compute(const Job& job) {
  const Sweeps<Taps>& sweeps = direct_sweeps(job.problem);
  for_each_real_box(job, [&](const Box<2>& box) { pool_box(job, sweeps, box); });
  return true;
}

bool supports(const Problem& p) { return has_small_sums(p) && p.taps() <= kMostListedTaps; }

Strategy prepare(const Problem& p) { return {.compute = compute, .tiling = vector_tiling(p)}; }

}  // namespace

constinit const Kernel kNhwcDirect{
    .name = "nhwc_direct", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
