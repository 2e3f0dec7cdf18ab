#include "array/expr_builder.h"

#include <bit>

#include "array/evaluate.h"

namespace nd4j {
namespace {

// An operand past either limit is evaluated first. Three operands within them always fit in one program.
constexpr size_t kLongestOperand = 80;
constexpr size_t kMostInputs = 16;

// An instruction is put together in a register: bytes stored one by one would stall the load that compares them.
uint64_t encode(Opcode opcode, DType type, uint64_t index, uint64_t arity = 0) {
  static_assert(std::endian::native == std::endian::little);
  return static_cast<uint64_t>(opcode) | static_cast<uint64_t>(type) << 8 | index << 16 | arity << 24;
}

uint64_t encode_argument(size_t position, uint64_t value) { return value << (32 + 8 * position); }

[[gnu::always_inline]] inline uint8_t emit(Program& program, uint64_t instruction) {
  const size_t count = program.code.size();
  for (size_t i = 0; i < count; ++i) {
    if (std::bit_cast<uint64_t>(program.code[i]) == instruction) return static_cast<uint8_t>(i);
  }
  program.code.push_back(std::bit_cast<Instruction>(instruction));
  return static_cast<uint8_t>(count);
}

uint8_t emit_input(Program& program, Opcode opcode, const View& view) {
  const auto is_same = [&](const View& known) {
    return known.data() == view.data() && known.dtype() == view.dtype() && known.shape() == view.shape() &&
           known.strides() == view.strides();
  };
  const size_t index = std::ranges::find_if(program.inputs, is_same) - program.inputs.begin();
  if (index == program.inputs.size()) program.inputs.push_back(view);
  return emit(program, encode(opcode, view.dtype(), index));
}

uint8_t emit_constant(Program& program, uint64_t bits, DType type) {
  const size_t index = std::ranges::find(program.constants, bits) - program.constants.begin();
  if (index == program.constants.size()) program.constants.push_back(bits);
  return emit(program, encode(Opcode::Constant, type, index));
}

[[gnu::always_inline]] inline uint8_t emit_cast(Program& program, uint8_t value, DType type) {
  return program.code[value].type == type ? value
                                          : emit(program, encode(Opcode::Cast, type, 0, 1) | encode_argument(0, value));
}

uint64_t bits_of(const Scalar& number, DType type) {
  uint64_t bits = 0;
  number.store(&bits, type);
  return bits;
}

bool holds(DType type, const Scalar& integer) {
  if (integer.dtype() == DType::Int64 && integer.as<int64_t>() < 0)
    return integer.as<int64_t>() >= lowest_value(type).as<int64_t>();
  return integer.as<uint64_t>() <= highest_value(type).as<uint64_t>();
}

// The dtype of arrays of `dtype` combined with a weakly typed number.
DType with_number(DType dtype, const Scalar& number) {
  if (is_float(dtype) || number.dtype() == DType::Bool) return dtype;
  if (number.dtype() == DType::Float64 || dtype == DType::Bool) return promote(dtype, number.dtype());
  if (holds(dtype, number)) return dtype;
  for (const DType wider : {DType::Int16, DType::Int32, DType::Int64}) {
    if (holds(wider, number)) return promote(dtype, wider);
  }
  return promote(dtype, DType::UInt64);
}

void broadcast_into(Dims& shape, const Dims& other) {
  if (shape.empty()) {
    shape = other;
  } else if (!other.empty() && shape != other) {
    shape = broadcast_shapes(shape, other);
    element_count(shape);
  }
}

}  // namespace

DType ExprBuilder::dtype_of(const Operand& x) {
  return x.array_ != nullptr ? x.array_->dtype() : x.expr_ != nullptr ? x.expr_->dtype() : x.number_.dtype();
}

DType ExprBuilder::common_dtype(Operands operands) {
  DType common = DType::Bool;
  bool has_array = false;
  for (const Operand& x : operands) {
    if (number_of(x) != nullptr) continue;
    common = has_array ? promote(common, dtype_of(x)) : dtype_of(x);
    has_array = true;
  }
  for (const Operand& x : operands) {
    if (const Scalar* number = number_of(x)) common = with_number(common, *number);
  }
  return common;
}

uint8_t ExprBuilder::merge(Program& into, const Program& from) {
  if (into.code.empty()) {
    into.code = from.code;
    into.constants = from.constants;
    into.inputs = from.inputs;
    return from.results[0];
  }
  uint8_t renumbered[Program::kMaxInstructions];
  for (size_t i = 0; i < from.code.size(); ++i) {
    const Instruction& instruction = from.code[i];
    if (instruction.opcode == Opcode::Constant) {
      renumbered[i] = emit_constant(into, from.constants[instruction.index], instruction.type);
    } else if (instruction.arity == 0) {
      renumbered[i] = emit_input(into, instruction.opcode, from.inputs[instruction.index]);
    } else {
      uint64_t moved = encode(instruction.opcode, instruction.type, instruction.index, instruction.arity);
      for (size_t arg = 0; arg < instruction.arity; ++arg)
        moved |= encode_argument(arg, renumbered[instruction.args[arg]]);
      renumbered[i] = emit(into, moved);
    }
  }
  return renumbered[from.results[0]];
}

[[gnu::always_inline]] inline uint8_t ExprBuilder::add_operand(Expr& expr, const Operand& x, DType type) {
  Program& program = expr.program_;
  if (x.array_ != nullptr) {
    require(x.array_->dtype() != DType::Utf8 && type != DType::Utf8, "needs numbers, but got dtype utf8");
    broadcast_into(expr.shape_, x.array_->shape());
    return emit_cast(program, emit_input(program, Opcode::Load, *x.array_), type);
  }
  if (x.expr_ == nullptr) return emit_constant(program, bits_of(x.number_, type), type);

  return add_expr(expr, *x.expr_, type);
}

uint8_t ExprBuilder::add_expr(Expr& expr, const Expr& inner, DType type) {
  require(type != DType::Utf8, "needs numbers, but got dtype utf8");
  if (inner.program_.code.size() > kLongestOperand || inner.program_.inputs.size() > kMostInputs) {
    // In shape inference the inputs have no memory, and neither need the result.
    const DType held = held_type(inner);
    const View value = has_memory(inner.program_) ? evaluate_new(inner, held)
                                                  : View(nullptr, held, inner.shape_, dense_strides(inner.shape_));
    return add_operand(expr, value, type);
  }
  broadcast_into(expr.shape_, inner.shape_);
  return emit_cast(expr.program_, merge(expr.program_, inner.program_), type);
}

void ExprBuilder::start(Expr& expr, const Operand& x) {
  if (x.expr_ != nullptr) {
    expr = *x.expr_;
    return;
  }
  expr.dtype_ = dtype_of(x);
  expr.program_.results.push_back(add_operand(expr, x, expr.dtype_));
}

Expr ExprBuilder::apply(const formulas::Traits& formula, DType dtype, Operands operands) {
  using formulas::Domain;
  const bool truncates = formula.domain == Domain::Reals && !is_float(dtype);
  const DType type = truncates ? DType::Float64 : compute_type(dtype);
  require(formula.domain != Domain::Integers || !is_float(dtype), "needs integers, but got dtype {}", dtype);

  Expr expr;
  uint64_t instruction = encode(Opcode::Formula, type, formula.number, formula.arity);
  for (size_t i = 0; i < operands.size(); ++i) {
    const Scalar* number = number_of(operands[i]);
    // So that half == 0.1 holds for the half nearest to 0.1.
    if (number != nullptr && is_half(dtype) && formula.is_predicate) {
      const uint64_t rounded = bits_of(*number, dtype);
      instruction |= encode_argument(i, add_operand(expr, Scalar::load(&rounded, dtype), type));
    } else {
      instruction |= encode_argument(i, add_operand(expr, operands[i], type));
    }
  }
  const uint8_t result = emit(expr.program_, instruction);
  expr.dtype_ = formula.is_predicate ? DType::Bool : dtype;
  const bool needs_cast = !formula.is_predicate && (truncates || dtype == DType::Bool);
  expr.program_.results.push_back(needs_cast ? emit_cast(expr.program_, result, dtype) : result);
  return expr;
}

Expr ExprBuilder::apply_logical(const formulas::Traits& formula, Operands operands) {
  const Expr* first = operands[0].expr_;
  Expr expr = apply(formula, first != nullptr ? compute_type(held_type(*first)) : DType::UInt8, operands);
  expr.dtype_ = DType::Bool;
  return expr;
}

Expr ExprBuilder::cast(const Operand& x, DType dtype) {
  Expr expr;
  expr.dtype_ = dtype;
  expr.program_.results.push_back(add_operand(expr, x, dtype));
  return expr;
}

Expr ExprBuilder::positions(const Dims& shape, DType dtype) {
  Expr expr;
  const View offsets(nullptr, dtype == DType::UInt32 ? dtype : DType::Int64, shape, dense_strides(shape));
  expr.shape_ = shape;
  expr.dtype_ = offsets.dtype();
  expr.program_.results.push_back(emit_input(expr.program_, Opcode::Position, offsets));
  return dtype == expr.dtype_ ? expr : cast(expr, dtype);
}

void ExprBuilder::hold_as(Expr& expr, DType type) {
  expr.program_.results[0] = emit_cast(expr.program_, expr.program_.results[0], type);
}

Expr::Expr(const View& array) { ExprBuilder::start(*this, array); }
Expr::Expr(const Operand& value) { ExprBuilder::start(*this, value); }

}  // namespace nd4j
