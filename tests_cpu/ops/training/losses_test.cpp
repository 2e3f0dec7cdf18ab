// Each weighted loss is written out as a plain formula, whose central differences give the expected gradients.

#include <cmath>
#include <numbers>
#include <numeric>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

using Numbers = std::vector<Number>;
// The terms of one row of three predictions and labels: three, or one.
using Formula = std::function<Numbers(const Number* x, const Number* y)>;

const Values kPredictions = matrix({{0.25, 0.875, 0.5}, {0.75, 0.125, 0.375}});
const Values kLabels = matrix({{0.5, 0.125, 1}, {0.25, 2, 0.625}});
constexpr Tolerance kNear{16, 1};

Formula elementwise(Number (*term)(Number, Number)) {
  return [=](const Number* x, const Number* y) -> Numbers {
    return {term(x[0], y[0]), term(x[1], y[1]), term(x[2], y[2])};
  };
}

Number total(const Numbers& numbers) { return std::accumulate(numbers.begin(), numbers.end(), Number{0}); }

// The inputs are predictions, weights and labels. There is one weight, or one for each row, or one for each term.
Numbers reference(const Formula& formula, const std::vector<Values>& inputs, int64_t mode) {
  Numbers terms = formula(inputs[0].elements.data(), inputs[2].elements.data());
  for (const Number term : formula(&inputs[0].elements[3], &inputs[2].elements[3])) terms.push_back(term);
  Number divisor = mode == 1 ? 1 : 0;
  for (size_t i = 0; i < terms.size(); ++i) {
    const Number weight = inputs[1].elements[i * inputs[1].elements.size() / terms.size()];
    terms[i] *= weight;
    if (mode == 2) divisor += weight;
    if (mode == 3 && std::abs(weight) > 1e-3) divisor += 1;
  }
  if (mode == 0) return terms;
  return {divisor == 0 ? 0 : total(terms) / divisor};
}

std::vector<Values> differences(std::vector<Values> inputs,
                                const std::function<Number(const std::vector<Values>&)>& f) {
  constexpr Number kStep = 1e-6L;
  std::vector<Values> gradients = inputs;
  for (size_t input = 0; input < inputs.size(); ++input) {
    for (size_t i = 0; i < inputs[input].elements.size(); ++i) {
      Number& element = inputs[input].elements[i];
      const Number middle = element;
      element = middle + kStep;
      const Number above = f(inputs);
      element = middle - kStep;
      gradients[input].elements[i] = (above - f(inputs)) / (2 * kStep);
      element = middle;
    }
  }
  return gradients;
}

// Differences are good to about 1e-10, which is many units of float64.
void add_gradient_rows(std::vector<Case>& rows, Case gradient) {
  gradient.dtypes = {DType::Float16, DType::Float32};
  gradient.tolerance = kNear;
  rows.push_back(gradient);
  gradient.name += "_in_float64";
  gradient.dtypes = {DType::Float64};
  gradient.tolerance = {1e7, 1};
  rows.push_back(gradient);
}

struct LossTables {
  LossTables(const std::string& op, const OpArguments& others, const Formula& formula,
             const std::vector<Case>& more = {}) {
    const auto columns = std::ssize(formula(kPredictions.elements.data(), kLabels.elements.data()));
    const Values weights[] = {single(2), tensor({2, 1}, {0.5, 2}),
                              generated({2, columns}, [](int64_t i) { return i % 4; })};
    std::vector<Case> forward = more;
    std::vector<Case> backward;
    Case base{.arguments = others, .tolerance = kNear};
    for (int64_t mode = 0; mode < 4; ++mode) {
      for (int form = 0; form < 3; ++form) {
        base.name = "reduction_" + std::to_string(mode) + "_weights_" + std::to_string(form);
        base.inputs = {kPredictions, weights[form], kLabels};
        base.arguments.ints[0] = mode;
        base.expect = {tensor(mode == 0 ? Dims{2, columns} : Dims{}, reference(formula, base.inputs, mode))};
        forward.push_back(base);
        base.expect =
            differences(base.inputs, [&](const auto& moved) { return total(reference(formula, moved, mode)); });
        add_gradient_rows(backward, base);
      }
    }
    base.name = "takes_no_examples";
    base.inputs = {filled({0, 3}, 0), single(2), filled({0, 3}, 0)};
    base.expect = {single(0)};
    forward.push_back(base);
    base.expect = {base.inputs[0], single(0), base.inputs[0]};
    backward.push_back(base);
    for (std::vector<Case>* rows : {&forward, &backward}) {
      const auto refuses = [&](const char* name, const Values& given_weights, const Values& labels, const char* error) {
        rows->push_back(
            {.name = name, .inputs = {kPredictions, given_weights, labels}, .arguments = others, .error = error});
      };
      refuses("rejects_other_labels", single(1), row({1, 2, 3}), "must have the shape of the predictions");
      refuses("rejects_other_weights", filled({3, 3}, 1), kLabels, "must be one number, or have the rank");
      refuses("rejects_unknown_reduction", single(1), kLabels, "the reduction must be 0, 1, 2 or 3, but is 4");
      rows->back().arguments.ints[0] = 4;
    }
    [[maybe_unused]] const OpTable tables[] = {{op, Form::General, forward}, {op + "_grad", Form::General, backward}};
  }
};

Number log_sum_exp(const Number* x) { return std::log(std::exp(x[0]) + std::exp(x[1]) + std::exp(x[2])); }
Number cross_entropy(const Number* x, const Number* y) {
  return (y[0] + y[1] + y[2]) * log_sum_exp(x) - x[0] * y[0] - x[1] * y[1] - x[2] * y[2];
}

const LossTables kLosses[] = {
    {"absolute_difference_loss",
     {.ints = {0}},
     elementwise([](Number x, Number y) { return std::abs(x - y); }),
     {{.name = "gives_0_when_nothing_has_weight",
       .inputs = {row({1, 2}), row({0, 0}), row({3, 5})},
       .arguments = {.ints = {2}},
       .expect = {single(0)}}}},
    {"mean_sqerr_loss", {.ints = {0}}, elementwise([](Number x, Number y) { return (x - y) * (x - y); })},
    {"huber_loss", {.ints = {0}, .floats = {0.625}}, elementwise([](Number x, Number y) {
       return std::abs(x - y) < 0.625 ? (x - y) * (x - y) / 2 : 0.625 * (std::abs(x - y) - 0.3125);
     })},
    {"hinge_loss",
     {.ints = {0}},
     elementwise([](Number x, Number y) { return std::max<Number>(0, 1 - (2 * y - 1) * x); }),
     {{.name = "is_0_past_the_margin",
       .inputs = {row({2, -3, 2}), single(1), row({1, 0, 0})},
       .arguments = {.ints = {0}},
       .expect = {row({0, 0, 3})}}}},
    {"log_loss", {.ints = {0}, .floats = {0.125}}, elementwise([](Number x, Number y) {
       return -y * std::log(x + 0.125) - (1 - y) * std::log(1.125 - x);
     })},
    {"log_poisson_loss",
     {.ints = {0, 1}},
     elementwise([](Number x, Number y) {
       return std::exp(x) - x * y + y * std::log(y) - y + std::log(2 * std::numbers::pi_v<Number> * y) / 2;
     }),
     {{.name = "leaves_out_the_factorial_by_default",
       .inputs = {row({0, 1}), single(1), row({3, 2})},
       .arguments = {.ints = {0}},
       .expect = {row({1, std::exp(1.0L) - 2})}},
      {.name = "takes_a_count_of_0",
       .inputs = {row({0}), single(1), row({0})},
       .arguments = {.ints = {0, 1}},
       .expect = {row({1})}}}},
    {"sigm_cross_entropy_loss",
     {.ints = {0}, .floats = {0.25}},
     elementwise([](Number x, Number y) { return std::log1p(std::exp(x)) - x * (y * 0.75 + 0.125); }),
     {{.name = "is_stable",
       .inputs = {row({1024, 1024, -1024}), single(1), row({1, 0, 1})},
       .arguments = {.ints = {0}, .floats = {0}},
       .expect = {row({0, 1024, 1024})}}}},
    {"cosine_distance_loss",
     {.ints = {0, -1}},
     [](const Number* x, const Number* y) -> Numbers { return {1 - x[0] * y[0] - x[1] * y[1] - x[2] * y[2]}; }},
    {"mean_pairwssqerr_loss",
     {.ints = {0}},
     [](const Number* x, const Number* y) -> Numbers {
       Number sum = 0;
       for (int i = 0; i < 9; ++i) sum += std::pow((x[i / 3] - x[i % 3]) - (y[i / 3] - y[i % 3]), 2);
       return {sum / 3};
     },
     {{.name = "finds_no_pairs_in_a_vector",
       .inputs = {row({1, 2}), single(1), row({4, 8})},
       .arguments = {.ints = {1}},
       .expect = {single(0)}}}},
    {"softmax_cross_entropy_loss",
     {.ints = {0}, .floats = {0.375}},
     [](const Number* x, const Number* y) -> Numbers {
       const Number smooth[] = {y[0] * 0.625 + 0.125, y[1] * 0.625 + 0.125, y[2] * 0.625 + 0.125};
       return {cross_entropy(x, smooth)};
     },
     {{.name = "is_stable_and_takes_a_vector_of_weights",
       .inputs = {matrix({{1024, 0}, {-kInf, 8}}), row({2, 3}), matrix({{0, 1}, {0, 1}})},
       .arguments = {.ints = {1}, .floats = {0}},
       .expect = {single(2048)}},
      {.name = "drops_the_class_axis_past_rank_2",
       .inputs = {tensor({1, 2, 2}, {1024, 0, 0, 512}), matrix({{1, 2}}), tensor({1, 2, 2}, {0, 1, 1, 0})},
       .arguments = {.ints = {0}, .floats = {0}},
       .expect = {matrix({{1024, 1024}})}}}},
};

Numbers row_entropies(const std::vector<Values>& in) {
  return {cross_entropy(in[0].elements.data(), in[1].elements.data()),
          cross_entropy(&in[0].elements[3], &in[1].elements[3])};
}

std::vector<Case> gradient_rows(const std::vector<Values>& inputs, const Values& labels, size_t outputs,
                                const Case& error) {
  Case gradient{.name = "matches_differences", .inputs = inputs};
  gradient.expect = differences({kPredictions, labels}, [](const auto& moved) { return total(row_entropies(moved)); });
  gradient.expect.resize(outputs);
  std::vector<Case> rows{error};
  add_gradient_rows(rows, gradient);
  return rows;
}

const Values kClasses = row({2, 0}).as(DType::Int32);
const Values kOneHot = matrix({{0, 0, 1}, {1, 0, 0}});
const Case kOtherLabels{
    .name = "rejects_other_labels", .inputs = {kPredictions, row({1})}, .error = "must have the shape"};
const Case kUnknownClass{.name = "rejects_an_unknown_class",
                         .inputs = {row({3, 0}).as(DType::Int64), kPredictions},
                         .error = "index 3 is out of range"};

const OpTable kTables[] = {
    {"softmax_cross_entropy_loss_with_logits",
     Form::General,
     {{.name = "spans_the_last_axis",
       .inputs = {kPredictions, kLabels},
       .expect = {row(row_entropies({kPredictions, kLabels}))}},
      {.name = "spans_another_axis",
       .inputs = {matrix({{1024, 0}, {0, 512}}), matrix({{0, 1}, {1, 0}})},
       .arguments = {.ints = {0}},
       .expect = {row({1024, 512})}},
      kOtherLabels}},
    {"softmax_cross_entropy_loss_with_logits_grad", Form::General,
     gradient_rows({kPredictions, kLabels}, kLabels, 2, kOtherLabels)},
    {"sparse_softmax_cross_entropy_loss_with_logits",
     Form::General,
     {{.name = "picks_classes",
       .inputs = {kClasses, kPredictions},
       .expect = {row(row_entropies({kPredictions, kOneHot}))}},
      {.name = "takes_one_row", .inputs = {single(1).as(DType::Int32), row({1024, 0})}, .expect = {single(1024)}},
      kUnknownClass}},
    {"sparse_softmax_cross_entropy_loss_with_logits_grad", Form::General,
     gradient_rows({kClasses, kPredictions}, kOneHot, 1, kUnknownClass)},
    {"weighted_cross_entropy_with_logits",
     Form::General,
     {{.name = "weights_the_positive_part",
       .inputs = {row({1, 0.5, 0, 1}), row({0, 1, 1024, -512}), row({2, 3, 5, 4})},
       .expect = {row(
           {2 * std::log(2.0L), 0.5 * std::log1p(std::exp(1.0L)) + 1.5 * std::log1p(std::exp(-1.0L)), 1024, 2048})}},
      {.name = "rejects_other_weights", .inputs = {row({1, 0}), row({1, 0}), row({1, 2, 3})}, .error = "broadcast"}}},
    {"l2_loss",
     Form::General,
     {{.name = "halves_the_squares", .inputs = {matrix({{1, -2}, {3, 4}})}, .expect = {single(15)}},
      {.name = "needs_an_input", .error = "input x is missing"}}},
    {"apply_sgd",
     Form::General,
     {{.name = "takes_a_step",
       .inputs = {row({1, 2}), row({4, -2})},
       .arguments = {.floats = {0.5}},
       .expect = {row({-1, 3})}},
      {.name = "reads_the_rate_from_an_input",
       .inputs = {row({1, 2}), row({4, -2}), single(2)},
       .expect = {row({-7, 6})}},
      {.name = "needs_a_rate", .inputs = {row({1}), row({1})}, .error = "(rate) is missing"}}},
};

// Large logits take another path than the tables' small ones.
TEST(SoftmaxCrossEntropy, ManyRowsAgreeWithFew) {
  const NDArray logits = sin(cast(positions({300, 300}), DType::Float64)) * 500;
  const NDArray classes = positions({300}) * 7 % 300;
  const NDArray one_hot = cast(positions({300}) == classes.expand_dims(1), DType::Float64);
  const NDArray few =
      call("softmax_cross_entropy_loss_with_logits", {logits.slice(0, 0, 9), one_hot.slice(0, 0, 9)})[0];
  EXPECT_TRUE(allclose(call("softmax_cross_entropy_loss_with_logits", {logits, one_hot})[0].slice(0, 0, 9), few));
  EXPECT_TRUE(
      allclose(call("sparse_softmax_cross_entropy_loss_with_logits", {classes, logits})[0].slice(0, 0, 9), few));
}

}  // namespace
}  // namespace nd4j::test
