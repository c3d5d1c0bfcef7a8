// Any pooling of an item so small that finding its boxes would cost more than their taps. The plan
// holds a script. Its loops read each tap of each window, with as many lanes as lie side by side.
#include "kernels/src/per_isa/algorithms/argmax.h"
#include "kernels/src/per_isa/algorithms/costs.h"
#include "kernels/src/per_isa/algorithms/direct.h"
#include "kernels/src/per_isa/algorithms/spilling.h"
#include "kernels/src/per_isa/algorithms/table.h"
#include "kernels/src/per_isa/loops/script.h"

namespace neonpool::detail::NEONPOOL_ISA {
namespace {

struct Plain {
  using Pattern = Taps;
  static constexpr int kFields = 2;
  static constexpr auto work = direct_work;

  template <class Call>
  static bool run(const Job& job, const Call* call, const Call* end) {
    for (; call != end; ++call) {
      Taps taps = call->pattern;
      taps.input = job.input;
      taps.output = job.output;
      call->sweep(call->walk, taps);
    }
    return true;
  }
};

struct Indexed {
  using Pattern = IndexedTaps;
  static constexpr int kFields = 4;
  /// A pointer would be kept at -O0, in a build that lacks the function.
  static auto work(const Job& job, const Box<4>& box, Int* hops) {
    return argmax_work(job, box, hops);
  }

  template <class Call>
  static bool run(const Job& job, const Call* call, const Call* end) {
    bool met_nan = false;
    for (; call != end; ++call) {
      IndexedTaps taps = call->pattern;
      taps.input = job.input;
      taps.output = job.output;
      taps.indices = job.output_indices;
      taps.met_nan = &met_nan;
      call->sweep(call->walk, taps);
    }
    return !met_nan || compute_argmax(job);
  }
};

/// The table is the calls, and then the hops of each box.
struct Length {
  Int hops = 0;
  ScriptWork work;
  bool listable = true;  ///< Whether no window has too many real taps.
};

template <class Kind>
struct Scripted {
  using Notes = Script<typename Kind::Pattern, Kind::kFields>;
  using Call = typename Notes::Call;

  /// With null for `calls`, it only measures.
  [[gnu::cold, gnu::noinline]] static Length write(const Problem& p, Call* calls, Int* hops) {
    const Strategy none{};
    const Job job{.problem = p, .strategy = none, .tile = whole_item(p).tile(0)};
    Notes script(calls);
    Length length;
    const auto add = [&](const Box<Kind::kFields>& box) {
      length.listable &= box.real_taps() <= kMostListedTaps;
      if (!length.listable) return;
      Int unkept[kMostListedTaps];
      const auto work = Kind::work(job, box, calls != nullptr ? hops + length.hops : unkept);
      script.add(work);
      length.hops += box.real_taps();
      const auto& [first, second, third] = work.nest.loops;
      const Int turns = ceil_div(work.nest.lanes.count, work.sweeps.lanes) * first.count *
                        second.count * third.count;
      Turns& sum = work.sweeps.lanes == 1 ? length.work.lone
                   : work.partial         ? length.work.part
                                          : length.work.whole;
      sum.count += turns;
      sum.taps += turns * box.real_taps();
    };
    for_each_real_box<Kind::kFields>(
        job, [&](const Box<Kind::kFields>& box) { spill_pixels<Kind::kFields>(p, box, add); });
    length.work.calls = script.calls();
    return length;
  }

  static void write_table(const Problem& p, const Strategy& strategy, Out table) {
    auto* const calls = reinterpret_cast<Call*>(table);
    write(p, calls, reinterpret_cast<Int*>(calls + strategy.calls));
  }

  static bool compute(const Job& job) {
    const auto* calls = reinterpret_cast<const Call*>(job.strategy.table);
    return Kind::run(job, calls, calls + job.strategy.calls);
  }

  static Strategy prepare(const Problem& p) {
    const Length length = write(p, nullptr, nullptr);
    return {.compute = compute,
            .tiling = uncut_item(p),
            .table_bytes = length.work.calls * Int{sizeof(Call)} + length.hops * Int{sizeof(Int)},
            .write_table = write_table,
            .calls = length.work.calls};
  }
};

template <class F>
auto with_script(const Problem& p, F f) {
  if constexpr (kBuiltIndices) {
    if (p.indices != Indices::none) return f(Scripted<Indexed>{});
  }
  return f(Scripted<Plain>{});
}

template <Layout kLayout>
[[gnu::cold]] bool supports(const Problem& p) {
  static_assert(kMostListedTaps <= kMostNumberedTaps);
  if (p.layout != kLayout || p.needs_totals || p.taps() > kByteDivisor || !is_tiny(p)) return false;
  // A script's flat indices count from 0, and so would those of a later block.
  if (p.blocks > 1 && p.indices == Indices::flat) return false;
  const Length length = with_script(p, [&](auto kind) { return kind.write(p, nullptr, nullptr); });
  return length.listable && script_pays(p, length.work);
}

[[gnu::cold]] Strategy prepare(const Problem& p) {
  return with_script(p, [&](auto kind) { return kind.prepare(p); });
}

}  // namespace

constinit const Kernel kNhwcTiny{.name = "nhwc_tiny",
                                 .ops = kReductions,
                                 .supports = supports<Layout::nhwc>,
                                 .prepare = prepare,
                                 .rigid = true};
constinit const Kernel kNchwTiny{.name = "nchw_tiny",
                                 .ops = kReductions,
                                 .supports = supports<Layout::nchw>,
                                 .prepare = prepare,
                                 .rigid = true};

}  // namespace neonpool::detail::NEONPOOL_ISA
