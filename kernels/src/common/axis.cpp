// The geometry of one axis: where each window lies.
#include <algorithm>
#include <cstdlib>

#include "kernels/src/common/problem.h"
#include "kernels/src/common/wide.h"

namespace neonpool::detail {
namespace {

/// The taps of a window that starts at `start` which lie before `limit`.
Int taps_before(const Axis& axis, Int start, Int limit) {
  if (limit <= start) return 0;
  const Int distance = limit - start;
  return std::min(axis.kernel, axis.dilation == 1 ? distance : ceil_div(distance, axis.dilation));
}

/// The sum of floor((a * i + b) / m) over i in [0, n), modulo 2^64, by Euclid's reduction.
std::uint64_t floor_sum(Int n, Int m, Int a, Int b) {
  std::uint64_t sum = 0;
  while (n > 0) {
    const auto count = static_cast<std::uint64_t>(n);
    const std::uint64_t pairs = count / 2 * ((count - 1) | 1);
    sum += pairs * (a / m) + count * (b / m);
    a %= m;
    const Divided top = divide_product(a, n, b % m, m);
    n = top.quotient;
    b = top.remainder;
    std::swap(m, a);
  }
  return sum;
}

}  // namespace

Window Axis::window(Int o) const {
  if (adaptive) {
    const auto scaled = [this](Int i, Int round_up) {
      return divide_product(i, extent, round_up, out).quotient;
    };
    const Int first = scaled(outputs_before + o, 0), end = scaled(outputs_before + o + 1, out - 1);
    return {.first = first - positions_before,
            .count = end - first,
            .skipped = 0,
            .divisor = end - first};
  }
  const Int start = o * stride - pad_begin;
  const Int skipped = taps_before(*this, start, 0);
  const Int count = taps_before(*this, start, extent) - skipped;
  return {.first = count > 0 ? start + skipped * dilation : 0,
          .count = count,
          .skipped = skipped,
          .divisor = exclude_padding ? count : taps_before(*this, start, extent + pad_end)};
}

Int Axis::repeats(Int o, Int end) const {
  if (end - o <= period) return 1;
  const Int wanted = ceil_div(end - o, period);
  if (drift == 0) return wanted;
  // A window's start and end are rounded quotients, whose remainders drift until one carries.
  const Int front = divide_product(outputs_before + o, extent, 0, out).remainder;
  const Int back = divide_product(outputs_before + o + 1, extent, out - 1, out).remainder;
  const Int room = drift > 0 ? out - 1 - std::max(front, back) : std::min(front, back);
  return std::min(wanted, 1 + room / std::abs(drift));
}

Axis Axis::band(Int first, Int count, Int position) const {
  Axis part = *this;
  if (adaptive) {  // Its windows follow from the whole axis's `extent` and `out`.
    part.outputs_before += first;
    part.positions_before += position;
  } else {
    part.extent -= position;
    part.pad_begin += position - first * stride;
    part.out = count;
  }
  return part;
}

[[gnu::cold]] bool Axis::has_empty_window() const {
  if (window(0).count == 0 || window(out - 1).count == 0) return true;
  if (dilation <= extent) return false;
  // A window that starts in the padding steps over the input if its start, modulo the dilation,
  // is at least the extent. There may be too many such windows to try them one by one.
  const Int starts = std::min(out, ceil_div(pad_begin, stride));
  const Int residue = (dilation - pad_begin % dilation) % dilation;
  return floor_sum(starts, dilation, stride, residue + dilation - extent) !=
         floor_sum(starts, dilation, stride, residue);
}

}  // namespace neonpool::detail
