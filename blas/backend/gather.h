#pragma once

// The rules at the top of primitives.h apply.

#include "nd4j/view.h"

namespace nd4j::backend {

// Slice i of `output` along `axis` is slice indices[i] of x, which has the same dtype. The indices are a dense int64
// vector, and within range.
void gather(const View& x, int axis, const View& indices, const View& output);

}  // namespace nd4j::backend
