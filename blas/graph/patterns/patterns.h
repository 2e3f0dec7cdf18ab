#pragma once

// Finds layers that a model spells out in plain ops. It reads the traced steps' programs and not the nodes, so it does
// not matter which ops wrote a formula, nor in what order.

#include "graph/patterns/polynomial.h"
#include "graph/plan.h"

namespace nd4j::graph {

// A plan before it is laid out. One step writes each slot.
struct Draft {
  std::vector<Step> steps;
  std::vector<Place> outputs;
  std::vector<size_t> slot_bytes;
  Graph::Names slot_names;
};

// Gives each layer one step, and drops the steps that only it needed.
void recognize_layers(Draft& draft);

// Each of these rewrites a layer's last step, and marks the others as `is_bypassed`.
void recognize_attention(Draft& draft);
void recognize_gelus(Step& step);
void recognize_layer_norms(Draft& draft);

// Whether both have the same elements once they are broadcast to `shape`.
bool is_same_array(const Place& a, const Place& b, const Dims& shape);
// The value of an array that is one constant number, and otherwise nothing.
MaybePolynomial as_number(const Place& place);
// Drops the instructions and inputs that a program's result no longer needs, and binds what remains.
void rebind_program(Step& step);

}  // namespace nd4j::graph
