// The ops of one operand, against their definitions in long double.

#include <cmath>
#include <numbers>

#include "legacy/calls.h"

namespace nd4j::test {
namespace {

using N = Number;
using Oracle = std::function<N(N)>;

std::vector<N> samples(DType dtype) {
  if (!is_float(dtype)) {
    return stored_as({0, 1, 2, 3, 7, 100, -1, -2, -9, lowest_of(dtype), highest_of(dtype), highest_of(dtype) - 1},
                     dtype);
  }
  std::vector<N> numbers{0, kNaN};
  for (const N size : {1e-30L, 1e-10L, 0.001L, 0.25L, 0.5L, 0.9L, 1.0L, 1.5L, 2.5L, 2.75L, 5.0L, 30.0L, 200.0L,
                       20000.0L, 1e30L, 1e300L, kInf}) {
    numbers.insert(numbers.end(), {size, -size});
  }
  return stored_as(numbers, dtype);
}

struct Op {
  int number;
  const char* name;
  Oracle oracle;
  Tolerance tolerance = {};
  std::vector<double> params = {};
};

Case row_for(const Op& op, DType dtype, DType result) {
  const Values x = row(samples(dtype));
  return {.name = std::string(name_of(dtype)) + "_to_" + std::string(name_of(result)),
          .inputs = {x},
          .arguments = {.floats = {op.params.begin(), op.params.end()}},
          .expect = {generated(x.shape, [&](int64_t i) { return op.oracle(x.elements[i]); }).as(result)},
          .dtypes = {dtype},
          // Halves are worked in float32, so only their last rounding shows.
          .tolerance = is_half(result) ? Tolerance{1, op.tolerance.scale} : op.tolerance};
}

// With no `result`, z has x's dtype.
bool add(Nd4jFamily family, const DTypes& dtypes, std::optional<DType> result, const std::vector<Op>& ops) {
  for (const Op& op : ops) {
    std::vector<Case> rows;
    for (const DType dtype : dtypes) rows.push_back(row_for(op, dtype, result.value_or(dtype)));
    const LegacyTable table(family, op.number, op.name, rows);
  }
  return true;
}

N same(N x) { return x; }
N sign_of(N x) { return N(x > 0) - N(x < 0); }
N clamped(N x, N low, N high) { return std::isnan(x) ? x : std::min(std::max(x, low), high); }

const bool kOnNumbers = add(ND4J_TRANSFORM_SAME, kAllTypes, std::nullopt,
                            {
                                {0, "Abs", [](N x) { return std::abs(x); }},
                                {1, "Sign", sign_of},
                                {2, "Ones", [](N) { return 1; }},
                                {4, "Round", [](N x) { return std::round(x); }, kExact},
                                {13, "CompareAndSet", [](N x) { return x == 0 ? 1 : x; }, kExact, {0, 1, 0, 0}},
                                {15, "Identity", same, kExact},
                                {17, "Ceiling", [](N x) { return std::ceil(x); }, kExact},
                                {18, "Floor", [](N x) { return std::floor(x); }, kExact},
                                {19, "ClipByValue", [](N x) { return clamped(x, 1, 3); }, kExact, {1, 3}},
                                {21, "Copy", same, kExact},
                            });

const bool kOnFloats = add(ND4J_TRANSFORM_SAME, kFloatTypes, std::nullopt,
                           {
                               {3, "Neg", [](N x) { return -x; }},
                               {5, "TimesOneMinus", [](N x) { return x * (1 - x); }},
                               {6, "Cube", [](N x) { return x * x * x; }},
                               {7, "OneMinus", [](N x) { return 1 - x; }},
                               {11, "Reciprocal", [](N x) { return 1 / x; }},
                               {12, "Square", [](N x) { return x * x; }},
                           });

// The harness wraps these inputs and results to each dtype.
const bool kOnIntegers = [] {
  const auto check = [](int op, const char* name, std::vector<N> expect, std::vector<N> on_bool) {
    const LegacyTable table(
        ND4J_TRANSFORM_SAME, op, name,
        {{.name = "wraps",
          .inputs = {row({0, 1, -3, 100, 2000000})},
          .expect = {row(std::move(expect))},
          .dtypes = kIntegerTypes},
         {.name = "bool", .inputs = {row({0, 1})}, .expect = {row(std::move(on_bool))}, .dtypes = {DType::Bool}}});
  };
  check(3, "Neg", {0, -1, 3, -100, -2000000}, {0, 1});
  check(5, "TimesOneMinus", {0, 0, -12, -9900, -3999998000000}, {0, 0});
  check(6, "Cube", {0, 1, -27, 1000000, 8000000000000000000}, {0, 1});
  check(7, "OneMinus", {1, 0, 4, -99, -1999999}, {1, 0});
  check(12, "Square", {0, 1, 9, 10000, 4000000000000}, {0, 1});
  return true;
}();

const LegacyTable kReciprocal(
    ND4J_TRANSFORM_SAME, 11, "Reciprocal",
    {{.name = "truncates", .inputs = {row({0, 1, -1, 2})}, .expect = {row({0, 1, -1, 0})}, .dtypes = kSignedTypes}});

const LegacyTable kCompareAndSet(ND4J_TRANSFORM_SAME, 13, "CompareAndSet",
                                 {{.name = "replaces_finite_values",
                                   .inputs = {row({1, kNaN, kInf})},
                                   .arguments = {.floats = {5, 9, 0, 14}},
                                   .expect = {row({9, kNaN, kInf})}},
                                  {.name = "replaces_values_that_are_not_finite",
                                   .inputs = {row({1, kNaN, kInf})},
                                   .arguments = {.floats = {5, 9, 0, 15}},
                                   .expect = {row({1, 9, 9})}}});

const std::vector<Op> kRoots{{1, "Sqrt", [](N x) { return std::sqrt(x); }},
                             {3, "RSqrt", [](N x) { return 1 / std::sqrt(x); }}};
const bool kRootsToFloat32 = add(ND4J_TRANSFORM_FLOAT, kAllTypes, DType::Float32, kRoots);
const bool kRootsToFloat64 = add(ND4J_TRANSFORM_FLOAT, {DType::Int8, DType::Float32}, DType::Float64, kRoots);
const bool kRootsToFloat16 = add(ND4J_TRANSFORM_FLOAT, {DType::Int32, DType::Float16}, DType::Float16, kRoots);

N logistic(N x) { return 1 / (1 + std::exp(-x)); }
N logistic_slope(N x) { return logistic(x) * logistic(-x); }
N sech_squared(N x) { return 1 / (std::cosh(x) * std::cosh(x)); }
N soft_plus(N x) { return x > 50 ? x : std::log1p(std::exp(x)); }
// x * factor, with the limit 0 where the factor has vanished.
N fading(N x, N factor) { return factor == 0 ? 0 : x * factor; }
N swish_slope(N x) { return logistic(x) + fading(x, logistic_slope(x)); }

constexpr N kSeluScale = 1.0507009873554805L;
constexpr N kSeluAlpha = 1.6732632423543773L;
const N kRootTwoOverPi = std::sqrt(2 / std::numbers::pi_v<N>);

N gelu_inner(N x) { return kRootTwoOverPi * (x + 0.044715L * x * x * x); }
N gelu_slope(N x) {
  const N v = gelu_inner(x);
  return (1 + std::tanh(v)) / 2 + fading(x / 2 * kRootTwoOverPi * (1 + 3 * 0.044715L * x * x), sech_squared(v));
}

N rational_excess(N v) { return std::abs(v) + v * v + 1.41645L * v * v * v * v; }
N rational_tanh(N x) { return 1.7159L * sign_of(x) / (1 + 1 / rational_excess(2 * x / 3)); }
N rational_tanh_slope(N x) {
  const N v = 2 * x / 3;
  const N a = 1 + rational_excess(v);
  return std::isinf(x) ? 0 : 1.7159L * 2 / 3 * (1 + sign_of(v) * (2 * v + 4 * 1.41645L * v * v * v)) / (a * a);
}

N stabilize(N x) {
  constexpr N kCutoff = 3.79297773665L;
  return 2 * x > kCutoff ? kCutoff / 2 : 2 * x < -kCutoff ? -kCutoff / 2 : x;
}

// For results that pass through 0, or whose exponent magnifies the rounding of a constant.
constexpr Tolerance kAbsolute{8, 1};

const bool kStrict = add(
    ND4J_TRANSFORM_STRICT, kFloatTypes, std::nullopt,
    {
        {2, "ScaledTanh", [](N x) { return 3 * std::tanh(x / 2); }, {}, {3, 0.5}},
        {3, "Affine", [](N x) { return 3 * x + 0.5; }, {}, {3, 0.5}},
        {4, "TanhDerivative", sech_squared},
        {5, "HardTanhDerivative", [](N x) { return std::abs(x) <= 1; }},
        {6, "SigmoidDerivative", logistic_slope},
        {7, "SoftSignDerivative", [](N x) { return std::pow(1 + std::abs(x), -2); }},
        {8, "TanDerivative", [](N x) { return std::pow(std::cos(x), -2); }},
        {9, "SELUDerivative", [](N x) { return x > 0 ? kSeluScale : kSeluScale * kSeluAlpha * std::exp(x); }},
        {10, "HardSigmoidDerivative", [](N x) { return std::abs(x) <= 2.5 ? 0.2L : 0; }},
        {11, "RationalTanhDerivative", rational_tanh_slope},
        {12, "RectifiedTanhDerivative", [](N x) { return x > 0 ? sech_squared(x) : 0; }},
        {13, "SwishDerivative", swish_slope, {32}},
        {14, "ACoshDerivative", [](N x) { return 1 / (std::sqrt(x - 1) * std::sqrt(x + 1)); }},
        {15, "ASinhDerivative", [](N x) { return 1 / std::sqrt(x * x + 1); }},
        {16, "SinhDerivative", [](N x) { return std::cosh(x); }},
        {17, "LogSigmoidDerivative", [](N x) { return 1 / (std::exp(x) + 1); }},
        {18, "SpecialDerivative", [](N x) { return x * (1 - x); }},
        {19, "Stabilize", stabilize, {}, {2}},
        {20, "StabilizeFP16", [](N x) { return x <= 0 ? 0x1p-14L : x; }},
        {21, "CubeDerivative", [](N x) { return 3 * x * x; }},
        {22, "Cosine", [](N x) { return std::cos(x); }},
        {23, "Exp", [](N x) { return std::exp(x); }},
        {24, "Log", [](N x) { return std::log(x); }},
        {25, "SetRange", [](N x) { return x >= -1 && x <= 3 ? x : std::floor(4 * x) - 1; }, {}, {-1, 3}},
        {26, "Sigmoid", logistic},
        {27, "Sin", [](N x) { return std::sin(x); }},
        {28, "SoftPlus", soft_plus},
        {29, "Tanh", [](N x) { return std::tanh(x); }},
        {30, "ACos", [](N x) { return std::acos(x); }},
        {31, "ASin", [](N x) { return std::asin(x); }},
        {32, "ATan", [](N x) { return std::atan(x); }},
        {33, "HardTanh", [](N x) { return clamped(x, -1, 1); }},
        {34, "SoftSign", [](N x) { return std::isinf(x) ? sign_of(x) : x / (1 + std::abs(x)); }},
        {36, "HardSigmoid", [](N x) { return clamped(0.2L * x + 0.5L, 0, 1); }, kAbsolute},
        {37, "RationalTanh", rational_tanh},
        {38, "RectifiedTanh", [](N x) { return clamped(std::tanh(x), 0, 1); }},
        {39, "Sinh", [](N x) { return std::sinh(x); }},
        {40, "Cosh", [](N x) { return std::cosh(x); }},
        {41, "Tan", [](N x) { return std::tan(x); }},
        {42, "SELU", [](N x) { return kSeluScale * (x > 0 ? x : kSeluAlpha * std::expm1(x)); }},
        {43, "Swish", [](N x) { return fading(x, logistic(x)); }},
        {44, "Log1p", [](N x) { return std::log1p(x); }},
        {45, "Erf", [](N x) { return std::erf(x); }},
        {46, "ACosh", [](N x) { return std::acosh(x); }},
        {47, "ASinh", [](N x) { return std::asinh(x); }},
        {48, "Rint", [](N x) { return std::rint(x); }, kExact},
        {49, "LogSigmoid", [](N x) { return -soft_plus(-x); }},
        {50, "Erfc", [](N x) { return std::erfc(x); }},
        {51, "Expm1", [](N x) { return std::expm1(x); }},
        {52, "ATanh", [](N x) { return std::atanh(x); }},
        {53, "GELU", [](N x) { return fading(x, logistic(1.702L * x)); }, {8, 1e-3}},
        {54, "GELUDerivative", [](N x) { return swish_slope(1.702L * x); }, kAbsolute},
        {55, "PreciseGELU", [](N x) { return fading(x / 2, 1 + std::tanh(gelu_inner(x))); }, {8, 1e-3}},
        {56, "PreciseGELUDerivative", gelu_slope, kAbsolute},
        {57, "Mish", [](N x) { return fading(x, std::tanh(soft_plus(x))); }},
        {58, "MishDerivative",
         [](N x) { return std::tanh(soft_plus(x)) + fading(x, sech_squared(soft_plus(x)) * logistic(x)); }, kAbsolute},
    });

const LegacyTable kUnitRange(ND4J_TRANSFORM_STRICT, 25, "SetRange",
                             {{.name = "floors_the_sigmoid_outside_0_to_1",
                               .inputs = {row({-3, 0.25, 1, 3, kInf})},
                               .arguments = {.floats = {0, 1}},
                               .expect = {row({0, 0.25, 1, 0, 1})}}});

const LegacyTable kTanh(ND4J_TRANSFORM_STRICT, 29, "Tanh",
                        {{.name = "saturates",
                          .inputs = {row({-200, 0.5, 200, 20000})},
                          .expect = {row({-1, 0.4621172, 1, 1})},
                          .dtypes = {DType::Float32}}},
                        Form::Elementwise);

const bool kTests = add(ND4J_TRANSFORM_BOOL, kAllTypes, DType::Bool,
                        {
                            {1, "IsInf", [](N x) { return std::isinf(x); }},
                            {2, "IsNan", [](N x) { return std::isnan(x); }},
                            {3, "IsFinite", [](N x) { return std::isfinite(x); }},
                            {4, "IsInfOrNan", [](N x) { return !std::isfinite(x); }},
                            {5, "MatchCondition", [](N x) { return std::abs(x - 1) > 0; }, {}, {1, 0, 1}},
                            {6, "IsPositive", [](N x) { return x > 0; }},
                            {7, "Not", [](N x) { return x == 0; }},
                            {8, "IsNegative", [](N x) { return x < 0; }},
                        });

const bool kModes = [] {
  for (int mode = 0; mode < 16; ++mode) {
    const std::string name = "MatchCondition_mode" + std::to_string(mode);
    add(ND4J_TRANSFORM_BOOL, {DType::Float32, DType::Int8, DType::UInt64}, DType::Bool,
        {{5, name.c_str(), [=](N x) { return meets(mode, x, 1, 2); }, {}, {1, 2, static_cast<double>(mode)}}});
  }
  return true;
}();

const bool kCasts = [] {
  for (const DType result : kAllTypes) {
    const std::string name(name_of(result));
    const auto wanted = [&](std::vector<N> numbers) { return std::vector{row(std::move(numbers)).as(result)}; };
    const LegacyTable table(
        ND4J_TRANSFORM_ANY, 0, "Assign_to_" + name,
        {{.name = "from_integers",
          .inputs = {row({0, 1, 2, 100, 127})},
          .expect = wanted({0, 1, 2, 100, 127}),
          .dtypes = kIntegerTypes},
         {.name = "from_floats", .inputs = {row({0, 0.5, 2.75, 100})}, .expect = wanted({0, 0.5, 2.75, 100})},
         {.name = "from_bool", .inputs = {row({0, 1})}, .expect = wanted({0, 1}), .dtypes = {DType::Bool}}});
  }
  return true;
}();

const LegacyTable kAssign(
    ND4J_TRANSFORM_ANY, 0, "Assign",
    {{.name = "rounds_toward_zero", .inputs = {row({-2.75, -0.5})}, .expect = {row({-2, 0}).as(DType::Int32)}},
     {.name = "broadcasts_a_shorter_source", .inputs = {row({1, 2})}, .expect = {matrix({{1, 2}, {1, 2}})}},
     {.name = "refuses_an_empty_source",
      .inputs = {row({})},
      .expect = {row({0, 0})},
      .error = "needs as many elements as x"},
     {.name = "refuses_a_source_that_does_not_broadcast",
      .inputs = {row({1, 2})},
      .expect = {filled({3}, 0)},
      .error = "transform_any op 0 (Assign): assign: shape [2] does not broadcast to [3]"},
     {.name = "refuses_a_longer_source",
      .inputs = {row({1, 2, 3})},
      .expect = {filled({2}, 0)},
      .error = "needs as many elements as x"}});

TEST(LegacyAssign, ReadsAnOverlappingSourceBeforeWriting) {
  const NDArray v = make(row({1, 2, 3, 4, 5, 6}));
  run_legacy(ND4J_TRANSFORM_ANY, 0, {v.slice(0, 0, 4)}, v.slice(0, 1, 5));
  EXPECT_TRUE(matches(v, row({1, 1, 2, 3, 4, 6})));
}

}  // namespace
}  // namespace nd4j::test
