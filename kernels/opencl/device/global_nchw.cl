// Global pooling in nchw. A team reads its plane in aligned chunks, and the ragged ends by element.
kernel void global_nchw(PARAMETERS) {
  const int team = 1 << job.team_shift, member = get_local_id(0) & (team - 1);
  const Index item = get_global_id(0) >> job.team_shift;
  const Index count = item < job.grid.items ? job.plane : 0;
  const Place at = locate(job.grid, min(item, job.grid.items - 1));
  input += input_offset + plane_offset(at, job.input);
  const Index head = unaligned_head(input, count), chunks = (count - head) / CHUNK;
  global const uint4* body = (global const uint4*)(input + head);

  Total total = no_taps();
  Chunk batch[BATCH];
  UNROLLED for (int i = 0; i < BATCH; ++i) batch[i] = chunk(&job, body, member + i * team, chunks);
  for (Index first = member; first < chunks; first += BATCH * team) {
    UNROLLED for (int i = 0; i < BATCH; ++i) {
      const uint place = head + (first + i * team) * CHUNK;
      UNROLLED for (int e = 0; e < CHUNK; ++e) {
        total = merge(total, one_tap(&job, batch[i].elements[e], place + e));
      }
      batch[i] = chunk(&job, body, first + (BATCH + i) * team, chunks);
    }
  }
  for (Index i = member; i < count - chunks * CHUNK; i += team) {
    const Index place = i < head ? i : i + chunks * CHUNK;
    total = merge(total, one_tap(&job, input[place], place));
  }
  merge_team((local Total*)scratch, &total, member, team, 1);
  if (member == 0 && count > 0) {
    store(&job, output + output_offset, indices + indices_offset, at, &total, job.plane);
  }
}
