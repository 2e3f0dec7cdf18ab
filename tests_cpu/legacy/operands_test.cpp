// How legacy calls pair their operands, and what they refuse.

#include "legacy/calls.h"

namespace nd4j::test {
namespace {

const Values kTwoByThree = matrix({{1, 2, 3}, {4, 5, 6}});
const Values kCube = generated({2, 3, 2}, [](int64_t i) { return i; });
const DTypes kFloat32{DType::Float32};

Case gives(const char* name, std::vector<Values> inputs, Values expect, OpArguments arguments = {}) {
  return {name, std::move(inputs), std::move(arguments), {std::move(expect)}, "", kFloat32};
}

Case refuses(const char* name, std::vector<Values> inputs, Values z, const char* error, OpArguments arguments = {}) {
  return {std::string("refuses_") + name, std::move(inputs), std::move(arguments), {std::move(z)}, error, kFloat32};
}

const LegacyTable kNegate(
    ND4J_TRANSFORM_SAME, 3, "Neg",
    {gives("pairs_in_logical_order", {kTwoByThree}, matrix({{-1, -2}, {-3, -4}, {-5, -6}})),
     gives("of_nothing", {filled({0, 3}, 0)}, filled({0, 3}, 0)), gives("of_rank_0", {single(2)}, single(-2)),
     refuses("another_length", {row({1, 2})}, row({0, 0, 0}),
             "transform_same op 3 (Neg): z float32 [3] needs as many elements as x float32 [2]"),
     refuses("another_dtype", {row({1})}, row({0}).as(DType::Float64), "z float64 [1] needs the dtype of x")});

const LegacyTable kUnknown(ND4J_TRANSFORM_SAME, 8, "Unknown",
                           {refuses("the_number", {row({1})}, row({0}), "transform_same op 8 is unknown")});

const LegacyTable kExp(
    ND4J_TRANSFORM_STRICT, 23, "Exp",
    {refuses("integers", {row({1}).as(DType::Int32)}, row({0}).as(DType::Int32), "x int32 [1] needs a float dtype"),
     refuses("another_dtype", {row({1})}, row({0}).as(DType::Float16), "z float16 [1] needs the dtype of x")});

const LegacyTable kStabilize(ND4J_TRANSFORM_STRICT, 19, "Stabilize",
                             {refuses("null_params", {row({1})}, row({0}), "(Stabilize): needs extraParams")});

const LegacyTable kSqrt(ND4J_TRANSFORM_FLOAT, 1, "Sqrt",
                        {refuses("an_integer_result", {row({1})}, row({0}).as(DType::Int32), "needs a float dtype")});

const LegacyTable kMatch(ND4J_TRANSFORM_BOOL, 5, "MatchCondition",
                         {refuses("a_float_result", {row({1})}, row({0}), "needs dtype bool", {.floats = {0, 0, 0}}),
                          refuses("an_unknown_mode", {row({1})}, row({0}).as(DType::Bool),
                                  "condition mode 16 is unknown", {.floats = {0, 0, 16}})});

const LegacyTable kPairwise(
    ND4J_PAIRWISE, 6, "Subtract",
    {gives("pairs_in_logical_order", {kTwoByThree, matrix({{6, 5}, {4, 3}, {2, 1}})}, row({-5, -3, -1, 1, 3, 5})),
     gives("repeats_one_y", {row({1, 2}), tensor({1, 1, 1}, {5})}, matrix({{-4}, {-3}})),
     gives("converts_a_bool_y", {row({5, 5}), row({1, 0}).as(DType::Bool)}, row({4, 5})),
     refuses("another_length", {row({1, 2, 3}), row({1, 2})}, row({0, 0, 0}), "y float32 [2] needs one element, or"),
     refuses("another_dtype", {row({1}), row({1}).as(DType::Int32)}, row({0}), "y int32 [1] needs the dtype of x")});

const LegacyTable kScalar(ND4J_SCALAR, 1, "Subtract",
                          {refuses("several_numbers", {row({1, 2}), row({1, 2})}, row({0, 0}),
                                   "y float32 [2] needs to be one number")});

const LegacyTable kScalarTad(ND4J_SCALAR_TAD, 0, "Add",
                             {gives("spans_two_axes", {kCube, row({10, 20, 30})},
                                    tensor({2, 3, 2}, {10, 11, 22, 23, 34, 35, 16, 17, 28, 29, 40, 41}),
                                    {.ints = {0, -1}}),
                              refuses("too_few_numbers", {kTwoByThree, row({1, 2})}, kTwoByThree,
                                      "y float32 [2] needs 3 elements", {.ints = {0}})});

const Values kRowAdded = matrix({{11, 22, 33}, {14, 25, 36}});
const Values kOuterAdded = tensor({2, 3, 2}, {10, 21, 12, 23, 14, 25, 36, 47, 38, 49, 40, 51});

const LegacyTable kBroadcast(
    ND4J_BROADCAST, 0, "Add",
    {gives("takes_a_row", {kTwoByThree, matrix({{10, 20, 30}})}, kRowAdded, {.ints = {1}}),
     gives("takes_a_column_as_a_row", {kTwoByThree, matrix({{10}, {20}, {30}})}, kRowAdded, {.ints = {-1}}),
     gives("spans_two_axes", {kCube, matrix({{10, 20}, {30, 40}})}, kOuterAdded, {.ints = {0, 2}}),
     gives("takes_the_rank_of_x", {kCube, tensor({2, 1, 2}, {10, 20, 30, 40})}, kOuterAdded, {.ints = {2, 0}}),
     gives("fills_another_shape", {kTwoByThree, row({10, 20, 30})}, tensor({3, 2}, kRowAdded.elements), {.ints = {1}}),
     refuses("another_length", {kTwoByThree, row({1, 2})}, kTwoByThree, "y float32 [2] needs 3 elements",
             {.ints = {1}}),
     refuses("a_missing_axis", {kTwoByThree, row({1, 2})}, kTwoByThree, "axis 2 is out of range", {.ints = {2}})});

const LegacyTable kSum(ND4J_REDUCE_SAME, 0, "Sum",
                       {gives("fills_another_shape", {kCube}, matrix({{1, 5}, {9, 13}, {17, 21}}), {.ints = {2}}),
                        gives("of_rank_0", {single(4)}, matrix({{4}})),
                        refuses("another_length", {kTwoByThree}, row({0, 0}), "z float32 [2] needs 3 elements",
                                {.ints = {0}}),
                        refuses("a_missing_axis", {kTwoByThree}, row({0, 0}),
                                "reduce_same op 0 (Sum): axis -3 is out of range", {.ints = {-3}})});

const LegacyTable kIndexMax(ND4J_INDEX_REDUCE, 0, "IndexMax",
                            {gives("writes_int32", {kTwoByThree}, single(5).as(DType::Int32)),
                             refuses("a_float_result", {kTwoByThree}, single(0), "needs dtype int64 or int32")});

const LegacyTable kFirstIndex(ND4J_INDEX_REDUCE, 4, "FirstIndex",
                              {gives("writes_int32", {kTwoByThree}, row({-1, 1}).as(DType::Int32),
                                     {.ints = {1}, .floats = {4, 0, 3}})});

const LegacyTable kJaccard(ND4J_REDUCE3, 6, "Jaccard",
                           {gives("repeats_a_shorter_x", {row({2, 2, 2}), kTwoByThree}, row({2.0L / 7, 0.6L}),
                                  {.ints = {1}})});

const LegacyTable kDot(
    ND4J_REDUCE3, 3, "Dot",
    {gives("pairs_in_logical_order", {kTwoByThree, matrix({{1, 0}, {0, 2}, {0, 3}})}, single(27)),
     gives("repeats_a_shorter_y", {kTwoByThree, matrix({{1, 10}})}, row({41, 52, 63}), {.ints = {0}}),
     gives("repeats_a_shorter_x", {row({1, 10, 100}), kTwoByThree}, row({321, 654}), {.ints = {1}}),
     gives("pairs_tads_of_other_shapes", {kTwoByThree, tensor({1, 2, 3}, {1, 0, 0, 0, 0, 1})}, row({1, 6}),
           {.ints = {-1}}),
     refuses("another_length", {row({1, 2, 3}), row({1, 2})}, single(0), "need equal lengths"),
     refuses("unequal_tads", {kTwoByThree, filled({3, 2}, 1)}, row({0, 0}), "differ in length", {.ints = {1}}),
     refuses("an_empty_y", {row({1}), row({})}, single(0), "y float32 [0] is empty")});

const Values kPoints = matrix({{3, 4}, {0, 2}, {-5, 0}});

const LegacyTable kAllDots(
    ND4J_REDUCE3_ALL, 3, "Dot",
    {gives("of_rows", {matrix({{1, 0}, {1, 10}}), kPoints}, matrix({{3, 0, -5}, {43, 20, -5}}), {.ints = {1}}),
     gives("of_columns", {kTwoByThree, matrix({{1, 0}, {10, 1}})}, matrix({{41, 4}, {52, 5}, {63, 6}}), {.ints = {0}}),
     refuses("unequal_tads", {kTwoByThree, kPoints}, kTwoByThree, "differ in length", {.ints = {1}})});

const LegacyTable kAllCosines(ND4J_REDUCE3_ALL, 2, "CosineSimilarity",
                              {gives("of_rows", {matrix({{2, 0}, {0, 7}}), kPoints},
                                     matrix({{0.6L, 0, -1}, {0.8L, 1, 0}}), {.ints = {1}})});

TEST(LegacyOps, EveryOpHasValueRows) {
  const NDArray x = zeros({1});
  int known = 0;
  for (int code = ND4J_TRANSFORM_SAME; code <= ND4J_RANDOM; ++code) {
    const auto family = static_cast<Nd4jFamily>(code);
    if (family == ND4J_SCALAR_TAD || family == ND4J_SCALAR_BOOL_TAD || family == ND4J_REDUCE3_ALL) continue;
    for (int op = -1; op < 100; ++op) {
      const auto call = [&] { run_legacy(family, op, {x, x}, x, {}, seeded(kSeed).get()); };
      if (fails_with(call, "op " + std::to_string(op) + " is unknown")) continue;
      ++known;
      const auto& covered = LegacyTable::ops_with_value_rows();
      EXPECT_TRUE(covered.contains({family, op}) || (family == ND4J_SCALAR && covered.contains({ND4J_SCALAR_TAD, op})))
          << "family " << code << ", op " << op;
    }
  }
  EXPECT_EQ(known, 298);  // ND4J's rows, less the 21 that have no entry point.
}

int run_with_doubles(Nd4jFamily family, int op, const NDArray& x, const NDArray& z, const std::vector<double>& params) {
  const Handle input(x);
  const Handle output(z);
  const Nd4jLegacyCall call{.family = family,
                            .op = op,
                            .x = input.borrowed(),
                            .z = output.borrowed(),
                            .params = params.data(),
                            .param_count = std::ssize(params)};
  return nd4j_run_legacy(&call);
}

TEST(LegacyOps, DoubleParamsCompareExactlyWithIntegers) {
  const NDArray count = zeros({}, DType::Int64);
  const auto matching = [&](const Values& x, DType dtype, double other, double mode) {
    EXPECT_EQ(run_with_doubles(ND4J_REDUCE_LONG, 2, make(x, dtype), count, {other, 0, mode}), 0) << nd4j_last_error();
    return count.item<int64_t>();
  };
  EXPECT_EQ(matching(row({1, 2, 3}), DType::Int32, 2.5, 2), 2);
  EXPECT_EQ(matching(row({0, 200}), DType::UInt8, -1, 3), 2);
  EXPECT_EQ(matching(row({0x1p60L, 0x1p60L + 1}), DType::Int64, 0x1p60, 10), 1);
  EXPECT_EQ(matching(row({0, 1, 1}), DType::Bool, 0, 11), 2);
  EXPECT_EQ(matching(row({0.1, 0.2}), DType::Float32, 0.1, 10), 1);
}

TEST(LegacyOps, RefusesTooFewDoubleParams) {
  const NDArray x = ones({2});
  EXPECT_NE(run_with_doubles(ND4J_TRANSFORM_SAME, 19, x, x, {0}), 0);
  EXPECT_STREQ(nd4j_last_error(), "transform_same op 19 (ClipByValue): needs at least 2 extraParams, but got 1");
}

// An allocation that grows with the input would pass the limit.
TEST(LegacyOps, NeedNoMemoryInProportionToTheirInput) {
  const NDArray x = full({256, 512}, 0.5);
  const NDArray z = zeros({512, 256}).T();
  const NDArray sums = zeros({256});
  const NDArray indices = zeros({256}, DType::Int64);
  const OpArguments arguments{.ints = {1}, .floats = {1, 1, 1, 1}};
  nd4j_set_memory_limit(nd4j_bytes_in_use() + static_cast<int64_t>(x.bytes()) * 3 / 4);
  for (const auto& [family, op] : LegacyTable::ops_with_value_rows()) {
    const bool is_sampler = family == ND4J_RANDOM && (op == 5 || op == 8 || op == 9 || op >= 15);
    const bool maps = family == ND4J_TRANSFORM_STRICT || family == ND4J_PAIRWISE || family == ND4J_RANDOM;
    const bool reduces = family == ND4J_REDUCE_FLOAT || family == ND4J_REDUCE3 || family == ND4J_INDEX_REDUCE;
    if (is_sampler || !(maps || reduces)) continue;
    const NDArray& result = maps ? z : family == ND4J_INDEX_REDUCE ? indices : sums;
    EXPECT_NO_THROW(run_legacy(family, op, {x, x}, result, arguments, seeded(kSeed).get())) << family << " " << op;
  }
  EXPECT_THROW(static_cast<void>(x.copy()), Error);
  nd4j_set_memory_limit(-1);
}

}  // namespace
}  // namespace nd4j::test
