// Max with indices over windows of long lines, with channels first or with a few last: lanes run
// along the taps. One pass finds each lane's maximum and its line, and only that line is read
// again.
#include "kernels/src/per_isa/algorithms/argmax.h"
#include "kernels/src/per_isa/algorithms/costs.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/dispatch.h"
#include "kernels/src/per_isa/loops/labels.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// The taps of a box's windows. A line is some whole vectors, and a last one that may have lanes to
/// spare.
struct Lines {
  /// Of a pixel, and the bytes from one vector to the next: whole pixels, so that each lane keeps
  /// its channel.
  Int channels, step;
  In whole_before;  ///< A whole vector may be read from anywhere below this.
  Int vectors = 0, last_bytes = 0, label_step = 0;
  Loop<4> rows, planes;
};

template <Type kType>
class Search {
  using R = Max<kType>;
  using T = typename R::T;
  using S = Signed<sizeof(T)>;
  using Best = Vecs<typename R::A, 1>;
  /// The number of a line, which stops at its largest value.
  using Number = Unsigned<sizeof(T)>;

 public:
  /// Windows of one channel. The copy of the lines stays in registers, and its step is a constant.
  NEONPOOL_FLATTEN static void pool_planes(const Job& job, const Lines& given, Offsets<4> at,
                                           const Loop<4>& windows) {
    Lines lines = given;
    lines.channels = 1;
    lines.step = kVectorBytes;
    for (Int i = windows.count; i > 0; --i, at = at + windows.step)
      Search(lines, job.input + at[kLarge]).write(job, at, splat<S>(-1), given);
  }

  /// One window of several.
  NEONPOOL_FLATTEN static void pool_pixel(const Job& job, const Lines& lines, Offsets<4> at,
                                          const Loop<4>& channels) {
    const Search self(lines, job.input + at[kLarge]);
    // Each lane's number modulo the channels, by long division.
    auto channel_of = iota<Number>();
    for (Int part = channels.count * kLanes<T> / 4; part >= channels.count; part /= 2)
      channel_of = min(channel_of, channel_of - splat<Number>(part));
    for (Int c = 0; c < channels.count; ++c, at = at + channels.step)
      self.write(job, at, same_bits(channel_of, splat<Number>(c)), lines);
  }

 private:
  NEONPOOL_INLINE Search(const Lines& lines, In window)
      : lines_(lines),
        window_(window),
        last_lanes_(as<S>(greater(splat<s8>(lines.last_bytes), iota<s8>()))) {
    scan();
  }

  NEONPOOL_INLINE static Best lowest() { return R::lift(splat<T>(R::neutral())); }

  NEONPOOL_INLINE Vecs<T, 4> block_at(In from) const {
    return make<T, 4>([&](int i) { return load_each<T, 1>(from, i * lines_.step).v[0]; });
  }

  NEONPOOL_INLINE Vecs<T, 1> last_at(In from) const {
    Vecs<T, 1> x;
    if (from < lines_.whole_before) [[likely]] {
      x = load<T, 1>(from);
    } else {
      x = load_up_to<T, 1>(from, lines_.last_bytes / sizeof(T));
    }
    return select(last_lanes_, x, splat<T>(R::neutral()));
  }

  NEONPOOL_INLINE void scan() {
    Vecs<Number, 1> number{};
    const Int vectors = lines_.vectors, step = lines_.step;
    In plane = window_, row = plane;
    for (Int z = lines_.planes.count, y = lines_.rows.count; true;
         row += lines_.rows.step[kLarge]) {
      if (y-- == 0) {
        if (--z == 0) return;
        row = plane += lines_.planes.step[kLarge];
        y = lines_.rows.count - 1;
      }
      Best best = R::lift(last_at(row + vectors * step));
      const auto take = [&](auto x) { best = R::merge(best, collapse<R>(R::lift(x))); };
      In from = row;
      for (Int i = vectors >> 2; i != 0; --i, from += 4 * step) take(block_at(from));
      if ((vectors & 1) != 0) take(load<T, 1>(std::exchange(from, from + step)));
      if ((vectors & 2) != 0) take(join(load<T, 1>(from), load<T, 1>(from + step)));
      best = R::merge(best_, best);
      line_ = select(same_bits(std::exchange(best_, best), best), line_, number);
      Vecs<Number, 1> next = number + splat<Number>(1);
      number = sizeof(T) < 4 ? max(number, next) : next;
    }
  }

  /// Writes the winner of the channel that has these lanes.
  NEONPOOL_INLINE void write(const Job& job, Offsets<4> at, Mask<T, 1> own,
                             const Lines& given) const {
    Best best = merge_lanes<R>(select(own, best_, lowest()));
    Vecs<T, 1> value = R::finish(best);
    Int label = -1;
    if (R::is_nan(value).v[0][0] == 0) [[likely]] {
      label = find(first_line(same_bits(best_, best) & own),
                   [&](auto x) { return same_bits(x, value) & own; });
    }
    if (!is_quantized(kType) && label < 0) label = find_unusual(given, window_, value, own);
    store_one(job.output + at[kSmall], value);
    store_one(job.output_indices + at[kIndex], splat<u32>(at[kLabel] + label));
  }

  NEONPOOL_INLINE Int first_line(Mask<T, 1> leaders) const {
    if (lines_.rows.count * lines_.planes.count == 1) return 0;
    auto line = select(leaders, line_, splat<Number>(std::numeric_limits<Number>::max()));
    NEONPOOL_UNROLL
    for (int n = 1; n < kLanes<T>; n *= 2)
      line = min(alternate<0>(join(line, line)), alternate<1>(join(line, line)));
    return line.v[0][0];
  }

  /// The bits of a NaN may change on the way. So, under flush to zero, the maximum of subnormals is
  /// a zero that no tap need have.
  [[gnu::noinline]] NEONPOOL_FLATTEN static Int find_unusual(const Lines& lines, In window,
                                                             Vecs<T, 1> value, Mask<T, 1> own) {
    const bool nan = R::is_nan(value).v[0][0] != 0;
    return Search(lines, window).find(0, [&](auto x) {
      return (nan ? R::is_nan(x) : same_bits(as<S>(x) & splat<S>(R::kInfinityBits), splat<S>(0))) &
             own;
    });
  }

  /// The label of the first tap that `matches` from a line on, or -1.
  template <class F>
  NEONPOOL_INLINE Int find(Int line, F matches) const {
    const Int rows = lines_.rows.count, vectors = lines_.vectors, step = lines_.step;
    for (; line < rows * lines_.planes.count; ++line) {
      const Int z = line < rows ? 0 : line / rows, y = line - z * rows;
      const auto offset = [&](int field) {
        return lines_.planes.step.at[field] * z + lines_.rows.step.at[field] * y;
      };
      const In first = window_ + offset(kLarge), last = first + vectors * step;
      In at = first;
      while (last - at >= 4 * step && !any_bit(matches(block_at(at)))) at += 4 * step;
      for (; at <= last; at += step) {
        auto found = matches(at < last ? load<T, 1>(at) : last_at(at));
        if (!any_bit(found)) continue;
        Int tap = (at - first) / sizeof(T) + first_lane(found);
        if (lines_.channels > 1) [[unlikely]]
          tap /= lines_.channels;
        return offset(kLabel) + tap * lines_.label_step;
      }
    }
    return -1;
  }

  const Lines& lines_;
  In window_;
  Mask<T, 1> last_lanes_;
  /// For each lane: its maximum, and the line that last raised it.
  Best best_ = lowest();
  Vecs<Number, 1> line_{};
};

void set_lines(const Loop<4> (&taps)[3], Int pixel_bytes, Lines& lines) {
  Loop<4> line = taps[2];
  Loop<4>&rows = lines.rows = taps[1], &planes = lines.planes = taps[0];
  if (line.count > 1 && line.absorb(rows)) line.absorb(planes);
  const Int pieces = line.count * pixel_bytes / kTuning.lines_piece_bytes;
  if (pieces > 1 && rows.count * planes.count == 1) {  // They overlap by the remainder.
    rows.count = min(pieces, kTuning.lines_most_pieces);
    const Int apart = line.count / rows.count;
    rows.step = line.step * apart;
    line.count -= (rows.count - 1) * apart;
  }
  const Int bytes = line.count * pixel_bytes;
  lines.vectors = lines.step == kVectorBytes ? (bytes - 1) / kVectorBytes
                                             : ceil_div(max(bytes - kVectorBytes, 0), lines.step);
  lines.last_bytes = bytes - lines.vectors * lines.step;
  lines.label_step = line.step[kLabel];
}

bool pool_boxes(const Job& job) {
  const Problem& p = job.problem;
  const Int size = p.element_bytes, channels = pixel_elements(p), pixel = channels * size;
  const auto pool = with_type(p.type, [&]<Type kType>() {
    return channels > 1 ? &Search<kType>::pool_pixel : &Search<kType>::pool_planes;
  });
  Lines lines{.channels = channels,
              .step = kVectorBytes / pixel * pixel,
              .whole_before = job.input + readable_bytes(p)};
  const auto pool_box = [&](const Box<4>& box) {
    set_lines(box.taps, pixel, lines);
    if (box.outputs[0].count * box.outputs[1].count * box.outputs[2].count == 1)
      return pool(job, lines, box.origin, box.channels);
    Nest<4> nest = channels > 1 ? along_channels(box) : along_longest(box);
    const Loop<4> lanes = std::exchange(nest.lanes, {});
    for_each_output(nest, [&](Offsets<4> at) { pool(job, lines, at, lanes); });
  };
  for_each_real_box<4>(job, [&](const Box<4>& box) {
    if (p.indices == Indices::flat) return pool_box(box);
    Box<4> labelled = box;
    label_taps(p, labelled);
    pool_box(labelled);
  });
  return true;
}

bool compute(const Job& job) { return pool_indexed_slabs(job, pool_boxes); }

[[gnu::cold]] bool supports(const Problem& p) {
  if (p.indices == Indices::none) return false;
  if (p.layout == Layout::nchw && has_long_lines(p)) return true;
  const bool follow =
      p.layout == Layout::nchw || (p.channels < lanes_of(p) && p.input.spatial[2] == p.channels);
  return follow && p.axes[2].dilation == 1 && is_cheapest(p, kArgmaxLines);
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  return {.compute = compute,
          .tiling = default_tiling(p, pixel_elements(p)),
          .slabs = indexed_slabs(p)};
}

}  // namespace

constinit const Kernel kArgmaxLines{
    .name = "argmax_lines", .ops = {Op::max}, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
