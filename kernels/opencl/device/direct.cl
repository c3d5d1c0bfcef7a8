// Any pooling: each work-item walks the real taps of one window.
kernel void direct(PARAMETERS) {
  if (get_global_id(0) >= job.grid.items) return;
  const Place at = locate(job.grid, get_global_id(0));
  const Window deep = window(job.z, at.z, job.exclude_padding);
  const Window down = window(job.y, at.y, job.exclude_padding);
  const Window across = window(job.x, at.x, job.exclude_padding);
  input += input_offset + plane_offset(at, job.input);

  Total totals[LANES];
  clear(totals);
  for (Index tz = deep.begin; tz < deep.end; ++tz) {
    const Index z = deep.start + tz * job.z.dilation;
    for (Index ty = down.begin; ty < down.end; ++ty) {
      const Index y = down.start + ty * job.y.dilation;
      const uint row = coordinate(&job, tz, z) * job.places_y + coordinate(&job, ty, y);
      take_row(&job, totals, input + (z * job.input.z + y * job.input.y), across,
               row * job.places_x);
    }
  }
  store(&job, output + output_offset, indices + indices_offset, at, totals,
        deep.divisor * down.divisor * across.divisor);
}
