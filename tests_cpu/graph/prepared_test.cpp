// Layers with packed weights, and Winograd's convolution, against the composed form in float64.

#include "graph/builder.h"
#include "harness/generator.h"

namespace nd4j::test {
namespace {

NDArray noise(Generator& random, const Dims& shape) {
  const NDArray steps = arange(element_count(shape), DType::Float64) + static_cast<double>(random.below(1000));
  return NDArray(sin(steps * steps)).astype(DType::Float32).reshape(shape);
}

NDArray wide(const NDArray& x) { return x.astype(DType::Float64); }

// Relative to the largest finite value. Other values must be the same.
testing::AssertionResult is_close(const NDArray& actual, const NDArray& expected) {
  if (actual.shape() != expected.shape()) return testing::AssertionFailure() << "shape " << to_string(actual.shape());
  const NDArray right = where(isfinite(expected), expected, 0);
  const NDArray is_same = logical_or(wide(actual) == expected, logical_and(isnan(actual), isnan(expected)));
  const auto error = max(where(is_same, 0, abs(wide(actual) - expected))).item<double>();
  if (error <= 1e-5 * max(abs(right)).item<double>()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "off by " << error << " in " << describe(actual);
}

// Runs op(x, w) with a random choice of what may follow it, which must all become one step.
void check_layer(Generator& random, const std::string& op, const NDArray& x, const NDArray& w,
                 const OpArguments& arguments, int64_t channel_axis) {
  GraphBuilder builder;
  const std::string input = builder.input("x", x.shape());
  std::string value = builder.op(op, {input, builder.constant(w)}, arguments);
  NDArray expected = call(op, {wide(x), wide(w)}, arguments)[0];
  if (random.below(3) > 0) {
    Dims shape(expected.rank(), 1);
    shape[channel_axis] = expected.shape(channel_axis);
    const NDArray bias = noise(random, shape);
    value = builder.op("add", {value, builder.constant(bias)});
    expected = expected + wide(bias);
  }
  NamedArrays inputs{{"x", x}};
  if (channel_axis == expected.rank() - 1 && random.below(2) == 0) {
    inputs["residual"] = noise(random, expected.shape());
    value = builder.op("add", {value, builder.input("residual", expected.shape())});
    expected = expected + wide(inputs["residual"]);
  }
  if (random.below(2) == 0) {
    value = builder.op("relu", {value}, {.floats = {0}});
    expected = relu(expected);
  }
  const Graph graph = builder.build();
  EXPECT_EQ(graph.steps(inputs, {value}).size(), 1U);
  EXPECT_TRUE(is_close(graph.run(inputs, {value}).at(value), expected)) << op << " of " << describe(x) << describe(w);
}

int64_t one_of(Generator& random, const Dims& choices) { return choices[random.below(choices.size())]; }

NDArray images(Generator& random, int64_t batch, int64_t channels, int64_t height, int64_t width, bool channels_last) {
  return noise(random, channels_last ? Dims{batch, height, width, channels} : Dims{batch, channels, height, width});
}

OpArguments three_by_three(int64_t top, int64_t left, bool channels_last) {
  return {.ints = {3, 3, 1, 1, top, left, 1, 1, 0, channels_last ? 1 : 0}};
}

TEST(PreparedLayers, DenseMatchesAProduct) {
  repeat(40, [](Generator& random) {
    const int64_t rows = random.below(3) == 0 ? one_of(random, {49, 131, 400}) : random.below(14) + 1;
    const int64_t inputs = one_of(random, {1, 2, 7, 64, 513, 1100});
    const int64_t outputs = one_of(random, {1, 4, 15, 16, 33, 64, 117});
    const bool is_transposed = random.below(2) == 0;
    const NDArray x = noise(random, {rows, inputs});
    if (random.below(4) == 0) x(0, 0) = NAN;
    check_layer(random, "matmul", x, noise(random, is_transposed ? Dims{outputs, inputs} : Dims{inputs, outputs}),
                {.ints = {0, is_transposed ? 1 : 0}}, 1);
  });
}

TEST(PreparedLayers, ConvolutionsMatchTheComposedForm) {
  repeat(60, [](Generator& random) {
    const bool is_depthwise = random.below(3) == 0;
    const bool channels_last = random.below(2) == 0;
    const int64_t inputs = one_of(random, {1, 3, 16, 21, 200});
    const int64_t height = one_of(random, {1, 1, 2, 3, 5});
    const int64_t width = one_of(random, {1, 1, 3, 4});
    const OpArguments arguments{.ints = {height, width, random.below(2) + 1, random.below(3) + 1, random.below(height),
                                         random.below(width), random.below(2) + 1, random.below(2) + 1, random.below(2),
                                         channels_last ? 1 : 0}};
    const NDArray x =
        images(random, random.below(3) + 1, inputs, random.below(12) + 9, random.below(20) + 7, channels_last);
    const int64_t outputs = is_depthwise ? one_of(random, {1, 1, 1, 2}) : one_of(random, {2, 5, 32, 41});
    check_layer(random, is_depthwise ? "depthwise_conv2d" : "conv2d", x,
                noise(random, {height, width, inputs, outputs}), arguments, channels_last ? 3 : 1);
  });
}

TEST(PreparedLayers, OneAxisMatchesTheComposedForm) {
  repeat(6, [](Generator& random) {
    check_layer(random, "conv1d", noise(random, {2, 5, one_of(random, {9, 5000})}), noise(random, {3, 5, 19}),
                {.ints = {3, random.below(2) + 1, random.below(2), random.below(2) + 1, random.below(3)}}, 1);
  });
}

TEST(PreparedLayers, WinogradMatchesTheComposedForm) {
  repeat(24, [](Generator& random) {
    const bool channels_last = random.below(2) == 0;
    const int64_t inputs = one_of(random, {32, 43, 128, 530});
    const int64_t extent = inputs > 100 ? one_of(random, {6, 7, 14}) : one_of(random, {7, 18, 33});
    const NDArray x = images(random, random.below(2) + 1, inputs, extent, extent + random.below(3), channels_last);
    if (random.below(4) == 0) x(0, 4, 4, 4) = random.below(2) == 0 ? NAN : INFINITY;
    check_layer(random, "conv2d", x, noise(random, {3, 3, inputs, one_of(random, {32, 45, 70})}),
                three_by_three(random.below(3), random.below(2), channels_last), channels_last ? 3 : 1);
  });
}

TEST(PackedProducts, MatchFloat64InEachLayout) {
  repeat(8, [](Generator& random) {
    const auto operand = [&](int64_t rows, int64_t columns) {
      return random.below(2) == 0 ? noise(random, {rows, columns}) : noise(random, {columns, rows}).T();
    };
    const bool is_tall = random.below(3) == 0;
    const NDArray a = operand(is_tall ? 1201 : 170, one_of(random, {97, 401}));
    const NDArray b = operand(a.shape(1), is_tall ? 99 : 803);
    const NDArray c = operand(a.shape(0), b.shape(1));
    const double alpha = random.below(4) == 0 ? 2 : 1;
    const auto beta = static_cast<double>(random.below(3));
    const NDArray expected = matmul(wide(a), wide(b)) * alpha + wide(c) * beta;
    if (beta == 0) c.assign(NAN);
    matmul(a, b, c, alpha, beta);
    EXPECT_TRUE(is_close(c, expected));
  });
}

TEST(Winograd, EachPassMatchesTheComposedForm) {
  repeat(10, [](Generator& random) {
    const bool channels_last = random.below(2) == 0;
    const int64_t inputs = one_of(random, {24, 32, 43, 128});
    const NDArray x = images(random, one_of(random, {2, 9}), inputs, 17 + random.below(8), 23, channels_last);
    const NDArray w = noise(random, {3, 3, inputs, one_of(random, {24, 45, 64, 140})});
    const OpArguments arguments = three_by_three(random.below(4), random.below(2), channels_last);
    const NDArray bias = noise(random, {w.shape(3)});
    const bool is_poisoned = random.below(3) == 0;
    if (is_poisoned) x(1, 5, 6, 7) = random.below(2) == 0 ? NAN : INFINITY;
    const NDArray y = call("conv2d", {x, w, bias}, arguments)[0];
    EXPECT_TRUE(is_close(y, call("conv2d", {wide(x), wide(w), wide(bias)}, arguments)[0]));

    const NDArray dy = noise(random, y.shape());
    if (is_poisoned) dy(0, 7, 6, 5) = -INFINITY;
    const std::vector<NDArray> gradients = call("conv2d_bp", {x, w, dy}, arguments);
    const std::vector<NDArray> expected = call("conv2d_bp", {wide(x), wide(w), wide(dy)}, arguments);
    for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(is_close(gradients[i], expected[i])) << i;
  });
}

TEST(Winograd, GivesTheSameBitsOnAnyNumberOfThreads) {
  if (build_info().find("on CPU") == std::string::npos) GTEST_SKIP() << "cuDNN may sum in any order";
  Generator random(1);
  const NDArray x = noise(random, {5, 40, 30, 30});
  const NDArray w = noise(random, {3, 3, 40, 70});
  const auto passes = [&](int count) {
    const WithThreads threads(count);
    const NDArray y = call("conv2d", {x, w}, three_by_three(1, 1, false))[0];
    std::vector<NDArray> results = call("conv2d_bp", {x, w, y}, three_by_three(1, 1, false));
    results.push_back(y);
    return results;
  };
  const std::vector<NDArray> serial = passes(1);
  for (const int count : {2, 3}) {
    const std::vector<NDArray> shared = passes(count);
    for (size_t i = 0; i < serial.size(); ++i) EXPECT_TRUE(all(serial[i] == shared[i]).item<bool>()) << count;
  }
}

}  // namespace
}  // namespace nd4j::test
