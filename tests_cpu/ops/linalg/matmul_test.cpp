#include <cmath>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

const Values kA = matrix({{1, 2}, {0, 1}});
const Values kB = matrix({{1, 2, 3}, {4, 5, 6}});
const Values kProduct = matrix({{9, 12, 15}, {4, 5, 6}});

const OpTable kMatmul(
    "matmul", Form::General,
    {
        {.name = "multiplies", .inputs = {kA, kB}, .expect = {kProduct}, .dtypes = kNumberTypes},
        {.name = "transposes_a",
         .inputs = {matrix({{1, 0}, {2, 1}}), kB},
         .arguments = {.ints = {1}},
         .expect = {kProduct}},
        {.name = "transposes_b",
         .inputs = {kA, matrix({{1, 4}, {2, 5}, {3, 6}})},
         .arguments = {.ints = {0, 1}},
         .expect = {kProduct}},
        {.name = "transposes_the_result",
         .inputs = {kA, kB},
         .arguments = {.ints = {0, 0, 1}},
         .expect = {matrix({{9, 4}, {12, 5}, {15, 6}})}},
        {.name = "works_in_place", .inputs = {kA, kA}, .expect = {matrix({{1, 4}, {0, 1}})}},
        {.name = "dots_vectors",
         .inputs = {row({1, 2}), row({3, 4})},
         .arguments = {.ints = {1, 1, 1}},
         .expect = {single(11)}},
        {.name = "takes_a_row", .inputs = {row({1, 2}), kB}, .expect = {row({9, 12, 15})}},
        {.name = "takes_a_column",
         .inputs = {kB, row({1, 2})},
         .arguments = {.ints = {1}},
         .expect = {row({9, 12, 15})}},
        {.name = "pairs_batches",
         .inputs = {tensor({2, 1, 2}, {1, 2, 3, 4}), tensor({2, 2, 1}, {1, 1, 2, 0})},
         .expect = {tensor({2, 1, 1}, {3, 6})}},
        {.name = "shares_b_among_batches",
         .inputs = {tensor({2, 1, 2}, kA.elements), kB},
         .expect = {tensor({2, 1, 3}, kProduct.elements)}},
        {.name = "sums_nothing_to_zero",
         .inputs = {filled({2, 0}, 0), filled({0, 3}, 0)},
         .expect = {filled({2, 3}, 0)}},
        {.name = "keeps_the_float", .inputs = {kA.as(DType::Int64), kB}, .expect = {kProduct}},
        {.name = "accumulates",
         .inputs = {kA, kB},
         .arguments = {.floats = {2, 3}},
         .expect = {matrix({{21, 27, 33}, {11, 13, 15}})},
         .dtypes = kNumberTypes,
         .initial = {filled({2, 3}, 1)}},
        {.name = "ignores_old_nan_without_beta",
         .inputs = {kA, kB},
         .expect = {kProduct},
         .initial = {filled({2, 3}, kNaN)}},
        {.name = "adds_c_times_beta",
         .inputs = {kA, kB, row({1, 2, 3})},
         .arguments = {.floats = {1, 2}},
         .expect = {matrix({{11, 16, 21}, {6, 9, 12}})}},
        {.name = "adds_c_by_default", .inputs = {kA, kB, single(1)}, .expect = {matrix({{10, 13, 16}, {5, 6, 7}})}},
        {.name = "refuses_mismatched_depths",
         .inputs = {kB, kA},
         .expect = {kProduct},
         .error = "a [2, 3] has 3 columns, but b [2, 2] has 2 rows"},
        {.name = "refuses_a_scalar", .inputs = {single(1), kA}, .error = "needs vectors or matrices"},
        {.name = "refuses_a_larger_c",
         .inputs = {kA, kB, filled({2, 2, 3}, 0)},
         .expect = {kProduct},
         .error = "c [2, 2, 3] does not broadcast"},
    });

const OpTable kMatmulGradient("matmul_bp", Form::General,
                              {
                                  {.name = "gives_both_gradients",
                                   .inputs = {kA, kB, matrix({{1, 0, 0}, {0, 0, 2}})},
                                   .expect = {matrix({{1, 4}, {6, 12}}), matrix({{1, 0, 0}, {2, 0, 2}})}},
                                  {.name = "takes_a_scalar_gradient",
                                   .inputs = {kA, kB, single(1)},
                                   .expect = {matrix({{6, 15}, {6, 15}}), matrix({{1, 1, 1}, {3, 3, 3}})}},
                                  {.name = "sums_an_empty_batch_to_zero",
                                   .inputs = {filled({0, 2, 2}, 0), kB, filled({0, 2, 3}, 0)},
                                   .expect = {filled({0, 2, 2}, 0), filled({2, 3}, 0)}},
                                  {.name = "refuses_a_misshapen_gradient",
                                   .inputs = {kA, kB, kA},
                                   .expect = {kA, kB},
                                   .error = "dOut has shape [2, 2], but the forward result has [2, 3]"},
                              });

TEST(MatmulOp, GradientsMatchDifferences) {
  const std::pair<Dims, Dims> shapes[] = {{{2, 3}, {3, 4}}, {{3}, {3}},          {{3}, {3, 2}},
                                          {{2, 3}, {3}},    {{2, 2, 3}, {3, 4}}, {{4, 3}, {2, 3, 2}},
                                          {{3}, {2, 3, 2}}, {{2, 4, 3}, {3}},    {{2, 1, 2, 3}, {3, 3, 1}}};
  const auto operand = [](Dims shape, bool transposed) {
    if (transposed && shape.size() > 1) std::swap(shape.back(), shape[shape.size() - 2]);
    return generated(shape, [&](int64_t i) { return std::cos(Number(i * i + shape[0])); });
  };
  for (const auto& [a, b] : shapes) {
    for (int flags = 0; flags < 8; ++flags) {
      SCOPED_TRACE(testing::Message() << a << " times " << b << ", transposes " << flags);
      check_gradient("matmul", {operand(a, (flags & 1) != 0), operand(b, (flags & 2) != 0)},
                     {.ints = {flags & 1, flags & 2, flags & 4}, .floats = {1.5}});
    }
  }
}

TEST(MatmulOp, TransposesTheSecondOfTwoRank4Operands) {
  const NDArray x = ones({32, 12, 128, 64});
  const NDArray product = call("matmul", {x, x}, {.ints = {0, 1}})[0];
  EXPECT_EQ(product.shape(), Dims({32, 12, 128, 128}));
  EXPECT_TRUE(all(product == 64).item<bool>());
}

TEST(MatmulOp, GivesColumnOrderIfAnOperandHasIt) {
  EXPECT_EQ(call("matmul", {make(kA), make(kB)})[0].order(), Order::C);
  EXPECT_EQ(call("matmul", {make(kA), make(kB, DType::Float32, Layout::F)})[0].order(), Order::F);
}

}  // namespace
}  // namespace nd4j::test
