#include "harness/tables.h"

namespace nd4j::test {
namespace {

const Values kWide = matrix({{1, 2, 3}, {4, 5, 6}});
const Case kNoMatrix{.name = "needs_matrices", .inputs = {single(1)}, .error = "does not hold matrices"};

const OpTable kTables[] = {
    {"eye",
     Form::General,
     {{.name = "is_square_by_default",
       .arguments = {.ints = {-102, 2}},
       .expect = {matrix({{1, 0}, {0, 1}}).as(DType::Float32)}},
      {.name = "takes_inputs",
       .inputs = {single(1), single(2), row({2})},
       .arguments = {.floats = {9}},
       .expect = {tensor({2, 1, 2}, {1, 0, 1, 0})},
       .dtypes = {DType::Int32}},
      {.name = "needs_rows", .error = "needs the number of rows"}}},
    {"tri",
     Form::General,
     {{.name = "moves_the_diagonal",
       .arguments = {.ints = {2, 3, 1}, .dtypes = {DType::Int32}},
       .expect = {matrix({{1, 1, 0}, {1, 1, 1}}).as(DType::Int32)}},
      {.name = "takes_a_far_diagonal",
       .arguments = {.ints = {2, 2, INT64_MIN}},
       .expect = {filled({2, 2}, 0).as(DType::Float32)}},
      {.name = "needs_rows", .error = "(rows) is missing"}}},
    {"triu",
     Form::General,
     {{.name = "moves_the_diagonal",
       .inputs = {kWide},
       .arguments = {.ints = {1}},
       .expect = {matrix({{0, 2, 3}, {0, 0, 6}})},
       .dtypes = kNumberTypes},
      {.name = "repeats_a_vector", .inputs = {row({kNaN, 2})}, .expect = {matrix({{kNaN, 2}, {0, 2}})}},
      {.name = "takes_a_far_diagonal", .inputs = {kWide}, .arguments = {.ints = {9}}, .expect = {filled({2, 3}, 0)}},
      kNoMatrix}},
    {"triu_bp",
     Form::General,
     {{.name = "masks", .inputs = {kWide, single(2)}, .expect = {matrix({{2, 2, 2}, {0, 2, 2}})}},
      {.name = "refuses_a_wrong_gradient", .inputs = {kWide, row({1, 2})}, .error = "dOut has shape [2]"}}},
    {"matrix_band_part",
     Form::General,
     {{.name = "keeps_a_band",
       .inputs = {tensor({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8})},
       .arguments = {.ints = {-1, 0}},
       .expect = {tensor({2, 2, 2}, {1, 0, 3, 4, 5, 0, 7, 8})},
       .dtypes = kNumberTypes},
      {.name = "takes_inputs", .inputs = {kWide, single(0), single(1)}, .expect = {matrix({{1, 2, 0}, {0, 5, 6}})}},
      kNoMatrix}},
    {"matrix_diag",
     Form::General,
     {{.name = "makes_a_batch",
       .inputs = {matrix({{1, 2}, {3, 4}})},
       .expect = {tensor({2, 2, 2}, {1, 0, 0, 2, 3, 0, 0, 4})}},
      {.name = "needs_an_axis", .inputs = {single(1)}, .error = "has no last axis"}}},
    {"matrix_diag_part",
     Form::General,
     {{.name = "reads", .inputs = {kWide}, .expect = {row({1, 5})}},
      {.name = "takes_nothing", .inputs = {filled({2, 0, 3}, 0)}, .expect = {filled({2, 0}, 0)}},
      kNoMatrix}},
    {"matrix_set_diag",
     Form::General,
     {{.name = "replaces", .inputs = {kWide, row({8, 9})}, .expect = {matrix({{8, 2, 3}, {4, 9, 6}})}},
      {.name = "refuses_a_wrong_length", .inputs = {kWide, row({1, 2, 3})}, .error = "needs shape [2]"}}},
    {"trace",
     Form::General,
     {{.name = "sums", .inputs = {kWide}, .expect = {single(6)}, .dtypes = kNumberTypes}, kNoMatrix}},
};

TEST(Triu, GradientsMatchDifferences) {
  check_gradient("triu", {kWide}, {.ints = {1}});
  check_gradient("triu", {row({1, 2, 3})}, {.ints = {-1}});
}

}  // namespace
}  // namespace nd4j::test
