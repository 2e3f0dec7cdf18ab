#pragma once

// A program's values as polynomials, in which all the ways to write one formula come out the same.

#include <map>
#include <vector>

#include "core/function_ref.h"
#include "formulas/catalogue.h"
#include "nd4j/program.h"

namespace nd4j::graph {

class Polynomial {
 public:
  // Numbers that each pattern gives a meaning to, in ascending order and repeated for powers.
  using Symbols = std::vector<int>;

  Polynomial(double coefficient, const Symbols& symbols = {});
  static Polynomial symbol(int number) { return {1, {number}}; }

  [[nodiscard]] const std::map<Symbols, double>& terms() const { return terms_; }
  [[nodiscard]] double coefficient(const Symbols& symbols) const;
  [[nodiscard]] std::optional<double> number() const;
  // Whether the coefficients agree as well as numbers rounded to this float type can.
  [[nodiscard]] bool matches(const Polynomial& other, DType type) const;

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * -1; }

 private:
  std::map<Symbols, double> terms_;  // None is zero.
};

using MaybePolynomial = std::optional<Polynomial>;

template <class Formula>
inline constexpr uint8_t kFormula = formulas::kTraits<Formula>.number;

// What a pattern knows beyond arithmetic.
struct Symbolism {
  // The value of instruction i, if the pattern has a symbol for it. It must give one for any load that it can use.
  FunctionRef<MaybePolynomial(size_t i)> value;
  // A formula of one argument. Divide stands for the reciprocal.
  FunctionRef<MaybePolynomial(uint8_t formula, const Polynomial& argument)> function;
};

// One entry for each instruction. It is empty if that is no small polynomial, or is not worked in `type`.
std::vector<MaybePolynomial> expand(const Program& program, DType type, const Symbolism& symbolism);

}  // namespace nd4j::graph
