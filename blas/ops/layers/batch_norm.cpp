// Normalisation by statistics that a whole batch shares.

#include <bit>
#include <ranges>

#include "array/expr_builder.h"
#include "backend/layers.h"
#include "core/dtypes.h"
#include "core/require.h"
#include "nd4j/elementwise.h"
#include "ops/gradients.h"
#include "ops/layers/topic.h"

namespace nd4j::ops {
namespace {

using formulas::MultiplyAdd;

// The axes of x along which the statistics vary.
class Channels {
 public:
  Channels(const NDArray& x, AxisSet axes)
      : others_(all_axes(x.rank()) & ~axes),
        shape_(reduced_shape(x.shape(), others_, true)),
        dtype_(compute_type(x.dtype())),
        count_(static_cast<double>(element_count(reduced_shape(x.shape(), axes, false)))) {}

  [[nodiscard]] double count() const { return count_; }

  // A parameter, as a view that broadcasts against x. Its axes of extent 1 do not matter.
  [[nodiscard]] NDArray place(std::string_view name, const NDArray& parameter) const {
    if (parameter.size() == 0 && element_count(shape_) == 0) return parameter.restrided(shape_, dense_strides(shape_));
    const auto is_long = [](int64_t extent) { return extent != 1; };
    require(std::ranges::equal(parameter.shape() | std::views::filter(is_long), shape_ | std::views::filter(is_long)),
            "{} has shape {}, but the channels of x have {}", name, parameter.shape(), shape_);
    return parameter.reshape(shape_);
  }

  // Over all but the channels.
  [[nodiscard]] NDArray reduce(Reducer reducer, const Operand& values, double divisor) const {
    return Reduction(values, {reducer, others_, divisor}, dtype_, true).eval();
  }

  // The sums of g and of g * (x - mean).
  [[nodiscard]] std::pair<NDArray, NDArray> moments(const NDArray& x, const NDArray& g, const NDArray& mean) const {
    const AxisSet channel_axes = all_axes(x.rank()) & ~others_;
    if (x.size() > 0 && std::has_single_bit(channel_axes) && x.is_dense() && g.is_dense()) {
      const int64_t outer = element_count(std::span(x.shape()).first(std::countr_zero(channel_axes)));
      const Dims shape{outer, mean.size(), x.size() / outer / mean.size()};
      if (const std::optional<View> parts = backend::channel_moments(x.reshape(shape), g.reshape(shape), mean)) {
        const NDArray sums = NDArray(*parts).sum(0);
        return {sums[0].reshape(shape_), sums[1].reshape(shape_)};
      }
    }
    return {reduce(Reducer::Sum, g, 1), reduce(Reducer::Sum, g * (cast(x, dtype_) - mean), 1)};
  }

  [[nodiscard]] Expr inverse_deviation(const NDArray& variance, double epsilon) const {
    return rsqrt(cast(variance, dtype_) + epsilon);
  }

 private:
  AxisSet others_;
  Dims shape_;
  DType dtype_;
  double count_;
};

// The operands of `batchnorm`, which its gradient takes too.
struct BatchNorm {
  const NDArray& x;
  Channels channels;
  NDArray mean;
  NDArray variance;
  std::optional<NDArray> gamma;
  std::optional<NDArray> beta;
  double epsilon;

  BatchNorm(const OpContext& op, size_t other_inputs)
      : x(op.input(0)),
        channels(x, op.ints.size() > 2 ? resolve_axes(op.ints.subspan(2), x.rank()) : 1U << resolve_axis(-1, x.rank())),
        mean(channels.place("mean", op.input(1))),
        variance(channels.place("variance", op.input(2))),
        epsilon(op.float_arg(0, "epsilon")) {
    size_t next = 3;
    if (op.int_arg(0, "hasGamma") != 0) gamma = channels.place("gamma", op.input(next++));
    if (op.int_arg(1, "hasBeta") != 0) beta = channels.place("beta", op.input(next++));
    require(op.inputs.size() >= next + other_inputs, "needs {} inputs, but got {}", next + other_inputs,
            op.inputs.size());
  }

  [[nodiscard]] NDArray scale() const {
    const Expr inverse = channels.inverse_deviation(variance, epsilon);
    return gamma ? inverse * *gamma : inverse;
  }
};

// The mean is subtracted first, and not folded into the offset, so that a large one cancels exactly.
void normalize(const OpContext& op) {
  const BatchNorm norm(op, 0);
  const Expr centred = norm.x - norm.mean;
  op.output(0).assign(norm.beta ? apply<MultiplyAdd>(centred, norm.scale(), *norm.beta) : centred * norm.scale());
}

Shapes gradient_shapes(const OpContext& op) {
  const BatchNorm norm(op, 1);
  incoming_gradient(op.inputs.back(), norm.x.shape());
  Shapes shapes = shapes_like_inputs(op);
  while (shapes.size() > 3U + (norm.gamma ? 1 : 0) + (norm.beta ? 1 : 0)) shapes.pop_back();
  return shapes;
}

void gradient(const OpContext& op) {
  const BatchNorm norm(op, 1);
  const Channels& channels = norm.channels;
  const NDArray g = incoming_gradient(op.inputs.back(), norm.x.shape());
  const Expr centred = cast(norm.x, compute_type(norm.x.dtype())) - norm.mean;
  const NDArray inverse = channels.inverse_deviation(norm.variance, norm.epsilon);
  const auto [total, moment] = channels.moments(norm.x, g, norm.mean);
  const NDArray scale = norm.scale();
  const NDArray offset = total * scale / -channels.count();
  const NDArray slope = moment * square(inverse) * scale / -channels.count();
  op.output(0).assign(apply<MultiplyAdd>(centred, slope, apply<MultiplyAdd>(g, scale, offset)));
  op.output(1).assign(0);
  op.output(2).assign(0);
  if (norm.gamma) channels.place("dGamma", op.output(3)).assign(moment * inverse);
  if (norm.beta) channels.place("dBeta", op.outputs.back()).assign(total);
}

bool is_training(const OpContext& op) { return op.int_arg(1, "training") != 0; }

Channels image_channels(const OpContext& op) {
  const NDArray& x = op.input(0);
  require(x.rank() == 4, "x must have rank 4, but has shape {}", x.shape());
  return {x, 1U << (op.int_arg(0, "nchw") != 0 ? 1 : 3)};
}

Shapes fused_shapes(const OpContext& op) {
  const Channels channels = image_channels(op);
  constexpr std::string_view kNames[] = {"scale", "offset", "mean", "variance"};
  for (size_t i = 0; i < (is_training(op) ? 2U : 4U); ++i)
    static_cast<void>(channels.place(kNames[i], op.input(i + 1)));
  const Shape statistics{{op.input(1).size()}, op.dtype_arg_or(0, op.input(1).dtype())};
  return {shape_like(op.input(0)), statistics, statistics};
}

void fused(const OpContext& op) {
  constexpr double kLeastEpsilon = 1.001e-5;
  const NDArray& x = op.input(0);
  const Channels channels = image_channels(op);
  const double count = channels.count();
  const bool trains = is_training(op);
  const NDArray mean = trains ? channels.reduce(Reducer::Sum, x, count) : channels.place("mean", op.input(3));
  const NDArray variance =
      trains ? channels.reduce(Reducer::SquaredDeviations, x, count) : channels.place("variance", op.input(4));
  const NDArray scale = channels.inverse_deviation(variance, std::max(op.float_arg_or(0, 0.001), kLeastEpsilon)) *
                        channels.place("scale", op.input(1));
  op.output(0).assign(apply<MultiplyAdd>(x - mean, scale, channels.place("offset", op.input(2))));
  channels.place("mean", op.output(1)).assign(mean);
  channels.place("variance", op.output(2)).assign(variance * (trains && count > 1 ? count / (count - 1) : 1));
}

}  // namespace

void add_batch_norm(OpList& ops) {
  const std::string arguments = "ints: hasGamma, hasBeta, the channel axes = -1; floats: epsilon";
  const auto optional = [](const char* name) { return Port{name, kFloats, Presence::Optional}; };
  ops.push_back(
      {.name = "batchnorm",
       .summary = "(x - mean) / sqrt(variance + epsilon) * gamma + beta",
       .arguments = arguments,
       .inputs = {{"x", kFloats}, {"mean", kFloats}, {"variance", kFloats}, optional("gamma"), optional("beta")},
       .outputs = {{"z", kFloats}},
       .listing = {3, 1, false, 1, 2},
       .shape = [](const OpContext& op) -> Shapes { return {shape_like(BatchNorm(op, 0).x)}; },
       .run = normalize});
  ops.push_back(
      {.name = "batchnorm_bp",
       .summary = "Gradient of `batchnorm` with x's own mean and variance: dX goes through them, and dMean and "
                  "dVariance are 0. dOut is the last input",
       .arguments = arguments,
       .inputs = {{"x", kFloats},
                  {"mean", kFloats},
                  {"variance", kFloats},
                  optional("gamma"),
                  optional("beta"),
                  optional("dOut")},
       .outputs = {{"dX", kFloats}, {"dMean", kFloats}, {"dVariance", kFloats}, optional("dGamma"), optional("dBeta")},
       .listing = {4, 3, false, 1, 2},
       .shape = gradient_shapes,
       .run = gradient});
  ops.push_back(
      {.name = "fused_batch_norm",
       .summary = "TensorFlow's batch norm of images. In training it takes x's own statistics, and returns the "
                  "variance with Bessel's correction",
       .arguments = "ints: nchw, training; floats: epsilon = 0.001, and at least 1.001e-5",
       .inputs = {{"x", kFloats}, {"scale", kFloats}, {"offset", kFloats}, optional("mean"), optional("variance")},
       .outputs = {{"z", kFloats}, {"mean", kFloats}, {"variance", kFloats}},
       .listing = {3, 3, false, 0, 2},
       .shape = fused_shapes,
       .run = fused});
}

}  // namespace nd4j::ops
