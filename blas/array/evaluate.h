#pragma once

#include "nd4j/ndarray.h"

namespace nd4j {

// False if an input is only a shape, as in shape inference.
bool has_memory(const Program& program);

// Strides for a new array that follow the memory order of the expression's inputs, where they agree on one.
Dims preferred_strides(const Expr& expr);

// Evaluates into a new array of the dtype given.
View evaluate_new(const Expr& expr, DType dtype);

}  // namespace nd4j
