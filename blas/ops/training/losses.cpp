// Losses for regression and margins.

#include <cmath>
#include <numbers>

#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/training/topic.h"
#include "ops/training/weighted_loss.h"

namespace nd4j::ops {
namespace {

// For terms that depend only on predictions - labels.
Exprs of_difference(const Expr& terms, const Expr& slope) { return {terms, slope, -slope}; }

Exprs absolute_difference(const LossCall& call) {
  const Expr error = call.predictions - call.labels;
  if (!call.wants_slopes) return {abs(error)};
  return of_difference(abs(error), sign(error));
}

Exprs squared_error(const LossCall& call) {
  const Expr error = call.predictions - call.labels;
  if (!call.wants_slopes) return {square(error)};
  return of_difference(square(error), error * 2);
}

Exprs huber(const LossCall& call) {
  const double delta = call.op.floats[0];
  const Expr error = call.predictions - call.labels;
  const Expr distance = abs(error);
  const Expr near = minimum(distance, delta);
  const Expr terms = near * (distance + near * -0.5);
  if (!call.wants_slopes) return {terms};
  return of_difference(terms, clip(error, -delta, delta));
}

Exprs hinge(const LossCall& call) {
  const Expr opposite = 1 - call.labels * 2;
  const Expr terms = maximum(opposite * call.predictions + 1, 0);
  if (!call.wants_slopes) return {terms};
  const Expr is_active = terms > 0;
  return {terms, where(is_active, opposite, 0), where(is_active, call.predictions * -2, 0)};
}

Exprs log_poisson(const LossCall& call) {
  const Expr& counts = call.labels;
  const Expr rates = exp(call.predictions);
  Exprs values{rates - counts * call.predictions};
  if (call.wants_slopes) {
    values.push_back(rates - counts);
    values.push_back(-call.predictions);
  }
  if (call.op.int_arg_or(1, 0) == 0) return values;
  // Stirling's series for log(counts!) has a pole at 0, where the true value is 0.
  const Expr logs = log(counts);
  const double constant = std::log(2 * std::numbers::pi) / 2;
  values[0] = values[0] + where(counts == 0, 0, (counts + 0.5) * logs - counts + constant);
  if (call.wants_slopes) values[2] = values[2] + where(counts == 0, 0, logs + 0.5 / counts);
  return values;
}

AxisSet cosine_axis(const OpContext& op) {
  return AxisSet{1} << resolve_axis(op.int_arg(1, "axis"), op.input(0).rank());
}

Exprs cosine_distance(const LossCall& call) {
  const Expr terms = 1 - sum(call.predictions * call.labels, call.op.ints[1], true);
  if (!call.wants_slopes) return {terms};
  return {terms, -call.labels, -call.predictions};
}

AxisSet example_axes(const OpContext& op) { return all_axes(op.input(0).rank()) & ~AxisSet{1}; }

// ND4J sums (e[i] - e[j])^2 over ordered pairs and divides by the number of unordered ones: four times the variance.
Exprs pairwise_squared_error(const LossCall& call) {
  const Expr error = call.predictions - call.labels;
  const AxisSet axes = example_axes(call.op);
  const Dims shape = reduced_shape(error.shape(), axes, true);
  const int64_t per_example = call.op.input(0).size() / std::max<int64_t>(element_count(shape), 1);
  const auto count = static_cast<double>(per_example);
  if (count < 2) return of_difference(zeros(shape, error.dtype()), zeros(error.shape(), error.dtype()));
  const NDArray terms =
      Reduction(error, {Reducer::SquaredDeviations, axes, (count - 1) / 4}, error.dtype(), true).eval();
  if (!call.wants_slopes) return {terms};
  const NDArray means = Reduction(error, {Reducer::Sum, axes, count}, error.dtype(), true).eval();
  return of_difference(terms, (error - means) * (8 / (count - 1)));
}

Reduction l2_loss(const OpContext& op) {
  const NDArray& x = op.input(0);
  return {square(cast(x, compute_type(loss_type(x)))), {Reducer::Sum, all_axes(x.rank()), 2}, loss_type(x)};
}

}  // namespace

void add_losses(OpList& ops) {
  const WeightedLoss losses[] = {
      {.name = "absolute_difference_loss", .summary = "abs(predictions - labels)", .terms = absolute_difference},
      {.name = "mean_sqerr_loss", .summary = "(predictions - labels)^2", .terms = squared_error},
      {.name = "huber_loss",
       .summary = "Half the squared error up to delta, and linear past it",
       .terms = huber,
       .float_argument = "delta"},
      {.name = "hinge_loss",
       .summary = "max(0, 1 - (2 * labels - 1) * logits)",
       .terms = hinge,
       .first_input = "logits"},
      {.name = "log_poisson_loss",
       .summary = "exp(logPredictions) - labels * logPredictions, plus Stirling's log(labels!) if full",
       .terms = log_poisson,
       .first_input = "logPredictions",
       .int_argument = "full = 0",
       .listed_in_place = true},
      {.name = "cosine_distance_loss",
       .summary = "1 - the dot product of unit vectors along an axis",
       .terms = cosine_distance,
       .span = cosine_axis,
       .int_argument = "axis",
       .listed_ints = 2},
      {.name = "mean_pairwssqerr_loss",
       .summary = "For each example on axis 0, twice the mean squared difference between two of its errors",
       .terms = pairwise_squared_error,
       .span = example_axes},
  };
  for (const WeightedLoss& loss : losses) add_weighted_loss(ops, loss);
  ops.push_back({.name = "l2_loss",
                 .summary = "Half the sum of squares",
                 .inputs = {{"x"}},
                 .outputs = {{"loss", kFloats}},
                 .listing = {1, 1},
                 .reduction = l2_loss});
}

}  // namespace nd4j::ops
