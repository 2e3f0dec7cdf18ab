// Softmax, log-softmax and their gradients.

#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/gradients.h"
#include "ops/layers/topic.h"

namespace nd4j::ops {
namespace {

using Normalize = void (*)(const NDArray& x, int64_t axis, const NDArray& out);
using Gradient = Expr (*)(const NDArray& probabilities, const NDArray& g, const Axes& row);

Expr softmax_gradient(const NDArray& probabilities, const NDArray& g, const Axes& row) {
  return probabilities * (g - sum(probabilities * g, row, true));
}

Expr log_softmax_gradient(const NDArray& probabilities, const NDArray& g, const Axes& row) {
  return g - probabilities * sum(cast(g, probabilities.dtype()), row, true);
}

// A scalar counts as a row of one.
int axis_of(const OpContext& op) { return resolve_axis(op.int_arg_or(0, -1), std::max(op.input(0).rank(), 1)); }

Shapes checked_shape(const OpContext& op) {
  axis_of(op);
  if (op.has_input(1)) incoming_gradient(op.input(1), op.input(0).shape());
  return {shape_like(op.input(0))};
}

void add_pair(OpList& ops, const std::string& name, const std::string& summary, Normalize normalize,
              Gradient gradient) {
  ops.push_back({.name = name,
                 .summary = summary,
                 .arguments = "ints: axis = -1",
                 .inputs = {{"x", kFloats}},
                 .outputs = {{"z", kFloats}},
                 .listing = {1, 1, true},
                 .shape = checked_shape,
                 .run = [normalize](const OpContext& op) { normalize(op.input(0), axis_of(op), op.output(0)); },
                 .handles_overlap = true});
  ops.push_back({.name = name + "_bp",
                 .summary = "Gradient of `" + name + "`",
                 .arguments = "ints: axis = -1",
                 .inputs = {{"x", kFloats}, {"dOut", kFloats}},
                 .outputs = {{"dX", kFloats}},
                 .listing = {2, 1, true},
                 .shape = checked_shape,
                 .run =
                     [gradient](const OpContext& op) {
                       const NDArray& x = op.input(0);
                       const NDArray probabilities = empty(x.shape(), compute_type(x.dtype()), x.order());
                       softmax(x, axis_of(op), probabilities);
                       const Axes row = x.rank() == 0 ? Axes() : Axes(axis_of(op));
                       op.output(0).assign(gradient(probabilities, incoming_gradient(op.input(1), x.shape()), row));
                     },
                 .handles_overlap = true});
}

}  // namespace

void add_softmax(OpList& ops) {
  add_pair(ops, "softmax", "e^x over its sum along an axis", softmax, softmax_gradient);
  add_pair(ops, "log_softmax", "The logarithm of `softmax`", log_softmax, log_softmax_gradient);
}

}  // namespace nd4j::ops
