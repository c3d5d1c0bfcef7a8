// Reading and writing LANES channels at once. With more than one lane the host has checked the
// alignment, so each access is one instruction; vloadn could assume only the element's.

#if LANES == 1
typedef Element Word;
#define TO_WORD(lanes) lanes[0]
#elif defined(F32)
typedef uint4 Word;
#define TO_WORD(lanes) vload4(0, lanes)
#elif defined(F16)
typedef uint4 Word;
#define TO_WORD(lanes) as_uint4(vload8(0, lanes))
#else
typedef uint2 Word;
#define TO_WORD(lanes) as_uint2(vload8(0, lanes))
#endif

typedef union {
  Word whole;
  Element lanes[LANES];
} Pack;

// Reads nothing unless the tap is real.
INLINE Pack load(const struct Job* job, global const Element* from, Index at, bool real) {
  Pack pack;
  pack.whole = (Word)(job->neutral);
  if (real) pack.whole = *(global const Word*)(from + at);
  return pack;
}

INLINE void clear(Total totals[LANES]) { EACH_LANE totals[lane] = no_taps(); }

INLINE void take(const struct Job* job, Total totals[LANES], Pack pack, uint place) {
  EACH_LANE totals[lane] = merge(totals[lane], one_tap(job, pack.lanes[lane], place));
}

INLINE void store(const struct Job* job, global Element* output, global uint* indices, Place at,
                  const Total totals[LANES], Index divisor) {
  Element results[LANES];
  EACH_LANE results[lane] = result(job, totals[lane], divisor);
#if !defined(MAX) && !defined(QUANTIZED)  // Their results are already clamped.
  if (job->clamped) EACH_LANE results[lane] = clamped_element(job, key_of(job, results[lane]));
#endif
  *(global Word*)(output + offset(at, job->output)) = TO_WORD(results);
#ifdef INDICES
  uint found[LANES];
  EACH_LANE {
    const uint place = totals[lane].place;
    const uint index = place * (uint)job->place_step + (at.c + lane) * (uint)job->channel_step;
    found[lane] = place == NO_INDEX ? NO_INDEX : index;
  }
  indices += offset(at, job->index);
#if LANES == 1
  *indices = found[0];
#else
  UNROLLED for (int i = 0; i < LANES / 4; ++i) { ((global uint4*)indices)[i] = vload4(i, found); }
#endif
#endif
}

// Takes the real taps of one row of a window.
INLINE void take_row(const struct Job* job, Total totals[LANES], global const Element* row,
                     Window across, uint row_place) {
  for (Index tap = across.begin; tap < across.end; ++tap) {
    const Index x = across.start + tap * job->x.dilation;
    take(job, totals, load(job, row, x * job->input.x, true), row_place + coordinate(job, tap, x));
  }
}
