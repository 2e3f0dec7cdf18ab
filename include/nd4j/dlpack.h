#pragma once

// Exchanges arrays with NumPy, PyTorch and others through DLPack 1, without a copy. Every dtype but utf8 has a form.
// Include DLPack's own header only to look inside a tensor.

#include "nd4j/ndarray.h"

struct DLManagedTensorVersioned;

namespace nd4j {

// The tensor keeps the array's memory alive until its deleter is called.
ND4J_EXPORT DLManagedTensorVersioned* to_dlpack(const NDArray& array);

// Takes the tensor over, and calls its deleter when the last view is gone. If this throws, the tensor is still the
// caller's. Arrays cannot be marked read-only, so such a tensor needs the promise `only_reads`.
ND4J_EXPORT NDArray from_dlpack(DLManagedTensorVersioned* tensor, bool only_reads = false);

}  // namespace nd4j
