// Layers written as plain ops become one step, and their lookalikes do not.

#include <cmath>
#include <numbers>

#include "graph/plans.h"

namespace nd4j::test {
namespace {

// Writes a model as arithmetic on names.
class Patterns : public testing::Test {
 protected:
  using Name = std::string;

  void start(DType dtype = DType::Float32) {
    g_ = {};
    inputs_ = {};
    dtype_ = dtype;
  }

  Name input(const Dims& shape) { return input(wavy(shape, 1.3 + static_cast<double>(inputs_.size())) * 3 + 0.5); }
  Name input(const Expr& values) {
    const Name name = g_.input("x" + std::to_string(inputs_.size()), values.shape(), dtype_);
    inputs_[name] = cast(values, dtype_);
    return name;
  }
  Name number(double value) { return g_.constant(full({}, value, dtype_)); }
  Name weights(const Dims& shape, double step) { return g_.constant(cast(wavy(shape, step), dtype_)); }
  Name op(const std::string& name, const Name& x) { return g_.op(name, {x}); }
  Name add(const Name& a, const Name& b) { return g_.op("add", {a, b}); }
  Name sub(const Name& a, const Name& b) { return g_.op("subtract", {a, b}); }
  Name mul(const Name& a, const Name& b) { return g_.op("multiply", {a, b}); }
  Name div(const Name& a, const Name& b) { return g_.op("divide", {a, b}); }
  Name pow(const Name& x, double exponent) { return g_.op("Pow", {x, number(exponent)}); }
  Name erf(const Name& x) { return g_.add({.op = "erf", .inputs = {x}, .op_type = 3, .number = 45}); }
  Name sqrt(const Name& x) { return g_.add({.op = "sqrt", .inputs = {x}, .op_type = 0, .number = 1}); }
  Name rsqrt(const Name& x) { return g_.add({.op = "rsqrt", .inputs = {x}, .op_type = 0, .number = 3}); }
  Name mean(const Name& x, int64_t axis = -1) { return g_.op("reduce_mean", {x}, {.ints = {axis}, .bools = {true}}); }
  Name legacy_mean(const Name& x) {
    return g_.add({.op = "reduce_mean", .inputs = {x}, .arguments = {.bools = {true}}, .op_type = 5, .axes = {-1}});
  }

  Name standardized(const Name& x, int64_t axis = -1) {
    const Name centred = sub(x, mean(x, axis));
    return div(centred, sqrt(add(mean(pow(centred, 2), axis), number(1e-3))));
  }

  Name heads(const Name& x) { return g_.op("permute", {x}, {.ints = {0, 2, 1, 3}}); }
  Name scores(const Name& q, const Name& k) { return g_.op("matmul", {q, k}, {.ints = {0, 1}}); }
  Name mix(const Name& logits, const Name& v, int64_t axis = -1) {
    return g_.op("matmul", {g_.op("softmax", {logits}, {.ints = {axis}}), v});
  }

  // The steps, with a fused chain cut to its first word. The results must be those of the plain run.
  Names checked_steps(const Names& outputs = {}) {
    expect_same_both_ways(g_, inputs_, outputs);
    Names steps = planned_ops(g_, inputs_, outputs);
    for (std::string& step : steps) step.resize(std::min(step.size(), step.find(' ')));
    return steps;
  }
  int64_t count_of(const std::string& step, const Names& outputs = {}) {
    return std::ranges::count(checked_steps(outputs), step);
  }

  GraphBuilder g_;
  NamedArrays inputs_;
  DType dtype_ = DType::Float32;
};

TEST_F(Patterns, FindsGeluInAnyOrder) {
  for (const DType dtype : {DType::Float32, DType::Float64}) {
    start(dtype);
    const Name x = input(Dims{3, 11});
    mul(mul(x, add(erf(div(x, number(std::numbers::sqrt2))), number(1))), number(0.5));
    const Name y = add(input(Dims{11}), input(Dims{11}));
    op("sigmoid", mul(y, add(mul(number(0.5), erf(mul(y, number(std::sqrt(0.5))))), number(0.5))));
    const Name z = input(Dims{20});
    const Name inner = mul(number(std::sqrt(2 / std::numbers::pi)), add(z, mul(number(0.044715), pow(z, 3))));
    mul(mul(number(0.5), z), add(number(1), op("tanh", inner)));
    EXPECT_EQ(count_of("gelu"), 3);
  }
}

TEST_F(Patterns, LeavesWhatIsNearlyGelu) {
  const Name x = input(Dims{9});
  mul(mul(x, add(erf(div(x, number(1.414))), number(1))), number(0.5));
  mul(mul(input(Dims{9}), add(erf(mul(x, number(std::sqrt(0.5)))), number(1))), number(0.5));
  EXPECT_EQ(count_of("gelu"), 0);
}

TEST_F(Patterns, FindsLayerNormAsPyTorchExportsIt) {
  for (const DType dtype : {DType::Float32, DType::Float64}) {
    for (const int64_t length : {5, 16, 83, 1100}) {
      start(dtype);
      add(mul(standardized(input(Dims{2, 3, length})), weights({length}, 2)), weights({1, length}, 3));
      for_each_simd_level([&] { EXPECT_EQ(checked_steps(), Names{"layer_norm"}); });
    }
  }
}

TEST_F(Patterns, FindsLayerNormAsTensorFlowWritesIt) {
  const Name x = add(input(Dims{4, 24}), weights({24}, 5));
  const Name centre = legacy_mean(x);
  const Name variance = legacy_mean(g_.op("squaredsubtract", {x, op("stop_gradient", centre)}));
  const Name factor = mul(rsqrt(add(variance, number(1e-12))), input(Dims{24}));
  add(mul(x, factor), sub(input(Dims{24}), mul(centre, factor)));
  EXPECT_EQ(checked_steps(), (Names{"add", "layer_norm"}));
}

TEST_F(Patterns, KeepsWhatFollowsALayerNormAndWhatElseReadsItsParts) {
  const Name x = input(Dims{4, 24});
  const Name y = op("tanh", mul(standardized(x), weights({24}, 2)));
  EXPECT_EQ(count_of("layer_norm", {y}), 1);
  EXPECT_EQ(checked_steps({y}).size(), 2);
  EXPECT_EQ(checked_steps({y, mean(x)}).size(), 3);
  EXPECT_EQ(count_of("layer_norm", {mean(standardized(x), 0)}), 1);
}

TEST_F(Patterns, LeavesWhatIsNearlyLayerNorm) {
  standardized(input(Dims{6, 6}), 0);
  const Name x = input(Dims{6, 6});
  div(sub(x, mean(x)), sqrt(add(mean(op("square", x)), number(1e-3))));
  const Name y = input(Dims{6, 6});
  const Name across = sub(y, op("transpose", mean(y)));
  div(across, sqrt(add(mean(op("square", across)), number(1e-3))));
  EXPECT_EQ(count_of("layer_norm"), 0);
}

TEST_F(Patterns, FindsAttentionAndJoinsItsHeadsWithNoCopy) {
  for (const DType dtype : {DType::Float32, DType::Float64}) {
    for (const int64_t keys : {1, 7, 70}) {
      start(dtype);
      const Name logits = div(scores(heads(input(Dims{2, 5, 3, 8})), heads(input(Dims{2, keys, 3, 8}))), number(30));
      const Name mask = input(where(positions({2, 1, 1, keys}) % 3 == 2, -INFINITY, wavy({2, 1, 1, keys})));
      g_.op("reshape",
            {heads(mix(add(mask, logits), heads(input(Dims{2, keys, 3, 20})))), g_.constant(array({10, 60}))});
      for_each_simd_level([&] { EXPECT_EQ(checked_steps(), Names{"attention"}); });
    }
  }
}

TEST_F(Patterns, FindsAttentionWithNoScaleAndSharedKeys) {
  mix(g_.op("matmul", {input(Dims{3, 4, 2}), input(Dims{2, 6})}), input(Dims{6, 5}));
  EXPECT_EQ(checked_steps(), Names{"attention"});
}

TEST_F(Patterns, AttentionOnNothingIsNaNAsInThePlainOps) {
  const Name y = mix(add(scores(input(Dims{2, 3}), input(Dims{2, 3})), input(full({2}, -INFINITY))), input(Dims{2, 3}));
  EXPECT_EQ(planned_ops(g_, inputs_), Names{"attention"});
  EXPECT_TRUE(all(isnan(g_.build().run(inputs_).at(y))).item<bool>());
}

TEST_F(Patterns, LeavesWhatIsNearlyAttention) {
  const auto logits = [&] { return mul(scores(input(Dims{4, 4}), input(Dims{4, 4})), number(0.1)); };
  const Name wanted = logits();
  const Names outputs{mix(logits(), input(Dims{4, 4}), 0), mix(op("tanh", logits()), input(Dims{4, 4})),
                      mix(op("transpose", logits()), input(Dims{4, 4})), mix(wanted, input(Dims{4, 4})), wanted};
  EXPECT_EQ(count_of("attention", outputs), 0);
}

}  // namespace
}  // namespace nd4j::test
