/* Runs any op in one call, on raw addresses and borrowed shapes, with no handles. Compiles as C11.
 *
 * Functions that return int give 0 on success. After a failure, nd4j_last_error has the cause, the outputs are
 * untouched, and the next call works. Any thread may call any function. */
#ifndef ND4J_C_API_H
#define ND4J_C_API_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "nd4j/export.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { ND4J_MAX_RANK = 32, ND4J_MAX_SHAPE_INFO_LENGTH = 2 * ND4J_MAX_RANK + 4 };

typedef enum Nd4jDType {
  ND4J_BOOL = 1,
  ND4J_FLOAT16 = 3,
  ND4J_FLOAT32 = 5,
  ND4J_FLOAT64 = 6,
  ND4J_INT8 = 7,
  ND4J_INT16 = 8,
  ND4J_INT32 = 9,
  ND4J_INT64 = 10,
  ND4J_UINT8 = 11,
  ND4J_UINT16 = 12,
  ND4J_UINT32 = 13,
  ND4J_UINT64 = 14,
  ND4J_BFLOAT16 = 17,
  ND4J_UTF8 = 50
} Nd4jDType;

typedef struct Nd4jArray {
  void* data;                /* The first element, in the backend's memory. May be null for an empty array. */
  const int64_t* shape_info; /* ND4J's shapeInfo: 2 * rank + 4 words. */
  int64_t capacity;          /* If positive, the bytes available from `data` on. A shape past them is refused. */
} Nd4jArray;

/* The generator's two words. Random ops advance them. */
typedef struct Nd4jRandomState {
  int64_t root;
  int64_t node;
} Nd4jRandomState;

/* A call of a named op. Leave the fields that do not apply zero. */
typedef struct Nd4jOpCall {
  const Nd4jArray* inputs;
  int64_t input_count;
  const Nd4jArray* outputs; /* Not UTF-8: those need a buffer handle that can grow. */
  int64_t output_count;
  const int64_t* ints;
  int64_t int_count;
  const double* floats;
  int64_t float_count;
  const bool* bools;
  int64_t bool_count;
  const int32_t* dtypes;
  int64_t dtype_count;
  Nd4jRandomState* random;
} Nd4jOpCall;

typedef enum Nd4jFamily {
  ND4J_TRANSFORM_SAME,
  ND4J_TRANSFORM_FLOAT,
  ND4J_TRANSFORM_STRICT,
  ND4J_TRANSFORM_BOOL,
  ND4J_TRANSFORM_ANY,
  ND4J_SCALAR,
  ND4J_SCALAR_BOOL,
  ND4J_SCALAR_TAD, /* y has one scalar for each TAD of x along the axes. */
  ND4J_SCALAR_BOOL_TAD,
  ND4J_PAIRWISE,
  ND4J_PAIRWISE_BOOL,
  ND4J_BROADCAST,
  ND4J_BROADCAST_BOOL,
  ND4J_REDUCE_FLOAT,
  ND4J_REDUCE_SAME,
  ND4J_REDUCE_BOOL,
  ND4J_REDUCE_LONG,
  ND4J_REDUCE3,
  ND4J_REDUCE3_ALL, /* Every TAD of x against every TAD of y. */
  ND4J_INDEX_REDUCE,
  ND4J_SUMMARY_STATS,
  ND4J_RANDOM
} Nd4jFamily;

/* A call of a legacy op. An array that the op does not take has a null shape_info. */
typedef struct Nd4jLegacyCall {
  int32_t family; /* An Nd4jFamily. */
  int32_t op;
  Nd4jArray x;
  Nd4jArray y;
  Nd4jArray z;
  const int64_t* axes; /* None means all. */
  int64_t axis_count;
  const double* params; /* ND4J's extraParams, always as doubles. */
  int64_t param_count;
  bool bias_corrected;
  Nd4jRandomState* random;
} Nd4jLegacyCall;

/* The message of this thread's last failure, valid until its next one. */
ND4J_EXPORT const char* nd4j_last_error(void) ND4J_NOEXCEPT;

/* Writes 2 * rank + 4 words to `shape_info`. Strides count elements; null ones mean row-major. */
ND4J_EXPORT int nd4j_make_shape_info(int32_t dtype, int32_t rank, const int64_t* shape, const int64_t* strides,
                                     int64_t* shape_info) ND4J_NOEXCEPT;

/* Describes the sub-arrays that span `axes`, and unlike tadOnlyShapeInfo keeps nothing. Writes their shapeInfo, which
 * is no longer than the parent's, and to an int64 vector the element at which each starts. */
ND4J_EXPORT int nd4j_describe_tads(const int64_t* shape_info, const int64_t* axes, int64_t axis_count,
                                   int64_t* tad_info, const Nd4jArray* offsets) ND4J_NOEXCEPT;

/* scatterUpdate with no TAD packs: in order of i, combines TAD indices[i] of x with TAD i of `updates`. */
ND4J_EXPORT int nd4j_update_tads(int32_t operation, const Nd4jArray* x, const Nd4jArray* indices,
                                 const Nd4jArray* updates, const int64_t* axes, int64_t axis_count) ND4J_NOEXCEPT;

/* The hash that identifies a named op. Synonyms give the canonical name's. */
ND4J_EXPORT int nd4j_find_op(const char* name, int64_t* hash) ND4J_NOEXCEPT;
ND4J_EXPORT int nd4j_run_op(int64_t hash, const Nd4jOpCall* call) ND4J_NOEXCEPT;
/* Whether the op can add to what its outputs hold, as matmul does with beta. New outputs must then start as zeros. */
ND4J_EXPORT bool nd4j_may_read_outputs(int64_t hash) ND4J_NOEXCEPT;
/* Writes the outputs' shapeInfos back to back, and sets `*length` to the words they take. If that is more than
 * `capacity`, it writes none: call again with room. The call's outputs are ignored. */
ND4J_EXPORT int nd4j_infer_shapes(int64_t hash, const Nd4jOpCall* call, int64_t* shape_infos, int64_t capacity,
                                  int64_t* length) ND4J_NOEXCEPT;
ND4J_EXPORT int nd4j_run_legacy(const Nd4jLegacyCall* call) ND4J_NOEXCEPT;

/* The backend's caching allocator. Blocks are 64-byte aligned. Null means failure. Any thread may release a block. */
ND4J_EXPORT void* nd4j_allocate(int64_t bytes, bool zeroed) ND4J_NOEXCEPT;
ND4J_EXPORT void nd4j_release(void* block) ND4J_NOEXCEPT;
/* Copies between host memory and the backend's. A download waits for pending work. */
ND4J_EXPORT int nd4j_upload(void* destination, const void* host, int64_t bytes) ND4J_NOEXCEPT;
ND4J_EXPORT int nd4j_download(void* host, const void* source, int64_t bytes) ND4J_NOEXCEPT;

/* As in nd4j/settings.h. A negative memory limit means none. */
ND4J_EXPORT int64_t nd4j_bytes_in_use(void) ND4J_NOEXCEPT;
ND4J_EXPORT int64_t nd4j_bytes_cached(void) ND4J_NOEXCEPT;
ND4J_EXPORT void nd4j_set_memory_limit(int64_t bytes) ND4J_NOEXCEPT;
ND4J_EXPORT void nd4j_set_cache_limit(int64_t bytes) ND4J_NOEXCEPT;
ND4J_EXPORT void nd4j_trim_caches(void) ND4J_NOEXCEPT;
ND4J_EXPORT int nd4j_thread_count(void) ND4J_NOEXCEPT;
ND4J_EXPORT int nd4j_set_thread_count(int count) ND4J_NOEXCEPT;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
