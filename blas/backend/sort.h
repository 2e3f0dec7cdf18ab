#pragma once

// Ordering along one axis. The rules at the top of primitives.h apply.

#include "nd4j/view.h"

namespace nd4j::backend {

// `output` has x's shape and dtype, and may be exactly x. NaN comes last in either direction.
void sort(const View& x, int axis, bool descending, const View& output);

// The int64 positions along `axis` that would sort x. Equal elements keep their order, and all NaNs count as equal.
void argsort(const View& x, int axis, bool descending, const View& output);

// The first k results of a descending argsort of each row of x, a dense matrix, without sorting the rest. `output` is
// a dense int64 matrix of k columns.
void top_positions(const View& x, const View& output);

// The element that sorting would put at position n of each row of x, a dense matrix. `output` is a dense vector.
void nth_elements(const View& x, int64_t n, bool descending, const View& output);

}  // namespace nd4j::backend
