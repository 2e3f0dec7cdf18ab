#include "harness/tables.h"

namespace nd4j::test {
namespace {

Values flags(const Values& values) { return values.as(DType::Bool); }
Values indices(const Values& values) { return values.as(DType::Int64); }

OpTable scalar_test(const std::string& op, Number below, Number equal, Number above) {
  return {op,
          Form::General,
          {{.name = "below", .inputs = {single(1), single(2)}, .expect = {flags(single(below))}},
           {.name = "equal", .inputs = {row({2}), single(2)}, .expect = {flags(single(equal))}},
           {.name = "just_above",
            .inputs = {single(0x1p60L + 1), single(0x1p60L)},
            .expect = {flags(single(above))},
            .dtypes = {DType::Int64}},
           {.name = "refuses_nothing", .inputs = {filled({0}, 0), single(1)}, .error = "has no element to compare"}}};
}

const Case kNoInput{.name = "needs_an_input", .error = "is missing"};

OpTable order_test(const std::string& op, Number with_a_tie) {
  return {
      op,
      Form::General,
      {{.name = "rising", .inputs = {matrix({{1, 2}, {3, 4}})}, .expect = {flags(single(1))}, .dtypes = kNumberTypes},
       {.name = "falling_between_rows", .inputs = {matrix({{1, 3}, {2, 4}})}, .expect = {flags(single(0))}},
       {.name = "tied", .inputs = {row({1, 1, 2})}, .expect = {flags(single(with_a_tie))}},
       {.name = "empty", .inputs = {filled({0}, 0)}, .expect = {flags(single(1))}},
       kNoInput}};
}

const Values kX = matrix({{1, 2}, {3, 4}});

OpTable selection(const std::string& op) {
  return {op,
          Form::General,
          {{.name = "picks_elements",
            .inputs = {flags(matrix({{1, 0}, {0, 1}})), kX, single(9)},
            .expect = {matrix({{1, 9}, {9, 4}})},
            .dtypes = kNumberTypes},
           {.name = "picks_rows",
            .inputs = {flags(row({1, 0})), kX, filled({2, 2}, 9)},
            .expect = {matrix({{1, 2}, {9, 9}})}},
           {.name = "refuses_two_shapes", .inputs = {flags(row({1, 0, 1})), kX, kX}, .error = "broadcast"}}};
}

const OpTable kTables[] = {
    scalar_test("eq_scalar", 0, 1, 0),
    scalar_test("neq_scalar", 1, 0, 1),
    scalar_test("gt_scalar", 0, 0, 1),
    scalar_test("gte_scalar", 0, 1, 1),
    scalar_test("lt_scalar", 1, 0, 0),
    scalar_test("lte_scalar", 1, 1, 0),
    order_test("is_non_decreasing", 1),
    order_test("is_strictly_increasing", 0),
    selection("select"),
    selection("Where"),
    {"Where",
     Form::General,
     {{.name = "lists_coordinates",
       .inputs = {matrix({{0, 1, 0}, {1, 0, 1}})},
       .expect = {indices(matrix({{0, 1}, {1, 0}, {1, 2}}))},
       .dtypes = {DType::Bool, DType::Float32}},
      {.name = "finds_nothing", .inputs = {filled({2, 2}, 0)}, .expect = {indices(filled({0, 2}, 0))}},
      {.name = "spans_a_long_vector",
       .inputs = {generated({10000}, [](int64_t i) { return i % 3 == 0; })},
       .expect = {indices(generated({3334, 1}, [](int64_t i) { return 3 * i; }))},
       .dtypes = {DType::Bool}}}},
    {"is_numeric_tensor",
     Form::General,
     {{.name = "numbers", .inputs = {kX}, .expect = {flags(single(1))}, .dtypes = kNumberTypes},
      {.name = "bools", .inputs = {flags(row({1}))}, .expect = {flags(single(0))}},
      kNoInput}},
    {"choose",
     Form::General,
     {{.name = "compares_with_a_number",
       .inputs = {kX},
       .arguments = {.ints = {3}, .floats = {1.5}},
       .expect = {row({2, 3, 4}), indices(single(3))},
       .dtypes = kNumberTypes},
      {.name = "compares_with_an_array",
       .inputs = {kX, row({2, 2, 2, 5})},
       .arguments = {.ints = {2}},
       .expect = {row({1, 4}), indices(single(2))}},
      {.name = "finds_nothing",
       .inputs = {kX, single(9)},
       .arguments = {.ints = {0}},
       .expect = {filled({0}, 0), indices(single(0))}},
      {.name = "refuses_a_wrong_mode",
       .inputs = {kX, kX},
       .arguments = {.ints = {16}},
       .error = "mode 16 is unknown"}}},
    {"check_numerics",
     Form::General,
     {{.name = "copies", .inputs = {kX}, .expect = {kX}},
      {.name = "refuses_infinity",
       .inputs = {row({1, kInf})},
       .expect = {row({0, 0})},
       .error = "holds NaN or infinity"}}},
    {"Assert",
     Form::General,
     {{.name = "passes", .inputs = {flags(single(1))}, .expect = {flags(single(1))}},
      {.name = "fails", .inputs = {flags(row({1, 0}))}, .error = "the condition is false"}}},
};

TEST(CheckNumerics, ReportsItsMessage) {
  EXPECT_TRUE(fails_with([] { call("check_numerics", {make(single(kNaN)), strings({"in layer 2"})}); }, "in layer 2"));
}

}  // namespace
}  // namespace nd4j::test
