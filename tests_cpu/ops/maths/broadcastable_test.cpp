#include <cmath>
#include <numbers>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

using Function = std::function<Number(Number, Number)>;

const Case kMismatch{.name = "refuses_mismatched_shapes",
                     .inputs = {row({1, 2}), row({1, 2, 3})},
                     .expect = {row({0, 0})},
                     .error = "] do not broadcast"};

// Every x against every y, once side by side and once by broadcasting, and then the op's own rows.
OpTable binary(const std::string& op, const Function& function, const DTypes& dtypes, std::vector<Case> rows = {},
               std::optional<DType> result = std::nullopt) {
  const std::vector<Number> x{4, 6, 2};
  const std::vector<Number> y{2, 1};
  Values expected = generated({3, 2}, [&](int64_t i) { return function(x[i / 2], y[i % 2]); });
  expected.dtype = result;
  const Values all_x = generated({3, 2}, [&](int64_t i) { return x[i / 2]; });
  const Values all_y = generated({3, 2}, [&](int64_t i) { return y[i % 2]; });
  rows.push_back({.name = "pairs_elements", .inputs = {all_x, all_y}, .expect = {expected}, .dtypes = dtypes});
  rows.push_back({.name = "broadcasts", .inputs = {tensor({3, 1}, x), row(y)}, .expect = {expected}, .dtypes = dtypes});
  rows.push_back(kMismatch);
  return {op, Form::Elementwise, rows};
}

Case values(const std::string& name, const Values& x, const Values& y, const Values& z, const DTypes& dtypes) {
  return {.name = name, .inputs = {x, y}, .expect = {z}, .dtypes = dtypes};
}

const DTypes kTypesWithSign = kFloatTypes + kSignedTypes;
const Values kDividends = row({7, -7, 7, -7});
const Values kDivisors = row({2, 2, -2, -2});

const Case kRefusesIntegers{
    .name = "refuses_integers", .inputs = {row({1}), row({1})}, .error = "must be a float", .dtypes = {DType::Int32}};

Number lower_gamma(Number a, Number x) {
  Number term = 1;
  Number series = 0;
  for (int k = 0; k < 200; ++k) {
    term *= x / (a + k);
    series += term;
  }
  return series * std::pow(x, a - 1) * std::exp(-x) / std::tgamma(a);
}

const OpTable kArithmetic[] = {
    binary("add", std::plus(), kNumberTypes,
           {values("adds_a_scalar", row({1, 2, 3}), single(10), row({11, 12, 13}), kNumberTypes),
            values("keeps_an_empty_shape", filled({0, 3}, 0), row({1, 2, 3}), filled({0, 3}, 0), kFloatTypes),
            values("wraps", row({127}), row({1}), row({-128}), {DType::Int8}),
            values("keeps_a_float_narrow", row({1.5}), row({2}).as(DType::Int64), row({3.5}), kFloatTypes),
            values("has_the_dtype_of_x", row({1}), row({2}).as(DType::Float64), row({3}), kNumberTypes)}),
    binary("subtract", std::minus(), kNumberTypes),
    binary(
        "reversesubtract", [](Number x, Number y) { return y - x; }, kTypesWithSign),
    binary("multiply", std::multiplies(), kNumberTypes),
    binary("divide", std::divides(), kNumberTypes,
           {values("truncates_integers", kDividends, kDivisors, row({3, -3, -3, 3}), kSignedTypes),
            values("survives_integer_edges", row({7, INT32_MIN}), row({0, -1}), row({0, INT32_MIN}), {DType::Int32}),
            values("gives_infinity", row({1, -1, 0}), single(0), row({kInf, -kInf, kNaN}), kFloatTypes)}),
    binary(
        "reversedivide", [](Number x, Number y) { return y / x; }, kFloatTypes),
    binary("realdiv", std::divides(), kFloatTypes, {kRefusesIntegers}),
    binary("divide_no_nan", std::divides(), kNumberTypes,
           {values("gives_zero_for_zero", row({1, 0, 6}), row({0, 0, 3}), row({0, 0, 2}), kNumberTypes)}),
    binary("truncatediv", std::divides(), kNumberTypes,
           {values("rounds_toward_zero", kDividends, kDivisors, row({3, -3, -3, 3}), kTypesWithSign)}),
    binary("floordiv", std::divides(), kNumberTypes,
           {values("rounds_down", kDividends, kDivisors, row({3, -4, -4, 3}), kTypesWithSign)}),
    binary("floormod", fmodl, kNumberTypes,
           {values("follows_y", kDividends, kDivisors, row({1, 1, -1, -1}), kTypesWithSign),
            values("keeps_64_bits", row({0x1p62L + 1}), row({10}), row({5}), {DType::Int64})}),
    binary("mod", fmodl, kNumberTypes,
           {values("follows_y_for_floats", kDividends, kDivisors, row({1, 1, -1, -1}), kFloatTypes),
            values("follows_x_for_integers", kDividends, kDivisors, row({1, -1, 1, -1}), kSignedTypes),
            values("takes_small_divisors", row({0.75, 2.5}), row({0.5, 0.75}), row({0.25, 0.25}), kFloatTypes),
            values("survives_zero", row({7}), row({0}), row({0}), kIntegerTypes)}),
    binary(
        "reversemod", [](Number x, Number y) { return std::fmod(y, x); }, kNumberTypes),
    binary(
        "squaredsubtract", [](Number x, Number y) { return (x - y) * (x - y); }, kNumberTypes),
    binary("Pow", powl, kNumberTypes,
           {values("is_exact", row({3}), row({39}), row({4052555153018976267}), {DType::Int64})}),
    binary("maximum", fmaxl, kNumberTypes,
           {values("keeps_nan", row({kNaN, 1, 1}), row({1, kNaN, 2}), row({kNaN, kNaN, 2}), kFloatTypes)}),
    binary("minimum", fminl, kNumberTypes,
           {values("keeps_nan", row({kNaN, 1, 1}), row({1, kNaN, 2}), row({kNaN, kNaN, 1}), kFloatTypes)}),
    binary("assign", [](Number, Number y) { return y; }, kNumberTypes,
           {values("converts", row({0, 0}), single(2.75).as(DType::Float32), row({2, 2}), kIntegerTypes)}),
    binary("tf_atan2", atan2l, kFloatTypes,
           {kRefusesIntegers,
            values("knows_the_quadrant", row({-1}), row({-1}), row({-0.75 * std::numbers::pi}), kFloatTypes)}),
    binary("igamma", lower_gamma, {DType::Float32}, {kRefusesIntegers}),
    binary("igammac", [](Number a, Number x) { return 1 - lower_gamma(a, x); }, kWideFloatTypes, {kRefusesIntegers}),
};

OpTable comparison(const std::string& op, const Function& function) {
  const std::vector<Number> x{1, 2, 3, kNaN};
  const Values z = generated({4}, [&](int64_t i) { return function(x[i], 2); }).as(DType::Bool);
  return binary(op, function, kNumberTypes,
                {values("orders_and_handles_nan", row(x), single(2), z, kFloatTypes),
                 values("keeps_the_fraction_of_y", row({2}), row({2.5}).as(DType::Float32),
                        row({function(2, 2.5)}).as(DType::Bool), kIntegerTypes)},
                DType::Bool);
}

OpTable connective(const std::string& op, const Values& truth_table) {
  return {op,
          Form::Elementwise,
          {values("follows_its_truth_table", row({0, 0, 1, 1}), row({0, 1, 0, 1}), truth_table,
                  kNumberTypes + DTypes{DType::Bool}),
           values("takes_any_non_zero_as_true", row({0, 0, 2, 2}), row({0, 1, 0, 1}), truth_table, kNumberTypes),
           kMismatch}};
}

const OpTable kLogic[] = {
    comparison("equals", std::equal_to()),
    comparison("not_equals", std::not_equal_to()),
    comparison("less", std::less()),
    comparison("less_equal", std::less_equal()),
    comparison("greater", std::greater()),
    comparison("greater_equal", std::greater_equal()),
    connective("boolean_and", row({0, 0, 0, 1})),
    connective("boolean_or", row({0, 1, 1, 1})),
    connective("boolean_xor", row({0, 1, 1, 0})),
};

// The gradients at x = [3, 5] and y = 2 for dOut = [1, 2], so y's is a sum of two.
OpTable gradient(const std::string& op, const std::vector<Number>& dx, Number dy, std::vector<Case> rows = {}) {
  rows.push_back({.name = "sums_over_the_broadcast",
                  .inputs = {row({3, 5}), single(2), row({1, 2})},
                  .expect = {row(dx), single(dy)}});
  rows.push_back({.name = "refuses_a_misshapen_gradient",
                  .inputs = {row({3, 5}), single(2), row({1, 2, 3})},
                  .expect = {row(dx), single(dy)},
                  .error = "dOut has shape [3], but the forward result has [2]"});
  return {op + "_bp", Form::General, rows};
}

const Case kTie{.name = "gives_a_tie_to_x", .inputs = {row({1}), row({1}), row({5})}, .expect = {row({5}), row({0})}};

const OpTable kGradients[] = {
    gradient("add", {1, 2}, 3,
             {{.name = "takes_a_scalar_gradient",
               .inputs = {filled({2, 3}, 0), filled({3}, 0), single(2)},
               .expect = {filled({2, 3}, 2), filled({3}, 4)}},
              {.name = "sums_nothing_to_zero",
               .inputs = {filled({0, 2}, 0), filled({2}, 1), filled({0, 2}, 0)},
               .expect = {filled({0, 2}, 0), filled({2}, 0)}}}),
    gradient("subtract", {1, 2}, -3),
    gradient("reversesubtract", {-1, -2}, 3),
    gradient("multiply", {2, 4}, 13),
    gradient("divide", {0.5, 1}, -3.25),
    gradient("realdiv", {0.5, 1}, -3.25),
    gradient("reversedivide", {-2.0L / 9, -4.0L / 25}, 1.0L / 3 + 2.0L / 5),
    gradient("floordiv", {0, 0}, 0),
    gradient("floormod", {1, 2}, -5),
    gradient("mod", {1, 2}, -5),
    gradient("reversemod", {0, 0}, 3),
    gradient("squaredsubtract", {2, 12}, -14),
    gradient("Pow", {6, 20}, 9 * std::log(3.0L) + 50 * std::log(5.0L),
             {{.name = "is_finite_at_zero_and_below",
               .inputs = {row({0, 0, -2}), row({0, 2, 2}), row({1, 1, 1})},
               .expect = {row({0, 0, -4}), row({0, 0, 0})}}}),
    gradient("maximum", {1, 2}, 0, {kTie}),
    gradient("minimum", {0, 0}, 3, {kTie}),
    gradient("assign", {0, 0}, 3),
};

TEST(BroadcastOps, GradientsMatchDifferences) {
  for (const char* op :
       {"add", "subtract", "reversesubtract", "multiply", "divide", "realdiv", "reversedivide", "floordiv", "floormod",
        "mod", "reversemod", "squaredsubtract", "Pow", "maximum", "minimum", "assign"}) {
    const Values x = tensor({2, 1, 3}, {0.31, 1.73, 2.93, 0.83, 4.07, 1.19});
    check_gradient(op, {x, tensor({2, 1}, {0.7, 2.3})});
    check_gradient(op, {single(1.37), x});
    if (std::string_view(op) != "Pow") check_gradient(op, {row({-3.1, 3.1, -0.4}), row({0.7, -0.7, -1.3})});
  }
}

TEST(BroadcastOps, AFloatOutputKeepsTheFractionOfIntegerPlusFloat) {
  NDArray out = zeros({2});
  call_into("add", {array({1, 2}), array({0.5F, 0.25F})}, {&out, 1});
  EXPECT_TRUE(matches(out, row({1.5, 2.25})));
}

TEST(BroadcastOps, AssignsBetweenOverlappingViews) {
  const NDArray v = make(row({1, 2, 3, 4, 5, 6}));
  NDArray target = v.slice(0, 1, 5);
  call_into("assign", {target, v.slice(0, 0, 4)}, {&target, 1});
  EXPECT_TRUE(matches(v, row({1, 1, 2, 3, 4, 6})));
}

}  // namespace
}  // namespace nd4j::test
