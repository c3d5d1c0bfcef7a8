// Windows that overlap from row to row, with no dilation that way. A work-item takes ROWS outputs
// of one column. It reduces each input row once, and merges that total into every window that holds
// the row. Both passes stay in registers, so there is no workspace and no barrier.
kernel void separable(PARAMETERS) {
  if (get_global_id(0) >= job.grid.items) return;
  Place at = locate(job.grid, get_global_id(0));
  const Window deep = window(job.z, at.z, job.exclude_padding);
  const Window across = window(job.x, at.x, job.exclude_padding);
  const Index top = at.y * job.y.stride - job.y.pad_begin;
  const Index rows = min((Index)ROWS, job.y.out - at.y);
  const Index bottom = min(top + (rows - 1) * job.y.stride + job.y.taps, job.y.extent);
  input += input_offset + plane_offset(at, job.input);

  Total totals[ROWS][LANES];
  UNROLLED for (int o = 0; o < ROWS; ++o) clear(totals[o]);
  for (Index tz = deep.begin; tz < deep.end; ++tz) {
    const Index z = deep.start + tz * job.z.dilation;
    for (Index y = max(top, (Index)0); y < bottom; ++y) {
      Total row[LANES];
      clear(row);
      take_row(&job, row, input + (z * job.input.z + y * job.input.y), across, 0);
      UNROLLED for (int o = 0; o < ROWS; ++o) {
        const Index ty = y - top - o * job.y.stride;
        if (ty < 0 || ty >= job.y.taps) continue;
        const uint place = coordinate(&job, tz, z) * job.places_y + coordinate(&job, ty, y);
        EACH_LANE totals[o][lane] = merge_row(totals[o][lane], row[lane], place * job.places_x);
      }
    }
  }
  UNROLLED for (int o = 0; o < ROWS; ++o, ++at.y) {
    if (o >= rows) continue;
    store(&job, output + output_offset, indices + indices_offset, at, totals[o],
          deep.divisor * window(job.y, at.y, job.exclude_padding).divisor * across.divisor);
  }
}
