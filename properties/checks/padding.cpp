// The property of what lies around and between a tensor's elements.
#include <algorithm>

#include "checks/properties.h"
#include "reference/number.h"
#include "trial/reframe.h"

namespace poolcheck {
namespace {

bool constant_stays(Probe& probe, double value, std::string_view claim) {
  Trial constant = probe.trial();
  std::ranges::fill(constant.input, reference::bits_of(probe.description().type, value));
  const auto run = probe.run(std::move(constant));
  if (run) probe.judge(*run, claim);
  return run.has_value();
}

bool padding_equals_border(Probe& probe) {
  Description d = probe.description();
  const auto axes = reference::axes_of(d);
  Cuts cuts;
  double growth = 1;
  for (std::size_t i = 2; i < d.shape.size(); ++i) {
    const std::size_t place = reference::point_axis(i, d.shape.size());
    const reference::Axis& axis = axes[place - 2];
    d.shape[i] += axis.pb + axis.pe;
    cuts[place] = {0, -axis.pb};
    growth *= static_cast<double>(d.shape[i]) / static_cast<double>(axis.n);
  }
  d.pad_begin = d.pad_end = {};
  d.auto_pad = neonpool::AutoPad::none;
  // Ceil mode may start one more window in a border than in padding.
  if (growth > 64 || reference::output_shape(d) != reference::output_shape(probe.description())) {
    return false;
  }
  const auto run = probe.run(reframe(probe.trial(), d, cuts));
  if (!run) return false;
  probe.require(same_elements(d.type, run->outputs.values, probe.base().outputs.values), *run,
                "counted padding equals a border of real zeros");
  return true;
}

bool gaps_change_nothing(Probe& probe) {
  const auto run = probe.run(repoisoned(probe.trial()));
  if (!run) return false;
  probe.require(run->outputs == probe.base().outputs, *run, "what lies in gaps changes nothing");
  return true;
}

}  // namespace

bool check_padding_exclusion(Probe& probe) {
  const Description& d = probe.description();
  const bool gaps = has_gaps(probe.trial().placement) && gaps_change_nothing(probe);
  if (d.op == Op::unpool || !has_padding(d)) return gaps;
  if (d.op == Op::max) {
    return constant_stays(probe, reference::lowest(d.type), "padding never wins a max");
  }
  if (d.exclude_padding) {
    return constant_stays(probe, 100, "a constant stays constant when padding is excluded");
  }
  return padding_equals_border(probe) || gaps;
}

}  // namespace poolcheck
