#include "harness/tables.h"

namespace nd4j::test {
namespace {

const Values kWide = matrix({{1, 2, 3}, {4, 5, 6}});

const OpTable kTensordot("tensormmul", Form::General,
                         {{.name = "sums_over_one_pair",
                           .inputs = {kWide, matrix({{1, 0, 2}})},
                           .arguments = {.ints = {1, 1, 1, -1}},
                           .expect = {matrix({{7}, {16}})}},
                          {.name = "pairs_axes_in_order",
                           .inputs = {kWide, matrix({{1, 0}, {0, 1}, {2, 0}})},
                           .arguments = {.ints = {2, 0, 1, 2, 1, 0}},
                           .expect = {single(12)}},
                          {.name = "refuses_unequal_extents",
                           .inputs = {kWide, kWide},
                           .arguments = {.ints = {1, 0, 1, 1}},
                           .error = "do not match"}});

const OpTable kTables[] = {
    {"tensormmul_bp",
     Form::General,
     {{.name = "gives_both",
       .inputs = {kWide, row({1, 0, 2}), row({1, 2})},
       .arguments = {.ints = {1, 1, 1, 0}},
       .expect = {matrix({{1, 0, 2}, {2, 0, 4}}), row({9, 12, 15})}},
      {.name = "refuses_a_wrong_gradient",
       .inputs = {kWide, row({1, 0, 2}), row({1, 2, 3})},
       .arguments = {.ints = {1, 1, 1, 0}},
       .error = "dOut has shape [3]"}}},
    {"batched_gemm",
     Form::General,
     {{.name = "scales_each_pair",
       .inputs = {row({1, 2}), single(1), kWide, kWide, matrix({{1, 0, 2}}), matrix({{0, 1, 0}})},
       .arguments = {.ints = {0, 112, 2, 1, 3, 2, 1, 2, 2}},
       .expect = {matrix({{8}, {17}}), matrix({{5}, {11}})},
       .initial = {filled({2, 1}, 1), filled({2, 1}, 1)}},
      {.name = "needs_no_scales",
       .inputs = {kWide, matrix({{1}, {1}})},
       .arguments = {.ints = {1, 0, 3, 1, 2, 3, 1, 2, 1}},
       .expect = {matrix({{5}, {7}, {9}})}},
      {.name = "refuses_a_wrong_count",
       .inputs = {kWide, kWide},
       .arguments = {.ints = {1, 0, 1, 1, 1, 1, 1, 1, 3}},
       .error = "a batch of 3"}}},
    {"cross",
     Form::General,
     {{.name = "crosses_rows",
       .inputs = {kWide, matrix({{4, 5, 6}, {1, 0, 0}})},
       .expect = {matrix({{-3, 6, -3}, {0, 6, -5}})},
       .dtypes = kFloatTypes + kSignedTypes},
      {.name = "needs_three", .inputs = {row({1, 2}), row({1, 2})}, .error = "a last extent of 3"}}},
};

TEST(TensorProduct, GradientsMatchDifferences) {
  const auto element = [](int64_t i) { return i * i % 7 - 3; };
  check_gradient("tensormmul", {generated({2, 3, 4}, element), generated({4, 5, 3}, element)},
                 {.ints = {2, 2, 1, 2, 0, 2}});
}

}  // namespace
}  // namespace nd4j::test
