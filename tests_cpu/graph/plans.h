#pragma once

// What the tests of the planner share.

#include "graph/builder.h"

namespace nd4j::test {

using Names = Graph::Names;

inline NDArray wavy(const Dims& shape, double step = 1) { return cast(sin(positions(shape) * step), DType::Float32); }

inline Names planned_ops(const GraphBuilder& g, const NamedArrays& inputs, const Names& outputs = {}) {
  Names ops;
  for (const GraphStep& step : g.build().steps(inputs, outputs)) ops.push_back(step.op);
  return ops;
}

inline void expect_same_both_ways(const GraphBuilder& g, const NamedArrays& inputs, const Names& outputs = {}) {
  const Graph planned = g.build();
  // The second run finds the first one's values in the arena.
  for (int run = 0; run < 2; ++run) {
    const NamedArrays results = planned.run(inputs, outputs);
    for (const auto& [name, plain] : g.build({.optimize = false}).run(inputs, outputs)) {
      const double scale = plain.size() == 0 ? 1 : max(abs(cast(plain, DType::Float64))).item<double>();
      EXPECT_TRUE(matches(results.at(name), read(plain), {.ulps = 200, .scale = std::max(scale, 1.0)})) << name;
    }
  }
}

}  // namespace nd4j::test
