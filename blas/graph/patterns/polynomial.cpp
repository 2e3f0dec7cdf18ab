#include "graph/patterns/polynomial.h"

#include <cmath>
#include <cstring>

#include "core/dtypes.h"

namespace nd4j::graph {
namespace {

using formulas::Divide;
using formulas::Sqrt;

constexpr size_t kMostTerms = 8;
constexpr size_t kHighestDegree = 4;

double constant_of(const Program& program, const Instruction& instruction) {
  return visit_dtype(instruction.type, [&]<class T>(T number) {
    std::memcpy(static_cast<void*>(&number), &program.constants[instruction.index], sizeof number);
    return static_cast<double>(number);
  });
}

MaybePolynomial power(const Polynomial& x, std::optional<double> exponent, const Symbolism& symbolism) {
  if (exponent == 2) return x * x;
  if (exponent == 3) return x * x * x;
  if (exponent == -1) return symbolism.function(kFormula<Divide>, x);
  if (exponent != 0.5 && exponent != -0.5) return std::nullopt;
  const MaybePolynomial root = symbolism.function(kFormula<Sqrt>, x);
  return root && exponent < 0 ? symbolism.function(kFormula<Divide>, *root) : root;
}

MaybePolynomial apply(uint8_t formula, const std::vector<Polynomial>& x, const Symbolism& symbolism) {
  switch (formula) {
    case kFormula<formulas::Identity>: return x[0];
    case kFormula<formulas::Negate>: return x[0] * -1;
    case kFormula<formulas::Add>: return x[0] + x[1];
    case kFormula<formulas::Subtract>: return x[0] - x[1];
    case kFormula<formulas::Multiply>: return x[0] * x[1];
    case kFormula<formulas::MultiplyAdd>: return x[0] * x[1] + x[2];
    case kFormula<formulas::Power>: return power(x[0], x[1].number(), symbolism);
    case kFormula<Divide>: {
      const std::optional<double> divisor = x[1].number();
      const MaybePolynomial reciprocal = divisor ? 1 / *divisor : symbolism.function(formula, x[1]);
      return reciprocal ? MaybePolynomial(x[0] * *reciprocal) : std::nullopt;
    }
    default: return x.size() == 1 ? symbolism.function(formula, x[0]) : std::nullopt;
  }
}

bool is_small(const Polynomial& polynomial) {
  return polynomial.terms().size() <= kMostTerms && std::ranges::all_of(polynomial.terms(), [](const auto& term) {
           return term.first.size() <= kHighestDegree && std::isfinite(term.second);
         });
}

}  // namespace

Polynomial::Polynomial(double coefficient, const Symbols& symbols) {
  if (coefficient != 0) terms_.emplace(symbols, coefficient);
}

double Polynomial::coefficient(const Symbols& symbols) const {
  const auto term = terms_.find(symbols);
  return term != terms_.end() ? term->second : 0;
}

std::optional<double> Polynomial::number() const {
  return terms_.size() == terms_.count({}) ? std::optional(coefficient({})) : std::nullopt;
}

bool Polynomial::matches(const Polynomial& other, DType type) const {
  const double tolerance = type == DType::Float64 ? 1e-15 : 3e-7;
  return std::ranges::equal(terms_, other.terms_, [&](const auto& a, const auto& b) {
    return a.first == b.first && std::abs(a.second - b.second) <= tolerance * std::abs(b.second);
  });
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  for (const auto& [symbols, coefficient] : b.terms_) {
    const double sum = a.terms_[symbols] += coefficient;
    if (sum == 0) a.terms_.erase(symbols);
  }
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial product = 0;
  for (const auto& [left, left_coefficient] : a.terms_) {
    for (const auto& [right, right_coefficient] : b.terms_) {
      Polynomial::Symbols symbols;
      std::ranges::merge(left, right, std::back_inserter(symbols));
      product = std::move(product) + Polynomial(left_coefficient * right_coefficient, symbols);
    }
  }
  return product;
}

std::vector<MaybePolynomial> expand(const Program& program, DType type, const Symbolism& symbolism) {
  std::vector<MaybePolynomial> values;
  for (const Instruction& instruction : program.code) {
    MaybePolynomial value = symbolism.value(values.size());
    std::vector<Polynomial> arguments;
    for (size_t i = 0; i < instruction.arity; ++i) {
      if (const MaybePolynomial& argument = values[instruction.args[i]]) arguments.push_back(*argument);
    }
    if (instruction.opcode == Opcode::Constant) {
      value = constant_of(program, instruction);
    } else if (!value && instruction.type == type && instruction.arity > 0 && arguments.size() == instruction.arity) {
      value = instruction.opcode == Opcode::Cast ? arguments[0] : apply(instruction.index, arguments, symbolism);
    }
    // A number may come in any type, but an array that is converted is no longer the same symbol.
    const bool counts = value && is_small(*value) && (instruction.type == type || value->number());
    values.push_back(counts ? std::move(value) : std::nullopt);
  }
  return values;
}

}  // namespace nd4j::graph
