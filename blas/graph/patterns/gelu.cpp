// x / 2 * (1 + erf(x / sqrt(2))), and the approximation with tanh, anywhere within a fused program.

#include <numbers>

#include "graph/patterns/patterns.h"

namespace nd4j::graph {
namespace {

enum Symbol : uint8_t { kX, kErfGate, kTanhGate };

bool is_gate(const Instruction& instruction) {
  return instruction.opcode == Opcode::Formula &&
         (instruction.index == kFormula<formulas::Erf> || instruction.index == kFormula<formulas::Tanh>);
}

// Rewrites the first GELU of value number `argument`, if there is one.
bool rewrite_gelu_of(size_t argument, Step& step) {
  Program& program = step.program;
  const DType type = program.code[argument].type;
  if (type != DType::Float32 && type != DType::Float64) return false;
  const Polynomial x = Polynomial::symbol(kX);
  const auto value = [&](size_t i) -> MaybePolynomial {
    if (i == argument) return x;
    return program.code[i].opcode == Opcode::Load ? as_number(step.inputs[program.code[i].index]) : std::nullopt;
  };
  const auto function = [&](uint8_t formula, const Polynomial& inner) -> MaybePolynomial {
    if (formula == kFormula<formulas::Erf> && inner.matches(x * (1 / std::numbers::sqrt2), type))
      return Polynomial::symbol(kErfGate);
    if (formula == kFormula<formulas::Tanh> &&
        inner.matches((x + x * x * x * formulas::kGeluCubic) * (formulas::kGeluScale / 2), type))
      return Polynomial::symbol(kTanhGate);
    return std::nullopt;
  };
  const std::vector<MaybePolynomial> values = expand(program, type, {value, function});
  for (size_t i = argument; i < values.size(); ++i) {
    for (const Symbol gate : {kErfGate, kTanhGate}) {
      const MaybePolynomial& whole = values[i];
      if (!whole || !whole->matches(x * (Polynomial::symbol(gate) + 1) * 0.5, type)) continue;
      const uint8_t formula = gate == kErfGate ? kFormula<formulas::ErfGelu> : kFormula<formulas::TanhGelu>;
      program.code[i] = {Opcode::Formula, type, formula, 1, {static_cast<uint8_t>(argument)}};
      return true;
    }
  }
  return false;
}

}  // namespace

void recognize_gelus(Step& step) {
  const auto& code = step.program.code;
  bool has_found = false;
  for (size_t i = 0; std::any_of(code.begin() + i, code.end(), is_gate); ++i) has_found |= rewrite_gelu_of(i, step);
  if (!has_found) return;
  rebind_program(step);
  step.description.op = "gelu (" + step.description.op + ")";
}

}  // namespace nd4j::graph
