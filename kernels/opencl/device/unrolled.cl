// Small square windows, each with a real tap. A work-item takes ROWS outputs of one column, and has
// all their loads in flight before it uses one: memory is the limit here, and only many outstanding
// loads reach it. Rows that two windows share are reduced once.

#define SPAN ((ROWS - 1) * STRIDE + WINDOW)

// In nchw the step is known, which puts it in the load instruction.
#ifdef NCHW
#define COLUMN_STEP 1
#else
#define COLUMN_STEP job.input.x
#endif

INLINE Index counted_taps(const struct Job* job, struct Axis axis, Index start) {
  if (job->exclude_padding) return min(start + WINDOW, axis.extent) - max(start, 0);
  return min(WINDOW, axis.extent + axis.pad_end - start);
}

kernel void unrolled(PARAMETERS) {
  if (get_global_id(0) >= job.grid.items) return;
  Place at = locate(job.grid, get_global_id(0));
  Place corner = at;
  corner.y = at.y * STRIDE - job.y.pad_begin;
  corner.x = at.x * STRIDE - job.x.pad_begin;
  input += input_offset + offset(corner, job.input);

  Pack packs[SPAN][WINDOW];
  bool real[SPAN][WINDOW];
  UNROLLED for (int y = 0; y < SPAN; ++y) {
    UNROLLED for (int x = 0; x < WINDOW; ++x) {
      real[y][x] = ((uint)(corner.y + y) < job.y.extent) & ((uint)(corner.x + x) < job.x.extent);
      packs[y][x] = load(&job, input + y * job.input.y, x * COLUMN_STEP, real[y][x]);
    }
  }

  Total rows[SPAN][LANES];
  UNROLLED for (int y = 0; y < SPAN; ++y) {
    clear(rows[y]);
    UNROLLED for (int x = 0; x < WINDOW; ++x) {
      take(&job, rows[y], packs[y][x], real[y][x] ? coordinate(&job, x, corner.x + x) : NO_INDEX);
    }
  }

  const Index columns = counted_taps(&job, job.x, corner.x);
  UNROLLED for (int o = 0; o < ROWS; ++o, ++at.y) {
    Total totals[LANES];
    clear(totals);
    UNROLLED for (int ty = 0; ty < WINDOW; ++ty) {
      const int y = o * STRIDE + ty;
      const uint row =
          coordinate(&job, 0, at.z) * job.places_y + coordinate(&job, ty, corner.y + y);
      EACH_LANE totals[lane] = merge_row(totals[lane], rows[y][lane], row * job.places_x);
    }
    if (o > 0 && at.y >= job.y.out) return;
    store(&job, output + output_offset, indices + indices_offset, at, totals,
          columns * counted_taps(&job, job.y, corner.y + o * STRIDE));
  }
}
