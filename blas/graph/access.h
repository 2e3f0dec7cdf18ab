#pragma once

// What the C entry points need of a Graph beyond its public face.

#include "graph/model.h"

namespace nd4j {

struct GraphAccess {
  static Graph make(graph::Model model, GraphOptions options = {});
  static const graph::Model& model_of(const Graph& graph);
  // Leaves out the values that are lists, or lie on a branch that was not taken.
  static NamedArrays run_all_it_can(const Graph& graph, const NamedArrays& inputs, const std::vector<int>& wanted);
};

}  // namespace nd4j
