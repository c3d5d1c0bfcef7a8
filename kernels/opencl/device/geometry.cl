// From a work-item's number to its place in a tensor, and from there to its window.

typedef struct {
  Index n, c, z, y, x;
} Place;

// Divides `*number`, and returns the remainder.
INLINE Index split(Index* number, struct Divider divider) {
  const Index whole = *number;
#ifdef WIDE
  *number = whole / divider.by;
#else
  *number = (mul_hi((uint)whole, (uint)divider.multiplier) + (uint)whole) >> divider.shift;
#endif
  return whole - *number * divider.by;
}

// The first of the LANES channels and ROWS rows that a work-item takes.
INLINE Place locate(struct Grid grid, Index item) {
  Place at;
  at.c = split(&item, grid.inner) * LANES;
  at.x = split(&item, grid.x);
  at.y = split(&item, grid.y) * ROWS;
  at.z = split(&item, grid.z);
  at.c += split(&item, grid.outer);
  at.n = item;
  return at;
}

INLINE Index plane_offset(Place at, struct Steps steps) { return at.n * steps.n + at.c * steps.c; }

INLINE Index offset(Place at, struct Steps steps) {
  return plane_offset(at, steps) + at.z * steps.z + at.y * steps.y + at.x * steps.x;
}

// One window on one axis. Taps `begin` to `end` are real, and tap t lies at start + t * dilation.
typedef struct {
  Index start, begin, end, divisor;
} Window;

// How many of a window's taps lie less than `distance` past its start.
INLINE Index taps_within(struct Axis axis, Index distance) {
  if (axis.dilation != 1 && distance > 0) distance = (distance - 1) / axis.dilation + 1;
  return clamp(distance, (Index)0, axis.taps);
}

INLINE Window window(struct Axis axis, Index o, int exclude_padding) {
  Window w;
  if (axis.adaptive) {
    w.start = (long)o * axis.extent / axis.out;
    w.begin = 0;
    w.end = w.divisor = ((long)(o + 1) * axis.extent - 1) / axis.out + 1 - w.start;
    return w;
  }
  w.start = o * axis.stride - axis.pad_begin;
  w.begin = taps_within(axis, -w.start);
  w.end = taps_within(axis, axis.extent - w.start);
  w.divisor =
      exclude_padding ? w.end - w.begin : taps_within(axis, axis.extent + axis.pad_end - w.start);
  return w;
}

// A tap's share of its place: see Job.
INLINE uint coordinate(const struct Job* job, Index tap, Index position) {
  return job->kernel_indices ? tap : position;
}
