#include "ops/recurrent/lstm.h"

#include "nd4j/factories.h"
#include "ops/recurrent/step_loop.h"

namespace nd4j::ops {
namespace {

Expr clipped(const Expr& x, double limit) { return limit > 0 ? clip(x, -limit, limit) : x; }

}  // namespace

Expr LstmActivation::operator()(const Expr& x) const {
  switch (kind) {
    case Kind::Tanh: return tanh(x);
    case Kind::Relu: return relu(x);
    case Kind::Sigmoid: return sigmoid(x);
    case Kind::Affine: return multiply_add(x, alpha, beta);
    case Kind::LeakyRelu: return leaky_relu(x, alpha);
    case Kind::ThresholdedRelu: return where(x <= alpha, 0, x);
    case Kind::ScaledTanh: return tanh(x * beta) * alpha;
    case Kind::HardSigmoid: return apply<formulas::HardSigmoid>(x);
    case Kind::Elu: return elu(x, alpha);
    case Kind::Softsign: return apply<formulas::Softsign>(x);
    case Kind::Softplus: break;
  }
  return softplus(x);
}

Expr LstmActivation::backward(const Expr& gradient, const Expr& x, const Expr& y) const {
  switch (kind) {
    case Kind::Tanh: return gradient * (1 - y * y);
    case Kind::Relu: return where(x > 0, gradient, 0);
    case Kind::Sigmoid: return gradient * (y - y * y);
    case Kind::Affine: return gradient * alpha;
    case Kind::LeakyRelu: return gradient * apply<formulas::LeakyReluDerivative>(x, alpha);
    case Kind::ThresholdedRelu: return where(x > alpha, gradient, 0);
    case Kind::ScaledTanh: return gradient * (apply<formulas::TanhDerivative>(x * beta) * (alpha * beta));
    case Kind::HardSigmoid: return gradient * apply<formulas::HardSigmoidDerivative>(x);
    case Kind::Elu: return gradient * apply<formulas::EluDerivative>(x, alpha);
    case Kind::Softsign: return gradient * apply<formulas::SoftsignDerivative>(x);
    case Kind::Softplus: break;
  }
  return gradient * sigmoid(x);
}

Lstm::Lstm(const NDArray& x, const LstmArrays& arrays, const LstmSettings& settings, const Traversal& traversal,
           Keep keep)
    : x_(x),
      arrays_(arrays),
      settings_(settings),
      traversal_(traversal),
      units_(arrays.input_weights.shape(1) / 4),
      gates_(project(x, arrays.input_weights)),
      h_(arrays.h0, {x.shape(0), x.shape(1), arrays.recurrent_weights.shape(0)}, x.dtype(), traversal.reversed, true),
      c_(arrays.c0, {x.shape(0), x.shape(1), units_}, x.dtype(), traversal.reversed, keep != Keep::Nothing) {
  if (arrays_.bias) arrays_.bias = in_type(*arrays_.bias, x.dtype());
  if (arrays_.peepholes) {
    for (NDArray& peephole : *arrays_.peepholes) peephole = in_type(peephole, x.dtype());
  }
  if (keep == Keep::Activations) activated_cell_ = empty(c_.after.shape(), x.dtype());
  forward(keep);
}

Expr Lstm::with_peephole(const Expr& sum, const Expr& factor, size_t which) const {
  return arrays_.peepholes ? multiply_add(factor, (*arrays_.peepholes)[which], sum) : sum;
}

void Lstm::forward(Keep keep) const {
  const GateOrder& order = settings_.order;
  const auto biased = [&](int position) {
    return arrays_.bias ? gate(position) + piece(*arrays_.bias, position, units_) : Expr(gate(position));
  };
  const Expr input_sum = with_peephole(biased(order.input), c_.before, 0);
  const Expr plain_forget_sum = with_peephole(biased(order.forget), c_.before, 1);
  const Expr forget_sum = settings_.forget_bias == 0 ? plain_forget_sum : plain_forget_sum + settings_.forget_bias;
  const Expr candidate_sum = biased(order.candidate);
  const Expr input = settings_.gate(input_sum);
  const Expr forget = settings_.gate(forget_sum);
  const Expr candidate = settings_.candidate(candidate_sum);
  const Expr cell = clipped(multiply_add(forget, c_.before, input * candidate), settings_.cell_clip);
  const Expr output_sum = with_peephole(biased(order.output), cell, 2);
  const Expr output = settings_.gate(output_sum);
  const Expr activated = settings_.output(cell);

  StepLoop loop(x_.shape(0), x_.shape(1), traversal_.reversed);
  loop.multiply(h_.before, arrays_.recurrent_weights, gates_, 1);
  loop.assign(c_.after, traversal_.where_active(cell, c_.before));
  if (keep == Keep::Activations) {
    loop.assign(gate(order.input), input);
    loop.assign(gate(order.forget), forget);
    loop.assign(gate(order.candidate), candidate);
    loop.assign(gate(order.output), output);
    loop.assign(activated_cell_, activated);
  } else if (keep == Keep::ForBackward) {
    loop.assign(gate(order.input), input_sum);
    loop.assign(gate(order.forget), forget_sum);
    loop.assign(gate(order.candidate), candidate_sum);
    loop.assign(gate(order.output), output_sum);
  }
  if (arrays_.projection) {
    const NDArray hidden = empty(c_.last.shape(), x_.dtype()).broadcast_to(c_.after.shape());
    loop.assign(hidden, output * activated);
    loop.multiply(hidden, *arrays_.projection, h_.after, 0);
    if (settings_.projection_clip > 0 || traversal_.mask)
      loop.assign(h_.after, traversal_.where_active(clipped(h_.after, settings_.projection_clip), h_.before));
  } else {
    loop.assign(h_.after, traversal_.where_active(output * activated, h_.before));
  }
  loop.run();
}

void Lstm::backward(const LstmSeeds& seeds, const LstmArrays& gradients, const NDArray& dx, double dx_beta) const {
  const DType type = x_.dtype();
  const GateOrder& order = settings_.order;
  const History dh(seeds.last_h, h_.after.shape(), type, false, false);
  const History dc(seeds.last_c, c_.after.shape(), type, false, false);

  const Expr input_sum = gate(order.input);
  const Expr forget_sum = gate(order.forget);
  const Expr candidate_sum = gate(order.candidate);
  const Expr output_sum = gate(order.output);
  const Expr input = settings_.gate(input_sum);
  const Expr forget = settings_.gate(forget_sum);
  const Expr candidate = settings_.candidate(candidate_sum);
  const Expr output = settings_.gate(output_sum);
  const Expr activated = settings_.output(c_.after);

  const Expr d_hidden = seeds.sequence ? dh.before + as_rows(*seeds.sequence, type) : Expr(dh.before);
  const Expr d_output = settings_.gate.backward(d_hidden * activated, output_sum, output);
  const Expr d_clipped =
      with_peephole(dc.before + settings_.output.backward(d_hidden * output, c_.after, activated), d_output, 2);
  const Expr d_cell = settings_.cell_clip > 0 ? where(abs(c_.after) >= settings_.cell_clip, 0, d_clipped) : d_clipped;
  const Expr d_input = settings_.gate.backward(d_cell * candidate, input_sum, input);
  const Expr d_forget = settings_.gate.backward(d_cell * c_.before, forget_sum, forget);
  const Expr d_candidate = settings_.candidate.backward(d_cell * input, candidate_sum, candidate);
  const Expr d_previous = with_peephole(with_peephole(d_cell * forget, d_input, 0), d_forget, 1);

  StepLoop loop(x_.shape(0), x_.shape(1), !traversal_.reversed);
  loop.assign(gate(order.input), traversal_.where_active(d_input, 0));
  loop.assign(gate(order.forget), traversal_.where_active(d_forget, 0));
  loop.assign(gate(order.candidate), traversal_.where_active(d_candidate, 0));
  loop.assign(gate(order.output), traversal_.where_active(d_output, 0));
  loop.assign(dc.after, traversal_.where_active(d_previous, dc.before));
  if (traversal_.mask) loop.assign(dh.after, traversal_.where_active(0, dh.before));
  loop.multiply(gates_, arrays_.recurrent_weights.T(), dh.after, traversal_.mask ? 1 : 0);
  loop.run();

  project_into(gates_, arrays_.input_weights.T(), dx, dx_beta);
  // Padding may hold NaN, which a zero gradient would not cancel.
  assign_weight_gradient(gradients.input_weights, traversal_.mask ? NDArray(traversal_.where_active(x_, 0)) : x_,
                         gates_);
  assign_weight_gradient(gradients.recurrent_weights, h_.before, gates_);
  if (gradients.bias) assign_total(*gradients.bias, gates_);
  if (gradients.h0) gradients.h0->assign(dh.last);
  if (gradients.c0) gradients.c0->assign(dc.last);
  if (gradients.peepholes) {
    assign_total((*gradients.peepholes)[0], gate(order.input) * c_.before);
    assign_total((*gradients.peepholes)[1], gate(order.forget) * c_.before);
    assign_total((*gradients.peepholes)[2], gate(order.output) * c_.after);
  }
}

}  // namespace nd4j::ops
