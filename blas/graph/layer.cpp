#include "graph/layer.h"

#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"

namespace nd4j::graph {
namespace {

// Scaled weights round afresh, which shows if a large bias then cancels most of the product.
constexpr double kLargestScaledBias = 100;

bool is_affine_in(const Node& node, size_t operand) {
  const std::string& name = node.op->name;
  if (name == "add" || name == "subtract" || name == "multiply") return true;
  return operand == 0 &&
         (name == "biasadd" || name == "batchnorm" || name == "divide" || name == "realdiv" ||
          (name == "fused_batch_norm" && node.arguments.ints.size() > 1 && node.arguments.ints[1] == 0));
}

}  // namespace

std::optional<Layer> Layer::of(const Node& node, std::span<const NDArray> inputs, const Shape& result) {
  // Scaling half-precision weights would round them again.
  const DType dtype = result.dtype;
  if (inputs.size() < 2 || (dtype != DType::Float32 && dtype != DType::Float64) || inputs[0].dtype() != dtype ||
      inputs[1].dtype() != dtype || inputs[1].size() == 0)
    return std::nullopt;
  const OpContext call = context_of(node, inputs);
  const NDArray& x = inputs[0];
  std::optional<Layer> layer;
  if (const std::optional<ops::PlacedConvolution> placed = ops::place_convolution(node.op->name, call)) {
    layer = Layer(x, placed->weights, result, placed->format.channels_last ? x.rank() - 1 : 1);
    layer->convolution_ = placed->convolution;
  } else if (node.op->name == "xw_plus_b") {
    layer = Layer(x, call.int_arg_or(0, 0) == 1 ? inputs[1].T() : inputs[1], result, 1);
  } else if (node.op->name == "matmul" && inputs.size() == 2 && x.rank() >= 2 && inputs[1].rank() == 2 &&
             call.int_arg_or(0, 0) == 0 && call.int_arg_or(2, 0) == 0 && call.float_arg_or(0, 1) == 1 &&
             x.reshaped({-1, x.shape(-1)})) {
    layer = Layer(x, call.int_arg_or(1, 0) != 0 ? inputs[1].T() : inputs[1], result, x.rank() - 1);
  }
  if (layer && inputs.size() > 2) layer->bias_ = inputs[2].astype(DType::Float64).flatten();
  return layer;
}

Dims Layer::strides() const {
  const ops::ImageFormat stored{channel_axis_ != std::ssize(result_.dims) - 1};
  return stored.channels_first(dense_strides(stored.restored(result_.dims)));
}

// The op's results for 0 and for 1 give its offset and its scale.
bool Layer::absorb_affine(const Node& node, std::span<const NDArray> inputs, size_t operand) {
  if (residual_ || rectifies_ || !is_affine_in(node, operand)) return false;
  const Dims channels = reduced_shape(result_.dims, ~(AxisSet{1} << channel_axis_), true);
  std::vector<NDArray> probe;
  probe.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i)
    probe.push_back(i == operand ? zeros(channels, DType::Float64) : inputs[i].astype(DType::Float64));
  NDArray offset;
  NDArray scale;
  try {
    if (infer_shapes(*node.op, context_of(node, probe))[0].dims != channels) return false;
    offset = call(node.op->name, probe, node.arguments)[0].flatten();
    probe[operand].assign(1);
    scale = call(node.op->name, probe, node.arguments)[0].flatten() - offset;
  } catch (const Error&) {
    return false;  // Its parameters vary along other axes.
  }
  if (!all(logical_and(isfinite(scale), isfinite(offset))).item<bool>()) return false;
  const bool scales = node.op->name != "add" && node.op->name != "biasadd";
  const NDArray bias = bias_ ? NDArray(*bias_ * scale + offset) : offset;
  if (scales && max(abs(bias)).item<double>() > kLargestScaledBias) return false;
  bias_ = bias;
  if (scales) scale_ = scale_ ? NDArray(*scale_ * scale) : scale;
  return true;
}

bool Layer::absorb_residual(const NDArray& other) {
  if (residual_ || rectifies_ || other.dtype() != result_.dtype || other.shape() != result_.dims) return false;
  const Dims own = strides();
  for (int axis = 0; axis < other.rank(); ++axis) {
    if (other.shape(axis) > 1 && other.strides()[axis] != own[axis]) return false;
  }
  residual_ = other;
  return true;
}

bool Layer::absorb_rectifier() { return rectifies_ = true; }

std::vector<NDArray> Layer::operands() const {
  std::vector<NDArray> arrays{canonical(x_)};
  if (residual_) arrays.push_back(canonical(*residual_));
  return arrays;
}

NDArray Layer::canonical(const NDArray& array) const {
  return convolution_ ? ops::ImageFormat{channel_axis_ != 1}.channels_first(array)
                      : array.reshape({-1, array.shape(-1)});
}

NDArray Layer::scaled_weights() const {
  if (!scale_) return w_;
  const Dims shape = convolution_ ? reduced_shape(w_.shape(), ~AxisSet{3}, true) : scale_->shape();
  return cast(w_ * scale_->reshape(shape), w_.dtype());
}

Binder Layer::prepare(const NDArray& result, const backend::PackedWeights& packed) const {
  const NDArray x = canonical(x_);
  const NDArray y = canonical(result);
  const std::optional<NDArray> bias = bias_ ? std::optional(bias_->astype(w_.dtype())) : std::nullopt;
  const std::optional<NDArray> scale = scale_ ? std::optional(scale_->astype(w_.dtype())) : std::nullopt;
  const backend::Epilogue epilogue{scale ? &*scale : nullptr, residual_.has_value(), rectifies_};
  backend::PreparedLayer run = convolution_
                                   ? backend::prepare_convolution(convolution_->windows().geometry(),
                                                                  {x, w_, y, bias ? &*bias : nullptr}, epilogue, packed)
                                   : backend::prepare_dense(x, w_, bias ? &*bias : nullptr, y, epilogue, packed);
  if (run == nullptr) {
    constexpr int64_t kUnpacked = -1;
    run = [convolution = convolution_, w = NDArray(packed(kUnpacked, [&] { return scaled_weights(); })), bias,
           rectifies = rectifies_](const NDArray& input, const View* residual, const NDArray& output) {
      convolution ? convolution->forward(input, w, bias ? &*bias : nullptr, output) : matmul(input, w, output);
      Expr value = bias && !convolution ? output + *bias : Expr(output);
      if (residual != nullptr) value = value + *residual;
      output.assign(rectifies ? relu(value) : value);
    };
  }
  return [run = std::move(run), y_shape = y.shape(), y_strides = y.strides()](
             std::vector<NDArray> inputs, const std::vector<NDArray>& outputs) -> Action {
    return [run, inputs = std::move(inputs), output = outputs[0].restrided(y_shape, y_strides)] {
      run(inputs[0], inputs.size() > 1 ? &inputs[1] : nullptr, output);
    };
  };
}

}  // namespace nd4j::graph
