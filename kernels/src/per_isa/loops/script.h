// Scripts: the calls of inner loops that cover a whole item, written down while planning. A run
// then only makes those calls, and spends nothing on boxes, scalings or lists of taps.
#pragma once

#include "kernels/src/per_isa/loops/cover.h"

namespace neonpool::detail::NEONPOOL_ISA {

template <class Pattern, int K>
class Script {
  using Loops = Sweeps<Pattern, K>;

 public:
  /// The pattern lacks its tensors.
  struct Call {
    typename Loops::Sweep sweep;
    Walk<K> walk;
    Pattern pattern;
  };

  /// Without room for the calls, it only counts them.
  explicit Script(Call* room) : room_(room) {}

  Int calls() const { return calls_; }

  /// Notes what `cover_any` would call.
  void add(const Work<Pattern, K>& work) {
    const Loops noting{.lanes = work.sweeps.lanes,
                       .block = work.sweeps.block,
                       .blocks = note<&Loops::blocks>,
                       .single = note<&Loops::single>,
                       .spread = work.sweeps.spread != nullptr ? note<&Loops::spread> : nullptr};
    const Noted noted{work.pattern, &work.sweeps, this};
    cover_any<Pattern>(noting, noted, work.nest);
  }

 private:
  struct Noted : Pattern {
    const Loops* sweeps;
    Script* script;
  };

  template <typename Loops::Sweep Loops::* kSweep>
  static void note(const Walk<K>& walk, const Pattern& pattern) {
    const auto& noted = static_cast<const Noted&>(pattern);
    noted.script->add({.sweep = noted.sweeps->*kSweep, .walk = walk, .pattern = pattern});
  }

  [[gnu::noinline]] void add(const Call& call) {
    if (room_ != nullptr) room_[calls_] = call;
    ++calls_;
  }

  Call* room_;
  Int calls_ = 0;
};

}  // namespace neonpool::detail::NEONPOOL_ISA
