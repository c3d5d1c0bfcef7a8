// Global pooling in nhwc. Neighbouring work-items take neighbouring channels, so loads coalesce,
// and the members of a team take turns at the pixels.

INLINE Pack pixel(const struct Job* job, global const Element* plane, Index place, Index pixels) {
  return load(job, plane, min(place, pixels - 1) * job->input.x, place < pixels);
}

kernel void global_nhwc(PARAMETERS) {
  const int team = 1 << job.team_shift, teams = get_local_size(0) >> job.team_shift;
  const int member = get_local_id(0) / teams;
  const Index item = get_group_id(0) * teams + (get_local_id(0) & (teams - 1));
  const Index pixels = item < job.grid.items ? job.plane : 0;
  const Place at = locate(job.grid, min(item, job.grid.items - 1));
  input += input_offset + plane_offset(at, job.input);

  Total totals[LANES];
  clear(totals);
  Pack packs[BATCH];
  UNROLLED for (int i = 0; i < BATCH; ++i) packs[i] = pixel(&job, input, member + i * team, pixels);
  for (Index first = member; first < pixels; first += BATCH * team) {
    UNROLLED for (int i = 0; i < BATCH; ++i) {
      take(&job, totals, packs[i], first + i * team);
      packs[i] = pixel(&job, input, first + (BATCH + i) * team, pixels);
    }
  }
  merge_team((local Total*)scratch, totals, member, team, teams);
  if (member == 0 && pixels > 0) {
    store(&job, output + output_offset, indices + indices_offset, at, totals, job.plane);
  }
}
