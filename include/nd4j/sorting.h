#pragma once

// Ordering elements, and picking them by index.

#include "nd4j/ndarray.h"

namespace nd4j {

enum class Direction : uint8_t { Ascending, Descending };

// NaN comes last in either direction.
ND4J_EXPORT NDArray sort(const NDArray& x, int64_t axis = -1, Direction direction = Direction::Ascending);
// `out` has x's shape and dtype. Pass x itself to sort in place.
ND4J_EXPORT void sort(const NDArray& x, int64_t axis, Direction direction, const NDArray& out);
// The int64 positions along `axis` that would sort x. Equal elements keep their order.
ND4J_EXPORT NDArray argsort(const NDArray& x, int64_t axis = -1, Direction direction = Direction::Ascending);

// The slices of x along `axis` at the given integer positions, whose shape replaces that axis. Negative positions
// count from the end, and one out of range is an error.
ND4J_EXPORT NDArray take(const NDArray& x, const NDArray& indices, int64_t axis = 0);
ND4J_EXPORT void take(const NDArray& x, const NDArray& indices, int64_t axis, const NDArray& out);

}  // namespace nd4j
