// Arithmetic, comparisons and logic on two arrays.

#include "nd4j/elementwise.h"
#include "ops/binary.h"
#include "ops/maths/topic.h"

namespace nd4j::ops {
namespace {

using namespace formulas;

// ND4J's `mod` follows the sign of y for floats, and the sign of x for integers.
Expr modulo(DType working, const View& x, const View& y) {
  return is_float(working) ? apply_as<FloorMod>(working, x, y) : apply_as<TruncateMod>(working, x, y);
}

Expr divide_or_zero(DType working, const View& x, const View& y) {
  return apply_as<Select>(working, y, apply_as<Divide>(working, x, y), 0);
}

Expr truncated_quotient(DType working, const View& x, const View& y) { return trunc(apply_as<Divide>(working, x, y)); }

Expr squared_difference(DType working, const View& x, const View& y) {
  return square(apply_as<Subtract>(working, x, y));
}

Expr second(DType /*working*/, const View& x, const View& y) {
  return y.broadcast(broadcast_shapes(x.shape(), y.shape()));
}

template <Expr (*kConnective)(const Operand&, const Operand&)>
Expr logical(DType /*working*/, const View& x, const View& y) {
  return kConnective(x, y);
}

Expr passed(const View& /*x*/, const View& /*y*/, const View& g) { return g; }
Expr negated(const View& /*x*/, const View& /*y*/, const View& g) { return -g; }
Expr blocked(const View& /*x*/, const View& /*y*/, const View& g) { return where(false, g, 0); }
Expr times_y(const View& /*x*/, const View& y, const View& g) { return g * y; }
Expr of_numerator(const View& /*x*/, const View& y, const View& g) { return g / y; }
// Two divisions, because y * y can overflow where the gradient does not.
Expr of_denominator(const View& x, const View& y, const View& g) { return -g * (x / y) / y; }
Expr of_modulus(const View& x, const View& y, const View& g) { return -g * rint((x - mod(x, y)) / y); }
Expr of_minuend_squared(const View& x, const View& y, const View& g) { return g * (x - y) * 2; }
Expr of_base(const View& x, const View& y, const View& g) { return where(y == 0, 0, g * y * pow(x, y - 1)); }
Expr of_exponent(const View& x, const View& y, const View& g) { return where(x <= 0, 0, g * pow(x, y) * log(x)); }
// A tie sends the gradient to x alone, so that the two gradients sum to g.
Expr unless_less(const View& x, const View& y, const View& g) { return where(x < y, 0, g); }
Expr if_less(const View& x, const View& y, const View& g) { return where(x < y, g, 0); }

template <Binary::Gradient kGradient>
Expr swapped(const View& x, const View& y, const View& g) {
  return kGradient(y, x, g);
}

void add_arithmetic(OpList& ops) {
  add_binaries(
      ops, kNumbers, ResultType::OfFirstOperand,
      {
          {"add", {}, "x + y", by_formula<Add>, passed, passed},
          {"subtract", {"Sub", "sub"}, "x - y", by_formula<Subtract>, passed, negated},
          {"reversesubtract", {"RSub"}, "y - x", reversed<by_formula<Subtract>>, negated, passed},
          {"multiply", {"Mul"}, "x * y", by_formula<Multiply>, times_y, swapped<times_y>},
          {"divide",
           {"Div"},
           "x / y; integers truncate, and give 0 where y is 0",
           by_formula<Divide>,
           of_numerator,
           of_denominator},
          {"reversedivide",
           {"RDiv"},
           "`divide` of y by x",
           reversed<by_formula<Divide>>,
           swapped<of_denominator>,
           swapped<of_numerator>},
          {"divide_no_nan", {}, "x / y, or 0 where y is 0", divide_or_zero},
          {"truncatediv", {}, "x / y, rounded toward zero", truncated_quotient},
          {"floordiv", {}, "x / y, rounded down", by_formula<FloorDivide>, blocked, blocked},
          {"floormod", {}, "The remainder of x / y, with the sign of y", by_formula<FloorMod>, passed, of_modulus},
          {"mod",
           {},
           "The remainder of x / y, with the sign of y for floats and of x for integers",
           modulo,
           passed,
           of_modulus},
          {"reversemod", {}, "`mod` of y by x", reversed<modulo>, swapped<of_modulus>, passed},
          {"squaredsubtract",
           {"squareddifference"},
           "(x - y)^2",
           squared_difference,
           of_minuend_squared,
           swapped<of_minuend_squared>},
          {"Pow", {}, "x to the power y", by_formula<Power>, of_base, of_exponent},
          {"maximum", {}, "The larger of x and y, or NaN if either is", by_formula<Maximum>, unless_less, if_less},
          {"minimum",
           {},
           "The smaller of x and y, or NaN if either is",
           by_formula<Minimum>,
           swapped<unless_less>,
           swapped<if_less>},
          {"assign", {"set", "copy"}, "y, broadcast against x", second, blocked, passed},
          {"boolean_and", {}, "1 where x and y are both non-zero, else 0", logical<logical_and>},
          {"boolean_or", {}, "1 where x or y is non-zero, else 0", logical<logical_or>},
          {"boolean_xor", {}, "1 where exactly one of x and y is non-zero, else 0", logical<logical_xor>},
      });
}

void add_real_functions(OpList& ops) {
  add_binaries(ops, kFloats, ResultType::OfFirstOperand,
               {
                   {"realdiv", {"RealDiv"}, "x / y", by_formula<Divide>, of_numerator, of_denominator},
                   {"tf_atan2", {}, "The angle whose tangent is x / y, from -pi to pi", by_formula<Atan2>},
                   {"igamma", {}, "The regularised lower incomplete gamma function P(x, y)", by_formula<Igamma>},
                   {"igammac", {}, "The regularised upper incomplete gamma function Q(x, y)", by_formula<Igammac>},
               });
}

void add_comparisons(OpList& ops) {
  add_binaries(ops, kNumbers, ResultType::Bool,
               {
                   {"equals", {"equal"}, "x == y, as bool", by_formula<Equal>},
                   {"not_equals", {}, "x != y, as bool", by_formula<NotEqual>},
                   {"less", {}, "x < y, as bool", by_formula<Less>},
                   {"less_equal", {}, "x <= y, as bool", by_formula<LessEqual>},
                   {"greater", {}, "x > y, as bool", reversed<by_formula<Less>>},
                   {"greater_equal", {}, "x >= y, as bool", reversed<by_formula<LessEqual>>},
               });
}

}  // namespace

void add_broadcastable(OpList& ops) {
  add_arithmetic(ops);
  add_real_functions(ops);
  add_comparisons(ops);
}

}  // namespace nd4j::ops
