#pragma once

// Element-wise ops on two arrays that broadcast against each other, and their gradients.

#include "array/expr_builder.h"
#include "ops/families.h"

namespace nd4j::ops {

// The dtype in which two operands meet. Unlike in NumPy, an integer never widens a float.
DType pairwise_type(DType x, DType y);

struct Binary {
  using Value = Expr (*)(DType working, const View& x, const View& y);
  // One operand's gradient at the result's shape, which `g`, the incoming gradient, has.
  using Gradient = Expr (*)(const View& x, const View& y, const View& g);

  std::string name;
  std::vector<std::string> synonyms;
  std::string summary;
  Value value;
  // With these, there is an op NAME_bp too.
  Gradient x_gradient = nullptr;
  Gradient y_gradient = nullptr;
};

enum class ResultType : uint8_t { OfFirstOperand, Bool };

void add_binaries(OpList& ops, DTypeSet operands, ResultType result, std::initializer_list<Binary> binaries);

template <class Formula>
Expr by_formula(DType working, const View& x, const View& y) {
  return apply_as<Formula>(working, x, y);
}

template <Binary::Value kValue>
Expr reversed(DType working, const View& x, const View& y) {
  return kValue(working, y, x);
}

}  // namespace nd4j::ops
