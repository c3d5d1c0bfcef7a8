// Max unpooling, in two passes, since of several values for one place the last must stay.
// The workspace starts as zeros. Its first word reports a bad index. Then comes a word for each
// output element: 1 + the position, within its batch item, of the value that it takes.

// Moves `*o` from a window to its tap, takes that tap off `*index`, and tells whether it is real.
INLINE bool find_tap(struct Axis axis, Index* o, uint* index) {
  const Index tap = *index % (ulong)axis.taps;
  *index /= (ulong)axis.taps;
  *o = *o * axis.stride - axis.pad_begin + tap * axis.dilation;
  return *o >= 0 && *o < axis.extent;
}

INLINE Index item_size(struct Grid grid) {
  return grid.inner.by * grid.x.by * grid.y.by * grid.z.by * grid.outer.by;
}

kernel void claim(PARAMETERS) {
  if (get_global_id(0) >= job.source.items) return;
  Place at = locate(job.source, get_global_id(0));
  uint index = indices[indices_offset + offset(at, job.index)];
  if (index == NO_INDEX) return;
  workspace += workspace_offset;

  const bool valid = job.kernel_indices
                         ? find_tap(job.x, &at.x, &index) && find_tap(job.y, &at.y, &index) &&
                               find_tap(job.z, &at.z, &index) && index == 0
                         : index < (ulong)job.flat.n;
  if (!valid) {
    atomic_or(workspace, 1);
    return;
  }
  const Index target = job.kernel_indices ? offset(at, job.flat) : at.n * job.flat.n + index;
  atomic_max(workspace + 1 + target, (uint)(get_global_id(0) - at.n * item_size(job.source) + 1));
}

kernel void gather(PARAMETERS) {
  if (get_global_id(0) >= job.grid.items) return;
  const Place at = locate(job.grid, get_global_id(0));
  const uint owner = workspace[workspace_offset + 1 + get_global_id(0)];
  Element value = job.neutral;
  if (owner != 0) {
    const Place from = locate(job.source, at.n * item_size(job.source) + (owner - 1));
    value = input[input_offset + offset(from, job.input)];
  }
  output[output_offset + offset(at, job.output)] = value;
}
