// Ops that move or convert elements without computing on them.

#include "nd4j/elementwise.h"
#include "nd4j/functions.h"
#include "ops/arrays/moving.h"
#include "ops/gradients.h"

namespace nd4j::ops {
namespace {

void copy_inputs(const OpContext& op) {
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const NDArray& input = op.input(i);
    if (input.dtype() == DType::Utf8) {
      op.output(i) = input.copy();
    } else {
      op.output(i).assign(input);
    }
  }
}

// A caller may pass more outputs than inputs.
Shapes untouched_shapes(const OpContext& op) {
  Shapes shapes = shapes_like_inputs(op);
  for (size_t i = shapes.size(); i < op.outputs.size(); ++i) shapes.push_back(shape_like(op.outputs[i]));
  return shapes;
}

void add_identities(OpList& ops) {
  ops.push_back(with_strings({.name = "noop",
                              .summary = "Nothing: the outputs, which are shaped like the inputs, stay as they are",
                              .inputs = {{"x", kAnyType, Presence::Optional}, {"more", kAnyType, Presence::Repeated}},
                              .outputs = {{"z", kAnyType, Presence::Repeated}},
                              .listing = {-2, -2, true},
                              .shape = untouched_shapes,
                              .run = [](const OpContext&) {},
                              .handles_overlap = true,
                              .reads_outputs = [](const OpContext&) { return true; }}));
  ops.push_back({.name = "stop_gradient",
                 .synonyms = {"StopGradient"},
                 .summary = "x, through which no gradient flows",
                 .inputs = {{"x", kAnyType}},
                 .outputs = {{"z", kAnyType}},
                 .listing = {1, 1, true},
                 .effect = OpEffect::View,
                 .shape = shapes_like_inputs,
                 .run = copy_inputs,
                 .handles_overlap = true});
  ops.push_back({.name = "expose",
                 .synonyms = {"Enter", "enter"},
                 .summary = "Each input as it is",
                 .inputs = {{"x", kAnyType, Presence::Repeated}},
                 .outputs = {{"z", kAnyType, Presence::Repeated}},
                 .listing = {-2, -2, true},
                 .shape = shapes_like_inputs,
                 .run = copy_inputs});
  ops.push_back({.name = "identity",
                 .synonyms = {"linear"},
                 .summary = "x",
                 .inputs = {{"x", kAnyType}},
                 .outputs = {{"z", kAnyType}},
                 .listing = {1, 1, true},
                 .effect = OpEffect::View,
                 .shape = shapes_like_inputs,
                 .run = copy_inputs,
                 .handles_overlap = true});
  ops.push_back({.name = "identity_n",
                 .summary = "Each input as it is",
                 .inputs = {{"x", kAnyType, Presence::Repeated}},
                 .outputs = {{"z", kAnyType, Presence::Repeated}},
                 .listing = {1, 1, true},
                 .shape = shapes_like_inputs,
                 .run = copy_inputs});
  ops.push_back({.name = "identity_bp",
                 .synonyms = {"LinearGrad"},
                 .summary = "Gradient of `identity`",
                 .inputs = {{"x"}, {"dOut", kFloats}},
                 .outputs = {{"dX", kFloats}},
                 .listing = {2, 1, true},
                 .expressions = [](const OpContext& op, Exprs& out) {
                   out.emplace_back(incoming_gradient(op.input(1), op.input(0).shape()));
                 }});
}

struct Joining {
  SmallVector<NDArray, 4> parts;
  int64_t axis;
  std::span<const NDArray> given;
};

// A scalar counts as a vector of one. Empty inputs of any shape are left out, since Java's empty array has rank 0;
// where all are empty, those of the highest rank decide the result's shape.
// The last `skipped` inputs before the axis are not parts.
Joining joining_of(const OpContext& op, size_t skipped = 0) {
  std::span<const NDArray> arrays = op.inputs;
  Joining joining;
  if (op.bool_arg_or(0, false)) {
    require(arrays.size() > 1 && arrays.back().size() == 1,
            "needs arrays and then one axis, but the last of {} inputs is {}", arrays.size(), arrays.back());
    joining.axis = op.input_ints(arrays.size() - 1)[0];
    arrays = arrays.first(arrays.size() - 1);
  } else {
    joining.axis = op.int_arg(0, "axis");
  }
  require(arrays.size() > skipped, "needs the arrays that were joined and then dOut");
  joining.given = arrays = arrays.first(arrays.size() - skipped);
  for (const NDArray& array : arrays) {
    if (array.size() > 0) joining.parts.push_back(array.rank() == 0 ? array.expand_dims(0) : array);
  }
  if (joining.parts.empty()) {
    const int rank = std::ranges::max_element(arrays, {}, &NDArray::rank)->rank();
    std::ranges::copy_if(arrays, std::back_inserter(joining.parts),
                         [&](const NDArray& array) { return array.rank() == rank; });
  }
  return joining;
}

Shapes joined_shape(const OpContext& op) {
  const auto [parts, axis, given] = joining_of(op);
  require_one_dtype(parts);
  return {{concatenated_shape(parts, axis), parts[0].dtype(), parts[0].order()}};
}

void join(const OpContext& op) {
  const auto [parts, axis, given] = joining_of(op);
  if (parts[0].dtype() == DType::Utf8) {
    op.output(0) = concatenate({parts.begin(), parts.end()}, axis);
  } else {
    concatenate(parts, axis, op.output(0));
  }
}

NDArray joined_gradient(const OpContext& op, const Joining& joining) {
  return incoming_gradient(op.input(joining.given.size()), concatenated_shape(joining.parts, joining.axis));
}

Shapes part_shapes(const OpContext& op) {
  const Joining joining = joining_of(op, 1);
  joined_gradient(op, joining);
  Shapes shapes;
  for (const NDArray& part : joining.given) shapes.push_back(shape_like(part));
  return shapes;
}

void part_gradients(const OpContext& op) {
  const Joining joining = joining_of(op, 1);
  const NDArray gradient = joined_gradient(op, joining);
  int64_t start = 0;
  for (const NDArray& part : op.outputs) {
    if (part.size() == 0) continue;
    const int64_t extent = part.rank() == 0 ? 1 : part.shape(joining.axis);
    part.assign(gradient.slice(joining.axis, start, start + extent));
    start += extent;
  }
}

Shapes flattened_shape(const OpContext& op) {
  const int64_t order = op.int_arg(0, "order");
  require(order == 'c' || order == 'f', "the order must be 99 (c) or 102 (f), but is {}", order);
  require_one_dtype(op.inputs);
  int64_t total = 0;
  for (const NDArray& input : op.inputs) total = element_count({total + input.size()});
  return {{{total}, op.input(0).dtype()}};
}

void flatten(const OpContext& op) {
  int64_t start = 0;
  for (const NDArray& input : op.inputs) {
    if (input.size() == 0) continue;
    const NDArray source = op.ints[0] == 'f' ? input.T() : input;
    op.output(0).slice(0, start, start + input.size()).reshape(source.shape()).assign(source);
    start += input.size();
  }
}

}  // namespace

void add_copies(OpList& ops) {
  add_identities(ops);
  ops.push_back({.name = "cast",
                 .synonyms = {"Cast"},
                 .summary = "x in another dtype; floats go to integers toward zero",
                 .arguments = "dtypes: the result's; or ints: its code",
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1, false, 0, -2},
                 .expressions = [](const OpContext& op, Exprs& out) {
                   out.push_back(
                       cast(op.input(0), op.dtypes.empty() ? dtype_from_code(op.int_arg(0, "dtype")) : op.dtypes[0]));
                 }});
  ops.push_back({.name = "concat",
                 .synonyms = {"ParallelConcat", "concat_v2", "concatv2"},
                 .summary = "The inputs joined along an axis; scalars count as vectors, and empty inputs are left out",
                 .arguments = "ints: axis; bools: the last input is the axis instead = false",
                 .inputs = {{"x", kAnyType, Presence::Repeated, true}},
                 .outputs = {{"z", kAnyType}},
                 .listing = {-1, 1},
                 .shape = joined_shape,
                 .run = join,
                 .handles_overlap = true});
  ops.push_back({.name = "concat_bp",
                 .summary = "Gradient of `concat`; the inputs are those that were joined, and then dOut",
                 .arguments = "ints: axis; bools: one more input is the axis instead = false",
                 .inputs = {{"x", kNumbers, Presence::Repeated, true}},
                 .outputs = {{"dX", kNumbers, Presence::Repeated}},
                 .listing = {-1, -1},
                 .shape = part_shapes,
                 .run = part_gradients});
  ops.push_back({.name = "flatten",
                 .summary = "One vector of every input's elements",
                 .arguments = "ints: the order in which each is read, 99 (c) or 102 (f)",
                 .inputs = {{"x", kNumbers, Presence::Repeated}},
                 .outputs = {{"z"}},
                 .listing = {-1, 1, false, 0, 1},
                 .shape = flattened_shape,
                 .run = flatten});
}

}  // namespace nd4j::ops
