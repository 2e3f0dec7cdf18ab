// Optimiser steps. Each turns a gradient into an update, which the caller subtracts from the parameters, and advances
// its state, all in one pass.

#include <cmath>

#include "core/require.h"
#include "nd4j/elementwise.h"
#include "ops/argument_inputs.h"
#include "ops/training/topic.h"

namespace nd4j::ops {
namespace {

struct Step {
  const NDArray& gradient;
  std::span<const NDArray> state;
  // In the order that the updater names them.
  std::array<double, 4> settings;
  // Counts from 1.
  double number;
};

struct Updater {
  std::string name;
  std::string summary;
  std::vector<std::string> states;
  std::vector<std::string> settings;
  // The update, then each new state.
  Exprs (*rule)(const Step&);
  bool counts_steps = false;
};

Expr moving_average(const Operand& average, const Operand& value, double decay) {
  return average * decay + value * (1 - decay);
}

// What a moving average that started at zero has reached, as a share of its input.
double warmth(const Step& step, double decay) {
  require(decay < 1, "beta1 and beta2 must be below 1, but one is {}", decay);
  return 1 - std::pow(decay, step.number);
}

// Adam's bias corrections go into the rate, so epsilon meets the uncorrected second moment.
Expr adam_update(const Step& step, const Expr& first_moment, const Expr& second_moment) {
  const auto [rate, beta1, beta2, epsilon] = step.settings;
  return first_moment * (rate * std::sqrt(warmth(step, beta2)) / warmth(step, beta1)) / (sqrt(second_moment) + epsilon);
}

// The family of Adam keeps the second moment first.
Expr first_moment_of(const Step& step) { return moving_average(step.state[1], step.gradient, step.settings[1]); }
Expr second_moment_of(const Step& step, const Operand& deviation) {
  return moving_average(step.state[0], square(deviation), step.settings[2]);
}

Exprs sgd(const Step& step) { return {step.gradient * step.settings[0]}; }

Exprs nesterov(const Step& step) {
  const double momentum = step.settings[1];
  const Expr carried = step.state[0] * momentum;
  const Expr velocity = carried - step.gradient * step.settings[0];
  return {carried - velocity * (1 + momentum), velocity};
}

Exprs ada_grad(const Step& step) {
  const Expr squares = step.state[0] + square(step.gradient);
  return {step.gradient * step.settings[0] / (sqrt(squares) + step.settings[1]), squares};
}

Exprs rms_prop(const Step& step) {
  const Expr squares = moving_average(step.state[0], square(step.gradient), step.settings[1]);
  return {step.gradient * step.settings[0] / (sqrt(squares) + step.settings[2]), squares};
}

Exprs ada_delta(const Step& step) {
  const double rho = step.settings[0];
  const double epsilon = step.settings[1];
  const Expr squares = moving_average(step.state[0], square(step.gradient), rho);
  const Expr update = step.gradient * sqrt((step.state[1] + epsilon) / (squares + epsilon));
  return {update, squares, moving_average(step.state[1], square(update), rho)};
}

Exprs adam(const Step& step) {
  const Expr m = first_moment_of(step);
  const Expr v = second_moment_of(step, step.gradient);
  return {adam_update(step, m, v), v, m};
}

Exprs ada_belief(const Step& step) {
  const Expr m = first_moment_of(step);
  const Expr v = second_moment_of(step, step.gradient - m) + step.settings[3];
  return {adam_update(step, m, v), v, m};
}

Exprs ams_grad(const Step& step) {
  const Expr m = first_moment_of(step);
  const Expr v = second_moment_of(step, step.gradient);
  const Expr highest = maximum(step.state[2], v);
  return {adam_update(step, m, highest), v, m, highest};
}

// As in ND4J, a constant and not epsilon keeps the divisor from zero.
Exprs ada_max(const Step& step) {
  const auto [rate, beta1, beta2, epsilon] = step.settings;
  const Expr m = first_moment_of(step);
  const Expr bound = maximum(step.state[0] * beta2, abs(step.gradient)) + 1e-32;
  return {m * (rate / warmth(step, beta1)) / bound, bound, m};
}

// As in ND4J, only the first moment is corrected for bias.
Exprs nadam(const Step& step) {
  const auto [rate, beta1, beta2, epsilon] = step.settings;
  const Expr m = first_moment_of(step);
  const Expr v = second_moment_of(step, step.gradient);
  return {moving_average(m, step.gradient, beta1) * (rate / warmth(step, beta1)) / (sqrt(v) + epsilon), v, m};
}

Step step_of(const Updater& updater, const OpContext& op) {
  const size_t arrays = 1 + updater.states.size();
  const int64_t iteration = updater.counts_steps ? op.int_arg_or(0, 0) : 0;
  require(iteration >= 0, "the iteration cannot be negative, but is {}", iteration);
  Step step{op.input(0), op.inputs.subspan(1, arrays - 1), {}, static_cast<double>(iteration) + 1};
  for (size_t i = 0; i < step.state.size(); ++i) {
    require(step.state[i].shape() == step.gradient.shape() && step.state[i].dtype() == step.gradient.dtype(),
            "{} must be {} like the gradient, but is {}", std::string_view(updater.states[i]), step.gradient,
            step.state[i]);
  }
  for (size_t i = 0; i < updater.settings.size(); ++i) {
    step.settings[i] =
        op.has_input(arrays) ? op.input(arrays + i).item<double>() : op.float_arg(i, updater.settings[i]);
  }
  return step;
}

OpDef updater_op(const Updater& updater) {
  const int arrays = 1 + static_cast<int>(updater.states.size());
  OpDef op{.name = updater.name,
           .summary = updater.summary,
           .arguments = updater.counts_steps ? "ints: iteration = 0; floats" : "floats",
           .inputs = {{"gradient", kFloats}},
           .outputs = {{"update", kFloats}},
           .listing = {arrays, arrays, true},
           .expressions = [updater](const OpContext& call, Exprs& out) { out = updater.rule(step_of(updater, call)); }};
  for (const std::string& state : updater.states) {
    op.inputs.push_back({state, kFloats});
    op.outputs.push_back({state, kFloats});
  }
  const char* separator = ", unless given as inputs: ";
  for (const std::string& setting : updater.settings) {
    op.inputs.push_back({setting, kNumbers, Presence::Optional, true});
    op.arguments += std::exchange(separator, ", ") + setting;
  }
  return op;
}

void apply_sgd(const OpContext& op, Exprs& out) {
  const NDArray& parameters = op.input(0);
  require(op.input(1).shape() == parameters.shape(), "the gradient {} must have the shape of the parameters {}",
          op.input(1), parameters);
  const double rate = op.has_input(2) ? single_number(op, 2, "rate").as<double>() : op.float_arg(0, "rate");
  out.push_back(parameters - cast(op.input(1), parameters.dtype()) * rate);
}

}  // namespace

void add_updaters(OpList& ops) {
  ops.push_back(
      {.name = "apply_sgd",
       .synonyms = {"ApplyGradientDescent"},
       .summary = "parameters - rate * gradient",
       .arguments = "floats, unless given as an input: rate",
       .inputs = {{"parameters", kFloats}, {"gradient", kFloats}, {"rate", kNumbers, Presence::Optional, true}},
       .outputs = {{"z", kFloats}},
       .listing = {2, 1, true, -2},
       .expressions = apply_sgd});
  const std::vector<std::string> of_adam{"rate", "beta1", "beta2", "epsilon"};
  const Updater updaters[] = {
      {"sgd_updater", "A step of plain gradient descent", {}, {"rate"}, sgd},
      {"nesterovs_updater", "A step with Nesterov's momentum", {"velocity"}, {"rate", "momentum"}, nesterov},
      {"ada_grad_updater", "A step of AdaGrad", {"squares"}, {"rate", "epsilon"}, ada_grad},
      {"rms_prop_updater", "A step of RMSProp", {"squares"}, {"rate", "decay", "epsilon"}, rms_prop},
      {"ada_delta_updater", "A step of AdaDelta", {"squares", "updateSquares"}, {"rho", "epsilon"}, ada_delta},
      {"adam_updater", "A step of Adam", {"v", "m"}, of_adam, adam, true},
      {"adabelief_updater", "A step of AdaBelief", {"v", "m"}, of_adam, ada_belief, true},
      {"ams_grad_updater", "A step of AMSGrad", {"v", "m", "highestV"}, of_adam, ams_grad, true},
      {"ada_max_updater", "A step of AdaMax, which ignores epsilon", {"u", "m"}, of_adam, ada_max, true},
      {"nadam_updater", "A step of Nadam, with no bias correction of v", {"v", "m"}, of_adam, nadam, true},
  };
  for (const Updater& updater : updaters) ops.push_back(updater_op(updater));
}

}  // namespace nd4j::ops
