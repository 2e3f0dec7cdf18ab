#pragma once

// What the `_bp` ops share.

#include "nd4j/ndarray.h"

namespace nd4j::ops {

// The incoming gradient at the shape of the forward result. It may broadcast, because SameDiff seeds a loss of any
// shape with a scalar.
NDArray incoming_gradient(const NDArray& given, const Dims& result_shape);

// Undoes broadcasting: sums `gradient` over the axes along which `target` was repeated to reach its shape.
void assign_unbroadcast(const NDArray& target, const Expr& gradient);

}  // namespace nd4j::ops
