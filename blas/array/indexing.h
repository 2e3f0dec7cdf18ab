#pragma once

// Reading and writing slices by position. Positions are a dense int64 vector, which may share an input's memory.

#include "backend/scatter.h"
#include "nd4j/ndarray.h"

namespace nd4j {

using backend::Combine;

// The indices, of any shape and number dtype, as positions. Nothing is checked.
NDArray as_positions(const NDArray& indices);

enum class Negatives : uint8_t { Refuse, Wrap, Keep };

// The same, but throws unless each is below `extent`. This waits for the indices' values.
NDArray checked_positions(const NDArray& indices, int64_t extent, Negatives negatives = Negatives::Refuse);

// The checked row-major positions in `shape` of the coordinates that lie along the last axis of `indices`.
NDArray coordinate_positions(const NDArray& indices, const Dims& shape);

// The shape of the slices that such coordinates address in an array of this shape, together. Throws if they cannot.
Dims addressed_shape(const Dims& shape, const NDArray& indices);

// `shape` with one axis replaced by the indices' axes.
Dims gathered_shape(const Dims& shape, int axis, const Dims& indices);

// Writes the slices of x along `axis` at these positions, all in range, to `out`. That has x's dtype, and any number
// of axes in place of `axis`.
void gather_slices(const NDArray& x, int axis, const NDArray& positions, const NDArray& out);

// The dtype in which scatter_rows does arithmetic on this one. A target of another dtype goes through a temporary.
DType scatter_type(DType dtype);

// For each i in order, target[positions[i]] = combine(target[positions[i]], updates[i]). Positions outside the target
// are skipped. The first `axes` axes of the target count as one. `updates` has one row for each position, in any
// shape, or is a single number; it is converted to the target's dtype. Any layouts will do, and any overlap.
void scatter_rows(Combine combine, const NDArray& target, const NDArray& positions, const NDArray& updates,
                  int axes = 1);

// How often each of 0 to extent - 1 occurs, as int64.
NDArray count_positions(const NDArray& positions, int64_t extent);

}  // namespace nd4j
