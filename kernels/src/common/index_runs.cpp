#include "kernels/src/common/index_runs.h"

#include <algorithm>
#include <bit>

namespace neonpool::detail {
namespace {

/// For the rows that `run` starts. It goes along the channels of a pixel, or else along the width.
template <class F>
void for_each_series(const Problem& p, bool windows, Run run, F visit) {
  const Axis& width = p.axes[2];
  for (Int x = 0; x < width.out;) {
    const Series series = windows ? width.series(x, width.out) : Series{.length = width.out};
    run.windows[2] = series.window;
    run.whole = run.windows[0].count * run.windows[1].count * series.window.count == p.taps();
    (p.layout == Layout::nchw ? run.length : run.repeats) = series.length;
    visit(run);
    x += series.length;
    run.first += series.length * p.output.spatial[2];
  }
}

/// Calls `visit(run)` for runs that together hold all outputs.
template <class F>
void for_each_run(const Problem& p, bool windows, F visit) {
  const auto& [depth, height, width] = p.axes;
  const bool planes = p.layout == Layout::nchw;
  const Int pixel = p.output.spatial[2], row = width.out * pixel;
  Run run{.channel_step = planes ? 0U : 1U,
          .column_step = planes ? static_cast<Word>(width.stride) : 0,
          .repeats = 1,
          .pitch = planes ? row : pixel,
          .next_row = planes ? height.stride : 0,
          .next_column = planes ? 0 : width.stride};
  for (; run.item < p.batch; ++run.item) {
    for (Int c = 0; c < p.channels; c += pixel) {
      run.channel = static_cast<Word>(c);
      run.length = std::min(pixel, p.channels - c);
      if (!windows && planes) {
        run.length = depth.out * height.out * row;
        visit(run);
        run.first += run.length;
        continue;
      }
      for (Int z = 0; z < depth.out; ++z) {
        run.windows[0] = depth.series(z, z + 1).window;
        for (Int y = 0; y < height.out; y += run.repeats) {
          const Series rows = height.series(y, planes ? height.out : y + 1);
          run.windows[1] = rows.window;
          run.repeats = rows.length;
          for_each_series(p, windows, run, visit);
          run.first += rows.length * row;
        }
      }
    }
  }
}

/// For a run that fails its check.
[[gnu::cold]] Int first_wrong(Run run, const RunConverter& converter) {
  const auto starts_right = [&](Int length) {
    Run start = run;
    start.length = length;
    start.repeats = 1;
    return converter.check(start);
  };
  while (starts_right(run.length)) run.advance();
  Int right = 0;
  for (Int step = std::bit_floor<std::uint64_t>(run.length); step > 0; step /= 2) {
    if (right + step < run.length && starts_right(right + step)) right += step;
  }
  return run.first + right;
}

}  // namespace

std::optional<Int> convert_runs(const Problem& p, bool windows, const RunConverter& converter) {
  std::optional<Int> wrong;
  for_each_run(p, windows, [&](const Run& run) {
    const Int earliest = wrong.value_or(INT64_MAX);
    if (run.first < earliest && !converter.check(run))
      wrong = std::min(earliest, first_wrong(run, converter));
  });
  if (!wrong) for_each_run(p, windows, [&](const Run& run) { converter.write(run); });
  return wrong;
}

}  // namespace neonpool::detail
