#pragma once

// Layouts as a BLAS sees them, and copies for those it cannot take.

#include "nd4j/view.h"

namespace nd4j::backend {

// A row-major matrix, or the transpose of one. `leading` is 0 if the strides are neither.
struct MatrixStorage {
  bool transposed;
  int64_t leading;
};

MatrixStorage storage_of(int64_t rows, int64_t columns, int64_t row_stride, int64_t column_stride);
// Of the last two axes.
MatrixStorage storage_of(const View& matrices);

void copy(const View& from, const View& to);
View dense_copy(const View& from, DType type);
// The same for matrices whose batches may be broadcast: each distinct one is copied once.
View dense_operand(const View& from, DType type);

}  // namespace nd4j::backend
