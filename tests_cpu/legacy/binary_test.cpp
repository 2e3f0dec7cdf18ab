// The ops of two operands, on every pair of some awkward numbers, through each family that has them.

#include <cmath>
#include <numbers>

#include "legacy/calls.h"

namespace nd4j::test {
namespace {

using N = Number;
// Holds any sum of two elements. Products go through `times`.
__extension__ using Wide = __int128;
constexpr int kNone = -1;

struct Oracle {
  std::function<N(N, N)> real;
  std::function<Wide(Wide, Wide)> whole = nullptr;  // None if the op is real-valued.
};

template <class Function>
Oracle both(Function function) {
  return {function, function};
}

struct Op {
  int scalar;
  int pairwise;
  int broadcast;
  const char* name;
  Oracle oracle;
  std::vector<double> params = {};
  Tolerance tolerance = {};
};

std::vector<N> samples(DType dtype) {
  if (dtype == DType::Bool) return {0, 1};
  if (is_float(dtype)) return stored_as({0, 0.5, -0.75, 1, 2, -7, 2.5, 1e-30, 1e30, kInf, -kInf, kNaN}, dtype);
  return stored_as({0, 1, 2, 7, -1, -2, -7, lowest_of(dtype), highest_of(dtype) - 2}, dtype);
}

N evaluate(const Oracle& oracle, N x, N y, DType dtype, DType result) {
  if (is_float(dtype)) return oracle.real(x, y);
  const Wide exact = oracle.whole(static_cast<Wide>(x), static_cast<Wide>(y));
  return result == DType::Bool ? N(exact != 0) : N(static_cast<uint64_t>(exact));
}

// Each row of x holds all the samples, and meets one of them as y.
Case row_for(const Op& op, Nd4jFamily family, DType dtype, DType result) {
  const std::vector<N> xs = samples(dtype);
  const bool is_scalar = family == ND4J_SCALAR || family == ND4J_SCALAR_BOOL;
  const bool is_pairwise = family == ND4J_PAIRWISE || family == ND4J_PAIRWISE_BOOL;
  const std::vector<N> ys = is_scalar ? std::vector<N>{2} : xs;
  const Dims shape{std::ssize(ys), std::ssize(xs)};
  const Values x = generated(shape, [&](int64_t i) { return xs[i % xs.size()]; });
  const Values y = generated(shape, [&](int64_t i) { return ys[i / xs.size()]; });
  const auto expected = [&](int64_t i) { return evaluate(op.oracle, x.elements[i], y.elements[i], dtype, result); };
  return {.name = std::string(name_of(dtype)),
          .inputs = {x, is_pairwise ? y : row(ys)},
          .arguments = {.ints = {family == ND4J_BROADCAST || family == ND4J_BROADCAST_BOOL ? 0 : 1},
                        .floats = {op.params.begin(), op.params.end()}},
          .expect = {generated(shape, expected).as(result)},
          .dtypes = {dtype},
          .tolerance = is_half(dtype) ? Tolerance{1, op.tolerance.scale} : op.tolerance};
}

// The families share their maths, so only an op's first family runs every dtype.
bool add(bool gives_bool, const std::vector<Op>& ops) {
  for (const Op& op : ops) {
    DTypes dtypes = !op.oracle.whole ? kFloatTypes : op.params.empty() ? kAllTypes : kNumberTypes;
    const auto add_family = [&](Nd4jFamily family, int number) {
      if (number == kNone) return;
      std::vector<Case> rows;
      for (const DType dtype : dtypes) rows.push_back(row_for(op, family, dtype, gives_bool ? DType::Bool : dtype));
      const LegacyTable table(family, number, op.name, rows);
      dtypes = {DType::Float32};
    };
    add_family(gives_bool ? ND4J_PAIRWISE_BOOL : ND4J_PAIRWISE, op.pairwise);
    add_family(gives_bool ? ND4J_SCALAR_BOOL_TAD : ND4J_SCALAR_TAD, op.scalar);
    add_family(gives_bool ? ND4J_SCALAR_BOOL : ND4J_SCALAR, op.scalar);
    add_family(gives_bool ? ND4J_BROADCAST_BOOL : ND4J_BROADCAST, op.broadcast);
  }
  return true;
}

Oracle swapped(const Oracle& oracle) {
  return {[=](N x, N y) { return oracle.real(y, x); }, [=](Wide x, Wide y) { return oracle.whole(y, x); }};
}

N times(N x, N y) { return x * y; }
Wide times(Wide x, Wide y) { return Wide{static_cast<uint64_t>(x) * static_cast<uint64_t>(y)}; }
bool is_nan(auto x) { return std::isnan(static_cast<N>(x)); }
auto size_of_number(auto x) { return x < 0 ? -x : x; }
auto greater_of(auto x, auto y) { return x > y || is_nan(x) ? x : y; }
auto lesser_of(auto x, auto y) { return x < y || is_nan(x) ? x : y; }

Wide quotient(Wide x, Wide y) { return y == 0 ? 0 : x / y; }
Wide rest(Wide x, Wide y) { return y == 0 ? 0 : x % y; }
Wide floor_quotient(Wide x, Wide y) { return quotient(x, y) - (rest(x, y) != 0 && (x < 0) != (y < 0) ? 1 : 0); }

N floor_rest(N x, N y) {
  const N truncated = std::fmod(x, y);
  return truncated != 0 && (truncated < 0) != (y < 0) ? truncated + y : truncated;
}

Wide whole_power(Wide x, Wide y) {
  if (y < 0) return size_of_number(x) == 1 ? whole_power(x, -y) : 0;
  if (y == 0) return 1;
  return times(whole_power(times(x, x), y / 2), y % 2 == 0 ? Wide{1} : x);
}

N relative_error(N x, N y) { return x == 0 && y == 0 ? 0 : std::abs(x - y) / (std::abs(x) + std::abs(y)); }

const Oracle kSubtract = both([](auto x, auto y) { return x - y; });
const Oracle kDivide{std::divides<N>(), quotient};
const Oracle kCopy = both([](auto, auto y) { return y; });
const Oracle kMod{floor_rest, rest};
const Oracle kFMod{[](N x, N y) { return std::fmod(x, y); }, rest};
const Oracle kSquaredSubtract = both([](auto x, auto y) { return times(x - y, x - y); });
const Oracle kSafeDivide = both([](auto x, auto y) { return y == 0 ? 0 : x / y; });
const Oracle kPow{[](N x, N y) { return std::pow(x, y); }, whole_power};
const Oracle kGreater = both([](auto x, auto y) { return x > y; });
const Oracle kUnequal = both([](auto x, auto y) { return x != y; });

const bool kArithmetic = add(
    false,
    {
        {0, 0, 0, "Add", both([](auto x, auto y) { return x + y; })},
        {1, 6, 1, "Subtract", kSubtract},
        {2, 3, 2, "Multiply", both([](auto x, auto y) { return times(x, y); })},
        {3, 2, 3, "Divide", kDivide},
        {4, 11, 4, "ReverseDivide", swapped(kDivide)},
        {5, 5, 5, "ReverseSubtract", swapped(kSubtract)},
        {6, 7, 14, "MaxPairwise", both([](auto x, auto y) { return greater_of(x, y); })},
        {7, kNone, kNone, "ELU", {[](N x, N y) { return x < 0 ? y * std::expm1(x) : x; }}},
        {8, kNone, kNone, "ELUDerivative", {[](N x, N y) { return x >= 0 ? 1 : y * std::exp(x); }}},
        {13, 8, 13, "MinPairwise", both([](auto x, auto y) { return lesser_of(x, y); })},
        {14, 1, 6, "CopyPws", kCopy},
        {15, 23, 22, "Mod", kMod},
        {16, 21, 20, "ReverseMod", swapped(kMod)},
        {17,
         14,
         kNone,
         "Remainder",
         {[](N x, N y) { return std::remainder(x, y); },
          [](Wide x, Wide y) { return y == 0 ? 0 : static_cast<Wide>(std::remainder(N(x), N(y))); }}},
        {18, 15, kNone, "FMod", kFMod},
        {19, 17, 23, "TruncateDiv", {[](N x, N y) { return std::trunc(x / y); }, quotient}},
        {20, 18, 19, "FloorDiv", {[](N x, N y) { return std::floor(x / y); }, floor_quotient}},
        {21,
         19,
         18,
         "FloorMod",
         {floor_rest, [](Wide x, Wide y) { return y == 0 ? 0 : x - floor_quotient(x, y) * y; }}},
        {22, 20, 17, "SquaredSubtract", kSquaredSubtract},
        {23, 22, 21, "SafeDivide", kSafeDivide},
        {24, 34, 16, "AMaxPairwise",
         both([](auto x, auto y) { return size_of_number(x) > size_of_number(y) || is_nan(x) ? x : y; })},
        {25, 35, 15, "AMinPairwise",
         both([](auto x, auto y) { return size_of_number(x) < size_of_number(y) || is_nan(x) ? x : y; })},
        {26, 16, 26, "Atan2", {[](N x, N y) { return std::atan2(y, x); }}},
        {31, 4, 7, "Pow", kPow},
        {32, 31, 34, "PowDerivative", {[](N x, N y) { return y * std::pow(x, static_cast<double>(y) - 1); }}},
        {33,
         12,
         kNone,
         "CompareAndSet",
         both([](auto x, auto y) { return size_of_number(y) >= 2 ? y : x; }),
         {2, 99, 0, 12}},
        {35, kNone, kNone, "LeakyRELU", both([](auto x, auto y) { return x < 0 ? times(x, y) : x; })},
        {36, kNone, kNone, "LeakyRELUDerivative", both([](auto x, auto y) { return x >= 0 ? 1 : y; })},
        {37, 37, kNone, "ReplaceNans", both([](auto x, auto y) { return is_nan(x) ? y : x; })},
        {38, kNone, kNone, "LogX", {[](N x, N y) { return std::log(x) / std::log(y); }}},
        {39, kNone, kNone, "RELU", both([](auto x, auto y) { return greater_of(x, y); })},
        {40, kNone, kNone, "RELU6", both([](auto x, auto y) { return lesser_of(greater_of(x, y), decltype(x){6}); })},
        {41, kNone, kNone, "Step", kGreater},
        {42, kNone, kNone, "LstmClip", both([](auto x, auto y) { return lesser_of(greater_of(x, -y), y); })},
        {43, 36, kNone, "TruncateMod", kFMod},
        {44, kNone, kNone, "SquaredReverseSubtract", kSquaredSubtract},
        {45, kNone, kNone, "ReversePow", swapped(kPow)},
        {46, 38, 31, "DivideNoNan", kSafeDivide},
        {49, kNone, kNone, "RELUDerivative", kGreater},
        {kNone, 9, kNone, "Copy2", kCopy},
        {kNone, 10, kNone, "Axpy", both([](auto x, auto y) { return 3 * x + y; }), {3}},
        {kNone, 13, kNone, "CompareAndReplace", both([](auto x, auto y) { return x < 2 ? y : x; }), {2, 99, 0, 2}},
        {kNone, 24, kNone, "RelativeError", {relative_error}},
        {kNone,
         25,
         kNone,
         "BinaryRelativeError",
         both([](auto x, auto y) { return relative_error(double(x), double(y)) > 0; }),
         {0}},
        {kNone,
         26,
         kNone,
         "BinaryMinimumAbsoluteRelativeError",
         {[](N x, N y) { return relative_error(x, y) > 0.25 && std::abs(x - y) >= 1.125; }},
         {0.25, 1.125}},
    });

const bool kComparisons =
    add(true, {
                  {0, 0, 0, "EqualTo", both([](auto x, auto y) { return x == y; })},
                  {1, 1, 1, "GreaterThan", kGreater},
                  {2, 2, 2, "LessThan", swapped(kGreater)},
                  {3, 3, 3, "Epsilon", both([](auto x, auto y) { return N(size_of_number(x - y)) <= 1e-12L; })},
                  {4, 4, 4, "GreaterThanOrEqual", both([](auto x, auto y) { return x >= y; })},
                  {5, 5, 5, "MatchCondition", both([](auto x, auto y) { return meets(0, x, y, 3); }), {99, 3, 0}},
                  {kNone, 5, kNone, "MatchSize", both([](auto x, auto y) { return meets(13, x, y, 0); }), {99, 0, 13}},
                  {6, 6, 6, "NotEqualTo", kUnequal},
                  {7, 7, 7, "And", both([](auto x, auto y) { return x != 0 && y != 0; })},
                  {8, 8, 8, "Or", both([](auto x, auto y) { return x != 0 || y != 0; })},
                  {9, 9, 9, "Xor", both([](auto x, auto y) { return (x != 0) != (y != 0); })},
                  {7, 7, 7, "AndWithAnotherFalse", both([](auto x, auto y) { return x != 2 && y != 2; }), {2}},
                  {10, 10, 10, "Not", kUnequal},
                  {11, 11, 11, "LessThanOrEqual", both([](auto x, auto y) { return x <= y; })},
              });

struct Example {
  int scalar;
  int pairwise;
  int broadcast;
  const char* name;
  std::vector<N> x;
  std::vector<N> y;
  std::vector<N> expect;
  DTypes dtypes = kFloatTypes;
  Tolerance tolerance = {};
};

bool add_examples(const std::vector<Example>& examples) {
  for (const Example& example : examples) {
    Case test{.name = "example",
              .inputs = {row(example.x), row(example.y)},
              .arguments = {.ints = {0}},
              .expect = {row(example.expect)},
              .dtypes = example.dtypes,
              .tolerance = example.tolerance};
    const auto add_family = [&](Nd4jFamily family, int number) {
      if (number != kNone) static_cast<void>(LegacyTable(family, number, example.name, {test}));
    };
    add_family(ND4J_PAIRWISE, example.pairwise);
    add_family(ND4J_BROADCAST, example.broadcast);
    test.inputs[0].shape = test.expect[0].shape = {std::ssize(example.x), 1};
    test.arguments.ints = {1};
    add_family(ND4J_SCALAR_TAD, example.scalar);
  }
  return true;
}

// For a whole shape a, Q(a, x) = e^-x * (1 + x + ... + x^(a-1) / (a-1)!).
N upper_gamma(int shape, N x) {
  N sum = 0;
  for (int k = 0; k < shape; ++k) sum += std::exp(k * std::log(x) - x - std::lgamma(N(k + 1)));
  return sum;
}

N full_poisson_loss(N x, N y) {
  return std::exp(y) - x * y + x * std::log(x) - x + std::log(2 * std::numbers::pi_v<N> * x) / 2;
}

const std::vector<N> kShapes{1, 3, 0.5, 128, 128, 2, 2, -1};
const std::vector<N> kLimits{10, 2, 2.25, 120, 144, 0, kInf, 1};
const std::vector<N> kBitsX{0, 0.5, 1, 1, 6.5, -2};
const std::vector<N> kBitsY{0, 1, 0, 1, 3, 5};
const DTypes kSomeSigned{DType::Float16, DType::Float64, DType::Int8, DType::Int64};

const bool kExamples = add_examples({
    {27, 27, 27, "LogicalOr", kBitsX, kBitsY, {0, 1, 1, 1, 7, -1}, kSomeSigned},
    {28, 28, 28, "LogicalXor", kBitsX, kBitsY, {0, 1, 1, 0, 5, -5}, kSomeSigned},
    {29, 29, 29, "LogicalNot", kBitsX, kBitsY, {1, 1, 1, 0, 0, 0}, kSomeSigned},
    {30, 30, 30, "LogicalAnd", kBitsX, kBitsY, {0, 0, 0, 1, 2, 4}, kSomeSigned},
    {28, 28, 28, "LogicalXorOfBool", {0, 0, 1, 1}, {0, 1, 0, 1}, {0, 1, 1, 0}, {DType::Bool}},
    {34, kNone, kNone, "SXELogitsSmoother", {0, 1, 4}, {0.25, 0.25, 0.5}, {0.125, 0.875, 2.25}},
    {34, kNone, kNone, "SXELogitsSmootherOfIntegers", {4, -4}, {3, 3}, {-6, 9}, kSignedTypes},
    {47,
     39,
     32,
     "IGamma",
     kShapes,
     kLimits,
     {1 - upper_gamma(1, 10), 1 - upper_gamma(3, 2), std::erf(1.5L), 1 - upper_gamma(128, 120),
      1 - upper_gamma(128, 144), 0, 1, kNaN},
     kFloatTypes,
     {32}},
    {48,
     40,
     33,
     "IGammac",
     kShapes,
     kLimits,
     {upper_gamma(1, 10), upper_gamma(3, 2), std::erfc(1.5L), upper_gamma(128, 120), upper_gamma(128, 144), 1, 0, kNaN},
     kFloatTypes,
     {32}},
    {kNone, 32, kNone, "LogPoissonLoss", {0, 2, 3}, {0, -1, 2}, {1, std::exp(-1.0L) + 2, std::exp(2.0L) - 6}},
    {kNone, 33, kNone, "LogPoissonLossFull", {1, 3}, {-1, 2}, {full_poisson_loss(1, -1), full_poisson_loss(3, 2)}},
    {kNone, 24, kNone, "RelativeErrorNearOverflow", {3e38, 3e38}, {-3e38, 1e38}, {1, 0.5}, {DType::Float32}},
    {15, 23, 22, "ModBelowOne", {0.75, 2.5}, {0.5, 0.75}, {0.25, 0.25}},
    {7, kNone, kNone, "ELUOfIntegers", {5, -1, -9}, {10, 10, 10}, {5, -6, -9}, kSignedTypes},
    {8, kNone, kNone, "ELUDerivativeOfIntegers", {5, -1}, {10, 10}, {1, 3}, kSignedTypes},
    {26, 16, 26, "Atan2OfIntegers", {-1, 1, 0}, {0, 1, -5}, {3, 0, -1}, kSignedTypes},
    {38, kNone, kNone, "LogXOfIntegers", {100, 1}, {3, 7}, {4, 0}, kIntegerTypes},
    {32, 31, 34, "PowDerivativeOfIntegers", {3, 5, 2}, {3, 0, 1}, {27, 0, 1}, kIntegerTypes},
    {32, 31, 34, "PowDerivativePast2To53", {3}, {36}, {36 * 50031545098999707}, {DType::Int64}},
    {kNone, 32, kNone, "LogPoissonLossOfIntegers", {2, 3}, {3, 2}, {14, 1}, kIntegerTypes},
});

}  // namespace
}  // namespace nd4j::test
