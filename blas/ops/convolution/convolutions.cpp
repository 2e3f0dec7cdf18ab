// The plain, depthwise, transposed and separable convolutions, with their gradients: ND4J's arguments and formats, on
// top of Convolution.

#include "ops/convolution/convolutions.h"

#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"

#include "ops/convolution/topic.h"
#include "ops/gradients.h"

namespace nd4j::ops {
namespace {

enum class Kind : uint8_t { Plain, Depthwise, Transposed };

// One convolution of a call. Its functions take arrays in the caller's formats.
class Layer {
 public:
  // `ints` are every axis's taps, strides, paddings and dilations, then the padding mode and the two formats.
  Layer(Kind kind, size_t rank, std::span<const int64_t> ints, const Dims& x_shape, const NDArray& w)
      : kind_(kind),
        format_{flag(ints, 4 * rank + 1) != 0},
        weight_format_(flag(ints, 4 * rank + 2)),
        convolution_(place_windows(rank, ints, x_shape, w)) {}

  // In the caller's order of axes.
  [[nodiscard]] const Dims& result_shape() const { return result_shape_; }

  [[nodiscard]] PlacedConvolution placed(const NDArray& w) const { return {convolution_, grouped(w), format_}; }

  void check_bias(const NDArray& bias) const {
    const int64_t channels = format_.channels_first(result_shape_)[1];
    require(bias.size() == channels && (bias.rank() < 2 || std::ranges::max(bias.shape()) == channels),
            "b {} needs one value for each of the {} output channels", bias.shape(), channels);
  }

  void forward(const NDArray& x, const NDArray& w, const NDArray* bias, const NDArray& z) const {
    const NDArray result = format_.channels_first(z);
    if (kind_ != Kind::Transposed) return convolution_.forward(format_.channels_first(x), grouped(w), bias, result);
    convolution_.input_gradient(result, grouped(w), format_.channels_first(x));
    if (bias != nullptr) result.assign(result + along_channels(*bias, result.rank()));
  }

  void input_gradient(const NDArray& dx, const NDArray& w, const NDArray& g) const {
    if (kind_ == Kind::Transposed)
      return convolution_.forward(format_.channels_first(g), grouped(w), nullptr, format_.channels_first(dx));
    convolution_.input_gradient(format_.channels_first(dx), grouped(w), format_.channels_first(g));
  }

  void weight_gradient(const NDArray& x, const NDArray& dw, const NDArray& g) const {
    const bool swaps = kind_ == Kind::Transposed;
    convolution_.weight_gradient(format_.channels_first(swaps ? g : x), grouped(dw),
                                 format_.channels_first(swaps ? x : g));
  }

  void bias_gradient(const NDArray& db, const NDArray& g) const {
    const AxisSet others = all_axes(g.rank()) & ~AxisSet{2};
    db.reshape({db.size()}).assign(Reduction(format_.channels_first(g), {Reducer::Sum, others}, g.dtype()));
  }

 private:
  static int64_t flag(std::span<const int64_t> ints, size_t i) { return i < ints.size() ? ints[i] : 0; }

  // [groups, outputs, inputs, taps...] of the plain convolution that this one is, or is the input gradient of.
  [[nodiscard]] NDArray grouped(const NDArray& w) const {
    NDArray view = w;
    if (weight_format_ == 0) {
      Dims axes{w.rank() - 1, w.rank() - 2};
      for (int axis = 0; axis < w.rank() - 2; ++axis) axes.push_back(axis);
      view = w.permute(axes);
    } else if (weight_format_ == 2) {
      view = ImageFormat{true}.channels_first(w);
    }
    return kind_ == Kind::Depthwise ? view.swapaxes(0, 1).expand_dims(2) : view.expand_dims(0);
  }

  Windows place_windows(size_t rank, std::span<const int64_t> ints, const Dims& x_shape, const NDArray& w) {
    require(ints.size() > 4 * rank, "needs at least {} integer arguments, but got {}", 4 * rank + 1, ints.size());
    require(x_shape.size() == rank + 2, "x must have rank {}, but has shape {}", rank + 2, x_shape);
    require(w.shape().size() == rank + 2, "w must have rank {}, but has shape {}", rank + 2, w.shape());
    require(weight_format_ >= 0 && weight_format_ <= 2, "the weight format must be 0, 1 or 2, but is {}",
            weight_format_);
    const int64_t mode = ints[4 * rank];
    require(mode >= 0 && mode <= 2, "the padding mode must be 0, 1 or 2, but is {}", mode);
    const Padding padding = mode == 0 ? Padding::Given : mode == 1 ? Padding::Same : Padding::Causal;

    const Dims weights = grouped(w).shape();
    const bool is_transposed = kind_ == Kind::Transposed;
    const Dims x = format_.channels_first(x_shape);
    const int64_t expected = weights[0] * weights[is_transposed ? 1 : 2];
    require(x[1] == expected, "x {} has {} channels, but w {} expects {}", x_shape, x[1], w.shape(), expected);
    Dims arguments(ints.first(4 * rank));
    for (size_t i = 0; i < rank; ++i) {
      require(arguments[i] <= 0 || arguments[i] == weights[3 + i],
              "the kernel is said to have {} taps on axis {}, but w {} has {}", arguments[i], i, w.shape(),
              weights[3 + i]);
      arguments[i] = weights[3 + i];
    }

    const Dims images = is_transposed ? Windows::images_for(x, arguments, padding) : x;
    Windows windows(images, arguments, padding);
    Dims result = is_transposed ? images : windows.pooled_shape(x);
    result[1] = weights[0] * weights[is_transposed ? 2 : 1];
    result_shape_ = format_.restored(result);
    return windows;
  }

  Kind kind_;
  ImageFormat format_;
  int64_t weight_format_;
  Dims result_shape_;
  Convolution convolution_;
};

using MakeLayer = std::function<Layer(const OpContext&)>;

const NDArray* optional_input(const OpContext& op, size_t i) { return op.has_input(i) ? &op.input(i) : nullptr; }

Shapes result_of(const Layer& layer, const NDArray& w, const NDArray* bias) {
  if (bias != nullptr) layer.check_bias(*bias);
  return {{layer.result_shape(), w.dtype()}};
}

OpDef forward_op(OpDef op, const MakeLayer& make) {
  op.inputs = {{"x"}, {"w", kFloats}, {"b", kFloats, Presence::Optional}};
  op.outputs = {{"z", kFloats}};
  op.shape = [make](const OpContext& call) { return result_of(make(call), call.input(1), optional_input(call, 2)); };
  op.run = [make](const OpContext& call) {
    make(call).forward(call.input(0), call.input(1), optional_input(call, 2), call.output(0));
  };
  return op;
}

OpDef gradient_op(const OpDef& forward, const MakeLayer& make) {
  return {.name = forward.name + "_bp",
          .summary = "Gradient of `" + forward.name + "`. With no bias, dOut is the third input",
          .arguments = forward.arguments,
          .inputs = {{"x", kFloats}, {"w", kFloats}, {"b", kFloats}, {"dOut", kFloats, Presence::Optional}},
          .outputs = {{"dX", kFloats}, {"dW", kFloats}, {"dB", kFloats, Presence::Optional}},
          .listing = {3, 2, false, 0, forward.listing.ints},
          .shape =
              [make](const OpContext& op) {
                const Layer layer = make(op);
                if (op.has_input(3)) layer.check_bias(op.input(2));
                incoming_gradient(op.inputs.back(), layer.result_shape());
                Shapes shapes = shapes_like_inputs(op);
                shapes.pop_back();
                return shapes;
              },
          .run =
              [make](const OpContext& op) {
                const Layer layer = make(op);
                const NDArray g = incoming_gradient(op.inputs.back(), layer.result_shape());
                layer.input_gradient(op.output(0), op.input(1), g);
                layer.weight_gradient(op.input(0), op.output(1), g);
                if (op.has_input(3)) layer.bias_gradient(op.output(2), g);
              }};
}

std::string arguments_for(size_t rank) {
  if (rank == 1) return "ints: kW, stride, pad, dilation, mode (0 valid, 1 same, 2 causal), nwc = 0, wFormat = 0";
  return std::string("ints: the kernel (0 takes it from w), strides, paddings and dilations, each for ") +
         (rank == 2 ? "H and W; same, nhwc" : "D, H and W; same, ndhwc") + " = 0, wFormat = 0";
}

void add_pair(OpList& ops, const std::string& name, Kind kind, size_t rank, const std::string& summary) {
  const MakeLayer make = [=](const OpContext& op) {
    return Layer(kind, rank, op.ints, op.input(0).shape(), op.input(1));
  };
  const Listing listing{2, 1, false, 0, static_cast<int>(4 * rank + 1)};
  ops.push_back(
      forward_op({.name = name, .summary = summary, .arguments = arguments_for(rank), .listing = listing}, make));
  ops.push_back(gradient_op(ops.back(), make));
}

Layer pointwise_layer(int64_t channels_last, int64_t weight_format, const Dims& x_shape, const NDArray& w) {
  return {Kind::Plain, 2, Dims{1, 1, 1, 1, 0, 0, 1, 1, 0, channels_last, weight_format}, x_shape, w};
}

// The inputs are the shape of x, w, and the gradient.
OpDef input_gradient_op(const std::string& name, const std::string& summary, const std::string& last_input) {
  const auto make = [](const OpContext& op) {
    const Dims shape = op.input_ints(0);
    element_count(shape);
    return Layer(Kind::Plain, 2, op.ints, shape, op.input(1));
  };
  return {.name = name,
          .summary = summary,
          .arguments = arguments_for(2),
          .inputs = {{"shape", kIntegers, Presence::Required, true}, {"w", kFloats}, {last_input, kFloats}},
          .outputs = {{"z", kFloats}},
          .listing = {3, 1, false, 0, 9},
          .shape = [make](const OpContext& op) -> Shapes {
            incoming_gradient(op.input(2), make(op).result_shape());
            return {{op.input_ints(0), op.input(1).dtype()}};
          },
          .run =
              [make](const OpContext& op) {
                const Layer layer = make(op);
                layer.input_gradient(op.output(0), op.input(1), incoming_gradient(op.input(2), layer.result_shape()));
              }};
}

// A depthwise layer, and perhaps a pointwise one after it. Their weights and the bias start at input `first`.
struct Separable {
  const NDArray& depth_weights;
  const NDArray* point_weights = nullptr;
  const NDArray* bias = nullptr;
  Layer depthwise;
  std::optional<Layer> pointwise;

  Separable(const OpContext& op, size_t first)
      : depth_weights(op.input(first)), depthwise(Kind::Depthwise, 2, op.ints, op.input(0).shape(), depth_weights) {
    if (op.has_input(first + 2) || (op.has_input(first + 1) && op.input(first + 1).rank() == 4)) {
      point_weights = &op.input(++first);
      pointwise = pointwise_layer(op.int_arg_or(9, 0), op.int_arg_or(10, 0), depthwise.result_shape(), *point_weights);
    }
    bias = optional_input(op, first + 1);
    if (bias != nullptr) last().check_bias(*bias);
  }

  [[nodiscard]] const Layer& last() const { return pointwise ? *pointwise : depthwise; }

  [[nodiscard]] NDArray between(const NDArray& x) const {
    NDArray result = empty(depthwise.result_shape(), depth_weights.dtype());
    depthwise.forward(x, depth_weights, nullptr, result);
    return result;
  }
};

void separable_gradient(const OpContext& op) {
  const Separable layers(op, 2);
  NDArray g = incoming_gradient(op.input(1), layers.last().result_shape());
  if (layers.bias != nullptr) layers.last().bias_gradient(op.outputs.back(), g);
  if (layers.pointwise) {
    const NDArray between = layers.between(op.input(0));
    layers.pointwise->weight_gradient(between, op.output(2), g);
    layers.pointwise->input_gradient(between, *layers.point_weights, g);
    g = between;
  }
  layers.depthwise.input_gradient(op.output(0), layers.depth_weights, g);
  layers.depthwise.weight_gradient(op.input(0), op.output(1), g);
}

void add_separable(OpList& ops) {
  const Port point_weights{"wPoint", kFloats, Presence::Optional};
  const Port bias{"b", kFloats, Presence::Optional};
  ops.push_back(
      {.name = "sconv2d",
       .summary = "`depthwise_conv2d`, then `pointwise_conv2d`. A lone optional input is wPoint if its rank is 4",
       .arguments = arguments_for(2),
       .inputs = {{"x"}, {"wDepth", kFloats}, point_weights, bias},
       .outputs = {{"z", kFloats}},
       .listing = {2, 1, false, 0, 9},
       .shape = [](const OpContext& op) { return result_of(Separable(op, 1).last(), op.input(1), nullptr); },
       .run =
           [](const OpContext& op) {
             const Separable layers(op, 1);
             if (!layers.pointwise)
               return layers.depthwise.forward(op.input(0), op.input(1), layers.bias, op.output(0));
             layers.pointwise->forward(layers.between(op.input(0)), op.input(2), layers.bias, op.output(0));
           }});
  ops.push_back({.name = "sconv2d_bp",
                 .summary = "Gradient of `sconv2d`",
                 .arguments = arguments_for(2),
                 .inputs = {{"x", kFloats}, {"dOut", kFloats}, {"wDepth", kFloats}, point_weights, bias},
                 .outputs = {{"dX", kFloats},
                             {"dWDepth", kFloats},
                             {"dWPoint", kFloats, Presence::Optional},
                             {"dB", kFloats, Presence::Optional}},
                 .listing = {3, 2, false, 0, 9},
                 .shape =
                     [](const OpContext& op) {
                       incoming_gradient(op.input(1), Separable(op, 2).last().result_shape());
                       Shapes shapes{shape_like(op.input(0))};
                       for (const NDArray& parameter : op.inputs.subspan(2)) shapes.push_back(shape_like(parameter));
                       return shapes;
                     },
                 .run = separable_gradient});
}

}  // namespace

std::optional<PlacedConvolution> place_convolution(std::string_view op, const OpContext& call) {
  const bool is_depthwise = op == "depthwise_conv2d";
  if (!is_depthwise && op != "conv1d" && op != "conv2d" && op != "conv3dnew") return std::nullopt;
  const NDArray& x = call.input(0);
  return Layer(is_depthwise ? Kind::Depthwise : Kind::Plain, x.rank() - 2, call.ints, x.shape(), call.input(1))
      .placed(call.input(1));
}

void add_convolutions(OpList& ops) {
  const std::string formats = " wFormat 0, 1 and 2 store w as ";
  const std::string plain =
      "Cross-correlation, plus b." + formats + "[taps..., in, out], [out, in, taps...], [out, taps..., in]";
  const std::string transposed =
      "The input gradient of a convolution, plus b; `same` multiplies each extent by its stride." + formats +
      "[taps..., out, in], [in, out, taps...], [in, taps..., out]";
  add_pair(ops, "conv1d", Kind::Plain, 1, plain);
  add_pair(ops, "conv2d", Kind::Plain, 2, plain);
  add_pair(ops, "conv3dnew", Kind::Plain, 3, plain);
  add_pair(ops, "deconv2d", Kind::Transposed, 2, transposed);
  add_pair(ops, "deconv3d", Kind::Transposed, 3, transposed);
  add_pair(ops, "depthwise_conv2d", Kind::Depthwise, 2,
           "Each channel with m kernels of its own, plus b." + formats +
               "[kH, kW, in, m], [m, in, kH, kW], [m, kH, kW, in]");
  ops.push_back(forward_op({.name = "pointwise_conv2d",
                            .summary = "`conv2d` with a 1x1 kernel",
                            .arguments = "ints: nhwc = 0, wFormat = 0",
                            .listing = {2, 1}},
                           [](const OpContext& op) {
                             return pointwise_layer(op.int_arg_or(0, 0), op.int_arg_or(1, 0), op.input(0).shape(),
                                                    op.input(1));
                           }));
  ops.push_back(input_gradient_op("conv2d_input_bp", "Gradient of `conv2d` for an x of this shape", "dOut"));
  ops.push_back(input_gradient_op("deconv2d_tf", "TensorFlow's transposed convolution: `conv2d_input_bp` of x", "x"));
  add_separable(ops);
}

}  // namespace nd4j::ops
