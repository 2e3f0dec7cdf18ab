// Biases and fully connected layers.

#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/functions.h"
#include "ops/gradients.h"
#include "ops/layers/channels.h"
#include "ops/layers/topic.h"

namespace nd4j::ops {
namespace {

NDArray channel_bias(const OpContext& op, const NDArray& bias) {
  return per_channel("b", bias, op.input(0), op.bool_arg_or(0, false));
}

// As [inputs, outputs].
NDArray stored_weights(const OpContext& op, const NDArray& w) { return op.int_arg_or(0, 0) == 1 ? w.T() : w; }

Shape dense_result(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray w = stored_weights(op, op.input(1));
  const NDArray& b = op.input(2);
  require(x.rank() == 2 && w.rank() == 2, "x and w must be matrices, but have shapes {} and {}", x.shape(), w.shape());
  require(x.shape(1) == w.shape(0), "x {} has {} features per row, but w {} expects {}", x.shape(), x.shape(1),
          op.input(1).shape(), w.shape(0));
  require(b.size() == w.shape(1) && b.rank() > 0 && b.rank() <= 2 && b.shape(-1) == b.size(),
          "b {} needs one value for each of the {} output columns", b.shape(), w.shape(1));
  return {{x.shape(0), w.shape(1)}, x.dtype()};
}

NDArray like(const NDArray& model, const NDArray& array) {
  return array.dtype() == model.dtype() ? array : array.astype(model.dtype());
}

// Leaves x * w in the output, and returns that plus the bias.
Expr affine(const OpContext& op) {
  const NDArray& z = op.output(0);
  matmul(op.input(0), like(z, stored_weights(op, op.input(1))), z);
  return z + op.input(2);
}

void dense_gradient(const OpContext& op) {
  const NDArray& dx = op.output(0);
  const NDArray& dw = op.output(1);
  const NDArray g = incoming_gradient(op.input(3), dense_result(op).dims);
  matmul(like(dx, g), like(dx, stored_weights(op, op.input(1)).T()), dx);
  matmul(like(dw, op.input(0).T()), like(dw, g), stored_weights(op, dw));
  assign_unbroadcast(op.output(2), g);
}

}  // namespace

void add_dense(OpList& ops) {
  const std::string format = "bools: nchw = false, for channels on axis 1 and not last";
  ops.push_back({.name = "biasadd",
                 .synonyms = {"bias_add"},
                 .summary = "x plus one value for each channel",
                 .arguments = format,
                 .inputs = {{"x"}, {"b"}},
                 .outputs = {{"z"}},
                 .listing = {2, 1, true},
                 .expressions = [](const OpContext& op, Exprs& out) {
                   out.push_back(cast(op.input(0) + channel_bias(op, op.input(1)), op.input(1).dtype()));
                 }});
  ops.push_back({.name = "biasadd_bp",
                 .synonyms = {"BiasAddGrad"},
                 .summary = "Gradient of `biasadd`",
                 .arguments = format,
                 .inputs = {{"x", kFloats}, {"b", kFloats}, {"dOut", kFloats}},
                 .outputs = {{"dX", kFloats}, {"dB", kFloats}},
                 .listing = {3, 2},
                 .shape = [](const OpContext& op) -> Shapes {
                   channel_bias(op, op.input(1));
                   incoming_gradient(op.input(2), op.input(0).shape());
                   return {shape_like(op.input(0)), shape_like(op.input(1))};
                 },
                 .run =
                     [](const OpContext& op) {
                       const NDArray g = incoming_gradient(op.input(2), op.input(0).shape());
                       op.output(0).assign(g);
                       assign_unbroadcast(channel_bias(op, op.output(1)), g);
                     }});

  const std::string transposed = "ints: transposeW = 0";
  const std::vector<Port> operands{{"x", kFloats}, {"w"}, {"b"}};
  const auto shape = [](const OpContext& op) -> Shapes { return {dense_result(op)}; };
  ops.push_back({.name = "xw_plus_b",
                 .summary = "The matrix product of x and w, plus b in each row",
                 .arguments = transposed,
                 .inputs = operands,
                 .outputs = {{"z", kFloats}},
                 .listing = {3, 1},
                 .shape = shape,
                 .run = [](const OpContext& op) { op.output(0).assign(affine(op)); }});
  ops.push_back({.name = "relu_layer",
                 .summary = "The larger of `xw_plus_b` and the cutoff",
                 .arguments = "floats: cutoff = 0",
                 .inputs = operands,
                 .outputs = {{"z", kFloats}},
                 .listing = {3, 1},
                 .shape = shape,
                 .run = [](const OpContext& op) { op.output(0).assign(maximum(affine(op), op.float_arg_or(0, 0))); }});
  ops.push_back({.name = "xw_plus_b_bp",
                 .summary = "Gradient of `xw_plus_b`",
                 .arguments = transposed,
                 .inputs = {{"x", kFloats}, {"w", kFloats}, {"b", kFloats}, {"dOut", kFloats}},
                 .outputs = {{"dX", kFloats}, {"dW", kFloats}, {"dB", kFloats}},
                 .listing = {4, 3},
                 .shape = [](const OpContext& op) -> Shapes {
                   incoming_gradient(op.input(3), dense_result(op).dims);
                   return {shape_like(op.input(0)), shape_like(op.input(1)), shape_like(op.input(2))};
                 },
                 .run = dense_gradient});
}

}  // namespace nd4j::ops
