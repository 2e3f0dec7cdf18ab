// What the planner folds and fuses, and that it changes no result.

#include "graph/plans.h"
#include "harness/generator.h"

namespace nd4j::test {
namespace {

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

TEST(Planning, FusesLegacyReductions) {
  for (const auto& [op_type, number] : {std::pair(5, 0), {6, 0}, {6, 1}, {6, 2}, {6, 3}, {17, 0}, {17, 1}}) {
    GraphBuilder g;
    g.add({.op = "reduce",
           .inputs = {g.op("tanh", {g.input("x", {3, 4})})},
           .op_type = op_type,
           .number = number,
           .axes = {1}});
    const NamedArrays inputs{{"x", wavy({3, 4})}};
    EXPECT_EQ(planned_ops(g, inputs), Names{"tanh + reduce"});
    expect_same_both_ways(g, inputs);
  }
}

TEST(Planning, DoesNotFixALegacyOperandThatIsAnInput) {
  for (const int64_t number : {0, 4}) {
    GraphBuilder g;
    g.add({.op = "pairwise",
           .inputs = {g.input("x", {1}), g.input("y", {1}, number == 0 ? DType::Float64 : DType::Float32)},
           .op_type = 14,
           .number = number});
    const Graph graph = g.build();
    for (const double y : {2, 3}) {
      const NamedArrays results =
          graph.run({{"x", array({2.0F})}, {"y", full({1}, y, number == 0 ? DType::Float64 : DType::Float32)}});
      EXPECT_EQ(results.begin()->second.item<double>(), number == 0 ? 2 + y : std::pow(2, y));
    }
  }
}

// Clipping at a limit that no cell reaches takes the LSTM that is composed of primitives.
TEST(Planning, APackedLstmMatchesAComposedOne) {
  for (const auto& [batch, units, format, direction] : std::vector<std::array<int64_t, 4>>{
           {1, 3, 0, 0}, {1, 200, 1, 0}, {3, 171, 2, 2}, {2, 176, 0, 1}, {29, 21, 1, 3}, {50, 8, 3, 4}}) {
    constexpr int64_t kSteps = 19;
    GraphBuilder g;
    const auto sided = [&](Dims shape) {
      if (direction > 1) shape.insert(shape.begin(), 2);
      return wavy(shape, 0.7);
    };
    const Dims shape = format == 1   ? Dims{batch, kSteps, 5}
                       : format == 2 ? Dims{batch, 5, kSteps}
                                     : Dims{kSteps, batch, 5};
    const NamedArrays inputs{{"x", wavy(shape)}, {"h0", sided({batch, units})}, {"c0", sided({batch, units}) * 2}};
    const Names operands{g.input("x", shape),
                         g.constant(sided({5, 4 * units})),
                         g.constant(sided({units, 4 * units}) / units),
                         g.constant(sided({4 * units})),
                         g.input("h0", {}),
                         g.input("c0", {})};
    for (const double clip : {0, 100}) {
      g.add({.name = clip == 0 ? "packed" : "composed",
             .op = "lstmLayer",
             .inputs = operands,
             .arguments = {.ints = {format, direction, 2, 0, 0},
                           .floats = {clip},
                           .bools = {true, false, true, true, false, true, true, true}},
             .outputs = 3});
    }
    for_each_simd_level([&] {
      const NamedArrays results = g.build().run(inputs);
      for (const std::string output : {"", ":1", ":2"})
        EXPECT_TRUE(
            matches(results.at("packed" + output), read(results.at("composed" + output)), {.ulps = 200, .scale = 1}))
            << units;
    });
  }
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

TEST(Planning, TakesJavasReluIntoALayerOnlyIfItsCutoffIsZero) {
  for (const float cutoff : {0.0F, 0.5F}) {
    GraphBuilder g;
    const std::string product = g.op("matmul", {g.input("x", {3, 5}), g.constant(wavy({5, 5}))});
    g.add({.op = "relu", .inputs = {product}, .op_type = 10, .number = 39, .scalar = scalar(cutoff)});
    const NamedArrays inputs{{"x", wavy({3, 5}, 3)}};
    EXPECT_EQ(planned_ops(g, inputs), cutoff == 0 ? Names{"matmul + relu"} : (Names{"matmul", "relu"}));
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
