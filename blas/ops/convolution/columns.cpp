// Images to the columns that make a convolution one matrix product, and back.

#include "core/require.h"
#include "ops/convolution/topic.h"
#include "ops/convolution/windows.h"
#include "ops/gradients.h"

namespace nd4j::ops {
namespace {

// DL4J works out the padding of its "same" mode itself, so the flag only decides how many windows there are.
Windows windows_of_images(const OpContext& op) {
  const NDArray& x = op.input(0);
  require(x.rank() == 4, "x must be [batch, channels, height, width], but has shape {}", x.shape());
  return {x.shape(), op.ints, op.int_arg(8, "same") != 0 ? Padding::SameSize : Padding::Given};
}

// The columns' own shape gives the kernel and the number of windows.
Windows windows_of_columns(const OpContext& op) {
  const Dims& shape = op.input(0).shape();
  require(shape.size() == 6, "columns must be [batch, channels, kH, kW, outH, outW], but has shape {}", shape);
  const auto axis = [&](size_t i) {
    const int64_t dilation = op.int_arg(6 + i, "dilation");
    return WindowAxis{op.ints[4 + i], shape[2 + i], op.ints[i], op.ints[2 + i], dilation, shape[4 + i]};
  };
  return Windows({axis(0), axis(1)});
}

NDArray columns_gradient(const OpContext& op, const Windows& windows) {
  return incoming_gradient(op.input(1), windows.columns_shape(op.input(0).shape()));
}

}  // namespace

void add_columns(OpList& ops) {
  const std::string arguments = "ints: kH, kW, strideH, strideW, padH, padW, dilationH, dilationW, same";
  ops.push_back({.name = "im2col",
                 .summary = "Every window of NCHW images, as [batch, channels, kH, kW, outH, outW]; `same` gives one "
                            "window for each stride, and leaves the padding as given",
                 .arguments = arguments + "; floats: the padding's value = 0",
                 .inputs = {{"x"}},
                 .outputs = {{"columns"}},
                 .listing = {1, 1, false, 0, 9},
                 .shape = [](const OpContext& op) -> Shapes {
                   return {{windows_of_images(op).columns_shape(op.input(0).shape()), op.input(0).dtype()}};
                 },
                 .run =
                     [](const OpContext& op) {
                       const Windows windows = windows_of_images(op);
                       op.output(0).assign(windows.columns_of(windows.padded(op.input(0), op.float_arg_or(0, 0))));
                     }});
  ops.push_back({.name = "im2col_bp",
                 .summary = "Gradient of `im2col`",
                 .arguments = arguments,
                 .inputs = {{"x", kFloats}, {"dOut", kFloats}},
                 .outputs = {{"dX", kFloats}},
                 .listing = {2, 1, false, 0, 9},
                 .shape = [](const OpContext& op) -> Shapes {
                   columns_gradient(op, windows_of_images(op));
                   return {shape_like(op.input(0))};
                 },
                 .run =
                     [](const OpContext& op) {
                       const Windows windows = windows_of_images(op);
                       windows.fold(columns_gradient(op, windows), op.output(0));
                     }});
  ops.push_back({.name = "col2im",
                 .summary = "NCHW images in which each element is the sum of the columns' elements that lie on it",
                 .arguments = "ints: strideH, strideW, padH, padW, height, width, dilationH, dilationW, same (ignored)",
                 .inputs = {{"columns"}},
                 .outputs = {{"images"}},
                 .listing = {1, 1, false, 0, 9},
                 .shape = [](const OpContext& op) -> Shapes {
                   windows_of_columns(op);
                   const NDArray& columns = op.input(0);
                   return {{{columns.shape(0), columns.shape(1), op.ints[4], op.ints[5]}, columns.dtype()}};
                 },
                 .run = [](const OpContext& op) { windows_of_columns(op).fold(op.input(0), op.output(0)); }});
}

}  // namespace nd4j::ops
