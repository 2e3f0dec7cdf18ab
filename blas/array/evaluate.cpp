#include "array/evaluate.h"

#include <cstdlib>
#include <optional>

#include "array/expr_builder.h"
#include "backend/primitives.h"
#include "core/overlap.h"

namespace nd4j {
namespace {

using Outputs = std::span<const View* const>;

void require_memory(const Program& program) { require(has_memory(program), "an input has a shape but no memory"); }

// Axes of extent above 1, slowest in memory first.
Dims memory_order(const View& view) {
  Dims axes;
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape()[axis] == 1) continue;
    const auto is_faster = [&](int64_t other) {
      return std::abs(view.strides()[other]) < std::abs(view.strides()[axis]);
    };
    axes.insert(std::ranges::find_if(axes, is_faster), axis);
  }
  return axes;
}

bool is_in_the_way(const View& input, Outputs outputs) {
  return std::ranges::any_of(outputs, [&](const View* output) {
    return may_overlap(input, *output) && input.data() != nullptr && !same_elements(input, *output);
  });
}

[[gnu::noinline]] void map_from_copies(const Program& given, Outputs outputs) {
  Program program = given;
  for (View& input : program.inputs) {
    if (is_in_the_way(input, outputs)) input = evaluate_new(input, input.dtype());
  }
  backend::map(program, outputs);
}

// Runs a program whose inputs may overlap the outputs in any way, as if they had been copied first.
void map_safely(const Program& program, Outputs outputs) {
  for (const View* output : outputs) {
    require(output->dtype() != DType::Utf8, "cannot write numbers to {}", *output);
    require(output->data() != nullptr, "output {} has no memory", *output);
    require_writable(*output);
  }
  bool needs_copies = false;
  for (const View& input : program.inputs) {
    if (input.data() == nullptr) require_memory(program);
    needs_copies |= is_in_the_way(input, outputs);
  }
  needs_copies ? map_from_copies(program, outputs) : backend::map(program, outputs);
}

void require_broadcasts(const Dims& from, const Dims& to) {
  for (size_t i = 1; i <= from.size(); ++i) {
    const int64_t extent = from[from.size() - i];
    require(extent == 1 || (i <= to.size() && extent == to[to.size() - i]), "assign: shape {} does not broadcast to {}",
            from, to);
  }
}

void assign_expr(const View& target, const Expr& value) {
  require_broadcasts(value.shape(), target.shape());
  if (target.size() == 0) return;
  if (value.rank() > target.rank()) return assign_expr(target.expanded(0), value);
  const View* const outputs[] = {&target};
  map_safely(value.program(), outputs);
}

}  // namespace

bool has_memory(const Program& program) {
  return std::ranges::none_of(program.code, [&](const Instruction& instruction) {
    if (instruction.opcode != Opcode::Load) return false;
    const View& input = program.inputs[instruction.index];
    return input.data() == nullptr && input.size() > 0;
  });
}

Dims preferred_strides(const Expr& expr) {
  const Dims& shape = expr.shape();
  std::optional<Dims> agreed;
  for (const View& input : expr.program().inputs) {
    if (shape.size() < 2 || input.shape() != shape) continue;
    if (input.is_dense()) return dense_strides(shape);
    if (std::ranges::count(input.strides(), 0) > 0) continue;
    Dims order = memory_order(input);
    if (agreed && order != *agreed) return dense_strides(shape);
    agreed = std::move(order);
  }
  if (!agreed) return dense_strides(shape);

  Dims strides(shape.size(), 1);
  int64_t stride = 1;
  for (size_t i = agreed->size(); i-- > 0;) {
    strides[(*agreed)[i]] = stride;
    stride *= shape[(*agreed)[i]];
  }
  return strides;
}

View evaluate_new(const Expr& expr, DType dtype) {
  View result = View::allocate(expr.shape(), preferred_strides(expr), dtype);
  if (result.size() > 0) {
    require_memory(expr.program());
    const View* const outputs[] = {&result};
    backend::map(expr.program(), outputs);
  }
  return result;
}

NDArray Expr::eval() const { return evaluate_new(*this, dtype_); }

void NDArray::assign(const Operand& value) const {
  if (const Expr* expr = ExprBuilder::expr_of(value)) return assign_expr(*this, *expr);
  if (ExprBuilder::number_of(value) != nullptr) return assign_expr(*this, ExprBuilder::cast(value, dtype()));
  assign_expr(*this, Expr(value));
}

void assign_all(std::span<const NDArray> targets, std::span<const Expr> values) {
  require(targets.size() == values.size(), "assign_all: {} targets for {} values", targets.size(), values.size());
  if (targets.empty()) return;
  if (targets.size() == 1) return assign_expr(targets[0], values[0]);

  SmallVector<const View*, 4> outputs;
  size_t length = 0;
  bool fuses = true;
  for (size_t i = 0; i < targets.size(); ++i) {
    require(targets[i].shape() == targets[0].shape(), "assign_all: the targets need one shape, but have {} and {}",
            targets[0].shape(), targets[i].shape());
    require_broadcasts(values[i].shape(), targets[i].shape());
    require_writable(targets[i]);
    outputs.push_back(&targets[i]);
    length += values[i].program().code.size();
    fuses &= length <= Program::kMaxInstructions && values[i].rank() <= targets[i].rank();
  }
  if (targets[0].size() == 0) return;

  if (!fuses) {
    std::vector<View> results;
    results.reserve(values.size());
    for (const Expr& value : values) results.push_back(evaluate_new(value, held_type(value)));
    for (size_t i = 0; i < targets.size(); ++i) targets[i].assign(results[i]);
    return;
  }
  Program program;
  for (const Expr& value : values) program.results.push_back(ExprBuilder::merge(program, value.program()));
  map_safely(program, outputs);
}

}  // namespace nd4j
