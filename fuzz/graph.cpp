// Loads a graph, and runs it with and without a plan.

#include "nd4j/graph.h"

#include "target.h"

using namespace nd4j;

namespace {

NamedArrays inputs_for(const Graph& graph) {
  NamedArrays inputs;
  for (const GraphValue& value : graph.values()) {
    if (value.kind != GraphValue::Kind::Input) continue;
    Dims shape = value.shape.value_or(Dims{});
    for (int64_t& extent : shape) extent = extent < 0 ? 2 : extent;
    inputs.emplace(value.name, ones(shape, value.dtype.value_or(DType::Float32)));
  }
  return inputs;
}

}  // namespace

void try_input(std::span<const uint8_t> bytes) {
  for (const bool optimize : {true, false}) {
    const Graph graph(std::as_bytes(bytes), {.optimize = optimize, .max_loop_passes = 20});
    static_cast<void>(graph.nodes());
    try {
      static_cast<void>(graph.run(inputs_for(graph)));
    } catch (const Error&) {
      // The other way may get further.
    }
  }
}
