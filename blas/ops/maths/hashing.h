#pragma once

#include "nd4j/ndarray.h"

namespace nd4j::ops {

// Writes a hash of x's values in row-major order to `hash`, an int64 scalar. It depends neither on the layout nor on
// the width of the dtype.
void hash_values(const NDArray& x, const NDArray& hash);

}  // namespace nd4j::ops
