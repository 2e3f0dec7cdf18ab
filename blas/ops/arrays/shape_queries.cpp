// Ops whose results are shapes, or facts about them. They are worked out on the host.

#include "ops/arrays/moving.h"

namespace nd4j::ops {
namespace {

struct Answer {
  Dims values;
  DType dtype = DType::Int64;
  bool is_scalar = false;
};
using Answers = SmallVector<Answer, 2>;

OpDef query(OpDef op, Answers (*answer)(const OpContext&)) {
  op.effect = OpEffect::ShapeOnly;
  if (op.outputs.empty()) op.outputs = {{"z"}};
  op.shape = [answer](const OpContext& call) {
    Shapes shapes;
    for (const auto& [values, dtype, is_scalar] : answer(call))
      shapes.push_back({is_scalar ? Dims{} : Dims{std::ssize(values)}, dtype});
    return shapes;
  };
  op.run = [answer](const OpContext& call) {
    const Answers answers = answer(call);
    for (size_t i = 0; i < answers.size(); ++i) call.output(i).copy_from_host(answers[i].values.data(), DType::Int64);
  };
  op.handles_overlap = true;
  return op;
}

Answers number(const OpContext& op, int64_t value, DType dtype) {
  return {{{value}, given_dtype_or(op, op.dtype_arg_or(0, dtype)), true}};
}

Answers shape_of(const OpContext& op) {
  const DType dtype = op.ints.empty() ? op.dtype_arg_or(0, DType::Int64) : dtype_from_code(op.ints[0]);
  return {{op.input(0).shape(), dtype}};
}

Answers shapes_of(const OpContext& op) {
  Answers answers;
  for (const NDArray& input : op.inputs) answers.push_back({input.shape(), op.dtype_arg_or(0, DType::Int64)});
  return answers;
}

Answers reduction_shape(const OpContext& op) {
  const Dims given = integers_of(op, 0);
  require(given.size() <= kMaxRank, "a shape has at most {} extents, but got {}", kMaxRank, given.size());
  const AxisSet axes = resolve_axes(integers_of(op, 1), given.size());
  Dims shape = reduced_shape(given, axes, op.bool_arg_or(0, false));
  while (op.bool_arg_or(1, false) && shape.size() < 2) shape.insert(contains(axes, 0) ? shape.begin() : shape.end(), 1);
  return {{shape}};
}

// TensorFlow's rule: equal shapes give no axes, and otherwise every axis of extent 1 counts.
Answers gradient_axes(const OpContext& op) {
  const Dims shapes[] = {integers_of(op, 0), integers_of(op, 1)};
  const int64_t rank = std::ssize(broadcast_shapes(shapes[0], shapes[1]));
  Answers answers;
  for (const Dims& shape : shapes) {
    Dims axes;
    const int64_t added = rank - std::ssize(shape);
    for (int64_t axis = 0; axis < rank && shapes[0] != shapes[1]; ++axis) {
      if (axis < added || shape[axis - added] == 1) axes.push_back(axis);
    }
    answers.push_back({axes, op.input(0).dtype()});
  }
  return answers;
}

}  // namespace

void add_shape_queries(OpList& ops) {
  ops.push_back(query({.name = "shape_of",
                       .synonyms = {"shape"},
                       .summary = "The shape of x",
                       .arguments = "ints: the code of the result's dtype; or dtypes: the result's = int64",
                       .inputs = {{"x", kAnyType}},
                       .listing = {1, 1}},
                      shape_of));
  ops.push_back(query({.name = "shapes_of",
                       .synonyms = {"shape_n"},
                       .summary = "The shape of each input",
                       .arguments = "dtypes: the results' = int64",
                       .inputs = {{"x", kAnyType, Presence::Repeated}},
                       .outputs = {{"z", kNumbers, Presence::Repeated}},
                       .listing = {-1, -1}},
                      shapes_of));
  ops.push_back(query({.name = "rank",
                       .summary = "The number of axes of x",
                       .arguments = "dtypes: the result's = int32",
                       .inputs = {{"x", kAnyType}},
                       .listing = {1, 1}},
                      [](const OpContext& op) { return number(op, op.input(0).rank(), DType::Int32); }));
  ops.push_back(query({.name = "size",
                       .summary = "The number of elements of x",
                       .arguments = "dtypes: the result's = int64",
                       .inputs = {{"x", kAnyType}},
                       .listing = {1, 1}},
                      [](const OpContext& op) { return number(op, op.input(0).size(), DType::Int64); }));
  ops.push_back(
      query({.name = "size_at",
             .summary = "The extent of one axis of x",
             .arguments = "ints: axis; dtypes: the result's = int64",
             .inputs = {{"x", kAnyType}},
             .listing = {1, 1, false, 0, 1}},
            [](const OpContext& op) { return number(op, op.input(0).shape(op.int_arg(0, "axis")), DType::Int64); }));
  ops.push_back(query({.name = "evaluate_reduction_shape",
                       .summary = "The shape that is left by a reduction along the axes; with none, along all",
                       .arguments = "bools: keep the reduced axes = false, give at least two axes = false",
                       .inputs = {shaping("shape"), shaping("axes")},
                       .listing = {2, 1}},
                      reduction_shape));
  ops.push_back(query({.name = "broadcast_dynamic_shape",
                       .summary = "The shape to which two shapes broadcast",
                       .inputs = {shaping("xShape"), shaping("yShape")},
                       .listing = {2, 1}},
                      [](const OpContext& op) -> Answers {
                        return {{broadcast_shapes(integers_of(op, 0), integers_of(op, 1)), op.input(0).dtype()}};
                      }));
  ops.push_back(query({.name = "broadcastgradientargs",
                       .synonyms = {"BroadcastGradientArgs"},
                       .summary = "For two shapes that broadcast, the axes along which each one's gradient is summed",
                       .inputs = {shaping("xShape"), shaping("yShape")},
                       .outputs = {{"xAxes"}, {"yAxes"}},
                       .listing = {2, 2, true}},
                      gradient_axes));
}

}  // namespace nd4j::ops
