// Means and variances, and the ops built on them.

#include "nd4j/elementwise.h"
#include "nd4j/functions.h"
#include "ops/gradients.h"
#include "ops/maths/standardized.h"
#include "ops/maths/topic.h"

namespace nd4j::ops {
namespace {

Groups groups_of(const OpContext& op) { return {op.input(0), list_argument(op, 1)}; }

Shapes moments_shapes(const OpContext& op) {
  const bool keepdims = op.bool_arg_or(0, op.float_arg_or(0, 0) != 0);
  const Shape shape{groups_of(op).result_shape(keepdims), float_type(op.input(0).dtype())};
  return {shape, shape};
}

void moments(const OpContext& op) {
  const Groups groups = groups_of(op);
  const auto count = static_cast<double>(groups.length());
  const DType dtype = op.output(0).dtype();
  op.output(0).assign(Reduction(groups.x(), {Reducer::Sum, groups.axes(), count}, dtype));
  op.output(1).assign(Reduction(groups.x(), {Reducer::SquaredDeviations, groups.axes(), count}, dtype));
}

Shapes sufficient_shapes(const OpContext& op) {
  const NDArray& x = op.input(0);
  const Shape single{{}, float_type(x.dtype())};
  const Shape sums{groups_of(op).result_shape(false), single.dtype};
  if (op.has_input(2)) {
    require(broadcast_shapes(x.shape(), op.input(2).shape()) == x.shape(), "shift {} does not broadcast to x {}",
            op.input(2), x);
  }
  return op.floats.empty() ? Shapes{single, sums, sums} : Shapes{single, sums, sums, single};
}

void sufficient_statistics(const OpContext& op) {
  const Groups groups = groups_of(op);
  const DType dtype = op.output(0).dtype();
  Expr x = cast(groups.x(), compute_type(real_type(groups.x().dtype())));
  if (op.has_input(2)) x = x - op.input(2);
  if (!op.floats.empty()) {
    x = x - op.floats[0];
    op.output(3).assign(op.floats[0]);
  }
  op.output(0).assign(groups.length());
  op.output(1).assign(Reduction(x, {Reducer::Sum, groups.axes()}, dtype));
  op.output(2).assign(Reduction(square(x), {Reducer::Sum, groups.axes()}, dtype));
}

void normalize_moments(const OpContext& op, Exprs& out) {
  const NDArray& sums = op.input(1);
  const NDArray& squares = op.input(2);
  require(sums.shape() == squares.shape(), "sums {} and squareSums {} need one shape", sums, squares);
  const DType dtype = float_type(sums.dtype());
  const Expr count = cast(op.input(0).size() == 1 ? op.input(0).squeeze() : op.input(0), compute_type(dtype));
  const Expr mean = sums / count;
  out.push_back(cast(mean + op.float_arg_or(0, 0), dtype));
  out.push_back(cast(squares / count - square(mean), dtype));
}

Groups gradient_groups(const OpContext& op) {
  return {op.input(0), op.has_input(2) ? op.input_ints(1) : Dims(op.ints)};
}

void standardize_gradient(const OpContext& op) {
  const Groups groups = gradient_groups(op);
  const NDArray g = incoming_gradient(op.inputs.back(), groups.x().shape());
  op.output(0).assign(Standardized(groups).gradient(groups, g));
}

}  // namespace

void add_statistics(OpList& ops) {
  const std::string axes = "ints: axes = all, unless they are an input";
  ops.push_back({.name = "moments",
                 .summary = "The mean and the uncorrected variance along the axes",
                 .arguments = axes + "; bools: keepDims = false",
                 .inputs = {{"x"}, kAxesPort},
                 .outputs = {{"mean", kFloats}, {"variance", kFloats}},
                 .listing = {1, 2, false, 0, -2},
                 .shape = moments_shapes,
                 .run = moments});
  ops.push_back(
      {.name = "sufficient_statistics",
       .summary = "The number of elements along the axes, and the sums of x - shift and of its square",
       .arguments = "floats: [shift], which becomes a fourth output",
       .inputs = {{"x"}, {"axes", kIntegers, Presence::Required, true}, {"shift", kNumbers, Presence::Optional}},
       .outputs = {{"count"}, {"sums"}, {"squareSums"}, {"shift", kNumbers, Presence::Optional}},
       .listing = {2, 3},
       .shape = sufficient_shapes,
       .run = sufficient_statistics});
  ops.push_back({.name = "normalize_moments",
                 .summary = "The mean and variance, from the results of `sufficient_statistics`",
                 .arguments = "floats: shift = 0",
                 .inputs = {{"count"}, {"sums"}, {"squareSums"}},
                 .outputs = {{"mean", kFloats}, {"variance", kFloats}},
                 .listing = {3, 2, false, 1},
                 .expressions = normalize_moments});
  ops.push_back({.name = "zero_fraction",
                 .summary = "The share of the elements that are 0, as float64; NaN if there are none",
                 .inputs = {{"x"}},
                 .outputs = {{"z", kFloats}},
                 .listing = {1, 1},
                 .shape = [](const OpContext&) { return scalar_shape(DType::Float64); },
                 .run =
                     [](const OpContext& op) {
                       const NDArray& x = op.input(0);
                       op.output(0).assign(sum(x == 0) / static_cast<double>(x.size()));
                     }});
  ops.push_back({.name = "standardize",
                 .summary = "(x - mean) / standard deviation along the axes, or 0 where the deviation is 0",
                 .arguments = axes,
                 .inputs = {{"x", kFloats}, kAxesPort},
                 .outputs = {{"z", kFloats}},
                 .listing = {1, 1, true, 0, -2},
                 .shape = [](const OpContext& op) -> Shapes { return {shape_like(groups_of(op).x())}; },
                 .run = [](const OpContext& op) { op.output(0).assign(Standardized(groups_of(op)).values); },
                 .handles_overlap = true});
  ops.push_back({.name = "standardize_bp",
                 .summary = "Gradient of `standardize`",
                 .arguments = axes,
                 .inputs = {{"x", kFloats}, {"axes or dOut"}, {"dOut", kFloats, Presence::Optional}},
                 .outputs = {{"dX", kFloats}},
                 .listing = {2, 1, false, 0, -2},
                 .shape = [](const OpContext& op) -> Shapes {
                   if (!op.has_input(2)) gradient_groups(op);
                   incoming_gradient(op.inputs.back(), op.input(0).shape());
                   return {shape_like(op.input(0))};
                 },
                 .run = standardize_gradient});
}

}  // namespace nd4j::ops
