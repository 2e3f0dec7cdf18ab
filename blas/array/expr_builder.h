#pragma once

// Builds expressions from formulas. The public functions, the legacy tables and the named ops all come through here.

#include <span>

#include "core/dtypes.h"
#include "formulas/catalogue.h"
#include "nd4j/ndarray.h"

namespace nd4j {

class ExprBuilder {
 public:
  using Operands = std::span<const Operand>;

  // NumPy's result dtype.
  static DType common_dtype(Operands operands);
  static Expr apply(const formulas::Traits& formula, DType dtype, Operands operands);
  // Of bool operands, by a formula that maps 0 and 1 to 0 and 1 in any type. Their values stay in the type they have.
  static Expr apply_logical(const formulas::Traits& formula, Operands operands);
  static Expr cast(const Operand& x, DType dtype);
  static Expr positions(const Dims& shape, DType dtype);
  // Changes the type in which the expression's value is held, but not its dtype.
  static void hold_as(Expr& expr, DType type);
  // Adds `from` to `into`, sharing what they have in common, and returns the number of its result.
  static uint8_t merge(Program& into, const Program& from);

  static DType dtype_of(const Operand& x);
  // Null unless the operand is of that kind.
  static const Expr* expr_of(const Operand& x) { return x.expr_; }
  static const Scalar* number_of(const Operand& x) {
    return x.array_ != nullptr || x.expr_ != nullptr ? nullptr : &x.number_;
  }

  static void start(Expr& expr, const Operand& x);

 private:
  static uint8_t add_operand(Expr& expr, const Operand& x, DType type);
  static uint8_t add_expr(Expr& expr, const Expr& inner, DType type);
};

inline DType operand_dtype(const Operand& x) { return ExprBuilder::dtype_of(x); }
// The type of an expression's last instruction: float32 for arithmetic on halves, and any type for 0 or 1 as bool.
inline DType held_type(const Expr& expr) { return expr.program().code[expr.program().results[0]].type; }

// The formula on operands converted to `dtype`, which the result has too, unless the formula is a predicate. A real
// formula with an integer `dtype` is worked in float64 and truncated.
template <class Formula, class... Arguments>
  requires(sizeof...(Arguments) == Formula::kArity)
Expr apply_as(DType dtype, const Arguments&... arguments) {
  const Operand operands[] = {arguments...};
  return ExprBuilder::apply(formulas::kTraits<Formula>, dtype, operands);
}

// The same with NumPy's choice of dtype.
template <class Formula, class... Arguments>
  requires(sizeof...(Arguments) == Formula::kArity)
Expr apply(const Arguments&... arguments) {
  const Operand operands[] = {arguments...};
  const DType common = ExprBuilder::common_dtype(operands);
  return ExprBuilder::apply(formulas::kTraits<Formula>,
                            Formula::kDomain == formulas::Domain::Reals ? real_type(common) : common, operands);
}

}  // namespace nd4j
