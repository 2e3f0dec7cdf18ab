#pragma once

// What the ops on the matrices in an array's last two axes share.

#include "array/stacks.h"
#include "core/dtypes.h"
#include "ops/families.h"

namespace nd4j::ops {

inline NDArray matrices(const NDArray& x, std::string_view name = "x") {
  require(x.rank() >= 2, "{} {} does not hold matrices", name, x);
  return x;
}

inline NDArray square_matrices(const NDArray& x, std::string_view name = "x") {
  require(x.rank() >= 2 && x.shape(-1) == x.shape(-2), "{} {} does not hold square matrices", name, x);
  return x;
}

// The shape function of an op that gives a square matrix for each that it gets.
inline Shapes like_square_input(const OpContext& op) { return {shape_like(square_matrices(op.input(0)))}; }

// x's batch axes, and then these.
inline Dims batch_shape(const NDArray& x, const Dims& last = {}) {
  Dims shape(x.shape().begin(), x.shape().end() - 2);
  shape.append(last.begin(), last.end());
  return shape;
}

inline NDArray working_stack(const NDArray& x) { return linalg::stack_of(x, compute_type(x.dtype())); }

inline void assign_identity(const NDArray& out) {
  out.assign(0);
  linalg::diagonals(out).assign(1);
}

}  // namespace nd4j::ops
