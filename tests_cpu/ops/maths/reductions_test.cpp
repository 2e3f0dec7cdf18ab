#include <cmath>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

Values indices(const Values& values) { return values.as(DType::Int64); }

const Values kX = matrix({{3, -4}, {-6, 8}});
const Values kUneven = generated({2, 3, 4}, [](int64_t i) { return std::sin(Number(i * i + 1)) * 2; });

// The results for kX's rows and for all of it, and the gradient for its rows from {2, 4}.
std::pair<OpTable, OpTable> reduction(const std::string& op, const std::vector<Number>& rows, Number whole,
                                      const Values& gradient) {
  const Values g = row({2, 4});
  return {{op,
           Form::General,
           {{.name = "spans_all_axes_by_default", .inputs = {kX}, .expect = {single(whole)}},
            {.name = "follows_an_axis", .inputs = {kX}, .arguments = {.ints = {1}}, .expect = {row(rows)}},
            {.name = "keeps_axes_from_an_input",
             .inputs = {kX, indices(row({-1}))},
             .arguments = {.floats = {1}},
             .expect = {tensor({2, 1}, rows)}},
            {.name = "keeps_an_empty_shape",
             .inputs = {filled({0, 2}, 0)},
             .arguments = {.ints = {1}, .bools = {true}},
             .expect = {filled({0, 1}, 0)}},
            {.name = "refuses_a_wrong_axis",
             .inputs = {kX},
             .arguments = {.ints = {2}},
             .error = "axis 2 is out of range"}}},
          {op + "_bp",
           Form::General,
           {{.name = "follows_an_axis", .inputs = {kX, g}, .arguments = {.ints = {1}}, .expect = {gradient}},
            {.name = "takes_kept_axes_from_an_input",
             .inputs = {kX, tensor({2, 1}, g.elements), indices(single(1))},
             .arguments = {.bools = {true}},
             .expect = {gradient}},
            {.name = "keeps_an_empty_shape",
             .inputs = {filled({2, 0}, 0), g},
             .arguments = {.ints = {1}},
             .expect = {filled({2, 0}, 0)}},
            {.name = "refuses_a_wrong_gradient",
             .inputs = {kX, row({1, 2, 3})},
             .arguments = {.ints = {1}},
             .expect = {kX},
             .error = "dOut has shape [3], but the forward result has [2]"}}}};
}

const std::pair<OpTable, OpTable> kReductions[] = {
    reduction("reduce_sum", {-1, 2}, 1, matrix({{2, 2}, {4, 4}})),
    reduction("reduce_mean", {-0.5, 1}, 0.25, matrix({{1, 1}, {2, 2}})),
    reduction("reduce_prod", {-12, -48}, 576, matrix({{-8, 6}, {32, -24}})),
    reduction("reduce_max", {3, 8}, 8, matrix({{2, 0}, {0, 4}})),
    reduction("reduce_min", {-4, -6}, -6, matrix({{0, 2}, {4, 0}})),
    reduction("reduce_norm1", {7, 14}, 21, matrix({{2, -2}, {-4, 4}})),
    reduction("reduce_norm2", {5, 10}, std::sqrt(125.0L), matrix({{1.2, -1.6}, {-2.4, 3.2}})),
    reduction("reduce_norm_max", {4, 8}, 8, matrix({{0, -2}, {0, 4}})),
    reduction("reduce_sqnorm", {25, 100}, 125, matrix({{12, -16}, {-48, 64}})),
    reduction("reduce_variance", {12.25, 49}, 31.1875, matrix({{7, -7}, {-28, 28}})),
    reduction("reduce_stdev", {3.5, 7}, std::sqrt(31.1875L), matrix({{1, -1}, {-2, 2}})),
};

const OpTable kEdges[] = {
    {"reduce_sum",
     Form::General,
     {{.name = "keeps_integers", .inputs = {row({1, 2})}, .expect = {single(3)}, .dtypes = kIntegerTypes},
      {.name = "takes_a_scalar", .inputs = {single(2)}, .arguments = {.ints = {0}}, .expect = {single(2)}}}},
    {"reduce_variance",
     Form::General,
     {{.name = "corrects_the_bias",
       .inputs = {row({1, 3})},
       .arguments = {.bools = {false, true}},
       .expect = {single(2)}}}},
    {"reduce_max_bp",
     Form::General,
     {{.name = "gives_a_tie_to_the_first", .inputs = {row({1, 5, 5}), single(2)}, .expect = {row({0, 2, 0})}}}},
    {"reduce_prod_bp",
     Form::General,
     {{.name = "survives_zeros",
       .inputs = {matrix({{2, 0, 3}, {0, 0, 3}}), single(1)},
       .arguments = {.ints = {1}},
       .expect = {matrix({{0, 6, 0}, {0, 0, 0}})}}}},
    {"reduce_norm2_bp",
     Form::General,
     {{.name = "is_zero_at_zero", .inputs = {row({0, 0}), single(1)}, .expect = {row({0, 0})}}}},
};

TEST(ReductionGradients, MatchDifferences) {
  for (const std::string name :
       {"sum", "mean", "prod", "max", "min", "norm1", "norm2", "norm_max", "sqnorm", "variance", "stdev"}) {
    check_gradient("reduce_" + name, {kUneven});
    check_gradient("reduce_" + name, {kUneven}, {.ints = {0, 2}, .bools = {true, true}});
  }
  check_gradient("standardize", {kUneven}, {.ints = {0, 2}});
  for (const double limit : {0.3, 2.5, 100.0}) {
    check_gradient("clipbynorm", {kUneven}, {.ints = {2}, .floats = {limit}});
    check_gradient("clipbyavgnorm", {kUneven}, {.ints = {0, 1}, .floats = {limit}});
  }
}

Case wrong_axis(std::vector<Values> inputs) {
  return {.name = "refuses_a_wrong_axis",
          .inputs = std::move(inputs),
          .arguments = {.ints = {2}, .floats = {1}},
          .error = "axis 2 is out of range"};
}

const OpTable kOthers[] = {
    {"reduce_dot_bp",
     Form::General,
     {{.name = "swaps_the_operands",
       .inputs = {kX, matrix({{1, 2}, {3, 4}}), row({1, 2})},
       .arguments = {.ints = {0}},
       .expect = {matrix({{1, 4}, {3, 8}}), matrix({{3, -8}, {-6, 16}})}},
      wrong_axis({kX, kX, single(1)})}},
    {"reduce_logsumexp",
     Form::General,
     {{.name = "is_stable_in_each_row",
       .inputs = {matrix({{1024, 1024}, {-1024, -1024}, {-kInf, -kInf}, {kInf, 0}})},
       .arguments = {.ints = {1}},
       .expect = {row({1024 + std::log(2.0L), -1024 + std::log(2.0L), -kInf, kInf})}},
      {.name = "keeps_axes",
       .inputs = {matrix({{0, 0, 0}})},
       .arguments = {.floats = {1}},
       .expect = {matrix({{std::log(3.0L)}})}},
      {.name = "sums_nothing", .inputs = {filled({0}, 0)}, .expect = {single(-kInf)}},
      wrong_axis({kX})}},
    {"norm",
     Form::General,
     {{.name = "is_euclidean", .inputs = {kX}, .arguments = {.ints = {1}, .floats = {1}}, .expect = {row({5, 10})}},
      {.name = "sums_magnitudes", .inputs = {kX}, .arguments = {.floats = {2}}, .expect = {single(21)}},
      {.name = "finds_the_largest", .inputs = {kX}, .arguments = {.ints = {0}, .floats = {4}}, .expect = {row({6, 8})}},
      {.name = "refuses_a_wrong_mode", .inputs = {kX}, .arguments = {.floats = {5}}, .error = "mode 5 is unknown"}}},
    {"argamax",
     Form::General,
     {{.name = "ignores_signs",
       .inputs = {kX},
       .arguments = {.ints = {0}},
       .expect = {indices(row({1, 1}))},
       .dtypes = kFloatTypes + kSignedTypes},
      wrong_axis({kX})}},
    {"argamin",
     Form::General,
     {{.name = "ignores_signs",
       .inputs = {kX},
       .arguments = {.ints = {1}},
       .expect = {indices(row({0, 0}))},
       .dtypes = kFloatTypes + kSignedTypes},
      wrong_axis({kX})}},
    {"moments",
     Form::General,
     {{.name = "follows_an_axis",
       .inputs = {kX},
       .arguments = {.ints = {1}},
       .expect = {row({-0.5, 1}), row({12.25, 49})}},
      {.name = "keeps_axes",
       .inputs = {kX},
       .arguments = {.bools = {true}},
       .expect = {matrix({{0.25}}), matrix({{31.1875}})}},
      wrong_axis({kX})}},
    {"sufficient_statistics",
     Form::General,
     {{.name = "sums", .inputs = {kX, indices(row({1}))}, .expect = {single(2), row({-1, 2}), row({25, 100})}},
      {.name = "shifts",
       .inputs = {kX, indices(row({1}))},
       .arguments = {.floats = {1}},
       .expect = {single(2), row({-3, 0}), row({29, 98}), single(1)}},
      wrong_axis({kX, indices(row({2}))})}},
    {"normalize_moments",
     Form::General,
     {{.name = "undoes_the_shift",
       .inputs = {single(2), row({-3, 0}), row({29, 98})},
       .arguments = {.floats = {1}},
       .expect = {row({-0.5, 1}), row({12.25, 49})}},
      {.name = "refuses_two_shapes", .inputs = {single(2), row({1}), row({1, 2})}, .error = "need one shape"}}},
    {"zero_fraction",
     Form::General,
     {{.name = "counts",
       .inputs = {row({0, 1, 2, 3})},
       .expect = {single(0.25).as(DType::Float64)},
       .dtypes = kNumberTypes},
      {.name = "is_nan_for_nothing", .inputs = {filled({0}, 0)}, .expect = {single(kNaN).as(DType::Float64)}},
      {.name = "needs_an_input", .error = "input x is missing"}}},
    {"standardize",
     Form::General,
     {{.name = "zeroes_a_constant_row",
       .inputs = {matrix({{1, 5}, {2, 2}})},
       .arguments = {.ints = {1}},
       .expect = {matrix({{-1, 1}, {0, 0}})}},
      wrong_axis({kX})}},
    {"standardize_bp",
     Form::General,
     {{.name = "takes_axes_as_an_input",
       .inputs = {row({-2, -2, 2, 2}), indices(row({0})), row({4, 0, 0, 0})},
       .expect = {row({1, -1, 0, 0})}},
      wrong_axis({kX, kX})}},
    {"clipbynorm",
     Form::General,
     {{.name = "scales_long_rows",
       .inputs = {kX},
       .arguments = {.ints = {1}, .floats = {7.5}},
       .expect = {matrix({{3, -4}, {-4.5, 6}})}},
      {.name = "takes_inputs", .inputs = {kX, single(5), indices(row({1}))}, .expect = {matrix({{3, -4}, {-3, 4}})}},
      {.name = "keeps_zeros", .inputs = {row({0, 0})}, .arguments = {.floats = {0}}, .expect = {row({0, 0})}},
      wrong_axis({kX})}},
    {"clipbyavgnorm",
     Form::General,
     {{.name = "scales_long_rows",
       .inputs = {kX},
       .arguments = {.ints = {1}, .floats = {2.5}},
       .expect = {matrix({{3, -4}, {-3, 4}})}},
      wrong_axis({kX})}},
    {"clipbynorm_bp",
     Form::General,
     {{.name = "projects", .inputs = {row({4, 0}), row({1, 2})}, .arguments = {.floats = {2}}, .expect = {row({0, 1})}},
      wrong_axis({kX, kX})}},
    {"clipbyavgnorm_bp",
     Form::General,
     {{.name = "projects", .inputs = {row({4, 0}), row({1, 2}), single(1)}, .expect = {row({0, 1})}},
      wrong_axis({kX, kX})}},
    {"clip_by_global_norm",
     Form::General,
     {{.name = "scales_all_alike",
       .inputs = {row({3, 4}), single(12)},
       .arguments = {.floats = {6.5}},
       .expect = {row({1.5, 2}), single(6), single(13)}},
      {.name = "needs_a_limit", .inputs = {kX}, .error = "(clipNorm) is missing"}}},
};

}  // namespace
}  // namespace nd4j::test
