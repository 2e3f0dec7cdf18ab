/* Exchanges arrays through DLPack 1, without a copy. Compiles as C11. The rules of c_api.h apply. */
#ifndef ND4J_C_DLPACK_H
#define ND4J_C_DLPACK_H

/* NOLINTBEGIN(modernize-*): this is C. */
#include "nd4j/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

struct DLManagedTensorVersioned;

/* A tensor on the array's memory, whose deleter calls `release(owner)` if `release` is not null. The shapeInfo is not
 * needed afterwards. A failure gives null, and releases nothing. */
ND4J_EXPORT struct DLManagedTensorVersioned* nd4j_to_dlpack(const Nd4jArray* array, void (*release)(void*),
                                                            void* owner) ND4J_NOEXCEPT;

/* Makes `array` describe the tensor's memory, with up to ND4J_MAX_SHAPE_INFO_LENGTH words in `shape_info`. The tensor
 * stays the caller's, to delete after the array's last use. A read-only one needs the promise `only_reads`. */
ND4J_EXPORT int nd4j_from_dlpack(const struct DLManagedTensorVersioned* tensor, bool only_reads, int64_t* shape_info,
                                 Nd4jArray* array) ND4J_NOEXCEPT;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
