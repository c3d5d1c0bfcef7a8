// Global pooling: a team of work-items shares a plane, and merges its totals in local memory.
// Each keeps BATCH loads in flight, by loading a whole turn of its loop ahead. Within one turn,
// compilers save registers by waiting for each load before they issue the next.

// Leaves the team's totals with member 0. Members are `distance` apart in the work-group, all of
// which must call this.
INLINE void merge_team(local Total* shared, Total totals[LANES], int member, int team,
                       int distance) {
  const int group = get_local_size(0);
  shared += get_local_id(0);
  for (int rest = team / 2; rest > 0; rest /= 2) {
    if (member >= rest && member < 2 * rest) EACH_LANE shared[lane * group] = totals[lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member < rest) {
      EACH_LANE totals[lane] = merge(totals[lane], shared[lane * group + rest * distance]);
    }
  }
}

// Sixteen aligned bytes of an nchw plane.
#define CHUNK ((int)(16 / sizeof(Element)))
typedef union {
  uint4 whole;
  Element elements[CHUNK];
} Chunk;

INLINE Chunk chunk(const struct Job* job, global const uint4* body, Index at, Index chunks) {
  Chunk loaded;
  loaded.whole = (uint4)(job->neutral);
  if (at < chunks) loaded.whole = body[at];
  return loaded;
}

// The elements that come before the first aligned chunk.
INLINE Index unaligned_head(global const Element* first, Index count) {
  return min((Index)(-(size_t)first % 16 / sizeof(Element)), count);
}
