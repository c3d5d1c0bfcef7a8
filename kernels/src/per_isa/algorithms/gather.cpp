// Any pooling of small planes, whose boxes and short rows would cost more than their taps. The plan
// lists where each tap of each output lies. A call makes partials of the input as the ladder does,
// copies them by that list into a row for each tap, and merges the rows in whole vectors.
#include "kernels/src/per_isa/algorithms/costs.h"
#include "kernels/src/per_isa/algorithms/ladder_ends.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/labels.h"
#include "kernels/src/per_isa/loops/partials.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

/// The most elements that a tile reads, and the most taps of all its windows together.
constexpr Int kMostEntries = 4096;
static_assert(kMostEntries <= kFloatSumTaps && kMostEntries <= UINT16_MAX);
/// The most that a step reads or writes past the end of a buffer.
constexpr Int kSlack = 8 * kVectorBytes;

/// One tap of one window. Padding is the place after the input.
struct Entry {
  u16 place, label;
};

/// A tile is some slices: planes, or with channels last the items along an idle depth.
struct Slices {
  Int count;
  Int inputs, outputs;  ///< The elements of one.
  Int label_step;
};

Slices slices_of(const Problem& p) {
  const bool nchw = p.layout == Layout::nchw;
  const Int count = nchw ? p.channels : first_axis(p) > 0 ? p.axes[0].out : 1;
  const auto elements = [&](Int Axis::* extent) { return p.channels * pixels(p, extent) / count; };
  return {.count = count,
          .inputs = elements(&Axis::extent),
          .outputs = elements(&Axis::out),
          .label_step = p.indices != Indices::flat ? 0
                        : nchw                     ? p.flat.c
                                                   : p.flat.spatial[0]};
}

/// The table is the hops between the rows, a divisor for each output, and the entries. It is made
/// for the longest tile, which has so many `inputs` and `outputs`.
struct Loops {
  const LadderSteps* steps;
  Slices slices;
  Int inputs, outputs, taps;
  Ends ends;

  Int words_at() const { return taps * sizeof(Int); }
  Int entries_at() const { return words_at() + 4 * outputs + kBlockOfWords; }
  /// In whole turns of `copy_entries`.
  Int entries() const { return ceil_div(outputs * taps, 4) * 4; }
  Int buffer_bytes(Int partials) const { return partials * steps->partial_bytes + kSlack; }
};

template <class Partial, bool kLabelled>
NEONPOOL_FLATTEN void copy_entries(In partials, const Entry* entries, Int count, Out to) {
  for (; count != 0; count -= 4, entries += 4, to += 4 * sizeof(Partial)) {
    Partial four[4];
    NEONPOOL_UNROLL
    for (int i = 0; i < 4; ++i) {
      std::memcpy(&four[i], partials + entries[i].place * sizeof(Partial), sizeof(Partial));
      if constexpr (kLabelled) four[i] -= entries[i].label;
    }
    NEONPOOL_UNROLL
    for (int i = 0; i < 4; ++i) std::memcpy(to + i * sizeof(Partial), &four[i], sizeof(Partial));
  }
}

auto copier_for(const Problem& p, Int partial_bytes) {
  if (kBuiltIndices && p.indices != Indices::none)
    return partial_bytes == 4 ? copy_entries<u32, true> : copy_entries<u64, true>;
  if (partial_bytes <= 2)
    return partial_bytes == 1 ? copy_entries<u8, false> : copy_entries<u16, false>;
  return partial_bytes == 4 ? copy_entries<u32, false> : copy_entries<u64, false>;
}

/// One line of lanes, each so many bytes or labels after the last.
void cover_line(const Sweeps<Ends, 4>& sweeps, const Ends& ends, Int label, const Loop<4>& lanes) {
  const Int vectors = lanes.count / sweeps.lanes;
  Walk<4> walk{.origin = {{0, 0, 0, label}},
               .inner = {.count = max(vectors, 1), .step = lanes.step * sweeps.lanes},
               .lanes = min(lanes.count, sweeps.lanes)};
  sweeps.single(walk, ends);
  if (vectors == 0 || vectors * sweeps.lanes == lanes.count) return;
  walk.origin = walk.origin + lanes.step * (lanes.count - sweeps.lanes);
  walk.inner.count = 1;
  sweeps.single(walk, ends);
}

bool compute(const Job& job) {
  const Problem& p = job.problem;
  const auto& loops = job.strategy.loops_as<Loops>();
  const LadderSteps& steps = *loops.steps;
  const Slices& slices = loops.slices;
  const In table = job.strategy.table;
  const Range range = p.layout == Layout::nchw ? job.tile.channels
                      : slices.count > 1       ? job.tile.spatial[0]
                                               : Range{0, 1};
  const Int size = p.element_bytes, partial = steps.partial_bytes;
  const Int inputs = range.size() * slices.inputs, outputs = range.size() * slices.outputs;
  const Out partials = job.workspace, rows = partials + loops.buffer_bytes(loops.inputs),
            results = rows + loops.buffer_bytes(loops.entries());

  Ends ends = loops.ends;
  ends.from = job.input + range.begin * slices.inputs * size;
  ends.to = partials;
  cover_line(steps.lift, ends, job.first_label + range.begin * slices.label_step,
             {.count = inputs, .step = {{size, partial, 0, 0}}});
  steps.fill_neutral(partials + inputs * partial, (loops.inputs - inputs + 1) * partial);
  copier_for(p, partial)(partials, reinterpret_cast<const Entry*>(table + loops.entries_at()),
                         loops.entries(), rows);

  const bool few = outputs * partial <= kVectorBytes;
  const Int step = (few ? 1 : steps.merge->block) * kVectorBytes;
  (few ? steps.merge->single : steps.merge->blocks)(
      {.inner = {.count = ceil_div(outputs * partial, step), .step = in_out(step, step)}},
      {.input = rows,
       .output = results,
       .count = loops.taps,
       .hops = reinterpret_cast<const Int*>(table)});

  const Int first = range.begin * slices.outputs;
  ends.from = results;
  ends.to = job.output + first * size;
  ends.words = table + loops.words_at();
  if (p.indices != Indices::none) ends.indices = job.output_indices + first * 4;
  cover_line(steps.finish, ends, 0, {.count = outputs, .step = {{partial, size, 4, 4}}});
  return true;
}

template <int K = kBuiltIndices ? 4 : 2>
[[gnu::cold]] void write_table(const Problem& p, const Strategy& strategy, Out table) {
  const auto& loops = strategy.loops_as<Loops>();
  auto* const words = reinterpret_cast<s32*>(table + loops.words_at());
  auto* const entries = reinterpret_cast<Entry*>(table + loops.entries_at());
  for (Int t = 0; t < loops.taps; ++t)
    reinterpret_cast<Int*>(table)[t] = loops.outputs * loops.steps->partial_bytes;
  for (Int i = 0; i < loops.entries(); ++i) entries[i].place = static_cast<u16>(loops.inputs);

  Job job{.problem = p, .strategy = strategy, .tile = whole_item(p).tile(0)};
  if (loops.slices.count > 1) {
    (p.layout == Layout::nchw ? job.tile.channels : job.tile.spatial[0]).end =
        loops.inputs / loops.slices.inputs;
  }
  const int shift = std::countr_zero<u64>(p.element_bytes);
  for_each_real_box<K>(job, [&](Box<K> box) {
    if constexpr (K > kLabel) label_taps(p, box);
    const Int divisor = p.op == Op::max ? 0 : p.divisor != 0 ? p.divisor : box.divisor();
    for_each_output(along_channels(box), [&](Offsets<K> at) {
      Int next = at[kSmall] >> shift;
      words[next] = static_cast<s32>(divisor);
      const Nest<K> taps{.origin = at, .lanes = box.taps[2], .loops = {box.taps[1], box.taps[0]}};
      for_each_output(taps, [&](Offsets<K> tap) {
        Entry& entry = entries[std::exchange(next, next + loops.outputs)];
        entry.place = static_cast<u16>(tap[kLarge] >> shift);
        if constexpr (K > kLabel) entry.label = static_cast<u16>(tap[kLabel]);
      });
    });
  });
}

/// Whether the tensor of one batch item has no gaps.
bool is_dense(const Problem& p, const Strides& strides, Int Axis::* extent) {
  return is_gapless(p, strides, extent, pixel_elements(p)) &&
         (p.layout == Layout::nhwc || p.channels == 1 || strides.c == pixels(p, extent));
}

[[gnu::cold]] bool supports(const Problem& p) {
  if (p.needs_totals || p.taps() > kMostEntries) return false;
  const Slices slices = slices_of(p);
  return slices.inputs <= kMostEntries && slices.outputs <= kMostEntries / most_real_taps(p) &&
         is_dense(p, p.input, &Axis::extent) && is_dense(p, p.output, &Axis::out) &&
         (p.indices == Indices::none || is_dense(p, p.index, &Axis::out)) &&
         (p.indices != Indices::flat || p.flat.n < (Int{1} << label_bits(p.element_bytes)) - 1) &&
         gathering_pays(p);
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  const Slices slices = slices_of(p);
  Tiling tiling = uncut_item(p);
  Int longest = 1;
  if (slices.count > 1) {
    Cut& cut = p.layout == Layout::nchw ? tiling.channels : tiling.spatial[0];
    cut.granule = 1;
    cut.limit(buffer_budget(p, kMostEntries) /
              max(slices.inputs, slices.outputs * most_real_taps(p)));
    longest = cut.longest();
  }
  const Loops loops{.steps = &ladder_steps(p),
                    .slices = slices,
                    .inputs = longest * slices.inputs,
                    .outputs = longest * slices.outputs,
                    .taps = most_real_taps(p),
                    .ends = {.scaling = scaling(p, p.taps(), p.taps())}};
  Strategy strategy{.compute = compute,
                    .tiling = tiling,
                    .workspace = loops.buffer_bytes(loops.inputs) +
                                 loops.buffer_bytes(loops.entries()) +
                                 loops.buffer_bytes(loops.outputs),
                    .table_bytes = loops.entries_at() + loops.entries() * Int{sizeof(Entry)},
                    .write_table = write_table<>};
  strategy.keep_loops(loops);
  return strategy;
}

}  // namespace

constinit const Kernel kGather{
    .name = "gather", .ops = kReductions, .supports = supports, .prepare = prepare};

}  // namespace neonpool::detail::NEONPOOL_ISA
