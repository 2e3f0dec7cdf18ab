// Dense layers and normalisations.

#include <cmath>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

Case right(std::vector<Values> inputs, const OpArguments& arguments, std::vector<Values> expect) {
  return {.name = "by_hand",
          .inputs = std::move(inputs),
          .arguments = arguments,
          .expect = std::move(expect),
          .tolerance = {.scale = 4}};
}

Case refused(std::vector<Values> inputs, const OpArguments& arguments, const std::string& error) {
  return {.name = "refuses", .inputs = std::move(inputs), .arguments = arguments, .error = error};
}

const Values kX = matrix({{1, 2}, {3, 6}});
const Values kW = matrix({{1, 0, -1}, {2, 1, 0}});
const Values kThree = row({1, 0, -1});
const Values kPair = row({2, 3});
const Values kImage = tensor({1, 2, 1, 2}, {1, 2, 3, 6});
const OpArguments kBoth{.ints = {1, 1}, .floats = {0}};
const OpArguments kResponse{.ints = {1}, .floats = {0, 1, 0.5}};

const OpTable kByHand[] = {
    {"biasadd",
     Form::General,
     {right({tensor({1, 2, 2}, {1, 2, 3, 4}), kPair}, {.bools = {true}}, {tensor({1, 2, 2}, {3, 4, 6, 7})}),
      refused({kX, kThree}, {}, "b [3] needs one value for each of the 2 channels")}},
    {"biasadd_bp",
     Form::General,
     {right({kX, kPair, kX}, {}, {kX, row({4, 8})}), refused({kX, kPair, kW}, {}, "dOut has shape")}},
    {"xw_plus_b",
     Form::General,
     {right({kX, kW, kThree}, {}, {matrix({{6, 2, -2}, {16, 6, -4}})}),
      refused({kW, kW, kThree}, {}, "x [2, 3] has 3 features per row, but w [2, 3] expects 2")}},
    {"relu_layer",
     Form::General,
     {right({kX, kW, kThree}, {}, {matrix({{6, 2, 0}, {16, 6, 0}})}),
      refused({kX, kW, kPair}, {}, "each of the 3 output columns")}},
    {"xw_plus_b_bp",
     Form::General,
     {right({kX, kW, kThree, kW}, {}, {matrix({{2, 2}, {2, 5}}), matrix({{7, 3, -1}, {14, 6, -2}}), row({3, 1, -1})}),
      refused({kX, kW, kThree, kX}, {}, "dOut has shape")}},
    {"batchnorm",
     Form::General,
     {right({kX, row({2, 4}), row({1, 4}), kPair, row({10, 20})}, kBoth, {matrix({{8, 17}, {12, 23}})}),
      refused({kX, kThree, kPair, kPair, kPair}, kBoth, "mean has shape [3], but the channels of x have [1, 2]")}},
    // Two samples normalise to -1 and 1 wherever they lie, so dX is 0.
    {"batchnorm_bp",
     Form::General,
     {right({kX, row({2, 4}), row({1, 4}), kPair, kPair, kX}, kBoth,
            {filled({2, 2}, 0), row({0, 0}), row({0, 0}), row({2, 4}), row({4, 8})}),
      refused({kX, kPair, kPair, kPair, kPair}, kBoth, "needs 6 inputs, but got 5")}},
    {"fused_batch_norm",
     Form::General,
     {right({kImage, kPair, row({10, 20})}, {.ints = {0, 1}, .floats = {5}},
            {tensor({1, 2, 1, 2}, {10 - 2 / std::sqrt(6.0L), 18, 10 + 2 / std::sqrt(6.0L), 22}), row({2, 4}),
             row({2, 8})}),
      refused({kImage, kPair, kPair}, {.ints = {0, 0}}, "needs at least 4 inputs")}},
    {"layer_norm",
     Form::General,
     {right({matrix({{1, 2}, {5, 5}}), kPair, row({10, 20})}, {.ints = {1}}, {matrix({{8, 23}, {10, 20}})}),
      refused({kX, kThree}, {.ints = {1}}, "gain [3] needs one value")}},
    {"layer_norm_bp",
     Form::General,
     {right({matrix({{1, 3}, {2, 6}}), kPair, kPair, kX}, {.ints = {1}},
            {filled({2, 2}, 0), row({-4, 8}), row({4, 8})}),
      refused({kX, kPair, kX}, {.ints = {2}}, "axis 2")}},
    {"lrn",
     Form::General,
     {right({row({3, 4, 0, 2})}, kResponse, {row({0.6L, 0.8L, 0, 1})}),
      refused({kX}, {.ints = {-1}, .floats = {1, 1, 1}}, "depthRadius must not be negative")}},
    {"lrn_bp",
     Form::General,
     {right({row({3, 4}), row({125, 0})}, kResponse, {row({16, -12})}),
      refused({kX, kW}, kResponse, "dOut has shape")}},
};

Values wavy(const Dims& shape) {
  return generated(shape, [](int64_t i) { return std::sin(Number(3 * i + 1)); });
}

TEST(Layers, GradientsMatchDifferences) {
  check_gradient("biasadd", {wavy({2, 3, 2}), wavy({3})}, {.bools = {true}});
  check_gradient("xw_plus_b", {wavy({2, 3}), wavy({3, 4}), wavy({4})});
  check_gradient("xw_plus_b", {wavy({2, 3}), wavy({4, 3}), wavy({1, 4})}, {.ints = {1}});
  check_gradient("layer_norm", {wavy({2, 3, 4}), wavy({3}), wavy({3})}, {.ints = {1, 2}});
  check_gradient("layer_norm", {wavy({2, 3, 4}), wavy({4})}, {.ints = {2}, .bools = {false}});
  for (const double beta : {0.5, 0.75, 0.6})
    check_gradient("lrn", {wavy({2, 1, 2, 6})}, {.ints = {2}, .floats = {1, 0.7, beta}});
  check_gradient("lrn", {wavy({1, 20})}, {.ints = {9}, .floats = {1, 0.7, 0.5}});
}

NDArray wave(const Dims& shape, int rate) {
  return make(generated(shape, [=](int64_t i) { return std::sin(Number(rate * i + 1)); }));
}

// float64 takes the composed form, which other tests here hold against differences.
void check_against_composed_form(const char* op, const std::vector<NDArray>& inputs, const OpArguments& arguments) {
  std::vector<NDArray> wide;
  wide.reserve(inputs.size());
  for (const NDArray& input : inputs) wide.push_back(input.astype(DType::Float64));
  const std::vector<NDArray> expected = call(op, wide, arguments);
  for_each_simd_level([&] {
    const std::vector<NDArray> actual = call(op, inputs, arguments);
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_TRUE(matches(actual[i], read(expected[i]).as(DType::Float32), {.ulps = 16, .scale = 10}))
          << inputs[0].shape(-1) << " " << i;
    }
  });
}

TEST(Layers, LayerNormKernelsMatchTheComposedForm) {
  for (const int64_t length : {16, 37, 600}) {
    const NDArray x = wave({3, 50, length}, 3);
    x[1][7].assign(2);  // A row with no spread.
    const OpArguments arguments{.ints = {2}, .bools = {false}};
    check_against_composed_form("layer_norm_bp", {x, wave({length}, 5), wave(x.shape(), 11)}, arguments);
    check_against_composed_form("layer_norm_bp", {x, wave({length}, 5), wave({length}, 7), wave(x.shape(), 11)},
                                arguments);
  }
}

TEST(Layers, BatchNormKernelsMatchTheComposedForm) {
  for (const Dims& shape : {Dims{150, 19, 1}, Dims{3, 5, 21}, Dims{2, 3, 300}}) {
    const Dims channels{shape[1]};
    check_against_composed_form("batchnorm_bp",
                                {wave(shape, 3), wave(channels, 5), wave(channels, 7) + 2, wave(channels, 2),
                                 wave(channels, 4), wave(shape, 11)},
                                {.ints = {1, 1, 1}, .floats = {0.01}});
  }
}

TEST(Layers, BatchNormGradientGoesThroughTheStatistics) {
  const auto operands = [](std::span<const NDArray> given) {
    std::vector<NDArray> all{given[0], mean(given[0], {0, 2}), var(given[0], {0, 2})};
    all.insert(all.end(), given.begin() + 1, given.end());
    return all;
  };
  const OpArguments arguments{.ints = {1, 1, 1}, .floats = {0.01}};
  const std::vector<Port> ports{{"arrays", kFloats, Presence::Repeated}};
  const auto shape = [](const OpContext& op) -> Shapes {
    const Shape x{op.input(0).shape(), DType::Float64};
    const Shape channels{op.input(1).shape(), DType::Float64};
    return op.has_input(3) ? Shapes{x, channels, channels} : Shapes{x};
  };
  register_op(
      {.name = "test_batch_norm", .inputs = ports, .outputs = ports, .shape = shape, .run = [=](const OpContext& op) {
         call_into("batchnorm", operands(op.inputs), op.outputs, arguments);
       }});
  register_op({.name = "test_batch_norm_bp",
               .inputs = ports,
               .outputs = ports,
               .shape = shape,
               .run = [=](const OpContext& op) {
                 const std::vector<NDArray> gradients = call("batchnorm_bp", operands(op.inputs), arguments);
                 for (size_t i = 0; i < 3; ++i) op.output(i).assign(gradients[i == 0 ? 0 : i + 2]);
               }});
  check_gradient("test_batch_norm", {wavy({3, 2, 4}), row({0.5, -2}), wavy({2})});
}

}  // namespace
}  // namespace nd4j::test
