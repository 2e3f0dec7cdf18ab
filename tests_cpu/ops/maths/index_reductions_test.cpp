#include "harness/tables.h"

namespace nd4j::test {
namespace {

Values indices(const Values& values) { return values.as(DType::Int64); }

// `x` has its first extreme at [0, 1], and the extremes of its second row and column tie with others.
OpTable index_reduction(const std::string& op, const Values& x) {
  return {
      op,
      Form::General,
      {
          {.name = "spans_all_axes_by_default", .inputs = {x}, .expect = {indices(single(1))}, .dtypes = kNumberTypes},
          {.name = "follows_an_axis", .inputs = {x}, .arguments = {.ints = {0}}, .expect = {indices(row({1, 0, 1}))}},
          {.name = "reads_axes_from_an_input",
           .inputs = {x, indices(row({-1}))},
           .arguments = {.bools = {true}, .dtypes = {DType::Int32}},
           .expect = {matrix({{1}, {0}}).as(DType::Int32)}},
          {.name = "finds_the_first_nan",
           .inputs = {matrix({{3, kNaN, 1}, {kNaN, 3, kNaN}, {3, 1, kNaN}})},
           .arguments = {.ints = {1}},
           .expect = {indices(row({1, 0, 2}))}},
          {.name = "refuses_a_wrong_axis",
           .inputs = {x},
           .arguments = {.ints = {2}},
           .error = "axis 2 is out of range"},
          {.name = "refuses_an_empty_axis",
           .inputs = {filled({0, 2}, 0)},
           .arguments = {.ints = {0}},
           .error = "has no elements along the reduced axes"},
      }};
}

const OpTable kArgmax = index_reduction("argmax", matrix({{1, 9, 2}, {9, 9, 3}}));
const OpTable kArgmin = index_reduction("argmin", matrix({{9, 1, 8}, {1, 1, 7}}));

}  // namespace
}  // namespace nd4j::test
