#include <algorithm>
#include <cmath>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

struct Activation {
  std::string op;
  std::function<Number(Number)> function;
  OpArguments arguments;
};

Number elu(Number x, Number alpha) { return x < 0 ? alpha * std::expm1(x) : x; }

Number rational_tanh(Number x) {
  const Number v = std::abs(x) * 2 / 3;
  return std::copysign(1.7159L * (1 - 1 / (1 + v + v * v + 1.41645L * std::pow(v, 4))), x);
}

const Activation kActivations[] = {
    {"relu", [](Number x) { return std::max(x, 0.0L); }},
    {"relu", [](Number x) { return std::max(x, 0.5L); }, {.floats = {0.5}}},
    {"relu6", [](Number x) { return std::clamp(x, 0.0L, 6.0L); }},
    {"relu6", [](Number x) { return std::clamp(x, 0.5L, 6.0L); }, {.floats = {0.5}}},
    {"thresholdedrelu", [](Number x) { return x > 0 ? x : 0; }},
    {"thresholdedrelu", [](Number x) { return x > 0.5 ? x : 0; }, {.floats = {0.5}}},
    {"lrelu", [](Number x) { return x < 0 ? 0.01L * x : x; }},
    {"lrelu", [](Number x) { return x < 0 ? 3 * x : x; }, {.floats = {3}}},
    {"elu", [](Number x) { return elu(x, 1); }},
    {"elu", [](Number x) { return elu(x, 2); }, {.floats = {2}}},
    {"selu", [](Number x) { return 1.0507009873554804934L * elu(x, 1.6732632423543772848L); }},
    {"sigmoid", [](Number x) { return 1 / (1 + std::exp(-x)); }},
    {"hardsigmoid", [](Number x) { return std::clamp(x / 5 + 0.5L, 0.0L, 1.0L); }},
    {"hardtanh", [](Number x) { return std::clamp(x, -1.0L, 1.0L); }},
    {"rationaltanh", rational_tanh},
    {"rectifiedtanh", [](Number x) { return std::max(std::tanh(x), 0.0L); }},
    {"tanh", tanhl},
    {"softplus", [](Number x) { return std::log1p(std::exp(x)); }},
    {"softsign", [](Number x) { return x / (1 + std::abs(x)); }},
    {"cube", [](Number x) { return x * x * x; }},
};

// Exact in every float dtype, and clear of every kink.
const Values kPoints = row({-3, -1.25, -0.375, 0.25, 0.75, 2, 7});

std::vector<OpTable> activation_tables() {
  std::vector<OpTable> tables;
  for (const auto& [op, function, arguments] : kActivations) {
    const auto at_points = [&](const std::function<Number(Number)>& of) {
      return generated(kPoints.shape, [&](int64_t i) { return of(kPoints.elements[i]); });
    };
    const auto slope = [&](Number x) { return (function(x + 0x1p-20L) - function(x - 0x1p-20L)) * 0x1p19L; };
    const Values dx = at_points([&](Number x) { return slope(x) * (x + 1); });
    const Values g = at_points([](Number x) { return x + 1; });
    const std::string variant = arguments.floats.empty() ? "by_default_" : "with_a_parameter_";
    tables.push_back(
        {op,
         Form::Elementwise,
         {{.name = variant + "follows_its_formula",
           .inputs = {kPoints},
           .arguments = arguments,
           .expect = {at_points(function)}},
          {.name = variant + "keeps_nan", .inputs = {single(kNaN)}, .arguments = arguments, .expect = {single(kNaN)}},
          {.name = variant + "refuses_two_inputs", .inputs = {kPoints, kPoints}, .error = "takes at most 1 inputs"}}});
    tables.push_back({op + "_bp",
                      Form::Elementwise,
                      {{.name = variant + "scales_by_the_slope",
                        .inputs = {kPoints, g},
                        .arguments = arguments,
                        .expect = {dx},
                        .dtypes = {DType::BFloat16, DType::Float32}},
                       {.name = variant + "refuses_a_misshapen_gradient",
                        .inputs = {kPoints, row({1, 2})},
                        .expect = {dx},
                        .error = "dOut has shape [2], but the forward result has [7]"}}});
  }
  return tables;
}
const std::vector<OpTable> kActivationTables = activation_tables();

TEST(ActivationOps, GradientsMatchDifferences) {
  for (const Activation& activation : kActivations) check_gradient(activation.op, {kPoints}, activation.arguments);
  const Values x = generated({2, 3, 2}, [](int64_t i) { return std::cos(Number(i * i)); });
  check_gradient("identity", {x});
  check_gradient("crelu", {x});
  check_gradient("prelu", {x, filled({3, 2}, 0.3)});
  check_gradient("prelu", {x, row({0.1, 0.2, 0.3})}, {.ints = {2}});
  for (const char* op : {"softmax", "log_softmax"}) {
    check_gradient(op, {x});
    check_gradient(op, {x}, {.ints = {1}});
    check_gradient(op, {single(2)});
  }
}

const Values kSigned = matrix({{-2, 4}, {6, -8}});
const Values kImages = tensor({1, 2, 2}, {-2, -4, -6, 8});

const OpTable kEdges[] = {
    {"tanh",
     Form::Elementwise,
     {{.name = "saturates", .inputs = {row({-200, 0.5, 200, 20000})}, .expect = {row({-1, std::tanh(0.5L), 1, 1})}},
      {.name = "refuses_integers",
       .inputs = {row({1})},
       .error = "input x must be a float",
       .dtypes = {DType::Int32}}}},
    {"relu",
     Form::Elementwise,
     {{.name = "takes_integers", .inputs = {row({-2, 3})}, .expect = {row({0, 3})}, .dtypes = kSignedTypes}}},
    {"relu_bp",
     Form::Elementwise,
     {{.name = "blocks_at_zero_and_below", .inputs = {row({0, -1, 1}), row({1, kInf, 3})}, .expect = {row({0, 0, 3})}},
      {.name = "takes_a_scalar_gradient", .inputs = {row({-1, 1}), single(3)}, .expect = {row({0, 3})}}}},
    {"crelu",
     Form::General,
     {{.name = "joins_both_signs", .inputs = {kSigned}, .expect = {matrix({{0, 4, 2, 0}, {6, 0, 0, 8}})}},
      {.name = "refuses_a_scalar", .inputs = {single(1)}, .error = "needs at least one axis"}}},
    {"crelu_bp",
     Form::General,
     {{.name = "picks_the_active_half",
       .inputs = {kSigned, matrix({{1, 2, 3, 4}, {5, 6, 7, 8}})},
       .expect = {matrix({{-3, 2}, {5, -8}})}},
      {.name = "refuses_an_undoubled_gradient",
       .inputs = {kSigned, kSigned},
       .error = "the forward result has [2, 4]"}}},
    {"prelu",
     Form::General,
     {{.name = "has_a_slope_for_each_feature",
       .inputs = {kSigned, row({0.5, 2})},
       .expect = {matrix({{-1, 4}, {6, -16}})}},
      {.name = "shares_an_axis",
       .inputs = {kImages, row({0.5, 2})},
       .arguments = {.ints = {2}},
       .expect = {tensor({1, 2, 2}, {-1, -2, -12, 8})}},
      {.name = "counts_axes_back_from_zero",
       .inputs = {kImages, row({0.5, 2})},
       .arguments = {.ints = {-1}},
       .expect = {tensor({1, 2, 2}, {-1, -8, -3, 8})}},
      {.name = "refuses_a_wrong_alpha",
       .inputs = {kSigned, row({1, 2, 3})},
       .error = "alpha must have shape [2], but has [3]"},
      {.name = "refuses_a_wrong_axis",
       .inputs = {kSigned, row({1})},
       .arguments = {.ints = {2}},
       .error = "shared axis 2 is out of range"}}},
    {"prelu_bp",
     Form::General,
     {{.name = "sums_over_the_batch",
       .inputs = {matrix({{-2, 4}, {-6, -8}}), row({0.5, 2}), matrix({{1, 2}, {3, 4}})},
       .expect = {matrix({{0.5, 2}, {1.5, 8}}), row({-20, -32})}},
      {.name = "refuses_a_vector", .inputs = {row({1}), row({1}), row({1})}, .error = "needs a batch axis"}}},
};

const Number kTotal = 1 + std::exp(1.0L) + std::exp(2.0L);
const Values kLogits = matrix({{1000, 1001, 1002}, {1, 2, 3}});
const Values kQuarters = matrix({{5, 5}, {5, 5}, {5, 5}, {5, 5}});
const Values kFirstRow = matrix({{4, 8}, {0, 0}, {0, 0}, {0, 0}});

Case refuses_axis(std::vector<Values> inputs) {
  return {.name = "refuses_a_wrong_axis",
          .inputs = std::move(inputs),
          .arguments = {.ints = {2}},
          .expect = {kQuarters},
          .error = "axis 2 is out of range"};
}

const OpTable kSoftmax[] = {
    {"softmax",
     Form::General,
     {{.name = "is_stable_in_each_row",
       .inputs = {kLogits},
       .expect = {generated({2, 3}, [](int64_t i) { return std::exp(Number(i % 3)) / kTotal; })},
       .dtypes = kWideFloatTypes},
      {.name = "follows_the_axis", .inputs = {kQuarters}, .arguments = {.ints = {0}}, .expect = {filled({4, 2}, 0.25)}},
      {.name = "takes_a_scalar", .inputs = {single(3)}, .expect = {single(1)}},
      refuses_axis({kQuarters})}},
    {"log_softmax",
     Form::General,
     {{.name = "is_stable_in_each_row",
       .inputs = {kLogits},
       .expect = {generated({2, 3}, [](int64_t i) { return i % 3 - std::log(kTotal); })},
       .dtypes = kWideFloatTypes},
      {.name = "follows_the_axis",
       .inputs = {kQuarters},
       .arguments = {.ints = {-2}},
       .expect = {filled({4, 2}, -std::log(4.0L))}},
      refuses_axis({kQuarters})}},
    {"softmax_bp",
     Form::General,
     {{.name = "follows_the_axis",
       .inputs = {kQuarters, kFirstRow},
       .arguments = {.ints = {0}},
       .expect = {matrix({{0.75, 1.5}, {-0.25, -0.5}, {-0.25, -0.5}, {-0.25, -0.5}})}},
      refuses_axis({kQuarters, kFirstRow})}},
    {"log_softmax_bp",
     Form::General,
     {{.name = "follows_the_axis",
       .inputs = {kQuarters, kFirstRow},
       .arguments = {.ints = {0}},
       .expect = {matrix({{3, 6}, {-1, -2}, {-1, -2}, {-1, -2}})}},
      refuses_axis({kQuarters, kFirstRow})}},
};

}  // namespace
}  // namespace nd4j::test
