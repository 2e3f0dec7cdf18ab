// The convolutions, against values worked by hand and against a plain loop.

#include "harness/generator.h"

namespace nd4j::test {
namespace {

const Values kNine = tensor({1, 1, 3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9});
const Values kKernel = tensor({2, 2, 1, 1}, {1, 2, 0, -1});
const Values kResult = tensor({1, 1, 2, 2}, {0, 2, 6, 8});
const Values kCorner = tensor({1, 1, 2, 2}, {1, 0, 0, 2});
const Values kSpread = tensor({1, 1, 3, 3}, {1, 2, 0, 0, 1, 4, 0, 0, -2});
const Values kKernelGradient = tensor({2, 2, 1, 1}, {11, 14, 20, 23});
const Values kNineShape = row({1, 1, 3, 3}).as(DType::Int32);
const OpArguments kFlat{.ints = {2, 2, 1, 1, 0, 0, 1, 1, 0}};
const OpArguments kSolid{.ints = {1, 2, 2, 1, 1, 1, 0, 0, 0, 1, 1, 1, 0}};
const OpArguments kCausal{.ints = {2, 1, 0, 2, 2}};

Values deepened(Values values, size_t axis) {
  values.shape.insert(values.shape.begin() + axis, 1);
  return values;
}

// A row with values, and one whose first input has lost an axis.
std::vector<Case> rows(std::vector<Values> inputs, const OpArguments& arguments, const std::vector<Values>& expect) {
  const Case right{.name = "by_hand", .inputs = inputs, .arguments = arguments, .expect = expect};
  inputs[0] = inputs[0].dtype ? row({1, 3, 3}).as(DType::Int32) : row({1});
  return {right,
          {.name = "refuses_another_rank", .inputs = inputs, .arguments = arguments, .error = "x must have rank"}};
}

std::vector<Case> solid_rows(std::vector<Values> inputs, std::vector<Values> expect) {
  for (auto* list : {&inputs, &expect}) {
    for (size_t i = 0; i < list->size(); ++i) (*list)[i] = deepened((*list)[i], i == 1 ? 0 : 2);
  }
  return rows(inputs, kSolid, expect);
}

Case refused(const std::string& name, std::vector<Values> inputs, const OpArguments& arguments,
             const std::string& error) {
  return {.name = "refuses_" + name, .inputs = std::move(inputs), .arguments = arguments, .error = error};
}

const Values kSeries = tensor({1, 1, 4}, {1, 2, 3, 4});
const Values kPair = tensor({2, 1, 1}, {10, 1});

const OpTable kByHand[] = {
    {"conv1d", Form::General, rows({kSeries, kPair}, kCausal, {tensor({1, 1, 4}, {1, 2, 13, 24})})},
    {"conv1d_bp", Form::General,
     rows({kSeries, kPair, kSeries}, kCausal, {tensor({1, 1, 4}, {31, 42, 3, 4}), tensor({2, 1, 1}, {11, 30})})},
    {"conv2d", Form::General, rows({kNine, kKernel}, kFlat, {kResult})},
    {"conv2d",
     Form::General,
     {{.name = "gives_the_bias_for_no_channels",
       .inputs = {filled({1, 0, 3, 3}, 0), filled({2, 2, 0, 1}, 0), row({7})},
       .arguments = kFlat,
       .expect = {filled({1, 1, 2, 2}, 7)}},
      {.name = "keeps_an_empty_batch",
       .inputs = {filled({0, 1, 3, 3}, 0), kKernel},
       .arguments = kFlat,
       .expect = {filled({0, 1, 2, 2}, 0)}},
      refused("other_channels", {filled({1, 2, 3, 3}, 0), kKernel}, kFlat,
              "has 2 channels, but w [2, 2, 1, 1] expects 1"),
      refused("a_long_bias", {kNine, kKernel, row({1, 2})}, kFlat, "one value for each of the 1 output channels"),
      refused("another_kernel", {kNine, kKernel}, {.ints = {3, 2, 1, 1, 0, 0, 1, 1, 0}}, "said to have 3 taps"),
      refused("a_zero_stride", {kNine, kKernel}, {.ints = {2, 2, 0, 1, 0, 0, 1, 1, 0}}, "a stride must be from 1"),
      refused("few_arguments", {kNine, kKernel}, {.ints = {2, 2}}, "at least 9 integer arguments")}},
    {"conv2d_bp", Form::General,
     rows({kNine, kKernel, matrix({{5}}), kCorner}, kFlat, {kSpread, kKernelGradient, matrix({{3}})})},
    {"conv2d_input_bp", Form::General, rows({kNineShape, kKernel, kCorner}, kFlat, {kSpread})},
    {"deconv2d_tf", Form::General, rows({kNineShape, kKernel, kCorner}, kFlat, {kSpread})},
    {"conv3dnew", Form::General, solid_rows({kNine, kKernel}, {kResult})},
    {"conv3dnew_bp", Form::General, solid_rows({kNine, kKernel, kCorner}, {kSpread, kKernelGradient})},
    {"deconv2d", Form::General, rows({kCorner, kKernel}, kFlat, {kSpread})},
    {"deconv2d_bp", Form::General, rows({kCorner, kKernel, kNine}, kFlat, {kResult, kKernelGradient})},
    {"deconv3d", Form::General, solid_rows({kCorner, kKernel}, {kSpread})},
    {"deconv3d_bp", Form::General, solid_rows({kCorner, kKernel, kNine}, {kResult, kKernelGradient})},
    {"depthwise_conv2d", Form::General, rows({kNine, kKernel}, kFlat, {kResult})},
    {"depthwise_conv2d_bp", Form::General, rows({kNine, kKernel, kCorner}, kFlat, {kSpread, kKernelGradient})},
    {"pointwise_conv2d", Form::General,
     rows({tensor({1, 1, 1, 2}, {3, 4}), tensor({1, 1, 2, 1}, {10, 1})}, {.ints = {1}}, {filled({1, 1, 1, 1}, 34)})},
    {"sconv2d", Form::General,
     rows({kNine, kKernel, filled({1, 1, 1, 1}, 2), row({1})}, kFlat, {tensor({1, 1, 2, 2}, {1, 5, 13, 17})})},
    {"sconv2d_bp", Form::General,
     rows({filled({1, 3, 8, 8}, 1), filled({1, 2, 8, 8}, 1), filled({1, 1, 3, 3}, 1), filled({1, 1, 9, 2}, 1),
           filled({1, 2}, 1)},
          {.ints = {1, 1, 1, 1, 0, 0, 1, 1, 0}},
          {filled({1, 3, 8, 8}, 6), filled({1, 1, 3, 3}, 128), filled({1, 1, 9, 2}, 64), filled({1, 2}, 64)})},
};

// A random convolution in the canonical formats, x [batch, channels, ...] and w [outputs, inputs, taps...], and the
// results of a plain loop over every pair of a window and a tap.
struct Problem {
  size_t rank;
  bool depthwise;
  Dims taps, strides, paddings, dilations;
  int64_t same;
  Values x, w, g, y, dx, dw;

  Problem(Generator& random, size_t spatial_rank, bool is_depthwise, bool is_transposed)
      : rank(spatial_rank), depthwise(is_depthwise), same(random.below(2)) {
    const int64_t inputs = random.below(2) == 0 ? random.below(3) + 1 : random.below(12) + 8;
    const int64_t outputs = depthwise ? random.below(2) + 1 : random.below(rank == 3 ? 9 : 20) + 1;
    x.shape = {random.below(2) + 1, inputs};
    y.shape = {x.shape[0], depthwise ? inputs * outputs : outputs};
    w.shape = {outputs, inputs};
    Dims before;
    for (size_t i = 0; i < rank; ++i) {
      taps.push_back(random.below(3) + 1);
      strides.push_back(random.below(2) + 1);
      dilations.push_back(random.below(4) == 0 ? 2 : 1);
      paddings.push_back(taps[i] == 3 ? random.below(2) : 0);
      const int64_t positions = random.below(rank == 1 ? 80 : rank == 2 ? 12 : 4) + 2;
      const int64_t span = (positions - 1) * strides[i] + (taps[i] - 1) * dilations[i] + 1;
      const int64_t slack = is_transposed ? 0 : random.below(strides[i]);
      x.shape.push_back(same != 0 ? positions * strides[i] - slack : span - 2 * paddings[i] + slack);
      before.push_back(same != 0 ? std::max<int64_t>(span - x.shape.back(), 0) / 2 : paddings[i]);
      y.shape.push_back(positions);
      w.shape.push_back(taps[i]);
    }
    const auto small_numbers = [&](const Dims& shape) {
      return generated(shape, [&](int64_t) { return random.below(5) - 2; });
    };
    x = small_numbers(x.shape);
    w = small_numbers(w.shape);
    g = small_numbers(y.shape);
    y = filled(y.shape, 0);
    dx = filled(x.shape, 0);
    dw = filled(w.shape, 0);
    solve(before);
  }

  void solve(const Dims& before) {
    const auto [batch, inputs, outputs] = std::tuple(x.shape[0], x.shape[1], w.shape[0]);
    const int64_t pixels = element_count(x.shape) / (batch * inputs);
    const int64_t windows = element_count(y.shape) / (batch * y.shape[1]);
    const int64_t tap_count = element_count(taps);
    for (int64_t pair = 0; pair < windows * tap_count; ++pair) {
      int64_t window = pair / tap_count;
      int64_t tap = pair % tap_count;
      int64_t pixel = 0;
      bool inside = true;
      for (int64_t i = static_cast<int64_t>(rank) - 1, step = 1; i >= 0; step *= x.shape[2 + i], --i) {
        const int64_t at = window % y.shape[2 + i] * strides[i] + tap % taps[i] * dilations[i] - before[i];
        inside &= at >= 0 && at < x.shape[2 + i];
        pixel += at * step;
        window /= y.shape[2 + i];
        tap /= taps[i];
      }
      for (int64_t i = 0; inside && i < batch * outputs * inputs; ++i) {
        const auto [image, out, in] = std::tuple(i / (outputs * inputs), i / inputs % outputs, i % inputs);
        const int64_t from = (image * inputs + in) * pixels + pixel;
        const int64_t by = (out * inputs + in) * tap_count + pair % tap_count;
        const int64_t to = (image * y.shape[1] + (depthwise ? in * outputs + out : out)) * windows + pair / tap_count;
        y.elements[to] += x.elements[from] * w.elements[by];
        dx.elements[from] += g.elements[to] * w.elements[by];
        dw.elements[by] += g.elements[to] * x.elements[from];
      }
    }
  }
};

// The order in which a format stores the canonical axes: 0 and 2 as for weights, and 1 for no change.
Dims stored_axes(size_t rank, int64_t format) {
  Dims axes(rank + 2);
  std::iota(axes.begin(), axes.end(), 0);
  if (format == 2) std::rotate(axes.begin() + 1, axes.begin() + 2, axes.end());
  if (format == 0) {
    std::swap(axes[0], axes[1]);
    std::rotate(axes.begin(), axes.begin() + 2, axes.end());
  }
  return axes;
}

// float32 runs on the backend's kernels where it has them, and float64 on the CPU is composed. Sums of small whole
// numbers are exact in both, unless a kernel transforms its operands.
void check_against_loop(const std::string& op, size_t rank) {
  repeat(8, [&](Generator& random) {
    const bool is_transposed = op.starts_with("deconv");
    const Problem problem(random, rank, op.starts_with("depthwise"), is_transposed);
    const int64_t channels_last = random.below(2);
    const int64_t weight_format = random.below(3);
    OpArguments arguments;
    for (const Dims* group : {&problem.taps, &problem.strides, &problem.paddings, &problem.dilations})
      arguments.ints.append(group->begin(), group->end());
    for (const int64_t flag : {problem.same, channels_last, weight_format}) arguments.ints.push_back(flag);
    const auto stored = [&](const Values& values, int64_t format) {
      return read(make(values, DType::Float64).permute(stored_axes(rank, format)));
    };
    const Values x = stored(is_transposed ? problem.g : problem.x, 1 + channels_last);
    const Values g = stored(is_transposed ? problem.x : problem.g, 1 + channels_last);
    const Values z = stored(is_transposed ? problem.dx : problem.y, 1 + channels_last);
    const Values dx = stored(is_transposed ? problem.y : problem.dx, 1 + channels_last);
    const Values w = stored(problem.w, weight_format);
    const Values dw = stored(problem.dw, weight_format);

    for (const DType dtype : kWideFloatTypes) {
      const auto placed = [&](const Values& values) {
        return make(values, dtype, random.below(2) == 0 ? Layout::C : kLayouts[random.below(std::size(kLayouts))]);
      };
      const Tolerance close{.ulps = 64, .scale = 100};
      const int64_t channels = z.shape[channels_last != 0 ? rank + 1 : 1];
      NDArray result[] = {placed(z)};
      call_into(op, {placed(x), placed(w), placed(filled({channels}, 3))}, result, arguments);
      EXPECT_TRUE(matches(result[0] - 3, z, close)) << describe(result[0]);
      NDArray gradients[] = {placed(x), placed(w)};
      call_into(op + "_bp", {placed(x), placed(w), placed(g)}, gradients, arguments);
      EXPECT_TRUE(matches(gradients[0], dx, close)) << describe(gradients[0]);
      EXPECT_TRUE(matches(gradients[1], dw, close)) << describe(gradients[1]);
    }
  });
}

TEST(Convolution, OneAxisMatchesAPlainLoop) { check_against_loop("conv1d", 1); }
TEST(Convolution, TwoAxesMatchAPlainLoop) { check_against_loop("conv2d", 2); }
TEST(Convolution, ThreeAxesMatchAPlainLoop) { check_against_loop("conv3dnew", 3); }
TEST(Convolution, DepthwiseMatchesAPlainLoop) { check_against_loop("depthwise_conv2d", 2); }
TEST(Convolution, TransposedMatchesAPlainLoop) {
  check_against_loop("deconv2d", 2);
  check_against_loop("deconv3d", 3);
}

TEST(Convolution, ComposesALargeBatchInChunks) {
  const NDArray x = arange(40, DType::Float64).reshape({40, 1, 1, 1}).broadcast_to({40, 2, 66, 66});
  const NDArray w = ones({3, 3, 2, 1}, DType::Float64);
  const OpArguments arguments{.ints = {3, 3, 1, 1, 0, 0, 1, 1, 0}};
  const NDArray z = call("conv2d", {x, w}, arguments)[0];
  EXPECT_TRUE(all(z == x(Slice{}, Slice{0, 1}, Slice{0, 1}, Slice{0, 1}) * 18).item<bool>());
  EXPECT_TRUE(matches(call("conv2d_bp", {x, w, ones_like(z)}, arguments)[1], filled(w.shape(), 780 * 64 * 64)));
}

Values wavy(const Dims& shape) {
  return generated(shape, [](int64_t i) { return std::sin(Number(3 * i + 1)); });
}

TEST(Convolution, GradientsMatchDifferences) {
  const OpArguments flat{.ints = {2, 2, 2, 1, 0, 0, 1, 2, 1, 1, 1}};
  const OpArguments solid{.ints = {2, 1, 2, 1, 2, 1, 1, 0, 0, 1, 1, 1, 0}};
  check_gradient("conv1d", {wavy({2, 2, 5}), wavy({2, 2, 3}), wavy({3})}, kCausal);
  check_gradient("conv2d", {wavy({2, 3, 4, 2}), wavy({3, 2, 2, 2}), wavy({3})}, flat);
  check_gradient("deconv2d", {wavy({2, 3, 4, 2}), wavy({2, 3, 2, 2}), wavy({3})}, flat);
  check_gradient("depthwise_conv2d", {wavy({2, 3, 4, 2}), wavy({3, 2, 2, 2}), wavy({6})}, flat);
  check_gradient("conv3dnew", {wavy({1, 2, 3, 3, 3}), wavy({2, 1, 2, 2, 3}), wavy({3})}, solid);
  check_gradient("deconv3d", {wavy({1, 2, 3, 2, 2}), wavy({2, 1, 2, 3, 2}), wavy({3})}, solid);
  check_gradient("upsampling2d", {wavy({2, 2, 3, 2})}, {.ints = {1, 2, 1}});
  check_gradient("upsampling3d", {wavy({1, 2, 2, 3, 2})}, {.ints = {1, 2, 3, 1}});
  check_gradient("maxpool3dnew", {wavy({1, 2, 3, 3, 3})}, {.ints = {2, 1, 2, 1, 2, 1, 0, 0, 0, 1, 1, 1, 1, 0}});
  check_gradient("avgpool3dnew", {wavy({1, 2, 3, 3, 3})}, {.ints = {2, 1, 2, 1, 2, 1, 0, 0, 0, 1, 1, 1, 1, 0}});
  for (const int64_t p : {1, 2, 3})
    check_gradient("pnormpool2d", {wavy({2, 2, 4, 3})}, {.ints = {2, 2, 1, 2, 1, 0, 1, 1, 0, p}});
}

// The op is linear in each input, so its gradient there, times that input, sums to the loss itself.
TEST(Convolution, SeparableGradientsAreAdjoint) {
  const std::vector inputs{make(wavy({2, 2, 4, 3}), DType::Float64), make(wavy({2, 2, 2, 2}), DType::Float64),
                           make(wavy({1, 1, 4, 3}), DType::Float64)};
  const NDArray g = make(wavy({2, 3, 3, 2}), DType::Float64);
  const std::vector<NDArray> gradients = call("sconv2d_bp", {inputs[0], g, inputs[1], inputs[2]}, kFlat);
  for (size_t i = 0; i < inputs.size(); ++i) {
    std::vector<NDArray> moved = inputs;
    moved[i] = cos(inputs[i] * 5);
    EXPECT_NEAR(sum(gradients[i] * moved[i]).item<double>(), sum(call("sconv2d", moved, kFlat)[0] * g).item<double>(),
                1e-12);
  }
}

// Large enough to be done in two steps.
TEST(Upsampling, RepeatsEachElementOfLargeVolumes) {
  const NDArray x = make(wavy({2, 3, 4, 5, 6}), DType::Float32);
  const NDArray z = call("upsampling3d", {x}, {.ints = {2, 4, 3, 1}})[0];
  const NDArray errors = z.reshape({6, 4, 2, 5, 4, 6, 3}) - x.reshape({6, 4, 1, 5, 1, 6, 1});
  EXPECT_EQ(sum(abs(errors)).item<double>(), 0);
}

// float64 is composed, and has its own test against a plain loop.
TEST(Pooling, ChannelsLastKernelsMatchTheComposedForm) {
  repeat(12, [](Generator& random) {
    const int64_t taps = random.below(3) + 1;
    const OpArguments arguments{.ints = {taps, 3, random.below(2) + 1, 2, random.below(taps + 1), 1, 1, 1,
                                         random.below(2), random.below(2), 1}};
    const NDArray x = random.array({2, 17, 12, 11}, DType::Float32, 5).copy();
    if (random.below(3) == 0) x(1, Slice{3, 9}, Slice{}, 2) = random.below(2) == 0 ? NAN : -INFINITY;
    const NDArray wide = x.astype(DType::Float64);
    for (const std::string op : {"maxpool2d", "avgpool2d"}) {
      const NDArray z = call(op, {x}, arguments)[0];
      EXPECT_TRUE(matches(z, read(call(op, {wide}, arguments)[0]).as(DType::Float32))) << op;
      const NDArray g = random.array(z.shape(), DType::Float32, 9).copy();
      EXPECT_TRUE(matches(call(op + "_bp", {x, g}, arguments)[0],
                          read(call(op + "_bp", {wide, g.astype(DType::Float64)}, arguments)[0]).as(DType::Float32)))
          << op;
    }
  });
}

const OpArguments kSolidPool{.ints = {1, 2, 2, 1, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0}};
const OpArguments kNorm{.ints = {1, 2, 1, 2, 0, 0, 1, 1, 0, 2}};
const Values kLegs = tensor({1, 1, 1, 4}, {3, -4, 0, 0});
const Values kDoubled = tensor({1, 1, 2, 4}, {1, 1, 0, 0, 0, 0, 2, 2});

const OpTable kPoolingByHand[] = {
    {"maxpool3dnew", Form::General, rows({deepened(kNine, 2)}, kSolidPool, {tensor({1, 1, 1, 2, 2}, {5, 6, 8, 9})})},
    {"maxpool3dnew_bp", Form::General,
     rows({deepened(kNine, 2), deepened(kCorner, 2)}, kSolidPool,
          {tensor({1, 1, 1, 3, 3}, {0, 0, 0, 0, 1, 0, 0, 0, 2})})},
    {"avgpool3dnew", Form::General, rows({deepened(kNine, 2)}, kSolidPool, {tensor({1, 1, 1, 2, 2}, {3, 4, 6, 7})})},
    {"avgpool3dnew_bp", Form::General,
     rows({deepened(kNine, 2), deepened(kCorner, 2)}, kSolidPool,
          {tensor({1, 1, 1, 3, 3}, {0.25, 0.25, 0, 0.25, 0.75, 0.5, 0, 0.5, 0.5})})},
    {"pnormpool2d", Form::General, rows({kLegs}, kNorm, {tensor({1, 1, 1, 2}, {5, 0})})},
    {"pnormpool2d",
     Form::General,
     {refused("p_of_0", {kLegs}, {.ints = {1, 2, 1, 2, 0, 0, 1, 1, 0, 0}}, "p must be at least 1")}},
    {"pnormpool2d_bp", Form::General,
     rows({kLegs, filled({1, 1, 1, 2}, 10)}, kNorm, {tensor({1, 1, 1, 4}, {6, -8, 0, 0})})},
    {"max_pool_with_argmax", Form::General,
     rows({tensor({1, 2, 2, 2}, {1, 8, 7, 2, 3, 4, 5, 6})}, {.ints = {2, 2, 1, 2, 0, 0, 1, 1, 1, 0, 1}},
          {tensor({1, 2, 1, 2}, {7, 8, 5, 6}), tensor({1, 2, 1, 2}, {2, 1, 6, 7}).as(DType::Int64)})},
    {"upsampling2d", Form::General, rows({kCorner}, {.ints = {1, 2, 1}}, {kDoubled})},
    {"upsampling2d_bp", Form::General, rows({kCorner, kDoubled}, {.ints = {1}}, {tensor({1, 1, 2, 2}, {2, 0, 0, 4})})},
    {"upsampling2d_bp",
     Form::General,
     {refused("a_fraction", {kCorner, kNine}, {.ints = {1}}, "is no upsampling of x")}},
    {"upsampling3d", Form::General, rows({deepened(kCorner, 4)}, {.ints = {1, 1, 2}}, {deepened(kDoubled, 4)})},
    {"upsampling3d_bp", Form::General,
     rows({deepened(kCorner, 4), deepened(kDoubled, 4)}, {}, {tensor({1, 1, 2, 2, 1}, {2, 0, 0, 4})})},
    {"dilation2d",
     Form::General,
     {{.name = "adds_the_kernel",
       .inputs = {tensor({1, 1, 3, 1}, {1, 5, 2}), tensor({1, 2, 1}, {3, -2})},
       .arguments = {.ints = {1, 1, 1, 1, 1, 1, 1, 1, 1}},
       .expect = {tensor({1, 1, 3, 1}, {4, 8, 5})},
       .dtypes = kFloatTypes + kSignedTypes},
      refused("no_rates", {filled({1, 1, 3, 1}, 0), filled({1, 2, 1}, 0)}, {.ints = {1}},
              "four rates and four strides")}},
};

}  // namespace
}  // namespace nd4j::test
