#include "kernels/src/per_isa/algorithms/costs.h"

#include "kernels/src/per_isa/algorithms/measures.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// The first kernel after this one that takes the problem.
const Kernel* rival_of(const Problem& p, const Kernel& kernel) {
  const Kernel* const* rival = kKernelSet.kernels.data();
  while (*rival++ != &kernel) {
  }
  while (!(*rival)->takes(p)) ++rival;
  return *rival;
}

}  // namespace

bool is_cheapest(const Problem& p, const Kernel& kernel, double doubt) {
  return cycles(p, &kernel) < doubt * cycles(p, rival_of(p, kernel));
}

bool is_tiny(const Problem& p) {
  const double elements = real(p.channels) * (real(pixels(p)) + real(pixels(p, &Axis::out)));
  const bool shares_evenly = !are_too_few(p, p.batch);  // Uncut.
  return elements * real(p.element_bytes) <= kTuning.tiny_bytes && shares_evenly &&
         boxes_along(p.axes[0]) * boxes_along(p.axes[1]) * boxes_along(p.axes[2]) <=
             kTuning.tiny_boxes;
}

bool script_pays(const Problem& p, const ScriptWork& work) {
  const Kernel* rival = rival_of(p, kNchwTiny);
  // These have the same loops.
  if constexpr (NEONPOOL_HAS_ARGMAX) {
    if (rival == &kArgmax) return true;
  }
  return rival == &kNhwcDirect || cycles(p, work) < cycles(p, rival);
}

#if NEONPOOL_HAS_NCHW_SCAN
bool row_scan_pays(const Problem& p, Int gap, Int rung_taps, Int last_taps) {
  const Axis& width = p.axes[2];
  const auto vectors = [&](Int pixels) {
    return real(pixels * pixel_elements(p)) / real(lanes_of(p));
  };
  // Those that fill no block cost more.
  const auto whole = [&](Int pixels) {
    const Int count = ceil_div(pixels * pixel_elements(p), lanes_of(p));
    return real(count) + 0.3 * real(count % kTuning.block_vectors);
  };
  // Cycles of one row. The other kernels scan along it too, between two transposes.
  const double row = 3.2 * whole(width.extent) + real(rung_taps) * vectors(width.extent + gap) +
                     real(last_taps) * whole(width.out);
  if constexpr (NEONPOOL_HAS_NCHW_PACKED) {
    if (kNchwPacked.takes(p)) {
      const auto [channels, overlap] = packing(p);
      const double used = real(min(channels, lanes_of(p))) / real(lanes_of(p));
      return row * used < vectors(width.extent) * 3.2 * (1 + overlap) + vectors(width.out) * 4.2;
    }
  }
  return row < 120 + vectors(width.extent) * (p.element_bytes == 4 ? 13 : 17);
}
#endif

}  // namespace neonpool::detail::NEONPOOL_ISA
