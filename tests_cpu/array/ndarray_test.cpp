// The C++ API, as its manual describes it.

#include <cmath>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

TEST(Factories, MakeWhatNumPyMakes) {
  EXPECT_TRUE(matches(zeros({2}), row({0, 0}).as(DType::Float32)));
  EXPECT_TRUE(matches(full({2}, UINT64_MAX, DType::UInt64), filled({2}, UINT64_MAX)));
  EXPECT_TRUE(matches(arange(4), row({0, 1, 2, 3}).as(DType::Int64)));
  EXPECT_TRUE(matches(arange(5, 0, -2), row({5, 3, 1})));
  EXPECT_TRUE(matches(arange(0, 1, 0.25), row({0, 0.25, 0.5, 0.75}).as(DType::Float32)));
  EXPECT_EQ(arange(0, 0.3, 0.1).size(), 3);
  EXPECT_EQ(arange(3, 0).size(), 0);
  EXPECT_TRUE(matches(linspace(1, 2, 3), row({1, 1.5, 2})));
  EXPECT_TRUE(matches(eye(2), matrix({{1, 0}, {0, 1}})));
  EXPECT_TRUE(matches(array({{1, 2}, {3, 4}}), matrix({{1, 2}, {3, 4}}).as(DType::Int32)));
  EXPECT_TRUE(matches(array({true, false}), row({1, 0}).as(DType::Bool)));
  EXPECT_TRUE(matches(scalar(2.5), single(2.5).as(DType::Float64)));
  EXPECT_EQ(ones({2, 3}, DType::Int8, Order::F).strides(), (Dims{1, 2}));
}

TEST(Factories, RefuseImpossibleShapes) {
  EXPECT_TRUE(fails_with([] { zeros({2, -1}); }, "shape [2, -1] has a negative extent"));
  EXPECT_TRUE(fails_with([] { zeros({int64_t{1} << 40, int64_t{1} << 40}); }, "overflows"));
  EXPECT_TRUE(fails_with([] { zeros(Dims(33, 1)); }, "rank 33"));
  EXPECT_TRUE(fails_with([] { array({{1, 2}, {3}}); }, "a row has 1 elements"));
  EXPECT_TRUE(fails_with([] { arange(0, 1, 0); }, "steps of 0"));
}

TEST(Views, IndexAsNumPyDoes) {
  const NDArray x = arange(24).reshape({2, 3, 4});
  EXPECT_EQ(x(1, -1, 0).item<int>(), 20);
  EXPECT_TRUE(matches(x[1][Slice{1}], matrix({{16, 17, 18, 19}, {20, 21, 22, 23}})));
  EXPECT_TRUE(matches(x(0, ellipsis, Slice{{}, {}, -3}), matrix({{3, 0}, {7, 4}, {11, 8}})));
  EXPECT_EQ(x(newaxis, ellipsis, 1, newaxis).shape(), (Dims{1, 2, 3, 1}));
  EXPECT_EQ(x.slice(2, -100, 100, INT64_MAX).shape(), (Dims{2, 3, 1}));
  EXPECT_EQ(x.slice(1, 2, 1).shape(), (Dims{2, 0, 4}));
  EXPECT_TRUE(fails_with([&] { x(0, 3); }, "index 3 is out of range"));
  EXPECT_TRUE(fails_with([&] { x(0, 0, 0, 0); }, "too many"));
  EXPECT_TRUE(fails_with([&] { static_cast<void>(x.permute({0, 0, 1})); }, "not a permutation"));
  EXPECT_TRUE(fails_with([&] { static_cast<void>(x.reshape({5, -1})); }, "cannot reshape [2, 3, 4] to [5, -1]"));
}

TEST(Views, WriteThrough) {
  const NDArray x = zeros({2, 3});
  x(0, Slice{1}) = array({1, 2});
  x.T()[0] += 5;
  x[1][2] = 7;
  x(1, 1) = x(0, 0);
  EXPECT_TRUE(matches(x, matrix({{5, 1, 2}, {5, 5, 7}})));
  EXPECT_TRUE(fails_with([&] { x[0].broadcast_to({2, 3}).assign(1); }, "broadcast view"));
  EXPECT_TRUE(fails_with([&] { x[0].assign(x); }, "shape [2, 3] does not broadcast to [3]"));
}

TEST(Views, OverlapActsAsACopy) {
  const NDArray v = arange(1, 7);
  v[Slice{1, 5}] = v[Slice{0, 4}];
  EXPECT_TRUE(matches(v, row({1, 1, 2, 3, 4, 6})));
  const NDArray m = array({{1.0, 2.0}, {3.0, 4.0}});
  matmul(m, m, m);
  EXPECT_TRUE(matches(m, matrix({{7, 10}, {15, 22}})));
  m[1].assign(Reduction::sum(m, 1));
  assign_all(std::array{m[0], m[1]}, std::array<Expr, 2>{m[1], m[0]});
  EXPECT_TRUE(matches(m, matrix({{17, 37}, {7, 10}})));
}

TEST(Views, TadsAreNumberedInRowMajorOrder) {
  const NDArray x = arange(24).reshape({2, 3, 4});
  EXPECT_EQ(x.tad_count(0b010), 8);
  EXPECT_TRUE(matches(x.tad(0b010, 5), row({13, 17, 21})));
}

TEST(Shapes, RunFromRankZeroToThirtyTwo) {
  Dims shape(32, 1);
  shape[0] = shape[15] = shape[31] = 2;
  const NDArray x = arange(8).reshape(shape);
  EXPECT_TRUE(matches(sum(x + x, {0, 15}).squeeze(), row({24, 32})));
  EXPECT_EQ(sum(scalar(3) * 2).item<int>(), 6);
}

TEST(Shapes, EmptyArraysKeepTheirs) {
  const NDArray x = zeros({6, 0});
  EXPECT_EQ(exp(x).eval().shape(), (Dims{6, 0}));
  EXPECT_EQ(x.reshape({3, 2, -1}).shape(), (Dims{3, 2, 0}));
  EXPECT_EQ(x.reshape({2, 0, -1}).shape(), (Dims{2, 0, 3}));
  EXPECT_TRUE(matches(sum(x, 1), filled({6}, 0)));
  EXPECT_TRUE(matches(prod(x), single(1)));
  EXPECT_TRUE(matches(mean(x), single(kNaN)));
  EXPECT_TRUE(matches(max(x), single(-kInf)));
  EXPECT_TRUE(matches(min(x.astype(DType::Int8)), single(127)));
  EXPECT_TRUE(matches(all(x), single(1)));
  EXPECT_TRUE(matches(any(x), single(0)));
  EXPECT_TRUE(matches(matmul(x, x.T()), filled({6, 6}, 0)));
  EXPECT_TRUE(fails_with([&] { argmax(x, 1); }, "argmax: shape [6, 0] has no elements"));
}

TEST(Shapes, CountPastThirtyOneBits) {
  const NDArray ones_everywhere = ones({1 << 16}, DType::UInt8).broadcast_to({(1 << 15) + 1, 1 << 16});
  EXPECT_EQ(sum(ones_everywhere).item<int64_t>(), (int64_t{1} << 31) + (1 << 16));
}

TEST(Promotion, FollowsNumPy) {
  const auto of = [](DType dtype) { return ones({1}, dtype); };
  EXPECT_EQ((of(DType::UInt8) + of(DType::Int8)).dtype(), DType::Int16);
  EXPECT_EQ((of(DType::UInt64) + of(DType::Int8)).dtype(), DType::Float64);
  EXPECT_EQ((of(DType::Int32) + of(DType::Float32)).dtype(), DType::Float64);
  EXPECT_EQ((of(DType::Int8) + of(DType::Float16)).dtype(), DType::Float16);
  EXPECT_EQ((of(DType::BFloat16) + of(DType::Float16)).dtype(), DType::Float32);
  EXPECT_EQ((of(DType::Float16) * 2.5).dtype(), DType::Float16);
  EXPECT_TRUE(matches(of(DType::UInt8) + 255, row({0}).as(DType::UInt8)));
  EXPECT_TRUE(matches(of(DType::UInt8) + 300, row({301})));
  EXPECT_TRUE(matches(of(DType::UInt8) > -1, row({1}).as(DType::Bool)));
  EXPECT_TRUE(matches(of(DType::Int32) / 2, row({0.5}).as(DType::Float64)));
  EXPECT_TRUE(matches(full({1}, 0.1, DType::Float16) == 0.1, row({1})));
  EXPECT_TRUE(matches(sum(full({300}, -100, DType::Int8)), single(-30000).as(DType::Int64)));
  EXPECT_TRUE(fails_with([&] { of(DType::Int32) *= 0.5; }, "float64 result in place in int32"));
  EXPECT_TRUE(fails_with([&] { of(DType::Bool) += 5; }, "int64 result in place in bool"));
}

TEST(Promotion, ComparesSignedWithUnsignedExactly) {
  const NDArray x = array<int64_t>({INT64_MAX, INT64_MAX, -1, 7});
  const NDArray y = array<uint64_t>({uint64_t{1} << 63, INT64_MAX, UINT64_MAX, 3});
  EXPECT_TRUE(matches(x == y, row({0, 1, 0, 0}).as(DType::Bool)));
  EXPECT_TRUE(matches(x < y, row({1, 0, 1, 0})));
  EXPECT_TRUE(matches(y <= x, row({0, 1, 0, 1})));
  EXPECT_TRUE(matches(x >= uint64_t{1} << 63, filled({4}, 0)));
}

TEST(Functions, SignKeepsNan) { EXPECT_TRUE(matches(sign(make(row({-3, 0, kInf, kNaN}))), row({-1, 0, 1, kNaN}))); }

TEST(Expressions, OwnTheirArraysAndReadThemLate) {
  const NDArray x = ones({2});
  const Expr e = x + ones({2});
  x.assign(5);
  EXPECT_TRUE(matches(e, row({6, 6})));
}

TEST(Expressions, GrowWithoutLimit) {
  Expr total = zeros({3}, DType::Int64);
  for (int i = 1; i <= 500; ++i) total = total + full({3}, i, DType::Int64);
  EXPECT_TRUE(matches(total, filled({3}, 500 * 501 / 2.0)));
  Expr doubled = ones({3}, DType::Float64);
  for (int i = 0; i < 200; ++i) doubled = doubled + doubled;
  EXPECT_TRUE(matches(doubled, filled({3}, 0x1p200)));
}

TEST(Expressions, KeepHalvesUnroundedBetweenSteps) {
  const NDArray x = full({1}, 2048, DType::Float16);
  EXPECT_TRUE(matches(x + 1 - x, row({1})));
  EXPECT_TRUE(matches(cast(x + 1, DType::Float16) - x, row({0})));
}

TEST(Expressions, CombineTruthValues) {
  const NDArray x = array({-1.0F, 0.0F, 2.0F, NAN});
  EXPECT_TRUE(matches((x > 0) | (x < 0), row({1, 0, 1, 0}).as(DType::Bool)));
  EXPECT_TRUE(matches(logical_and(x, !isnan(x)), row({1, 0, 1, 0})));
  EXPECT_TRUE(matches(~(x >= 0) ^ isfinite(x), row({0, 1, 1, 1})));
  EXPECT_TRUE(matches(where(x, array({1, 2, 3, 4}), 9), row({1, 9, 3, 4})));
  EXPECT_TRUE(matches((x >= 0) + (x > 0), row({0, 1, 1, 0})));
  EXPECT_TRUE(matches(sum(x >= 0), single(2).as(DType::Int64)));
  EXPECT_TRUE(allclose(x[Slice{0, 3}], array({-1.0, 1e-9, 2.0})));
  EXPECT_FALSE(array_equal(x, x));
}

TEST(Errors, NameTheOpAndTheShapes) {
  const NDArray x = zeros({2, 3});
  EXPECT_TRUE(fails_with([&] { x* zeros({2}); }, "multiply: shapes [2, 3] and [2] do not broadcast"));
  EXPECT_TRUE(fails_with([&] { matmul(x, x); }, "matmul: a [2, 3] has 3 columns, but b [2, 3] has 2 rows"));
  EXPECT_TRUE(fails_with([&] { mean(x, 2); }, "mean: axis 2 is out of range for rank 2"));
  EXPECT_TRUE(fails_with([&] { x(0, 5); }, "index: index 5 is out of range for axis 1 of shape [2, 3]"));
  EXPECT_TRUE(fails_with([&] { static_cast<void>(x.swapaxes(0, 4)); }, "swapaxes: axis 4 is out of range"));
  EXPECT_TRUE(fails_with([&] { x & 1; }, "bitwise_and: needs integers, but got dtype float32"));
  EXPECT_TRUE(fails_with([&] { concatenate({x, x.T()}); }, "concatenate: shapes [2, 3] and [3, 2]"));
  EXPECT_TRUE(fails_with([&] { static_cast<void>(x.item()); }, "the array is float32 [2, 3]"));
  EXPECT_TRUE(fails_with([&] { exp(strings({"a"})); }, "exp: needs numbers, but got dtype utf8"));
}

TEST(Functions, MatmulTakesVectorsAndBroadcastsBatches) {
  const NDArray m = array({{1, 2}, {3, 4}});
  const NDArray v = array({1, 10});
  EXPECT_TRUE(matches(matmul(v, v), single(101)));
  EXPECT_TRUE(matches(matmul(m, v), row({21, 43})));
  EXPECT_TRUE(matches(matmul(v, stack({m, m.T()})), matrix({{31, 42}, {21, 43}})));
  EXPECT_EQ(matmul(zeros({5, 1, 2, 3}), zeros({4, 3, 6})).shape(), (Dims{5, 4, 2, 6}));
}

TEST(Functions, MatmulWithBetaZeroIgnoresWhatTheOutputHeld) {
  for (const int64_t n : {1, 5, 300}) {
    const NDArray out = full({300, n}, NAN);
    matmul(ones({300, 300}), ones({300, n}), out);
    EXPECT_TRUE(matches(out, filled(out.shape(), 300)));
  }
}

TEST(Strings, SliceAndJoinAndKeepTheirBytes) {
  using Texts = std::vector<std::string>;
  const std::string with_nul("a\0b", 3);
  const NDArray x = strings({"één", "", with_nul, "四"}, {2, 2});
  EXPECT_EQ(x.T().flatten().to_strings(), (Texts{"één", with_nul, "", "四"}));
  EXPECT_EQ(concatenate({x, x[Slice{0, 1}].T()}, 1).to_strings(), (Texts{"één", "", "één", with_nul, "四", ""}));
}

TEST(Printing, AlignsAndElides) {
  EXPECT_EQ(to_string(array({{1.5F, -20.0F}, {NAN, 0.1F}})), "[[1.5, -20],\n [nan, 0.1]]");
  EXPECT_EQ(to_string(arange(2000)), "[   0,    1,    2, ..., 1997, 1998, 1999]");
  EXPECT_EQ(to_string(arange(2).reshape({2, 1, 1}) > 0), "[[[false]],\n\n [[ true]]]");
  EXPECT_EQ(to_string(strings({"a\n"})), "[\"a\\n\"]");
  EXPECT_EQ(to_string(scalar(7)), "7");
}

// The values are those of ND4J 1.0.0-M2.1 for seed 12345.
TEST(Random, GivesTheSeededStreams) {
  for_each_simd_level([] {
    Random random(12345);
    EXPECT_TRUE(
        matches(Random(random).normal({4}), row({0.48412, 0.44192, -0.73407, 1.36947}), {.ulps = 100, .scale = 1}));
    EXPECT_TRUE(matches(Random(random).bernoulli({4}), row({0, 1, 0, 1})));
    EXPECT_TRUE(matches(random.uniform({4}), row({0.67935026, 0.35508692, 0.84278929, 0.20031321})));
    EXPECT_EQ(random.node(), 0x4E25242A00672BF9);
  });
}

}  // namespace
}  // namespace nd4j::test
