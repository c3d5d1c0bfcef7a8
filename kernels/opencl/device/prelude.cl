// The types that the build options choose. A program is built for one kind of work, never for one
// size, so that few are ever needed:
//   F32, F16 or QUANTIZED    the elements
//   MAX, AVG, L2 or UNPOOL   the operation, and INDICES if max writes them
//   LANES                    the neighbouring nhwc channels that one work-item takes
//   ROWS                     the output rows that one work-item takes
//   WINDOW, STRIDE, NCHW     for the kernel that unrolls its window
//   BATCH                    the loads that a global kernel keeps in flight
//   WIDE                     64-bit sizes

#ifdef WIDE
typedef long Index;
#else
typedef int Index;
#endif

#if defined(F32)
typedef uint Element;
#elif defined(F16)
typedef ushort Element;
#else
typedef uchar Element;
#endif

#define NO_INDEX 0xFFFFFFFFu
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define EACH_LANE UNROLLED for (int lane = 0; lane < LANES; ++lane)

// Every kernel takes these. `scratch` is the work-group's local memory.
#define PARAMETERS                                                                \
  const struct Job job, global const Element *restrict input, ulong input_offset, \
      global Element *restrict output, ulong output_offset, global uint *indices, \
      ulong indices_offset, global uint *workspace, ulong workspace_offset, local uint4 *scratch
