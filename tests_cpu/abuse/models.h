#pragma once

// Small graphs with known results: one that is planned, and one that is interpreted.

#include "graph/loop.h"

namespace nd4j::test {

// From images [n, 1, 3, 3] that hold only v > 0, "y" is [n, 2] and holds only 72 * v + 1.
inline GraphBuilder small_network() {
  GraphBuilder g;
  const std::string image = g.input("x", {-1, 1, 3, 3});
  const std::string edges =
      g.op("conv2d", {image, g.constant(ones({3, 3, 1, 4}))}, {.ints = {3, 3, 1, 1, 0, 0, 1, 1, 0, 0}});
  const std::string features = g.op("reduce_sum", {g.op("relu", {edges}, {.floats = {0}})}, {.ints = {2, 3}});
  const std::string scores = g.op("matmul", {features, g.constant(full({4, 2}, 2.0F))});
  g.add({.name = "y", .op = "add", .inputs = {scores, g.constant(scalar(1.0F))}});
  return g;
}

// From an int32 "n", "y" is the sum of the whole numbers below it.
inline GraphBuilder summing_loop() {
  GraphBuilder g;
  const auto add = [&](const std::string& i, const std::string& total) { return g.op("add", {total, i}); };
  g.add({.name = "y",
         .op = "identity",
         .inputs = {loop(g, 1, g.input("n", {}, DType::Int32), g.constant(scalar(0)), add)}});
  return g;
}

}  // namespace nd4j::test
