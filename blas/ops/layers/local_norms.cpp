// Normalisations within one sample: layer norm, and local response normalisation.

#include "array/expr_builder.h"
#include "backend/layers.h"
#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "ops/convolution/windows.h"
#include "ops/gradients.h"
#include "ops/layers/channels.h"
#include "ops/layers/topic.h"
#include "ops/maths/standardized.h"

namespace nd4j::ops {
namespace {

NDArray placed(const OpContext& op, std::string_view name, const NDArray& vector) {
  return per_channel(name, vector, op.input(0), op.bool_arg_or(0, true));
}

Groups layer_groups(const OpContext& op, bool has_bias) {
  static_cast<void>(placed(op, "gain", op.input(1)));
  if (has_bias) static_cast<void>(placed(op, "bias", op.input(2)));
  return {op.input(0), Dims(op.ints)};
}

bool spans_rows(const Groups& groups, const NDArray& gain) {
  return groups.x().size() > 0 && gain.rank() == 1 && groups.axes() == AxisSet{1} << (groups.x().rank() - 1);
}

void layer_norm(const OpContext& op) {
  const Groups groups = layer_groups(op, op.has_input(2));
  const NDArray& x = groups.x();
  const NDArray gain = placed(op, "gain", op.input(1));
  if (spans_rows(groups, gain) &&
      backend::standardize_rows(x, &gain, op.has_input(2) ? &op.input(2) : nullptr, 0, op.output(0)))
    return;
  const Expr values = Standardized(groups).values;
  op.output(0).assign(op.has_input(2) ? apply<formulas::MultiplyAdd>(values, gain, placed(op, "bias", op.input(2)))
                                      : values * gain);
}

void layer_norm_gradient(const OpContext& op) {
  const Groups groups = layer_groups(op, op.has_input(3));
  const NDArray g = incoming_gradient(op.inputs.back(), groups.x().shape());
  const NDArray gain = placed(op, "gain", op.input(1));
  if (spans_rows(groups, gain)) {
    constexpr int64_t kRowsPerPart = 64;
    const NDArray sums = empty({(g.size() / gain.size() + kRowsPerPart - 1) / kRowsPerPart, 2, gain.size()});
    if (backend::standardize_rows_gradient(groups.x(), gain, g, op.output(0), sums)) {
      for (size_t i = 1; i < op.outputs.size(); ++i)
        placed(op, "dGain", op.output(i)).assign(Reduction::sum(sums.selected(1, i - 1), 0));
      return;
    }
  }
  const Standardized y(groups);
  op.output(0).assign(y.gradient(groups, g * gain));
  assign_unbroadcast(placed(op, "dGain", op.output(1)), g * y.values);
  if (op.has_input(3)) assign_unbroadcast(placed(op, "dBias", op.output(2)), g);
}

// x / (bias + alpha * s)^beta, where s sums the squares within a radius along the last axis.
class Response {
 public:
  explicit Response(const OpContext& op)
      : x_(op.input(0)),
        bias_(op.float_arg(0, "bias")),
        alpha_(op.float_arg(1, "alpha")),
        beta_(op.float_arg(2, "beta")),
        radius_(op.int_arg(0, "depthRadius")) {
    require(x_.rank() > 0, "x needs a channel axis, but is a scalar");
    require(radius_ >= 0, "depthRadius must not be negative, but is {}", radius_);
  }

  void forward(const NDArray& z) const { z.assign(x_ * damping(divisors())); }

  void gradient(const NDArray& g, const NDArray& dx) const {
    const NDArray bases = divisors();
    const NDArray direct = g * damping(bases);
    dx.assign(direct - x_ * nearby_sums(direct * x_ / bases) * (2 * alpha_ * beta_));
  }

 private:
  [[nodiscard]] NDArray divisors() const {
    NDArray sums = nearby_sums(square(cast(x_, compute_type(x_.dtype()))));
    sums.assign(sums * alpha_ + bias_);
    return sums;
  }

  // The usual powers take no logarithm.
  [[nodiscard]] Expr damping(const NDArray& bases) const {
    if (beta_ == 0.5) return rsqrt(bases);
    return beta_ == 0.75 ? rsqrt(bases * sqrt(bases)) : exp(log(bases) * -beta_);
  }

  [[nodiscard]] NDArray nearby_sums(const Expr& values) const {
    const int64_t channels = x_.shape(-1);
    const int64_t radius = std::min(radius_, channels);
    const int64_t rows = x_.size() / channels;
    Dims padded_shape = x_.shape();
    padded_shape.back() += 2 * radius;
    const NDArray padded = zeros(padded_shape, values.dtype());
    padded.slice(-1, radius, radius + channels).assign(values);
    NDArray sums = empty(x_.shape(), values.dtype());
    Windows({{channels + 2 * radius, 2 * radius + 1, 1, 0, 1, channels}})
        .combine(Reducer::Sum, padded.reshape({1, rows, -1}), sums.reshape({1, rows, -1}));
    return sums;
  }

  const NDArray& x_;
  double bias_;
  double alpha_;
  double beta_;
  int64_t radius_;
};

Shapes response_shape(const OpContext& op) {
  static_cast<void>(Response(op));
  if (op.has_input(1)) incoming_gradient(op.input(1), op.input(0).shape());
  return {shape_like(op.input(0))};
}

void respond(const OpContext& op) {
  if (op.input(0).size() == 0) return;
  if (!op.has_input(1)) return Response(op).forward(op.output(0));
  Response(op).gradient(incoming_gradient(op.input(1), op.input(0).shape()), op.output(0));
}

}  // namespace

void add_local_norms(OpList& ops) {
  const std::string axes = "ints: axes; bools: channelsFirst = true, for channels on axis 1 and not last";
  ops.push_back(
      {.name = "layer_norm",
       .summary = "`standardize` along the axes, times a gain and plus a bias for each channel",
       .arguments = axes,
       .inputs = {{"x", kFloats}, {"gain", kFloats}, {"bias", kFloats, Presence::Optional}},
       .outputs = {{"z", kFloats}},
       .listing = {2, 1, false, 0, -1},
       .shape = [](const OpContext& op) -> Shapes { return {shape_like(layer_groups(op, op.has_input(2)).x())}; },
       .run = layer_norm});
  ops.push_back(
      {.name = "layer_norm_bp",
       .summary = "Gradient of `layer_norm`. With no bias, dOut is the third input",
       .arguments = axes,
       .inputs = {{"x", kFloats}, {"gain", kFloats}, {"bias", kFloats}, {"dOut", kFloats, Presence::Optional}},
       .outputs = {{"dX", kFloats}, {"dGain", kFloats}, {"dBias", kFloats, Presence::Optional}},
       .listing = {3, -1, false, 0, -1},
       .shape =
           [](const OpContext& op) {
             incoming_gradient(op.inputs.back(), layer_groups(op, op.has_input(3)).x().shape());
             Shapes shapes = shapes_like_inputs(op);
             shapes.pop_back();
             return shapes;
           },
       .run = layer_norm_gradient});

  const std::string response = "ints: depthRadius; floats: bias, alpha, beta";
  ops.push_back(
      {.name = "lrn",
       .synonyms = {"local_response_normalization"},
       .summary = "x / (bias + alpha * s)^beta, where s sums the squares within the radius along the last axis",
       .arguments = response,
       .inputs = {{"x", kFloats}},
       .outputs = {{"z", kFloats}},
       .listing = {1, 1, true, 3, 1},
       .shape = response_shape,
       .run = respond});
  ops.push_back({.name = "lrn_bp",
                 .summary = "Gradient of `lrn`",
                 .arguments = response,
                 .inputs = {{"x", kFloats}, {"dOut", kFloats}},
                 .outputs = {{"dX", kFloats}},
                 .listing = {2, 1, true, 3, 1},
                 .shape = response_shape,
                 .run = respond});
}

}  // namespace nd4j::ops
