#pragma once

// Work on positions that no expression can do. Vectors are dense, and int64 unless stated.

#include "nd4j/ndarray.h"

namespace nd4j::ops {

// Row i of `rows`, an int64 matrix, becomes the coordinates in `shape` of row-major position i.
void write_coordinates(const NDArray& found, const Dims& shape, const NDArray& rows);

// The vector that has values[i] at places[i], which are a permutation.
NDArray placed(const NDArray& values, const NDArray& places);

// Whether each value is missing from `sorted`. Both are vectors of int64, or both of float64.
NDArray is_missing(const NDArray& values, const NDArray& sorted);

}  // namespace nd4j::ops
