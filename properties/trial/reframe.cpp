#include "trial/reframe.h"

#include <algorithm>

#include "reference/number.h"
#include "reference/unpooling.h"

namespace poolcheck {
namespace {

using neonpool::kNoIndex;

/// Where the element that is now at `p` was; nothing for a new one.
std::optional<Point> origin(Point p, const Cuts& cuts, const Grid& grid) {
  for (std::size_t i = 0; i < p.size(); ++i) {
    if (p[i] >= cuts[i].at) {
      p[i] += cuts[i].count;
      if (p[i] < cuts[i].at) return {};
    }
    if (p[i] >= grid.extents[i]) return {};
  }
  return p;
}

/// Rewrites an unpooling's indices. One that was invalid stays as it is.
class IndexMover {
 public:
  IndexMover(const Description& from, const Description& to, const Cuts& cuts)
      : cuts_(cuts),
        from_(from.output_shape, from.layout),
        to_(to.output_shape, to.layout),
        flat_(from.indices == Indices::flat) {
    if (flat_) return;
    from_axes_ = reference::axes_of(from);
    to_axes_ = reference::axes_of(to);
  }

  std::uint32_t move(std::uint32_t index, const Point& was, const Point& is) const {
    return flat_ ? move_flat(index) : move_tap(index, was, is);
  }

 private:
  std::uint32_t move_flat(std::uint32_t index) const {
    if (index >= from_.item_size()) return index;
    Point p = from_.point(index);
    for (std::size_t i = 1; i < p.size(); ++i) {
      if (p[i] >= cuts_[i].at) p[i] -= cuts_[i].count;
      p[i] = std::clamp<Int>(p[i], 0, to_.extents[i] - 1);
    }
    return to_.offset(p);
  }

  std::uint32_t move_tap(std::uint32_t index, const Point& was, const Point& is) const {
    if (!reference::place_of_kernel_index(from_axes_, was, index)) return index;
    Int rest = index;
    Int moved = 0;
    Int step = 1;
    for (int i = 2; i >= 0; --i) {
      moved += std::min(rest % from_axes_[i].k, to_axes_[i].k - 1) * step;
      rest /= from_axes_[i].k;
      step *= to_axes_[i].k;
    }
    return reference::place_of_kernel_index(to_axes_, is, moved) ? moved : kNoIndex;
  }

  const Cuts& cuts_;
  Grid from_, to_;
  bool flat_;
  std::array<reference::Axis, 3> from_axes_, to_axes_;
};

}  // namespace

Trial reframe(const Trial& trial, const Description& description, const Cuts& input_cuts,
              const Cuts& output_cuts) {
  Trial result{description, {}, {}, trial.placement};
  const Grid from = trial.input_grid();
  const Grid to = result.input_grid();
  const Bits zero = reference::real_zero(description.type, description.input_quant);
  std::optional<IndexMover> mover;
  if (description.op == Op::unpool) mover.emplace(trial.description, description, output_cuts);
  result.input.reserve(to.size());
  to.for_each([&](const Point& p) {
    const auto was = origin(p, input_cuts, from);
    result.input.push_back(was ? trial.input[from.offset(*was)] : zero);
    if (!mover) return;
    result.input_indices.push_back(
        was ? mover->move(trial.input_indices[from.offset(*was)], *was, p) : kNoIndex);
  });
  return result;
}

Trial transposed(const Trial& trial) {
  Description description = trial.description;
  description.layout = description.layout == Layout::nchw ? Layout::nhwc : Layout::nchw;
  return reframe(trial, description);
}

}  // namespace poolcheck
