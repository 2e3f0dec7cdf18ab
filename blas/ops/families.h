#pragma once

// Each file of ops adds its family to the list. Naming them here, rather than in static constructors, keeps a static
// link from dropping them.

#include <vector>

#include "nd4j/op.h"

namespace nd4j::ops {

using OpList = std::vector<OpDef>;

void add_activations(OpList& ops);
void add_bitwise(OpList& ops);
void add_broadcastable(OpList& ops);
void add_columns(OpList& ops);
void add_copies(OpList& ops);
void add_index_reductions(OpList& ops);
void add_matmul(OpList& ops);
void add_pooling(OpList& ops);
void add_rearrangements(OpList& ops);
void add_selections(OpList& ops);
void add_sequences(OpList& ops);
void add_softmax(OpList& ops);
void add_linear_algebra(OpList& ops);
void add_updaters(OpList& ops);

inline constexpr void (*kFamilies[])(OpList&) = {
    add_activations,      add_bitwise, add_broadcastable,  add_columns,        add_copies,
    add_index_reductions, add_matmul,  add_pooling,        add_rearrangements, add_selections,
    add_sequences,        add_softmax, add_linear_algebra, add_updaters,
};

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
