// What the planner folds and fuses, and that it changes no result.

#include "graph/builder.h"
#include "harness/generator.h"

namespace nd4j::test {
namespace {

using Names = Graph::Names;

NDArray wavy(const Dims& shape, double step = 1) { return cast(sin(positions(shape) * step), DType::Float32); }

Names planned_ops(const GraphBuilder& g, const NamedArrays& inputs, const Names& outputs = {}) {
  Names ops;
  for (const GraphStep& step : g.build().steps(inputs, outputs)) ops.push_back(step.op);
  return ops;
}

void expect_same_both_ways(const GraphBuilder& g, const NamedArrays& inputs, const Names& outputs = {}) {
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

TEST(Planning, FoldsMergesPrunesAndFuses) {
  GraphBuilder g;
  const std::string x = g.input("x", {-1, 4});
  const std::string doubled = g.op("multiply", {x, g.op("square", {g.constant(wavy({4}))})});
  const std::string chain = g.op("add", {g.op("tanh", {doubled}), g.op("tanh", {doubled})});
  const std::string y = g.op("reshape", {g.op("reduce_sum", {g.op("sigmoid", {chain})}, {.ints = {1}}),
                                         g.op("slice", {g.op("shape_of", {x})}, {.ints = {0, 1}})});
  g.op("softmax", {g.input("unused", {3})});
  const NamedArrays inputs{{"x", wavy({3, 4})}};
  EXPECT_EQ(planned_ops(g, inputs, {y}), (Names{"multiply + tanh", "add + sigmoid + reduce_sum"}));
  expect_same_both_ways(g, inputs, {y});
}

TEST(Planning, FusesLegacyNodes) {
  GraphBuilder g;
  const std::string scaled =
      g.add({.op = "mul_scalar", .inputs = {g.input("x", {3})}, .op_type = 10, .number = 2, .scalar = scalar(2.0F)});
  g.add({.op = "abs", .inputs = {scaled}, .op_type = 1});
  EXPECT_EQ(planned_ops(g, {{"x", wavy({3})}}), Names{"mul_scalar + abs"});
}

TEST(Planning, FoldsBatchNormResidualAndReluIntoAConvolution) {
  for (const int64_t nhwc : {0, 1}) {
    GraphBuilder g;
    const auto convolve = [&](const std::string& x, double step) {
      const std::string z = g.op("conv2d", {x, g.constant(wavy({3, 3, 5, 5}, step)), g.constant(wavy({5}))},
                                 {.ints = {3, 3, 1, 1, 0, 0, 1, 1, 1, nhwc}});
      return g.op("batchnorm", {z, g.constant(wavy({5}, 2)), g.constant(wavy({5}) + 2), g.constant(wavy({5}, 3))},
                  {.ints = {1, 0, 1 + 2 * nhwc}, .floats = {0.01}});
    };
    const OpArguments zero{.floats = {0}};
    const std::string first = g.op("relu", {convolve(g.input("x", {2, 5, 5, 5}), 5)}, zero);
    const std::string second = g.op("relu", {g.op("add", {first, convolve(first, 7)})}, zero);
    g.op("maxpool2d", {second}, {.ints = {2, 2, 2, 2, 0, 0, 1, 1, 0, 0, nhwc}});
    const NamedArrays inputs{{"x", wavy({2, 5, 5, 5})}};
    EXPECT_EQ(planned_ops(g, inputs),
              (Names{"conv2d + batchnorm + relu", "conv2d + batchnorm + add + relu", "maxpool2d"}));
    expect_same_both_ways(g, inputs);
  }
}

TEST(Planning, KeepsWhatAnOpDoesBetweenChannelsOutOfALayer) {
  GraphBuilder g;
  const std::string product = g.op("matmul", {g.input("x", {3, 3}), g.constant(wavy({3, 3}))});
  g.op("relu", {g.op("add", {product, g.constant(wavy({3, 1}, 2))})}, {.floats = {0.5}});
  const NamedArrays inputs{{"x", wavy({3, 3}, 3)}};
  EXPECT_EQ(planned_ops(g, inputs), (Names{"matmul", "add + relu"}));
  expect_same_both_ways(g, inputs);
}

TEST(Planning, KeepsALargeOffsetExact) {
  GraphBuilder g;
  const std::string product = g.op("matmul", {g.input("x", {2, 1}), g.constant(ones({1, 1}))});
  const std::string y =
      g.op("divide", {g.op("subtract", {product, g.constant(scalar(1e6F))}), g.constant(scalar(0.003F))});
  EXPECT_TRUE(matches(g.build().run({{"x", array({1000001.0F, 1000002.0F}, {2, 1})}}).at(y),
                      matrix({{1 / 0.003L}, {2 / 0.003L}})));
}

TEST(Planning, AFusedChainRoundsAsItsStepsDo) {
  GraphBuilder g;
  const std::string one = g.constant(ones({1}, DType::Float16));
  const std::string y = g.op("add", {g.op("add", {g.input("x", {1}, DType::Float16), one}), one});
  EXPECT_EQ(g.build().run({{"x", full({1}, 2048, DType::Float16)}}).at(y).item<double>(), 2048);
}

TEST(Planning, ARepeatedRunReusesASmallArena) {
  GraphBuilder g;
  std::string x = g.input("x", {256, 256});
  for (int i = 0; i < 30; ++i) x = g.op("softmax", {x}, {.ints = {i % 2}});
  const NamedArrays inputs{{"x", wavy({256, 256})}};
  const size_t bytes = inputs.at("x").bytes();
  const Graph graph = g.build();
  const size_t before = memory_usage().in_use;
  for (int run = 0; run < 2; ++run) static_cast<void>(graph.run(inputs));
  EXPECT_LT(memory_usage().in_use - before, 4 * bytes);
  set_memory_limit(memory_usage().in_use + bytes * 3 / 2);
  EXPECT_NO_THROW(static_cast<void>(graph.run(inputs)));
  set_memory_limit(SIZE_MAX);
}

// Every value is 6x6, so any op can follow any.
std::string add_random_node(GraphBuilder& g, Generator& random, const Names& values) {
  const auto any = [&] { return values[values.size() - 1 - random.below(random.below(2) == 0 ? 2 : values.size())]; };
  const auto constant = [&](const Dims& shape) {
    return g.constant(wavy(shape, static_cast<double>(random.below(9) + 1)));
  };
  const std::string binary = Names{"add", "subtract", "multiply", "maximum"}[random.below(4)];
  const Dims small = std::vector<Dims>{{}, {6}, {6, 1}, {6, 6}}[random.below(4)];
  const std::string x = any();
  switch (random.below(14)) {
    case 0: return g.op("tanh", {x});
    case 1: return g.op("relu", {x}, {.floats = {0}});
    case 2: return g.op("transpose", {x});
    case 3: return g.op("matmul", {x, constant({6, 6})}, {.ints = {0, random.below(2)}});
    case 4: return g.op("xw_plus_b", {x, constant({6, 6}), constant({6})});
    case 5: return g.op("tanh", {g.op("matmul", {x, any()})});
    case 6: return g.op(binary, {x, constant(small)});
    case 7: return g.op(binary, {constant(small), x});
    case 8: return g.op(binary, {g.op("reduce_mean", {x}, {.ints = {random.below(2)}, .bools = {true}}), any()});
    case 9:
      return g.op("reshape", {g.op("transpose", {g.op("reshape", {x}, {.ints = {-99, 4, 9}})})}, {.ints = {-99, 6, 6}});
    case 10:
      return g.op("concat",
                  {g.op("slice", {x}, {.ints = {2, 0, 4, 6}}), g.op("slice", {any()}, {.ints = {1, 0, 2, 6}})},
                  {.ints = {0}});
    case 11: return g.op("select", {g.op("greater", {g.op("transpose", {values[0]}), values[1]}), x, any()});
    case 12: return g.op("identity", {g.op("softmax", {x})});
    default: return g.op(binary, {x, any()});
  }
}

TEST(Planning, RandomGraphsGiveTheSameResultsBothWays) {
  repeat(150, [](Generator& random) {
    GraphBuilder g;
    Names values{g.input("a", {6, 6}), g.input("b", {6, 6})};
    for (int64_t left = random.below(12); left >= 0; --left) values.push_back(add_random_node(g, random, values));
    const NamedArrays inputs{{"a", wavy({6, 6}).T()}, {"b", wavy({6, 6}, 0.3)}};
    expect_same_both_ways(g, inputs, {values.back(), values[random.below(values.size())]});
  });
}

}  // namespace
}  // namespace nd4j::test
