#pragma once

// Functions that run at once and return an array.

#include <vector>

#include "nd4j/ndarray.h"

namespace nd4j {

// Reductions fuse with an expression: sum(x * y) makes no temporary. Sums and products of integers are 64 bits wide.
// norm is the Euclidean norm of the reduced elements; var and stddev divide by their count less `ddof`.
inline NDArray sum(const Operand& x, const Axes& axes = {}, bool keepdims = false) {
  return Reduction::sum(x, axes, keepdims).eval();
}
inline NDArray prod(const Operand& x, const Axes& axes = {}, bool keepdims = false) {
  return Reduction::prod(x, axes, keepdims).eval();
}
inline NDArray mean(const Operand& x, const Axes& axes = {}, bool keepdims = false) {
  return Reduction::mean(x, axes, keepdims).eval();
}
inline NDArray max(const Operand& x, const Axes& axes = {}, bool keepdims = false) {
  return Reduction::max(x, axes, keepdims).eval();
}
inline NDArray min(const Operand& x, const Axes& axes = {}, bool keepdims = false) {
  return Reduction::min(x, axes, keepdims).eval();
}
inline NDArray argmax(const Operand& x, const Axes& axes = {}, bool keepdims = false) {
  return Reduction::argmax(x, axes, keepdims).eval();
}
inline NDArray argmin(const Operand& x, const Axes& axes = {}, bool keepdims = false) {
  return Reduction::argmin(x, axes, keepdims).eval();
}
inline NDArray any(const Operand& x, const Axes& axes = {}, bool keepdims = false) {
  return Reduction::any(x, axes, keepdims).eval();
}
inline NDArray all(const Operand& x, const Axes& axes = {}, bool keepdims = false) {
  return Reduction::all(x, axes, keepdims).eval();
}
inline NDArray norm(const Operand& x, const Axes& axes = {}, bool keepdims = false) {
  return Reduction::norm(x, axes, keepdims).eval();
}
inline NDArray var(const Operand& x, const Axes& axes = {}, bool keepdims = false, int ddof = 0) {
  return Reduction::var(x, axes, keepdims, ddof).eval();
}
inline NDArray stddev(const Operand& x, const Axes& axes = {}, bool keepdims = false, int ddof = 0) {
  return Reduction::stddev(x, axes, keepdims, ddof).eval();
}

ND4J_EXPORT bool array_equal(const Operand& a, const Operand& b);
// Whether |a - b| <= atol + rtol * |b| everywhere.
ND4J_EXPORT bool allclose(const Operand& a, const Operand& b, double rtol = 1e-5, double atol = 1e-8);

// NumPy's matmul: the last two axes multiply, the others broadcast, and a vector stands for a row or a column.
ND4J_EXPORT NDArray matmul(const NDArray& a, const NDArray& b);
// out = alpha * matmul(a, b) + beta * out. With beta 0, out is not read.
ND4J_EXPORT void matmul(const NDArray& a, const NDArray& b, const NDArray& out, double alpha = 1, double beta = 0);
ND4J_EXPORT Dims matmul_shape(const Dims& a, const Dims& b);

ND4J_EXPORT NDArray softmax(const NDArray& x, int64_t axis = -1);
ND4J_EXPORT void softmax(const NDArray& x, int64_t axis, const NDArray& out);
ND4J_EXPORT NDArray log_softmax(const NDArray& x, int64_t axis = -1);
ND4J_EXPORT void log_softmax(const NDArray& x, int64_t axis, const NDArray& out);

ND4J_EXPORT NDArray concatenate(const std::vector<NDArray>& arrays, int64_t axis = 0);
ND4J_EXPORT void concatenate(std::span<const NDArray> arrays, int64_t axis, const NDArray& out);
ND4J_EXPORT Dims concatenated_shape(std::span<const NDArray> arrays, int64_t axis);
ND4J_EXPORT NDArray stack(const std::vector<NDArray>& arrays, int64_t axis = 0);

}  // namespace nd4j
