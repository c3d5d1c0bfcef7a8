// Small windows at a stride, on one plane or a few channels: lanes run along the width, and a
// shuffle picks one tap of each window out of the row. The pixel's size and the stride are only
// that shuffle's order, so one loop serves them all.
#include "kernels/src/per_isa/algorithms/picked.h"

#include "kernels/src/per_isa/algorithms/costs.h"
#include "kernels/src/per_isa/algorithms/direct.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

[[gnu::cold]] bool supports(const Problem& p) {
  return p.indices == Indices::none && !p.needs_totals && p.taps() <= kMostListedTaps && picks(p) &&
         is_cheapest(p, kPicked);
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  return {.compute = compute_directly, .tiling = vector_tiling(p)};
}

}  // namespace

constinit const Kernel kPicked{
    .name = "picked", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
