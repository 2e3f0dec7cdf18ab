// The reductions, against plain loops in long double.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "legacy/calls.h"

namespace nd4j::test {
namespace {

using N = Number;
using List = std::vector<N>;
// Of one TAD of x, and the matching one of y.
using Oracle = std::function<N(const List&, const List&)>;

N sum_of(const List& x, const List& y, const std::function<N(N, N)>& term) {
  return std::inner_product(x.begin(), x.end(), y.begin(), N{0}, std::plus(), term);
}

Oracle summing(const std::function<N(N, N)>& term) {
  return [=](const List& x, const List& y) { return sum_of(x, y, term); };
}

Oracle total(const std::function<N(N)>& term) {
  return summing([=](N x, N) { return term(x); });
}

Oracle then(const Oracle& first, const std::function<N(N)>& finish) {
  return [=](const List& x, const List& y) { return finish(first(x, y)); };
}

Oracle per_element(const Oracle& sum, int fewer = 0) {
  return [=](const List& x, const List& y) { return sum(x, y) / N(x.size() - fewer); };
}

Oracle some(const std::function<N(N)>& test) {
  return then(total(test), [](N count) { return count > 0; });
}

// Of the first element with the highest score.
int64_t best_position(const List& x, const std::function<N(N)>& score) {
  return std::ranges::max_element(x, {}, score) - x.begin();
}

Oracle position_of_best(const std::function<N(N)>& score) {
  return [=](const List& x, const List&) { return best_position(x, score); };
}

Oracle best(const std::function<N(N)>& score, int sign) {
  return [=](const List& x, const List&) { return sign * score(x[best_position(x, score)]); };
}

N itself(N x) { return x; }
N negated(N x) { return -x; }
N size(N x) { return std::abs(x); }
N negated_size(N x) { return -std::abs(x); }
N squared(N x) { return x * x; }
N root(N x) { return std::sqrt(x); }
N entropy_term(N x) { return x == 0 ? 0 : -x * std::log(x); }

N benchmark_term(N x) {
  constexpr N kE = std::numbers::e_v<N>;
  constexpr N kPi = std::numbers::pi_v<N>;
  return x * x * x + std::log(x) * std::sin(x) / std::tanh(kE * kPi * x) * std::sqrt(kPi / x) - std::atan(kE / x);
}

N squared_deviations(const List& x, const List& y) {
  const N mean = per_element(total(itself))(x, y);
  return total([=](N value) { return squared(value - mean); })(x, y);
}

N cosine(const List& x, const List& y) {
  return sum_of(x, y, std::multiplies()) / root(sum_of(x, x, std::multiplies()) * sum_of(y, y, std::multiplies()));
}

N jaccard(const List& x, const List& y) {
  return 1 -
         sum_of(x, y, [](N a, N b) { return std::min(a, b); }) / sum_of(x, y, [](N a, N b) { return std::max(a, b); });
}

N first_above_one(const List& x, const List& /*y*/) {
  const auto found = std::ranges::find_if(x, [](N value) { return value > 1; });
  return found == x.end() ? -1 : found - x.begin();
}

N last_above_one(const List& x, const List& y) {
  const N from_end = first_above_one({x.rbegin(), x.rend()}, y);
  return from_end < 0 ? -1 : N(x.size()) - 1 - from_end;
}

const Dims kShape{2, 3, 4};
const List kMixed{1, -2, 3, 1, 0, 1, -1, 0, -3, 2, 1, -1, -1, -1, -2, -1, 1, 3, 3, 2, 0, 0, 0, -1};
const List kOther{1, 2, 3, 2, 1, 1, -1, 1, 2, 2, 3, 1, 3, -1, 1, 2, 1, 1, 3, 2, 1, 0, 2, 1};
const List kPositive{1, 2, 3, 1, 2, 1, 1, 2, 3, 2, 1, 1, 1, 1, 2, 1, 1, 3, 3, 2, 2, 1, 3, 1};
const List kProbabilities{0.5, 0.25, 0, 0.25, 0.125, 0.75, 0.5, 0,   0.375, 0.5,  0.125, 0.25,
                          0.5, 0.5,  1, 0.25, 0.625, 0.25, 0,   0.5, 0.125, 0.75, 0.25,  0.5};
const List kSpecial{1, 2, 3, 4, kNaN, 1, 2, 3, 1, kInf, 2, 3, 1, 1, 1, 1, -kInf, kNaN, 0, 0, 1, 2, 3, 4};

struct Op {
  Nd4jFamily family;
  int number;
  const char* name;
  Oracle oracle;
  N of_nothing = 0;
  OpArguments arguments = {};
  List x = kMixed;
  DTypes dtypes = kAllTypes;
};

// Groups the elements of a kShape array by TAD.
std::vector<List> tads_of(const List& elements, AxisSet axes) {
  Dims strides = dense_strides(reduced_shape(kShape, axes, true));
  for (size_t axis = 0; axis < kShape.size(); ++axis) strides[axis] *= contains(axes, axis) ? 0 : 1;
  const std::vector<int64_t> owners = offsets_of(kShape, strides);
  std::vector<List> tads(owners.back() + 1);
  for (size_t i = 0; i < elements.size(); ++i) tads[owners[i]].push_back(elements[i]);
  return tads;
}

DType result_dtype(Nd4jFamily family, DType dtype) {
  if (family == ND4J_REDUCE_SAME) return dtype;
  if (family == ND4J_REDUCE_BOOL) return DType::Bool;
  if (family == ND4J_REDUCE_LONG || family == ND4J_INDEX_REDUCE) return DType::Int64;
  return is_float(dtype) ? dtype : size_of(dtype) == 2 ? DType::Float64 : DType::Float32;
}

Case row_for(const Op& op, DType dtype, const Dims& axes, bool keepdims) {
  // Unsigned dtypes take the magnitudes.
  const auto held = [&](List numbers) {
    if (is_unsigned(dtype)) std::ranges::transform(numbers, numbers.begin(), size);
    return tensor(kShape, stored_as(numbers, dtype));
  };
  const AxisSet set = resolve_axes(axes, kShape.size());
  const std::vector<List> xs = tads_of(held(op.x).elements, set);
  const std::vector<List> ys = tads_of(held(kOther).elements, set);
  Case test{
      .name = std::string(name_of(dtype)) + "_axes" + std::to_string(set) + (keepdims ? "_kept" : ""),
      .inputs = {held(op.x)},
      .arguments = op.arguments,
      .expect = {generated(reduced_shape(kShape, set, keepdims), [&](int64_t i) { return op.oracle(xs[i], ys[i]); })
                     .as(result_dtype(op.family, dtype))},
      .dtypes = {dtype},
      .tolerance = {is_half(dtype) ? 1.0 : 8.0, 1}};
  if (op.family == ND4J_REDUCE3) test.inputs.push_back(held(kOther));
  test.arguments.ints = {axes.begin(), axes.end()};
  return test;
}

bool add(const std::vector<Op>& ops) {
  for (const Op& op : ops) {
    std::vector<Case> rows;
    for (const DType dtype : op.dtypes) rows.push_back(row_for(op, dtype, {-1}, false));
    for (const Dims& axes : {Dims{}, Dims{0}, Dims{2, 0, 2}}) rows.push_back(row_for(op, DType::Float32, axes, false));
    for (const Dims& axes : {Dims{1}, Dims{INT32_MAX}}) rows.push_back(row_for(op, DType::Float64, axes, true));

    Case nothing = row_for(op, DType::Float32, {1}, false);
    nothing.name = "of_nothing";
    for (Values& input : nothing.inputs) input = filled({2, 0, 4}, 0);
    std::ranges::fill(nothing.expect[0].elements, op.of_nothing);
    rows.push_back(nothing);
    const LegacyTable table(op.family, op.number, op.name, rows);
  }
  return true;
}

const Oracle kNorm2 = then(total(squared), root);
const Oracle kUnequal = summing(std::not_equal_to());
const OpArguments kAboveOne{.floats = {1, 0, 3}};
const OpArguments kCorrected{.bools = {true}};

const bool kOps = add({
    {ND4J_REDUCE_FLOAT, 0, "Mean", per_element(total(itself)), kNaN},
    {ND4J_REDUCE_FLOAT, 1, "AMean", per_element(total(size))},
    {ND4J_REDUCE_FLOAT, 2, "Norm1", total(size)},
    {ND4J_REDUCE_FLOAT, 3, "Norm2", kNorm2},
    {ND4J_REDUCE_FLOAT, 4, "NormMax", best(size, 1)},
    {ND4J_REDUCE_FLOAT, 5, "NormFrobenius", kNorm2},
    {ND4J_REDUCE_FLOAT, 6, "NormP", then(total([](N x) { return size(x * x * x); }), cbrtl), 0, {.floats = {3}}},
    {ND4J_REDUCE_FLOAT, 7, "SquaredNorm", total(squared)},
    {ND4J_REDUCE_FLOAT, 8, "Entropy", total(entropy_term), 0, {}, kProbabilities, kFloatTypes},
    {ND4J_REDUCE_FLOAT, 9, "LogEntropy", then(total(entropy_term), logl), 0, {}, kProbabilities, kFloatTypes},
    {ND4J_REDUCE_FLOAT,
     10,
     "ShannonEntropy",
     total([](N x) { return x == 0 ? 0 : -x * std::log2(x); }),
     0,
     {},
     kProbabilities,
     kFloatTypes},
    {ND4J_REDUCE_FLOAT, 12, "Benchmark", per_element(total(benchmark_term)), 0, {}, kPositive},

    {ND4J_REDUCE_SAME, 0, "Sum", total(itself)},
    {ND4J_REDUCE_SAME, 1, "Max", best(itself, 1), -kInf},
    {ND4J_REDUCE_SAME, 2, "Min", best(negated, -1), kInf},
    {ND4J_REDUCE_SAME, 3, "Prod",
     [](const List& x, const List&) { return std::accumulate(x.begin(), x.end(), N{1}, std::multiplies()); }, 1},
    {ND4J_REDUCE_SAME, 4, "ASum", total(size)},
    {ND4J_REDUCE_SAME, 5, "AMax", best(size, 1)},
    {ND4J_REDUCE_SAME, 6, "AMin", best(negated_size, -1)},
    {ND4J_REDUCE_SAME, 7, "Benchmark", total(benchmark_term), 0, {}, kPositive},

    {ND4J_REDUCE_BOOL, 0, "Any", some([](N x) { return x != 0; }), 0, {}, kProbabilities},
    {ND4J_REDUCE_BOOL, 1, "All", then(some([](N x) { return x == 0; }), std::logical_not()), 1},
    {ND4J_REDUCE_BOOL,
     2,
     "IsFinite",
     then(some([](N x) { return !std::isfinite(x); }), std::logical_not()),
     1,
     {},
     kSpecial,
     kFloatTypes},
    {ND4J_REDUCE_BOOL, 3, "IsInfOrNan", some([](N x) { return !std::isfinite(x); }), 0, {}, kSpecial, kFloatTypes},
    {ND4J_REDUCE_BOOL, 4, "IsNan", some([](N x) { return std::isnan(x); }), 0, {}, kSpecial, kFloatTypes},
    {ND4J_REDUCE_BOOL, 5, "IsInf", some([](N x) { return std::isinf(x); }), 0, {}, kSpecial, kFloatTypes},
    {ND4J_REDUCE_BOOL, 6, "IsPositive", some([](N x) { return x > 0; })},
    {ND4J_REDUCE_BOOL, 7, "IsNegative", some([](N x) { return x < 0; })},

    {ND4J_REDUCE_LONG, 0, "CountNonZero", total([](N x) { return x != 0; })},
    {ND4J_REDUCE_LONG, 1, "CountZero", total([](N x) { return x == 0; })},
    {ND4J_REDUCE_LONG, 2, "MatchCondition", total([](N x) { return x > 1; }), 0, kAboveOne, kMixed, kNumberTypes},

    {ND4J_REDUCE3, 0, "Manhattan", summing([](N x, N y) { return size(x - y); })},
    {ND4J_REDUCE3, 1, "Euclidean", then(summing([](N x, N y) { return squared(x - y); }), root)},
    {ND4J_REDUCE3, 2, "CosineSimilarity", cosine},
    {ND4J_REDUCE3, 3, "Dot", summing(std::multiplies())},
    {ND4J_REDUCE3,
     4,
     "EqualsWithEps",
     summing([](N x, N y) { return size(x - y) > 0.375 * std::max({N{1}, size(x), size(y)}); }),
     0,
     {.floats = {9, 9, 0.375}}},
    {ND4J_REDUCE3, 5, "CosineDistance", then(cosine, [](N similarity) { return 1 - similarity; })},
    {ND4J_REDUCE3, 6, "Jaccard", jaccard},
    {ND4J_REDUCE3, 7, "Hamming", per_element(kUnequal)},

    {ND4J_INDEX_REDUCE, 0, "IndexMax", position_of_best(itself)},
    {ND4J_INDEX_REDUCE, 1, "IndexMin", position_of_best(negated)},
    {ND4J_INDEX_REDUCE, 2, "IndexAbsoluteMax", position_of_best(size)},
    {ND4J_INDEX_REDUCE, 3, "IndexAbsoluteMin", position_of_best(negated_size)},
    {ND4J_INDEX_REDUCE, 4, "FirstIndex", first_above_one, -1, kAboveOne, kMixed, kNumberTypes},
    {ND4J_INDEX_REDUCE, 5, "LastIndex", last_above_one, -1, kAboveOne, kMixed, kNumberTypes},

    {ND4J_SUMMARY_STATS, 0, "Variance", per_element(squared_deviations)},
    {ND4J_SUMMARY_STATS, 0, "SampleVariance", per_element(squared_deviations, 1), 0, kCorrected},
    {ND4J_SUMMARY_STATS, 1, "Deviation", then(per_element(squared_deviations), root)},
    {ND4J_SUMMARY_STATS, 1, "SampleDeviation", then(per_element(squared_deviations, 1), root), 0, kCorrected},
});

// One reduction of whole vectors.
struct Edge {
  Nd4jFamily family;
  int number;
  const char* name;
  std::vector<List> inputs;
  N expect;
  DTypes dtypes = {DType::Float32};
  OpArguments arguments = {};
};

bool add_edges(const std::vector<Edge>& edges) {
  for (const Edge& edge : edges) {
    Case test{.name = "edge", .arguments = edge.arguments, .dtypes = edge.dtypes};
    for (const List& input : edge.inputs) test.inputs.push_back(row(input));
    test.expect = {single(edge.expect)};
    const DType result = result_dtype(edge.family, edge.dtypes[0]);
    if (result != edge.dtypes[0]) test.expect[0].dtype = result;
    const LegacyTable table(edge.family, edge.number, edge.name, {test});
  }
  return true;
}

const OpArguments kSmallEpsilon{.floats = {0, 0, 1e-5}};

const bool kEdges = add_edges({
    {ND4J_REDUCE_FLOAT, 3, "Norm2OfHuge", {{3e30, -4e30}}, 5e30},
    {ND4J_REDUCE_FLOAT, 3, "Norm2OfTiny", {{3e-30, -4e-30}}, 5e-30},
    {ND4J_REDUCE_FLOAT, 6, "NormPOfHuge", {{3e30, -4e30, 5e30}}, 6e30, {DType::Float32}, {.floats = {3}}},
    {ND4J_REDUCE_FLOAT, 6, "NormPOfZeros", {{0, 0}}, 0, kFloatTypes, {.floats = {3}}},
    {ND4J_REDUCE_FLOAT, 6, "NormPOfInfinity", {{1, kInf}}, kInf, kFloatTypes, {.floats = {3}}},
    {ND4J_REDUCE_FLOAT, 6, "NormPOfNegativeOrder", {{3, -6}}, 2, kFloatTypes, {.floats = {-1}}},
    {ND4J_REDUCE_FLOAT, 4, "NormMaxOfNan", {{3, kNaN, 1}}, kNaN, kFloatTypes},
    {ND4J_REDUCE_FLOAT, 4, "NormMaxOfLowest", {{-128, 127}}, 128, {DType::Int8}},
    {ND4J_REDUCE_FLOAT, 2, "Norm1OfLowest", {{-128, 127}}, 255, {DType::Int8}},
    {ND4J_REDUCE_FLOAT, 0, "MeanOfHalvesPastTheirRange", {{60000, 60000}}, 60000, {DType::Float16}},
    {ND4J_REDUCE_SAME, 0, "SumOfManyHalves", {List(5000, 1)}, 5000, {DType::Float16, DType::BFloat16}},
    {ND4J_REDUCE_SAME, 0, "SumWraps", {{100, 100}}, -56, {DType::Int8}},
    {ND4J_REDUCE_SAME, 0, "SumPast2To53", {{0x1p60L, 1}}, 0x1p60L + 1, {DType::Int64, DType::UInt64}},
    {ND4J_REDUCE_SAME, 0, "SumOfManyTruths", {List(256, 1)}, 1, {DType::Bool}},
    {ND4J_REDUCE_SAME, 1, "MaxOfNoIntegers", {{}}, -128, {DType::Int8}},
    {ND4J_REDUCE_SAME, 2, "MinOfNoIntegers", {{}}, 65535, {DType::UInt16}},
    {ND4J_REDUCE_SAME, 5, "AMaxOfNan", {{3, kNaN, 1}}, kNaN, kFloatTypes},
    {ND4J_REDUCE_SAME, 6, "AMinOfNan", {{3, kNaN, 1}}, kNaN, kFloatTypes},
    {ND4J_REDUCE_SAME, 6, "AMinOfLowest", {{-128, 5}}, 5, {DType::Int8}},
    {ND4J_REDUCE_BOOL, 2, "IntegersAreFinite", {{0, 1}}, 1, kWholeTypes},
    {ND4J_REDUCE_BOOL, 3, "IntegersAreNotInfOrNan", {{0, 1}}, 0, kWholeTypes},
    {ND4J_INDEX_REDUCE, 2, "IndexAbsoluteMaxOfLowest", {{5, -0x1p63L, 9}}, 1, {DType::Int64}},
    {ND4J_REDUCE3, 0, "ManhattanDoesNotWrap", {{-128, 100}, {127, -100}}, 455, {DType::Int8}},
    {ND4J_REDUCE3, 1, "EuclideanOfHuge", {{3e30, 0}, {0, 4e30}}, 5e30},
    {ND4J_REDUCE3, 2, "CosineOfHuge", {{3e30, 4e30}, {4e30, 3e30}}, 0.96},
    {ND4J_REDUCE3, 2, "CosineOfTiny", {{3e-30, 4e-30}, {4e-30, 3e-30}}, 0.96},
    {ND4J_REDUCE3,
     4,
     "InfinityEqualsOnlyItself",
     {{kInf, kInf, -kInf, 1}, {kInf, 1, kInf, kInf}},
     3,
     kFloatTypes,
     kSmallEpsilon},
    {ND4J_REDUCE3, 4, "NanEqualsNothing", {{kNaN, 1}, {kNaN, kNaN}}, 2, kFloatTypes, kSmallEpsilon},
    {ND4J_REDUCE3, 7, "HammingPast2To53", {{0x1p60L, 1}, {0x1p60L + 1, 1}}, 0.5, {DType::Int64}},
    {ND4J_SUMMARY_STATS, 0, "VarianceFarFromZero", {{1e6 + 1, 1e6 + 2, 1e6 + 3}}, 1, kWideFloatTypes, kCorrected},
    {ND4J_SUMMARY_STATS, 0, "VarianceOfOne", {{7}}, 0, kFloatTypes, kCorrected},
});

TEST(LegacyReductions, TheFirstNanWinsEveryExtreme) {
  for (int64_t position = 0; position < 3; ++position) {
    List numbers{3, 1};
    numbers.insert(numbers.begin() + position, kNaN);
    const NDArray x = make(row(numbers));
    const NDArray value = zeros({});
    const NDArray index = zeros({}, DType::Int64);
    for (const int op : {1, 2}) {
      run_legacy(ND4J_REDUCE_SAME, op, {x}, value);
      EXPECT_TRUE(matches(value, single(kNaN)));
    }
    for (const int op : {0, 1, 2, 3}) {
      run_legacy(ND4J_INDEX_REDUCE, op, {x}, index);
      EXPECT_TRUE(matches(index, single(position)));
    }
  }
}

TEST(LegacyReductions, AFloat32SumGrowsPast2To24) {
  const NDArray x = ones({20000000});
  for (const int threads : {1, 3}) {
    const WithThreads team(threads);
    const NDArray z = zeros({});
    run_legacy(ND4J_REDUCE_SAME, 0, {x}, z);
    EXPECT_TRUE(matches(z, single(20000000), kExact));
  }
}

}  // namespace
}  // namespace nd4j::test
