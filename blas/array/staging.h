#pragma once

// Brings arrays of any layout and dtype into the dense form that a for_each body indexes, and back.

#include "core/dtypes.h"
#include "nd4j/factories.h"

namespace nd4j::staging {

inline NDArray dense_copy(const NDArray& array, DType dtype) {
  NDArray copy = empty(array.shape(), dtype);
  copy.assign(array);
  return copy;
}

// `array` itself if it is row-major and of this dtype, else a copy that is.
inline NDArray read_as(const NDArray& array, DType dtype) {
  return array.dtype() == dtype && array.is_dense() ? array : dense_copy(array, dtype);
}

// Calls `fill` with a row-major array of z's shape and this dtype, then leaves the result in z. Skips an empty z.
template <class Fill>
void fill_as(const NDArray& z, DType dtype, const Fill& fill) {
  if (z.size() == 0) return;
  require(z.data() != nullptr, "needs an array with memory, but got {}", z);
  if (z.dtype() == dtype && z.is_dense()) return fill(z);
  const NDArray dense = empty(z.shape(), dtype);
  fill(dense);
  z.assign(dense);
}

// The same in float32 or float64, whichever suits z. `fill` also gets the typed address of the first element.
template <class Fill>
void fill_reals(const NDArray& z, const Fill& fill) {
  fill_as(z, compute_type(real_type(z.dtype())), [&](const NDArray& dense) {
    if (dense.dtype() == DType::Float32) return fill(dense, dense.data<float>());
    fill(dense, dense.data<double>());
  });
}

}  // namespace nd4j::staging
