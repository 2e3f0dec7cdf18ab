// Ops that give the same elements under another shape or order of axes.

#include "ops/arrays/moving.h"

namespace nd4j::ops {
namespace {

Order order_of_x(const OpContext& op) { return op.input(0).order(); }

// Completes an op that keeps the elements in row-major order.
OpDef reshaping(OpDef op, Dims (*shape_of)(const OpContext&), Order (*order_of)(const OpContext&) = order_of_x) {
  op.outputs = {{"z", kAnyType}};
  op.effect = OpEffect::View;
  op.shape = [shape_of, order_of](const OpContext& call) -> Shapes {
    const NDArray& x = call.input(0);
    return {{resolve_shape(x.shape(), shape_of(call)), x.dtype(), order_of(call)}};
  };
  op.run = [](const OpContext& call) { assign_reshaped(call.output(0), call.input(0)); };
  op.handles_overlap = true;
  return with_strings(std::move(op));
}

// The order may stand before the extents. It decides only how the result is laid out.
Dims requested_shape(const OpContext& op) {
  Dims dims = integers_or_arguments(op, 1);
  if (!dims.empty() && (dims[0] == -'c' || dims[0] == -'f')) dims.erase(dims.begin());
  return dims;
}

Order requested_order(const OpContext& op) { return op.int_arg_or(0, 0) == -'f' ? Order::F : Order::C; }

// ND4J leaves a named axis in place if its extent is not 1.
Dims squeezed_shape(const OpContext& op) {
  const NDArray& x = op.input(0);
  if (x.rank() == 0) return {};
  const AxisSet axes = resolve_axes(op.ints.empty() ? integers_or_arguments(op, 1) : Dims(op.ints), x.rank());
  Dims shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (x.shape()[axis] != 1 || !contains(axes, axis)) shape.push_back(x.shape()[axis]);
  }
  return shape;
}

Dims expanded_shape(const OpContext& op) {
  const int64_t axis = op.ints.empty() && op.has_input(1) ? integer_of(op, 1) : op.int_arg(0, "axis");
  return op.input(0).expanded(axis).shape();
}

Dims matrix_shape(const OpContext& op) {
  const std::span<const int64_t> shape = op.input(0).shape();
  const int64_t given = op.int_arg(0, "axis");
  const size_t axis = given == std::ssize(shape) ? shape.size() : resolve_axis(given, shape.size());
  return {element_count(shape.first(axis)), element_count(shape.subspan(axis))};
}

View permuted(const OpContext& op) {
  const Dims axes = integers_or_arguments(op, 1);
  return axes.empty() ? op.input(0).T() : op.input(0).permute(axes);
}

void add_permutations(OpList& ops) {
  for (const bool is_permute : {true, false}) {
    ops.push_back(view_op({.name = is_permute ? "permute" : "transpose",
                           .summary = "x with its axes in another order",
                           .arguments = "ints: the axes, unless `axes` is given = reversed",
                           .inputs = {{"x", kAnyType}, shaping("axes", Presence::Optional)},
                           .listing = {1, 1, is_permute, 0, is_permute ? -2 : 0}},
                          permuted));
  }
  ops.push_back(with_strings({.name = "order",
                              .summary = "x, laid out in row-major or column-major order",
                              .arguments = "ints: 1 for column-major",
                              .inputs = {{"x", kAnyType}},
                              .outputs = {{"z", kAnyType}},
                              .listing = {1, 1, false, 0, 1},
                              .shape = [](const OpContext& op) -> Shapes {
                                const Order order = op.int_arg(0, "order") == 1 ? Order::F : Order::C;
                                return {{op.input(0).shape(), op.input(0).dtype(), order}};
                              },
                              .run = [](const OpContext& op) { op.output(0).assign(op.input(0)); }}));
}

}  // namespace

void add_reshapes(OpList& ops) {
  add_permutations(ops);
  ops.push_back(reshaping(
      {.name = "reshape",
       .summary = "x, in row-major order, under another shape, where one extent may be -1",
       .arguments =
           "ints: optionally the result's layout, -99 (c) or -102 (f); then the shape, unless `shape` is given",
       .inputs = {{"x", kAnyType}, shaping("shape", Presence::Optional)},
       .listing = {1, 1, false, 0, -2}},
      requested_shape, requested_order));
  ops.push_back(reshaping({.name = "reshapeas",
                           .synonyms = {"reshape_as"},
                           .summary = "x under the shape of y",
                           .inputs = {{"x", kAnyType}, {"y", kAnyType}},
                           .listing = {2, 1}},
                          [](const OpContext& op) { return op.input(1).shape(); }));
  ops.push_back(reshaping({.name = "set_shape",
                           .summary = "x under another shape, where one extent may be -1",
                           .inputs = {{"x", kAnyType}, shaping("shape")},
                           .listing = {2, 1, true}},
                          [](const OpContext& op) { return integers_of(op, 1); }));
  ops.push_back(reshaping({.name = "squeeze",
                           .summary = "x without those of the axes whose extent is 1",
                           .arguments = "ints: the axes, else `axes`, else all",
                           .inputs = {{"x", kAnyType}, shaping("axes", Presence::Optional)},
                           .listing = {1, 1, false, 0, -2}},
                          squeezed_shape));
  ops.push_back(reshaping({.name = "expand_dims",
                           .summary = "x with a new axis of extent 1",
                           .arguments = "ints: the axis, else `axis`",
                           .inputs = {{"x", kAnyType}, shaping("axis", Presence::Optional)},
                           .listing = {1, 1, false, 0, -2}},
                          expanded_shape));
  ops.push_back(reshaping({.name = "flatten_2d",
                           .summary = "x as a matrix, whose rows span the axes from `axis` on",
                           .arguments = "ints: axis",
                           .inputs = {{"x", kAnyType}},
                           .listing = {1, 1, false, 0, -2}},
                          matrix_shape));
  ops.push_back(view_op({.name = "broadcast_to",
                         .summary = "x broadcast to a shape",
                         .inputs = {{"x", kAnyType}, shaping("shape")},
                         .listing = {2, 1}},
                        [](const OpContext& op) { return op.input(0).broadcast(integers_of(op, 1)); }));
}

}  // namespace nd4j::ops
