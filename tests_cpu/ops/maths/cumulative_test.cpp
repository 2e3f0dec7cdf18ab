#include <cmath>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

const Values kX = matrix({{1, 2, 3}, {4, 1, 2}});
const Values kAxis = row({1}).as(DType::Int32);

Case refusal(std::vector<Values> inputs) {
  return {.name = "refuses_a_wrong_axis",
          .inputs = std::move(inputs),
          .arguments = {.ints = {0, 0, 2}},
          .error = "axis 2 is out of range"};
}

const OpTable kTables[] = {
    {"cumsum",
     Form::General,
     {{.name = "flattens_by_default",
       .inputs = {kX},
       .arguments = {.ints = {0, 0}},
       .expect = {matrix({{1, 3, 6}, {10, 11, 13}})},
       .dtypes = kNumberTypes},
      {.name = "runs_down_columns",
       .inputs = {kX},
       .arguments = {.ints = {0, 0, 0}},
       .expect = {matrix({{1, 2, 3}, {5, 3, 5}})}},
      {.name = "excludes_and_reverses",
       .inputs = {kX, kAxis},
       .arguments = {.ints = {1, 1}},
       .expect = {matrix({{5, 3, 0}, {3, 2, 0}})}},
      {.name = "joins_axes_that_are_apart",
       .inputs = {filled({2, 2, 2}, 1)},
       .arguments = {.ints = {0, 0, 0, 2}},
       .expect = {tensor({2, 2, 2}, {1, 2, 1, 2, 3, 4, 3, 4})}},
      {.name = "takes_a_scalar", .inputs = {single(3)}, .arguments = {.ints = {0, 0}}, .expect = {single(3)}},
      {.name = "keeps_an_empty_shape",
       .inputs = {filled({2, 0}, 0)},
       .arguments = {.ints = {0, 0, 0}},
       .expect = {filled({2, 0}, 0)}},
      refusal({kX})}},
    {"cumprod",
     Form::General,
     {{.name = "runs_along_rows",
       .inputs = {kX},
       .arguments = {.ints = {0, 0, -1}},
       .expect = {matrix({{1, 2, 6}, {4, 4, 8}})},
       .dtypes = kNumberTypes},
      {.name = "excludes",
       .inputs = {kX},
       .arguments = {.ints = {1, 0, 0}},
       .expect = {matrix({{1, 1, 1}, {1, 2, 3}})}},
      refusal({kX})}},
    {"cumsum_bp",
     Form::General,
     {{.name = "sums_backwards",
       .inputs = {kX, kAxis, kX},
       .arguments = {.ints = {0, 0}},
       .expect = {matrix({{6, 5, 3}, {7, 3, 2}}), kAxis}},
      refusal({kX, kX})}},
    {"cumprod_bp",
     Form::General,
     {{.name = "survives_zeros",
       .inputs = {row({2, 0, 3, 0}), single(1)},
       .arguments = {.ints = {0, 0}},
       .expect = {row({1, 8, 0, 0})}},
      refusal({kX, kX})}},
};

TEST(Cumulative, GradientsMatchDifferences) {
  const Values x = generated({3, 4}, [](int64_t i) { return i % 5 == 1 ? 0 : std::sin(Number(i + 1)); });
  for (const std::string op : {"cumsum", "cumprod"}) {
    for (const int64_t mode : {0, 1, 2, 3}) {
      check_gradient(op, {x}, {.ints = {mode / 2, mode % 2}});
      check_gradient(op, {x}, {.ints = {mode / 2, mode % 2, 0}});
      check_gradient(op, {kX}, {.ints = {mode / 2, mode % 2, 1}});
    }
  }
}

TEST(Cumulative, JoinsChunksAndTiles) {
  for (const Dims& shape : {Dims{2'200'000, 1}, Dims{2'200'000, 2}, Dims{3, 1100}}) {
    const NDArray totals = call("cumsum", {ones(shape)}, {.ints = {1, 0, 0}})[0];
    EXPECT_TRUE(all(totals == positions({shape[0], 1})).item<bool>()) << shape;
  }
}

}  // namespace
}  // namespace nd4j::test
