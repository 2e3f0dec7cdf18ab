#include "nd4j/elementwise.h"

#include <cmath>

#include "array/expr_builder.h"

namespace nd4j {
namespace {

using namespace formulas;

template <class F, class... Arguments>
Expr build(std::string_view name, const Arguments&... arguments) {
  return named(name, [&] { return apply<F>(arguments...); });
}

DType common_dtype(const Operand& x, const Operand& y) {
  const Operand operands[] = {x, y};
  return ExprBuilder::common_dtype(operands);
}

// The operand as bool.
class Truth {
 public:
  explicit Truth(const Operand& x) : given_(x) {
    if (operand_dtype(x) != DType::Bool) test_.emplace(apply<NotEqual>(x, 0));
  }
  [[nodiscard]] Operand operand() const { return test_ ? Operand(*test_) : given_; }

 private:
  Operand given_;
  std::optional<Expr> test_;
};

template <class F>
Expr logical(std::string_view name, const Operand& x, const Operand& y) {
  return named(name, [&] {
    const Truth truths[] = {Truth(x), Truth(y)};
    const Operand operands[] = {truths[0].operand(), truths[1].operand()};
    return ExprBuilder::apply_logical(kTraits<F>, operands);
  });
}

// uint64 and a signed integer promote to float64, which is too coarse to compare them unless one is negative.
template <class F>
Expr compare(std::string_view name, const Operand& x, const Operand& y) {
  return named(name, [&] {
    if (!is_integer(operand_dtype(x)) || !is_integer(operand_dtype(y)) || is_integer(common_dtype(x, y)))
      return apply<F>(x, y);
    return where(minimum(x, y) < 0, apply<F>(x, y), apply_as<F>(DType::UInt64, x, y));
  });
}

template <class F>
Expr rounded(std::string_view name, const Operand& x) {
  return is_float(operand_dtype(x)) ? build<F>(name, x) : named(name, [&] { return Expr(x); });
}

}  // namespace

Expr cast(const Operand& x, DType dtype) {
  return named("cast", [&] { return ExprBuilder::cast(x, dtype); });
}

Expr positions(const Dims& shape, DType dtype) {
  return named("positions", [&] { return ExprBuilder::positions(shape, dtype); });
}

Expr operator/(const Operand& x, const Operand& y) {
  return named("divide", [&] {
    const DType common = common_dtype(x, y);
    return apply_as<Divide>(is_float(common) ? common : DType::Float64, x, y);
  });
}

Expr trunc_divide(const Operand& x, const Operand& y) { return trunc(build<Divide>("trunc_divide", x, y)); }

Expr pow(const Operand& x, const Operand& y) {
  return named("pow", [&] {
    const DType common = common_dtype(x, y);
    const Scalar* exponent = ExprBuilder::number_of(y);
    if (exponent != nullptr && exponent->as<double>() == 2) return apply_as<Multiply>(common, x, x);
    return apply_as<Power>(common, x, y);
  });
}

Expr clip(const Operand& x, const Operand& low, const Operand& high) {
  return named("clip", [&] { return minimum(maximum(x, low), high); });
}

Expr where(const Operand& condition, const Operand& x, const Operand& y) {
  return named("where", [&] { return apply_as<Select>(common_dtype(x, y), Truth(condition).operand(), x, y); });
}

Expr operator~(const Operand& x) {
  if (operand_dtype(x) == DType::Bool) return logical_not(x);
  return named("invert", [&] { return apply_as<BitXor>(operand_dtype(x), x, -1); });
}

Expr isinf(const Operand& x) { return is_float(operand_dtype(x)) ? abs(x) == INFINITY : build<Less>("isinf", x, x); }
Expr isfinite(const Operand& x) {
  return is_float(operand_dtype(x)) ? abs(x) < INFINITY : build<Equal>("isfinite", x, x);
}

// The formula is ND4J's, which gives 0 for NaN.
Expr sign(const Operand& x) {
  return is_float(operand_dtype(x)) ? where(isnan(x), x, apply<Sign>(x)) : build<Sign>("sign", x);
}

Expr reciprocal(const Operand& x) {
  return named("reciprocal", [&] { return apply_as<Divide>(real_type(operand_dtype(x)), 1, x); });
}
Expr rsqrt(const Operand& x) { return reciprocal(build<Sqrt>("rsqrt", x)); }

Expr logical_and(const Operand& x, const Operand& y) { return logical<Minimum>("logical_and", x, y); }
Expr logical_or(const Operand& x, const Operand& y) { return logical<Maximum>("logical_or", x, y); }
Expr logical_xor(const Operand& x, const Operand& y) { return logical<NotEqual>("logical_xor", x, y); }
Expr logical_not(const Operand& x) { return logical<Equal>("logical_not", x, false); }
Expr operator!(const Operand& x) { return logical_not(x); }

Expr operator&(const Operand& x, const Operand& y) {
  return operand_dtype(x) == DType::Bool && operand_dtype(y) == DType::Bool ? logical_and(x, y)
                                                                            : build<BitAnd>("bitwise_and", x, y);
}

Expr operator|(const Operand& x, const Operand& y) {
  return operand_dtype(x) == DType::Bool && operand_dtype(y) == DType::Bool ? logical_or(x, y)
                                                                            : build<BitOr>("bitwise_or", x, y);
}

Expr operator^(const Operand& x, const Operand& y) {
  return operand_dtype(x) == DType::Bool && operand_dtype(y) == DType::Bool ? logical_xor(x, y)
                                                                            : build<BitXor>("bitwise_xor", x, y);
}

Expr operator+(const Operand& x, const Operand& y) { return build<Add>("add", x, y); }
Expr operator-(const Operand& x, const Operand& y) { return build<Subtract>("subtract", x, y); }
Expr operator*(const Operand& x, const Operand& y) { return build<Multiply>("multiply", x, y); }
Expr operator%(const Operand& x, const Operand& y) { return build<FloorMod>("mod", x, y); }
Expr mod(const Operand& x, const Operand& y) { return build<FloorMod>("mod", x, y); }
Expr fmod(const Operand& x, const Operand& y) { return build<TruncateMod>("fmod", x, y); }
Expr floor_divide(const Operand& x, const Operand& y) { return build<FloorDivide>("floor_divide", x, y); }
Expr maximum(const Operand& x, const Operand& y) { return build<Maximum>("maximum", x, y); }
Expr minimum(const Operand& x, const Operand& y) { return build<Minimum>("minimum", x, y); }
Expr operator==(const Operand& x, const Operand& y) { return compare<Equal>("equal", x, y); }
Expr operator!=(const Operand& x, const Operand& y) { return compare<NotEqual>("not_equal", x, y); }
Expr operator<(const Operand& x, const Operand& y) { return compare<Less>("less", x, y); }
Expr operator<=(const Operand& x, const Operand& y) { return compare<LessEqual>("less_equal", x, y); }
Expr operator>(const Operand& x, const Operand& y) { return compare<Less>("greater", y, x); }
Expr operator>=(const Operand& x, const Operand& y) { return compare<LessEqual>("greater_equal", y, x); }
Expr left_shift(const Operand& x, const Operand& y) { return build<ShiftLeft>("left_shift", x, y); }
Expr right_shift(const Operand& x, const Operand& y) { return build<ShiftRight>("right_shift", x, y); }
Expr atan2(const Operand& y, const Operand& x) { return build<Atan2>("atan2", y, x); }

Expr floor(const Operand& x) { return rounded<Floor>("floor", x); }
Expr ceil(const Operand& x) { return rounded<Ceil>("ceil", x); }
Expr trunc(const Operand& x) { return rounded<Trunc>("trunc", x); }
Expr rint(const Operand& x) { return rounded<Rint>("rint", x); }
Expr round(const Operand& x) { return rounded<Rint>("round", x); }

Expr operator-(const Operand& x) { return build<Negate>("negative", x); }
Expr square(const Operand& x) { return build<Multiply>("square", x, x); }
Expr isnan(const Operand& x) { return build<NotEqual>("isnan", x, x); }
Expr relu(const Operand& x) { return build<Maximum>("relu", x, 0); }
Expr silu(const Operand& x) { return build<Swish>("silu", x, 1); }
Expr gelu(const Operand& x) { return build<ErfGelu>("gelu", x); }
Expr abs(const Operand& x) { return build<Abs>("abs", x); }
Expr sqrt(const Operand& x) { return build<Sqrt>("sqrt", x); }
Expr cbrt(const Operand& x) { return build<Cbrt>("cbrt", x); }
Expr exp(const Operand& x) { return build<Exp>("exp", x); }
Expr exp2(const Operand& x) { return build<Exp2>("exp2", x); }
Expr expm1(const Operand& x) { return build<Expm1>("expm1", x); }
Expr log(const Operand& x) { return build<Log>("log", x); }
Expr log2(const Operand& x) { return build<Log2>("log2", x); }
Expr log10(const Operand& x) { return build<Log10>("log10", x); }
Expr log1p(const Operand& x) { return build<Log1p>("log1p", x); }
Expr sin(const Operand& x) { return build<Sin>("sin", x); }
Expr cos(const Operand& x) { return build<Cos>("cos", x); }
Expr tan(const Operand& x) { return build<Tan>("tan", x); }
Expr asin(const Operand& x) { return build<Asin>("asin", x); }
Expr acos(const Operand& x) { return build<Acos>("acos", x); }
Expr atan(const Operand& x) { return build<Atan>("atan", x); }
Expr sinh(const Operand& x) { return build<Sinh>("sinh", x); }
Expr cosh(const Operand& x) { return build<Cosh>("cosh", x); }
Expr tanh(const Operand& x) { return build<Tanh>("tanh", x); }
Expr asinh(const Operand& x) { return build<Asinh>("asinh", x); }
Expr acosh(const Operand& x) { return build<Acosh>("acosh", x); }
Expr atanh(const Operand& x) { return build<Atanh>("atanh", x); }
Expr erf(const Operand& x) { return build<Erf>("erf", x); }
Expr erfc(const Operand& x) { return build<Erfc>("erfc", x); }
Expr lgamma(const Operand& x) { return build<Lgamma>("lgamma", x); }
Expr sigmoid(const Operand& x) { return build<Sigmoid>("sigmoid", x); }
Expr softplus(const Operand& x) { return build<Softplus>("softplus", x); }
Expr elu(const Operand& x, double alpha) { return build<Elu>("elu", x, alpha); }
Expr leaky_relu(const Operand& x, double slope) { return build<LeakyRelu>("leaky_relu", x, slope); }

}  // namespace nd4j
