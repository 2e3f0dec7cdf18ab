#include "harness/tables.h"

namespace nd4j::test {
namespace {

const Values kSquare = matrix({{1, 2}, {3, 4}});
const Values kColumn = matrix({{5}, {6}});
const Values kNothing = filled({0}, 0);

const OpTable kIdentities[] = {
    {"identity",
     Form::Elementwise,
     {{.name = "copies", .inputs = {kSquare}, .expect = {kSquare}, .dtypes = kNumberTypes},
      {.name = "refuses_a_misshapen_output",
       .inputs = {kSquare},
       .expect = {kColumn},
       .error = "output z must have shape [2, 2]"}}},
    {"identity_n",
     Form::General,
     {{.name = "copies_each",
       .inputs = {kSquare, kColumn.as(DType::Int8)},
       .expect = {kSquare, kColumn.as(DType::Int8)}},
      {.name = "needs_an_input", .error = "input x is missing"}}},
    {"identity_bp",
     Form::General,
     {{.name = "passes_the_gradient", .inputs = {filled({2, 2}, 0), kSquare}, .expect = {kSquare}},
      {.name = "refuses_a_larger_gradient", .inputs = {kColumn, kSquare}, .error = "dOut has shape [2, 2]"}}},
};

const OpTable kCast(
    "cast", Form::Elementwise,
    {
        {.name = "truncates",
         .inputs = {row({-1.75, 2.5})},
         .arguments = {.ints = {9}},
         .expect = {row({-1, 2}).as(DType::Int32)}},
        {.name = "prefers_the_dtype_argument",
         .inputs = {row({0, 2})},
         .arguments = {.ints = {9}, .dtypes = {DType::Bool}},
         .expect = {row({0, 1}).as(DType::Bool)},
         .dtypes = kNumberTypes},
        {.name = "needs_a_dtype", .inputs = {row({1})}, .error = "integer argument 0 (dtype) is missing"},
        {.name = "refuses_an_unknown_code", .inputs = {row({1})}, .arguments = {.ints = {99}}, .error = "99"},
    });

const OpTable kConcat("concat", Form::General,
                      {
                          {.name = "joins_rows",
                           .inputs = {kSquare, matrix({{5, 6}})},
                           .arguments = {.ints = {0}},
                           .expect = {matrix({{1, 2}, {3, 4}, {5, 6}})},
                           .dtypes = kNumberTypes},
                          {.name = "reads_the_axis_from_the_last_input",
                           .inputs = {kSquare, kColumn, single(-1).as(DType::Int32)},
                           .arguments = {.bools = {true}},
                           .expect = {matrix({{1, 2, 5}, {3, 4, 6}})}},
                          {.name = "takes_scalars_as_vectors",
                           .inputs = {single(1), row({2, 3}), single(4)},
                           .arguments = {.ints = {0}},
                           .expect = {row({1, 2, 3, 4})}},
                          {.name = "leaves_out_empty_inputs",
                           .inputs = {kNothing.as(DType::Int32), kSquare, filled({2, 0}, 0)},
                           .arguments = {.ints = {1}},
                           .expect = {kSquare}},
                          {.name = "keeps_the_shape_of_empties",
                           .inputs = {filled({0, 2}, 0), kNothing, filled({0, 3}, 0)},
                           .arguments = {.ints = {1}},
                           .expect = {filled({0, 5}, 0)}},
                          {.name = "refuses_mismatched_shapes",
                           .inputs = {kSquare, kColumn},
                           .arguments = {.ints = {0}},
                           .expect = {kSquare},
                           .error = "shapes [2, 2] and [2, 1] must match on every axis but 0"},
                          {.name = "refuses_mixed_dtypes",
                           .inputs = {kSquare, kSquare.as(DType::Int32)},
                           .arguments = {.ints = {0}},
                           .error = "need one dtype"},
                          {.name = "refuses_several_axes",
                           .inputs = {kSquare, kSquare},
                           .arguments = {.bools = {true}},
                           .error = "needs arrays and then one axis"},
                          {.name = "needs_an_axis", .inputs = {kSquare}, .error = "(axis) is missing"},
                      });

const OpTable kFlatten("flatten", Form::General,
                       {
                           {.name = "reads_rows",
                            .inputs = {kSquare, kNothing, single(7)},
                            .arguments = {.ints = {'c'}},
                            .expect = {row({1, 2, 3, 4, 7})},
                            .dtypes = kNumberTypes},
                           {.name = "reads_columns",
                            .inputs = {kColumn, kSquare},
                            .arguments = {.ints = {'f'}},
                            .expect = {row({5, 6, 1, 3, 2, 4})}},
                           {.name = "refuses_an_unknown_order",
                            .inputs = {kSquare},
                            .arguments = {.ints = {0}},
                            .error = "the order must be 99 (c) or 102 (f)"},
                       });

TEST(CopyOps, CarryStrings) {
  using Strings = std::vector<std::string>;
  const NDArray words = strings({"a", "bb", "", "dddd"}, {2, 2});
  EXPECT_EQ(call("identity", {words.T()})[0].to_strings(), Strings({"a", "", "bb", "dddd"}));
  const NDArray joined = call("concat", {words, strings({"x", "y"}, {2, 1})}, {.ints = {1}})[0];
  EXPECT_EQ(joined.shape(), Dims({2, 3}));
  EXPECT_EQ(joined.to_strings(), Strings({"a", "bb", "x", "", "dddd", "y"}));
}

}  // namespace
}  // namespace nd4j::test
