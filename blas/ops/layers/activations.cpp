// Activation functions and their gradients. Every `_bp` op takes the forward op's input, not its output.

#include "array/expr_builder.h"
#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "ops/gradients.h"
#include "ops/layers/topic.h"

namespace nd4j::ops {
namespace {

using namespace formulas;

// A function of x and at most one parameter.
struct Activation {
  std::string name;
  std::string summary;
  Expr (*value)(const View& x, double parameter);
  Expr (*gradient)(const View& x, const View& g, double parameter);
  std::string arguments;
  double default_parameter = 0;
  DTypeSet dtypes = kFloats;
  int listed_floats = 0;
  std::vector<std::string> gradient_synonyms;
};

template <class Formula>
Expr value_of(const View& x, double parameter) {
  if constexpr (Formula::kArity == 1) {
    return apply_as<Formula>(x.dtype(), x);
  } else {
    return apply_as<Formula>(x.dtype(), x, parameter);
  }
}

template <class Derivative>
Expr times(const View& x, const View& g, double parameter) {
  return g * value_of<Derivative>(x, parameter);
}

template <class Gradient>
Expr gradient_of(const View& x, const View& g, double parameter) {
  return apply_as<Gradient>(x.dtype(), x, parameter, g);
}

// An integer dtype may not hold the threshold.
Expr thresholded(const View& x, double threshold) {
  return is_float(x.dtype()) ? value_of<ThresholdedRelu>(x, threshold) : where(x <= threshold, 0, x);
}

Expr of_cube(const View& x, const View& g, double /*parameter*/) { return x * x * 3 * g; }

void add_activation(OpList& ops, const Activation& activation) {
  const double fallback = activation.default_parameter;
  ops.push_back({.name = activation.name,
                 .summary = activation.summary,
                 .arguments = activation.arguments,
                 .inputs = {{"x", activation.dtypes}},
                 .outputs = {{"z", activation.dtypes}},
                 .listing = {1, 1, true, activation.listed_floats},
                 .expressions = [value = activation.value, fallback](const OpContext& op, Exprs& out) {
                   out.push_back(value(op.input(0), op.float_arg_or(0, fallback)));
                 }});
  ops.push_back({.name = activation.name + "_bp",
                 .synonyms = activation.gradient_synonyms,
                 .summary = "Gradient of `" + activation.name + "`",
                 .arguments = activation.arguments,
                 .inputs = {{"x", kFloats}, {"dOut", kFloats}},
                 .outputs = {{"dX", kFloats}},
                 .listing = {2, 1, true, std::min(activation.listed_floats, 0)},
                 .expressions = [gradient = activation.gradient, fallback](const OpContext& op, Exprs& out) {
                   const NDArray& x = op.input(0);
                   Expr& dx = out.emplace_back(
                       gradient(x, incoming_gradient(op.input(1), x.shape()), op.float_arg_or(0, fallback)));
                   if (dx.dtype() != x.dtype()) dx = cast(dx, x.dtype());
                 }});
}

void add_elementwise(OpList& ops) {
  const Activation activations[] = {
      {"relu",
       "max(x, cutoff)",
       value_of<Maximum>,
       gradient_of<ReluGradient>,
       "floats: cutoff = 0",
       0,
       kNumbers,
       1,
       {"ReluGrad"}},
      {"relu6", "min(max(x, cutoff), 6)", value_of<Relu6>, gradient_of<Relu6Gradient>, "floats: cutoff = 0", 0,
       kNumbers, 1},
      {"thresholdedrelu", "0 where x <= threshold, else x", thresholded, gradient_of<ReluGradient>,
       "floats: threshold = 0", 0, kNumbers},
      {"lrelu", "alpha * x where x < 0, else x", value_of<LeakyRelu>, times<LeakyReluDerivative>,
       "floats: alpha = 0.01", 0.01, kFloats, -2},
      {"elu", "alpha * (e^x - 1) where x < 0, else x", value_of<Elu>, times<EluDerivative>, "floats: alpha = 1", 1,
       kFloats, -2},
      {"selu", "1.0507 times `elu` with alpha 1.6733", value_of<Selu>, times<SeluDerivative>},
      {"sigmoid", "1 / (1 + e^-x)", value_of<Sigmoid>, times<SigmoidDerivative>},
      {"hardsigmoid", "0.2 * x + 0.5, clipped to [0, 1]", value_of<HardSigmoid>, times<HardSigmoidDerivative>},
      {"hardtanh", "x, clipped to [-1, 1]", value_of<HardTanh>, times<HardTanhDerivative>},
      {"rationaltanh", "A rational approximation of 1.7159 * tanh(2 * x / 3)", value_of<RationalTanh>,
       times<RationalTanhDerivative>},
      {"rectifiedtanh", "max(tanh(x), 0)", value_of<RectifiedTanh>, times<RectifiedTanhDerivative>},
      {.name = "tanh",
       .summary = "The hyperbolic tangent",
       .value = value_of<Tanh>,
       .gradient = times<TanhDerivative>,
       .gradient_synonyms = {"TanhGrad"}},
      {.name = "softplus",
       .summary = "log(1 + e^x)",
       .value = value_of<Softplus>,
       .gradient = times<Sigmoid>,
       .gradient_synonyms = {"SoftplusGrad"}},
      {.name = "softsign",
       .summary = "x / (1 + abs(x))",
       .value = value_of<Softsign>,
       .gradient = times<SoftsignDerivative>,
       .gradient_synonyms = {"SoftsignGrad"}},
      {.name = "cube", .summary = "x^3", .value = value_of<Cube>, .gradient = of_cube, .dtypes = kNumbers},
  };
  for (const Activation& activation : activations) add_activation(ops, activation);
}

Dims crelu_shape(const NDArray& x) {
  require(x.rank() > 0, "x needs at least one axis, but is a scalar");
  Dims shape = x.shape();
  shape.back() *= 2;
  return shape;
}

NDArray half_of(const NDArray& doubled, int64_t which) {
  const int64_t width = doubled.shape(-1) / 2;
  return doubled.slice(-1, which * width, (which + 1) * width);
}

void add_crelu(OpList& ops) {
  ops.push_back({.name = "crelu",
                 .summary = "relu(x) and relu(-x), joined along the last axis",
                 .inputs = {{"x", kFloats}},
                 .outputs = {{"z", kFloats}},
                 .listing = {1, 1},
                 .shape = [](const OpContext& op) -> Shapes {
                   return {{crelu_shape(op.input(0)), op.input(0).dtype(), op.input(0).order()}};
                 },
                 .run =
                     [](const OpContext& op) {
                       half_of(op.output(0), 0).assign(relu(op.input(0)));
                       half_of(op.output(0), 1).assign(relu(-op.input(0)));
                     }});
  ops.push_back({.name = "crelu_bp",
                 .summary = "Gradient of `crelu`",
                 .inputs = {{"x", kFloats}, {"dOut", kFloats}},
                 .outputs = {{"dX", kFloats}},
                 .listing = {2, 1},
                 .expressions = [](const OpContext& op, Exprs& out) {
                   const NDArray& x = op.input(0);
                   const NDArray g = incoming_gradient(op.input(1), crelu_shape(x));
                   out.push_back(cast(where(x > 0, half_of(g, 0), where(x < 0, -half_of(g, 1), 0)), x.dtype()));
                 }});
}

// prelu's alpha, shaped to broadcast against x.
NDArray aligned_alpha(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray& alpha = op.input(1);
  require(x.rank() > 1, "x needs a batch axis and at least one more, but has shape {}", x.shape());
  Dims shape(x.shape().begin() + 1, x.shape().end());
  for (const int64_t given : op.ints) {
    // ND4J counts back from the last axis as 0, not -1.
    const int64_t axis = given > 0 ? given : given + x.rank() - 1;
    require(axis >= 1 && axis < x.rank(), "shared axis {} is out of range for x of shape {}", given, x.shape());
    shape[axis - 1] = 1;
  }
  require(alpha.size() == element_count(shape), "alpha must have shape {}, but has {}", shape, alpha.shape());
  // In shape inference there is nothing to copy.
  if (alpha.data() == nullptr) return alpha.restrided(shape, dense_strides(shape));
  return alpha.reshape(shape);
}

void prelu_gradients(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray alpha = aligned_alpha(op);
  const NDArray g = incoming_gradient(op.input(2), x.shape());
  op.output(0).assign(where(x < 0, g * alpha, g));
  const NDArray alpha_gradient = View::allocate(alpha.shape(), alpha.dtype());
  assign_unbroadcast(alpha_gradient, where(x < 0, g * x, 0));
  op.output(1).assign(alpha_gradient.reshape(op.output(1).shape()));
}

void add_prelu(OpList& ops) {
  const std::string arguments = "ints: the axes of x, from 1, along which alpha is shared";
  ops.push_back({.name = "prelu",
                 .summary = "alpha * x where x < 0, else x; alpha has the shape of one example",
                 .arguments = arguments,
                 .inputs = {{"x", kFloats}, {"alpha", kFloats}},
                 .outputs = {{"z", kFloats}},
                 .listing = {2, 1, true},
                 .expressions = [](const OpContext& op, Exprs& out) {
                   out.push_back(apply_as<LeakyRelu>(op.input(0).dtype(), op.input(0), aligned_alpha(op)));
                 }});
  ops.push_back({.name = "prelu_bp",
                 .summary = "Gradient of `prelu`",
                 .arguments = arguments,
                 .inputs = {{"x", kFloats}, {"alpha", kFloats}, {"dOut", kFloats}},
                 .outputs = {{"dX", kFloats}, {"dAlpha", kFloats}},
                 .listing = {3, 2, true},
                 .shape = [](const OpContext& op) -> Shapes {
                   aligned_alpha(op);
                   incoming_gradient(op.input(2), op.input(0).shape());
                   return {shape_like(op.input(0)), shape_like(op.input(1))};
                 },
                 .run = prelu_gradients});
}

}  // namespace

void add_activations(OpList& ops) {
  add_elementwise(ops);
  add_crelu(ops);
  add_prelu(ops);
}

}  // namespace nd4j::ops
