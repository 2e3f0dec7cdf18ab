#pragma once

// Each file of ops adds its family to a list, and catalogue.cpp names it. With static constructors instead, a static
// link would drop them.

#include <vector>

#include "nd4j/op.h"

namespace nd4j::ops {

using OpList = std::vector<OpDef>;

// The shape of an output that resembles `array`.
inline Shape shape_like(const View& array) { return {array.shape(), array.dtype(), array.order()}; }

// A list that comes as this input if there is one, and otherwise as the integer arguments.
inline Dims list_argument(const OpContext& op, size_t input) {
  return op.has_input(input) ? op.input_ints(input) : Dims(op.ints);
}

// The shape function of an op with one output for each input.
inline Shapes shapes_like_inputs(const OpContext& op) {
  Shapes shapes;
  for (const NDArray& input : op.inputs) shapes.push_back(shape_like(input));
  return shapes;
}

}  // namespace nd4j::ops
