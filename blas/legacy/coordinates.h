#pragma once

// Lists of coordinates, as sparse arrays hold them: int64 matrices with one row for each element.

#include "nd4j/ndarray.h"

namespace nd4j::legacy {

// Sorts the rows lexicographically, in place. The vector of values moves with them.
void sort_coordinates(const NDArray& coordinates, const NDArray& values);

// Positions in a dense array of this shape and order. By `mode`, a coordinate out of range 0 fails, 1 wraps or 2 clips.
void ravel(const NDArray& coordinates, const Dims& shape, Order order, int mode, const NDArray& flat);
void unravel(const NDArray& flat, const Dims& shape, Order order, const NDArray& coordinates);

}  // namespace nd4j::legacy
