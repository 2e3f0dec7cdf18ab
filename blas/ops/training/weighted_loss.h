#pragma once

// How a loss is weighted and reduced, forward and backward. A loss supplies only its terms and their derivatives.

#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "ops/families.h"

namespace nd4j::ops {

inline DType loss_type(const NDArray& predictions) {
  return is_float(predictions.dtype()) ? predictions.dtype() : DType::Float32;
}

// The shape of the gradient of `input`.
inline Shape gradient_shape(const NDArray& input, const NDArray& predictions) {
  return {input.shape(), is_float(input.dtype()) ? input.dtype() : loss_type(predictions), input.order()};
}

void check_labels(const NDArray& predictions, const NDArray& labels);

struct LossCall {
  const OpContext& op;
  // Both in the dtype of the computation.
  Expr predictions;
  Expr labels;
  bool wants_slopes;
};

struct WeightedLoss {
  std::string name;
  std::string summary;
  // The terms before weighting and then, if wanted, their derivatives by the predictions and by the labels.
  Exprs (*terms)(const LossCall&);
  // The axes of the predictions that one term spans, and has as extent 1. None by default.
  AxisSet (*span)(const OpContext&) = nullptr;
  // Whether an unreduced result of rank 3 or more loses its last axis.
  bool drops_last_axis = false;
  std::string first_input = "predictions";
  // The integer argument after the reduction, and the float argument.
  std::string int_argument;
  std::string float_argument;
  int listed_ints = 1;
  bool listed_in_place = false;
};

// Adds the op and its `_grad`.
void add_weighted_loss(OpList& ops, const WeightedLoss& loss);

}  // namespace nd4j::ops
