// The CPU library for C99, and for any language that can call C. It mirrors neonpool.h, whose
// headers say more about each field; docs/contract.md says what each result must be.
#ifndef NEONPOOL_C_H
#define NEONPOOL_C_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "neonpool/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum neonpool_status {
  NEONPOOL_OK,
  NEONPOOL_INVALID_DESCRIPTION,  ///< The description breaks the contract.
  NEONPOOL_UNSUPPORTED,          ///< The back end or kernel that was asked for cannot run it here.
  NEONPOOL_INVALID_ARGUMENT,     ///< A null pointer, a small workspace, a part that is not there.
  NEONPOOL_INVALID_INDEX,        ///< An index that names no real place.
  NEONPOOL_OUT_OF_MEMORY
} neonpool_status;

/// "ok", "invalid_description" and so on.
NEONPOOL_API const char* neonpool_status_name(neonpool_status status);

/// The message of this thread's last failed call. It names the field and the value at fault.
NEONPOOL_API const char* neonpool_last_error(void);

/// "major.minor.patch"
NEONPOOL_API const char* neonpool_version(void);

enum { NEONPOOL_MAX, NEONPOOL_AVG, NEONPOOL_L2, NEONPOOL_UNPOOL };
enum { NEONPOOL_F32, NEONPOOL_F16, NEONPOOL_U8, NEONPOOL_S8, NEONPOOL_BF16, NEONPOOL_S16 };
enum { NEONPOOL_NCHW, NEONPOOL_NHWC, NEONPOOL_NC4HW4, NEONPOOL_NC8HW8, NEONPOOL_NC16HW16 };
enum { NEONPOOL_TIES_EVEN, NEONPOOL_TIES_AWAY };
enum { NEONPOOL_NO_AUTO_PAD, NEONPOOL_SAME_UPPER, NEONPOOL_SAME_LOWER };
enum { NEONPOOL_NO_INDICES, NEONPOOL_FLAT_INDICES, NEONPOOL_KERNEL_INDICES };
enum { NEONPOOL_PYTORCH, NEONPOOL_ONNX_ROW_MAJOR, NEONPOOL_ONNX_COLUMN_MAJOR };

/// The index of a window that has no real tap.
#define NEONPOOL_NO_INDEX 0xFFFFFFFFu
/// The most numbers in a shape: N, C and three spatial extents.
#define NEONPOOL_MAX_DIMS 5

/// real = scale * (code - zero_point)
typedef struct neonpool_quantization {
  float scale;
  int32_t zero_point;
} neonpool_quantization;

/// Start from all zeros: zero and null are the defaults. No call keeps any of these pointers.
typedef struct neonpool_description {
  int32_t op, type, layout;
  int32_t spatial_axes;  ///< 1 to 3.
  /// The input's N, C and spatial extents, in that order for every layout.
  const int64_t* shape;

  /// One number for each spatial axis. The stride defaults to the kernel.
  const int64_t *kernel, *stride, *dilation, *pad_begin, *pad_end;
  bool ceil_mode;
  int32_t auto_pad;
  bool global;
  const int64_t* adaptive;  ///< The output's spatial extents.

  bool exclude_padding;
  /// A float max of -inf becomes the lowest finite value: `use_inf_as_limit` is false.
  bool finite_limit;
  int32_t indices;

  /// The input's defaults to {1, 0}, and the output's to the input's.
  const neonpool_quantization *input_quant, *output_quant;
  const float *output_min, *output_max;

  const int64_t* output_shape;  ///< For unpooling.
  /// For views with gaps: distances in elements, in the order of `shape`.
  const int64_t *input_strides, *output_strides, *index_strides;

  /// An `f16` average may sum in FP16: `fp_mixed_precision` is false.
  bool fp16_sums;
  int32_t ties;
  int64_t divisor;  ///< If not 0, replaces the divisor of every window of an average or L2.
} neonpool_description;

typedef struct neonpool_tensors {
  const void* input;
  void* output;
  uint32_t* output_indices;       ///< Written by max pooling with indices.
  const uint32_t* input_indices;  ///< Read by unpooling.
} neonpool_tensors;

/// Immutable. Many threads may run one plan at once, each with its own workspace.
typedef struct neonpool_plan neonpool_plan;

/// Your own threads: must call `task(context, i)` once for each i below `count`, in any order or
/// all at once, and return when all have.
typedef void neonpool_spread(void* pool, int count, void (*task)(void* context, int i),
                             void* context);

// The description and the tensors can gain fields at their ends, so the library is told how large
// the caller's are. Fields that the caller lacks are zero. Fields that the library lacks must be
// zero, or the call is NEONPOOL_UNSUPPORTED. C code calls the functions further down, which pass
// the sizes; a binding for another language calls these.
NEONPOOL_API neonpool_status neonpool_output_shape_sized(size_t description_size,
                                                         const neonpool_description* description,
                                                         int64_t* shape);
NEONPOOL_API neonpool_status neonpool_plan_create_sized(size_t description_size,
                                                        const neonpool_description* description,
                                                        const char* choice, neonpool_plan** plan);
NEONPOOL_API neonpool_status neonpool_run_sized(size_t tensors_size, const neonpool_plan* plan,
                                                const neonpool_tensors* tensors, void* workspace,
                                                size_t workspace_size);
NEONPOOL_API neonpool_status neonpool_run_part_sized(size_t tensors_size, const neonpool_plan* plan,
                                                     const neonpool_tensors* tensors, int part,
                                                     int parts, void* workspace,
                                                     size_t workspace_size);
NEONPOOL_API neonpool_status neonpool_run_parallel_sized(size_t tensors_size,
                                                         const neonpool_plan* plan,
                                                         const neonpool_tensors* tensors,
                                                         int threads, void* workspace,
                                                         size_t workspace_size);
NEONPOOL_API neonpool_status neonpool_run_on_sized(size_t tensors_size, const neonpool_plan* plan,
                                                   neonpool_spread* spread, void* pool,
                                                   const neonpool_tensors* tensors, int threads,
                                                   void* workspace, size_t workspace_size);
NEONPOOL_API neonpool_status neonpool_kernel_to_flat_sized(size_t description_size,
                                                           const neonpool_description* pooling,
                                                           const uint32_t* from, uint32_t* to,
                                                           size_t count);
NEONPOOL_API neonpool_status neonpool_flat_to_kernel_sized(size_t description_size,
                                                           const neonpool_description* pooling,
                                                           const uint32_t* from, uint32_t* to,
                                                           size_t count);
NEONPOOL_API neonpool_status neonpool_flat_to_foreign_sized(size_t description_size,
                                                            const neonpool_description* pooling,
                                                            int32_t kind, const uint32_t* from,
                                                            int64_t* to, size_t count);
NEONPOOL_API neonpool_status neonpool_foreign_to_flat_sized(size_t description_size,
                                                            const neonpool_description* pooling,
                                                            int32_t kind, const int64_t* from,
                                                            uint32_t* to, size_t count);

#ifndef NEONPOOL_C_NO_INLINE  // The library defines it to export these names for older programs.

/// Checks the description, and writes the output's 2 + `spatial_axes` extents.
static inline neonpool_status neonpool_output_shape(const neonpool_description* description,
                                                    int64_t* shape) {
  return neonpool_output_shape_sized(sizeof(neonpool_description), description, shape);
}

/// `choice` is null for the fastest kernel, or the name of a back end or of a kernel.
/// On failure `*plan` is null.
static inline neonpool_status neonpool_plan_create(const neonpool_description* description,
                                                   const char* choice, neonpool_plan** plan) {
  return neonpool_plan_create_sized(sizeof(neonpool_description), description, choice, plan);
}

/// Runs on the calling thread. The workspace may have any alignment. Only a run that needs one and
/// is given a size of 0 allocates.
static inline neonpool_status neonpool_run(const neonpool_plan* plan,
                                           const neonpool_tensors* tensors, void* workspace,
                                           size_t workspace_size) {
  return neonpool_run_sized(sizeof(neonpool_tensors), plan, tensors, workspace, workspace_size);
}
/// For your own thread pool: parts 0 to `parts` - 1, in any order or all at once, equal one run.
static inline neonpool_status neonpool_run_part(const neonpool_plan* plan,
                                                const neonpool_tensors* tensors, int part,
                                                int parts, void* workspace, size_t workspace_size) {
  return neonpool_run_part_sized(sizeof(neonpool_tensors), plan, tensors, part, parts, workspace,
                                 workspace_size);
}
/// Runs on OpenMP, or on the calling thread in a build without it.
static inline neonpool_status neonpool_run_parallel(const neonpool_plan* plan,
                                                    const neonpool_tensors* tensors, int threads,
                                                    void* workspace, size_t workspace_size) {
  return neonpool_run_parallel_sized(sizeof(neonpool_tensors), plan, tensors, threads, workspace,
                                     workspace_size);
}
/// The same on your own pool, which is passed to `spread`.
static inline neonpool_status neonpool_run_on(const neonpool_plan* plan, neonpool_spread* spread,
                                              void* pool, const neonpool_tensors* tensors,
                                              int threads, void* workspace, size_t workspace_size) {
  return neonpool_run_on_sized(sizeof(neonpool_tensors), plan, spread, pool, tensors, threads,
                               workspace, workspace_size);
}

/// Each converts the `count` dense indices of a max pooling's output. See indices.h.
static inline neonpool_status neonpool_kernel_to_flat(const neonpool_description* pooling,
                                                      const uint32_t* from, uint32_t* to,
                                                      size_t count) {
  return neonpool_kernel_to_flat_sized(sizeof(neonpool_description), pooling, from, to, count);
}
static inline neonpool_status neonpool_flat_to_kernel(const neonpool_description* pooling,
                                                      const uint32_t* from, uint32_t* to,
                                                      size_t count) {
  return neonpool_flat_to_kernel_sized(sizeof(neonpool_description), pooling, from, to, count);
}
static inline neonpool_status neonpool_flat_to_foreign(const neonpool_description* pooling,
                                                       int32_t kind, const uint32_t* from,
                                                       int64_t* to, size_t count) {
  return neonpool_flat_to_foreign_sized(sizeof(neonpool_description), pooling, kind, from, to,
                                        count);
}
static inline neonpool_status neonpool_foreign_to_flat(const neonpool_description* pooling,
                                                       int32_t kind, const int64_t* from,
                                                       uint32_t* to, size_t count) {
  return neonpool_foreign_to_flat_sized(sizeof(neonpool_description), pooling, kind, from, to,
                                        count);
}

#endif

/// The kernel table, in the order in which a plan tries it. Past its end: null, and false.
/// If there is no memory to list it, it is empty, and `neonpool_last_error` says so.
NEONPOOL_API size_t neonpool_kernel_count(void);
NEONPOOL_API const char* neonpool_kernel_name(size_t kernel);
NEONPOOL_API bool neonpool_kernel_available(size_t kernel);

/// Accepts null.
NEONPOOL_API void neonpool_plan_destroy(neonpool_plan* plan);

/// For a null plan these give null and 0.
NEONPOOL_API const char* neonpool_plan_kernel(const neonpool_plan* plan);
NEONPOOL_API size_t neonpool_plan_workspace_size(const neonpool_plan* plan, int threads);
/// The most parts that all get work, and the most threads of `neonpool_run_parallel` or
/// `neonpool_run_on`.
NEONPOOL_API int neonpool_plan_useful_parts(const neonpool_plan* plan);
NEONPOOL_API int neonpool_plan_useful_threads(const neonpool_plan* plan);

#ifdef __cplusplus
}
#endif

#endif  // NEONPOOL_C_H
