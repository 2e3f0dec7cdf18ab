// Checks a call against an op's definition, and runs it.

#include "array/evaluate.h"
#include "core/overlap.h"
#include "core/require.h"
#include "nd4j/factories.h"
#include "nd4j/op.h"

namespace nd4j {
namespace {

const Port& port_at(const std::vector<Port>& ports, size_t i) { return ports[std::min(i, ports.size() - 1)]; }

void check_dtype(std::string_view role, const Port& port, DType dtype) {
  require(port.dtypes.contains(dtype), "{} {} must be {}, but has dtype {}", role, std::string_view(port.name),
          port.dtypes.description, dtype);
}

void check_inputs(const OpDef& op, std::span<const NDArray> inputs) {
  if (inputs.size() < op.inputs.size()) {
    const Port& next = op.inputs[inputs.size()];
    // A repeated port after an optional one may be absent too.
    require(next.presence == Presence::Optional ||
                (!inputs.empty() && op.inputs[inputs.size() - 1].presence == Presence::Optional &&
                 next.presence == Presence::Repeated),
            "input {} is missing: got {} inputs", std::string_view(next.name), inputs.size());
  }
  const bool repeats = !op.inputs.empty() && op.inputs.back().presence == Presence::Repeated;
  require(repeats || inputs.size() <= op.inputs.size(), "takes at most {} inputs, but got {}", op.inputs.size(),
          inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) check_dtype("input", port_at(op.inputs, i), inputs[i].dtype());
}

void check_output_count(size_t given, size_t made) {
  require(given <= made, "has {} outputs, but got {}", made, given);
}

// The output may have the same elements in the same order under another shape: ND4J passes [1, n] for [n].
[[gnu::noinline]] void check_equivalent_shape(const Port& port, const NDArray& output, const Dims& shape) {
  const auto long_extents = [](const Dims& dims) {
    Dims extents;
    std::ranges::copy_if(dims, std::back_inserter(extents), [](int64_t extent) { return extent != 1; });
    return extents;
  };
  require(long_extents(output.shape()) == long_extents(shape) || (output.size() == 0 && element_count(shape) == 0),
          "output {} must have shape {}, but has {}", std::string_view(port.name), shape, output.shape());
}

// Whether the output has exactly this shape.
bool check_output(const OpDef& op, size_t i, const NDArray& output, const Dims& shape) {
  const Port& port = port_at(op.outputs, i);
  check_dtype("output", port, output.dtype());
  require(output.data() != nullptr || output.size() == 0 || output.dtype() == DType::Utf8, "output {} has no memory",
          std::string_view(port.name));
  if (output.shape() == shape) return true;
  check_equivalent_shape(port, output, shape);
  return false;
}

NDArray reshaped_output(const NDArray& output, const Dims& shape) {
  return output.size() == 0 ? output.restrided(shape, dense_strides(shape)) : output.reshape(shape);
}

NDArray allocate_output(const Shape& shape) {
  if (shape.dtype == DType::Utf8) return View(nullptr, DType::Utf8, shape.dims, dense_strides(shape.dims));
  return empty(shape.dims, shape.dtype, shape.order);
}

bool reads_outputs(const OpDef& op, const OpContext& context) { return op.reads_outputs && op.reads_outputs(context); }

Dims common_shape(const Exprs& values) {
  require(!values.empty(), "gave no expressions");
  Dims shape = values[0].shape();
  for (size_t i = 1; i < values.size(); ++i) shape = broadcast_shapes(shape, values[i].shape());
  return shape;
}

Shapes shapes_of(const Exprs& values) {
  Shapes shapes;
  for (const Expr& value : values) {
    shapes.push_back({common_shape(values), value.dtype()});
    if (value.rank() > 1)
      shapes.back().order = View(nullptr, value.dtype(), value.shape(), preferred_strides(value)).order();
  }
  return shapes;
}

void check_shapes(const OpDef& op, const Shapes& shapes) {
  for (size_t i = 0; i < shapes.size(); ++i) {
    element_count(shapes[i].dims);
    check_dtype("output", port_at(op.outputs, i), shapes[i].dtype);
  }
}

void require_memory(std::span<const NDArray> inputs) {
  for (const NDArray& input : inputs)
    require(input.data() != nullptr || input.size() == 0, "input {} has no memory", input);
}

void execute_expressions(const OpDef& op, const OpContext& context) {
  Exprs values;
  op.expressions(context, values);
  const std::span<NDArray> outputs = context.outputs;
  check_output_count(outputs.size(), values.size());
  const Dims shape = values.size() == 1 ? values[0].shape() : common_shape(values);
  bool exact = true;
  for (size_t i = 0; i < outputs.size(); ++i) exact &= check_output(op, i, outputs[i], shape);
  if (exact) return assign_all(outputs, {values.data(), outputs.size()});

  SmallVector<NDArray, 3> targets;
  for (const NDArray& output : outputs) targets.push_back(reshaped_output(output, shape));
  assign_all(targets, {values.data(), outputs.size()});
}

void execute_reduction(const OpDef& op, const OpContext& context) {
  const Reduction reduction = op.reduction(context);
  check_output_count(context.outputs.size(), 1);
  if (context.outputs.empty()) return;
  const NDArray& output = context.outputs[0];
  const Dims shape = reduction.shape();
  if (check_output(op, 0, output, shape)) return output.assign(reduction);
  reshaped_output(output, shape).assign(reduction);
}

// A body sees exactly the outputs that its shape function promised. Temporaries stand in for any that are missing, of
// another dtype, or in the way of an input.
void execute_body(const OpDef& op, const OpContext& context) {
  const Shapes shapes = op.shape(context);
  check_output_count(context.outputs.size(), shapes.size());
  require_memory(context.inputs);

  SmallVector<NDArray, 3> targets;
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (i >= context.outputs.size()) {
      targets.push_back(allocate_output(shapes[i]));
      continue;
    }
    const NDArray& output = context.outputs[i];
    const bool exact = check_output(op, i, output, shapes[i].dims);
    require((output.dtype() == DType::Utf8) == (shapes[i].dtype == DType::Utf8),
            "output {} must have dtype {}, but has {}", i, shapes[i].dtype, output.dtype());
    require_writable(output);
    const auto overlaps = [&](const NDArray& input) { return may_overlap(input, output); };
    if (output.dtype() != shapes[i].dtype || output.dtype() == DType::Utf8 ||
        (!op.handles_overlap && std::ranges::any_of(context.inputs, overlaps))) {
      targets.push_back(allocate_output(shapes[i]));
      if (reads_outputs(op, context) && output.dtype() != DType::Utf8)
        targets.back().assign(reshaped_output(output, shapes[i].dims));
    } else {
      targets.push_back(exact ? output : reshaped_output(output, shapes[i].dims));
    }
  }

  OpContext inner = context;
  inner.outputs = targets;
  op.run(inner);

  for (size_t i = 0; i < context.outputs.size(); ++i) {
    NDArray& output = context.outputs[i];
    if (output.dtype() == DType::Utf8) {
      output = targets[i];
    } else if (targets[i].data() != output.data()) {
      reshaped_output(output, shapes[i].dims).assign(targets[i]);
    }
  }
}

// Into new outputs, which need none of the checks that a caller's do.
std::vector<NDArray> results_of(const OpDef& op, OpContext context) {
  std::vector<NDArray> outputs;
  const auto allocate = [&](const Shapes& shapes) {
    check_shapes(op, shapes);
    outputs.reserve(shapes.size());
    for (const Shape& shape : shapes) outputs.push_back(allocate_output(shape));
  };
  if (op.reduction) {
    const Reduction reduction = op.reduction(context);
    check_dtype("output", op.outputs[0], reduction.dtype());
    outputs.push_back(reduction.eval());
  } else if (op.expressions) {
    Exprs values;
    op.expressions(context, values);
    allocate(shapes_of(values));
    assign_all(outputs, values);
  } else {
    allocate(op.shape(context));
    require_memory(context.inputs);
    for (const NDArray& output : outputs) {
      if (reads_outputs(op, context) && output.dtype() != DType::Utf8) output.assign(0);
    }
    context.outputs = outputs;
    op.run(context);
  }
  return outputs;
}

OpContext context_for(const std::vector<NDArray>& inputs, std::span<NDArray> outputs, const OpArguments& arguments) {
  return {inputs, outputs, arguments.ints, arguments.floats, arguments.bools, arguments.dtypes, arguments.random};
}

}  // namespace

const NDArray& OpContext::input(size_t i) const {
  require(i < inputs.size(), "needs at least {} inputs, but got {}", i + 1, inputs.size());
  return inputs[i];
}

NDArray& OpContext::output(size_t i) const {
  require(i < outputs.size(), "needs at least {} outputs, but got {}", i + 1, outputs.size());
  return outputs[i];
}

int64_t OpContext::int_arg(size_t i, std::string_view name) const {
  require(i < ints.size(), "integer argument {} ({}) is missing", i, name);
  return ints[i];
}

double OpContext::float_arg(size_t i, std::string_view name) const {
  require(i < floats.size(), "float argument {} ({}) is missing", i, name);
  return floats[i];
}

Dims OpContext::input_ints(size_t i) const {
  const NDArray& array = input(i);
  require(is_integer(array.dtype()), "input {} must hold integers, but is {}", i, array);
  require(array.data() != nullptr || array.size() == 0,
          "the values of input {} are needed, but only its shape was given", i);
  require(array.size() <= 1 << 22, "input {} must be a short list, but is {}", i, array);
  Dims values(array.size());
  array.copy_to_host(values.data(), DType::Int64);
  return values;
}

Shapes infer_shapes(const OpDef& op, const OpContext& context) {
  return named(op.name, [&] {
    check_inputs(op, context.inputs);
    Shapes shapes;
    if (op.reduction) {
      const Reduction reduction = op.reduction(context);
      shapes.push_back({reduction.shape(), reduction.dtype()});
    } else if (op.expressions) {
      Exprs values;
      op.expressions(context, values);
      shapes = shapes_of(values);
    } else {
      shapes = op.shape(context);
    }
    check_shapes(op, shapes);
    return shapes;
  });
}

void execute(const OpDef& op, const OpContext& context) {
  named(op.name, [&] {
    check_inputs(op, context.inputs);
    if (op.expressions) return execute_expressions(op, context);
    if (op.reduction) return execute_reduction(op, context);
    execute_body(op, context);
  });
}

std::vector<NDArray> call(std::string_view name, const std::vector<NDArray>& inputs, const OpArguments& arguments) {
  const OpDef& op = find_op(name);
  return named(op.name, [&] {
    check_inputs(op, inputs);
    return results_of(op, context_for(inputs, {}, arguments));
  });
}

void call_into(std::string_view name, const std::vector<NDArray>& inputs, std::span<NDArray> outputs,
               const OpArguments& arguments) {
  execute(find_op(name), context_for(inputs, outputs, arguments));
}

}  // namespace nd4j
