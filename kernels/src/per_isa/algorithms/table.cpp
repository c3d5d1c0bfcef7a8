// The kernel table. A plan takes the first row that has its operation and whose predicate holds.
// poolcheck verifies every row, and poolbench can measure each.
#include "kernels/src/per_isa/algorithms/table.h"

#include "kernels/src/per_isa/loops/dispatch.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

// A row is there if this instruction set has the file that defines its kernel.
#define ROW(file, kernel) ROW_IF(NEONPOOL_HAS_##file, kernel)
#define ROW_IF(has, kernel) ROW_BY(has, kernel)
#define ROW_BY(has, kernel) ROW_##has(kernel)
#define ROW_0(kernel)
#define ROW_1(kernel) &(kernel),

// clang-format off
constexpr const Kernel* kTable[] = {
    ROW(UNPOOL_TILED, kUnpoolTiled)      // unpooling from windows that tile the output
    ROW(UNPOOL_SCATTER, kUnpoolScatter)  // all other unpooling
    ROW(TINY, kNhwcTiny)                 // small items, where set-up would cost more than the taps
    ROW(TINY, kNchwTiny)
    ROW(NCHW_MASKED, kNchwMasked)        // a few small planes that are mostly border
    ROW(ARGMAX_LINES, kArgmaxLines)      // max with indices: global, and other long windows
    ROW(NHWC_FOLD, kNhwcFold)            // global, and other long windows of few channels
    ROW(NHWC_SCAN, kNhwcScan)            // large max windows at stride 1
    ROW(NHWC_3X3, kNhwc3x3)              // 3x3 at stride 1 or 2
    ROW(NHWC_3X3, kNhwc2x2)              // 2x2 at stride 1
    ROW(NHWC_RGB, kNhwcRgb)              // 2x2 and 3x3 at stride 2 on three channels
    ROW(NCHW_STRIDED, kNchwStrided)      // a few taps across at stride 2 or 3
    ROW(NCHW_SAME, kNchwSame)            // 3x3 and 5x5 at stride 1 that keep the rows' length
    ROW(WIDE_ROWS, kWideRows)            // other small windows at stride 1, on rows of several vectors
    ROW(PICKED, kPicked)                 // small windows at a stride, on pixels that fill no vector
    ROW(NCHW_SCAN, kNchwScan)            // large windows at stride 1, on rows
    ROW(LADDER, kLadder)                 // large or uneven windows, and indices that fill no vector
    ROW(NCHW_LINES, kNchwLines)          // global, and other long windows that hardly overlap
    ROW(NCHW_PACKED, kNchwPacked)        // many small planes
    ROW(ARGMAX, kArgmax)                 // all other max with indices
    ROW(NHWC_OVERLAP, kNhwcOverlap)      // windows that share some columns with each neighbour
    ROW(SEPARABLE, kSeparable)           // windows that overlap much
    ROW(NHWC_PASSES, kNhwcPasses)        // large windows
    ROW(NHWC_DIRECT, kNhwcDirect)        // all else with a vector of channels
    ROW(SEPARABLE, kRows)                // all else
};
// clang-format on

bool serves(const Problem& p) {
  if (!is_compiled(p.op) || !is_compiled(p.type)) return false;
  // That set has only the kernels for global pooling, and must leave the rest to better ones.
  if (NEONPOOL_FHM)
    return !p.fp16_sums && pools_whole_slices(p) &&
           p.channels * pixels(p) >= kTuning.fhm_least_elements;
  return !NEONPOOL_FP16 || p.op == Op::max || p.fp16_sums;
}

}  // namespace

constinit const KernelSet kKernelSet{.kernels = kTable,
                                     .serves = serves,
                                     .finish = finish_tile,
                                     .wrap = NEONPOOL_HAS_QUICK_MAX ? try_quick_max : nullptr};

}  // namespace neonpool::detail::NEONPOOL_ISA
