// Gated recurrent units. `gru` applies the reset gate after the recurrent product, and `gruCell` before it.

#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/gradients.h"
#include "ops/recurrent/sequences.h"
#include "ops/recurrent/step_loop.h"
#include "ops/recurrent/topic.h"

namespace nd4j::ops {
namespace {

Expr next_state(const Operand& update, const Operand& candidate, const Operand& previous) {
  return multiply_add(update, previous - candidate, candidate);
}

Expr sigmoid_slope(const Operand& y) { return y - y * y; }

// Returns the shape of h.
Dims check_sequence(const OpContext& op) {
  const NDArray& x = op.input(0);
  require_rank("x", x, 3, "[time, batch, features]");
  require_rank("h0", op.input(1), 2, "[batch, units]");
  const int64_t units = op.input(1).shape(1);
  require_shape("h0", op.input(1), {x.shape(1), units});
  require_shape("Wx", op.input(2), {x.shape(2), 3 * units});
  require_shape("Wh", op.input(3), {units, 3 * units});
  require_shape("b", op.input(4), {3 * units});
  return {x.shape(0), x.shape(1), units};
}

class Gru {
 public:
  Gru(const OpContext& op, bool for_backward)
      : x_(as_rows(op.input(0), compute_type(op.input(0).dtype()))),
        units_(op.input(1).shape(1)),
        gates_(project(x_, op.input(2))),
        recurrent_(padded_rows({for_backward ? x_.shape(0) : 1, x_.shape(1), 3 * units_}, x_.dtype())
                       .broadcast(gates_.shape())),
        h_(op.input(1), {x_.shape(0), x_.shape(1), units_}, x_.dtype(), false, true) {
    const NDArray bias = in_type(op.input(4), x_.dtype());
    const auto biased = [&](int i) { return gate(i) + piece(bias, i, units_); };
    const Expr reset = sigmoid(biased(kReset) + recurrent(kReset));
    const Expr update = sigmoid(biased(kUpdate) + recurrent(kUpdate));
    const Expr candidate = tanh(multiply_add(reset, recurrent(kCandidate), biased(kCandidate)));

    StepLoop loop(x_.shape(0), x_.shape(1), false);
    loop.multiply(h_.before, op.input(3), recurrent_, 0);
    if (for_backward) {
      loop.assign(gate(kReset), reset);
      loop.assign(gate(kUpdate), update);
      loop.assign(gate(kCandidate), candidate);
    }
    loop.assign(h_.after, next_state(update, candidate, h_.before));
    loop.run();
  }

  [[nodiscard]] const NDArray& h() const { return h_.after; }

  // Replaces both products by their gradients.
  void backward(const OpContext& op) const {
    const History dh(std::nullopt, h().shape(), x_.dtype(), false, false);
    const NDArray reset = gate(kReset);
    const NDArray update = gate(kUpdate);
    const NDArray candidate = gate(kCandidate);
    const Expr d_state = dh.before + as_rows(incoming_gradient(op.input(5), h().shape()), x_.dtype());
    const Expr d_candidate = d_state * (1 - update) * (1 - candidate * candidate);
    const Expr d_update = d_state * (h_.before - candidate) * sigmoid_slope(update);
    const Expr d_reset = d_candidate * recurrent(kCandidate) * sigmoid_slope(reset);

    StepLoop loop(x_.shape(0), x_.shape(1), true);
    loop.assign(reset, d_reset);
    loop.assign(update, d_update);
    loop.assign(candidate, d_candidate);
    loop.assign(recurrent(kReset), d_reset);
    loop.assign(recurrent(kUpdate), d_update);
    loop.assign(recurrent(kCandidate), d_candidate * reset);
    loop.assign(dh.after, d_state * update);
    loop.multiply(recurrent_, op.input(3).T(), dh.after, 1);
    loop.run();

    project_into(gates_, op.input(2).T(), op.output(0));
    op.output(1).assign(dh.last);
    assign_weight_gradient(op.output(2), x_, gates_);
    assign_weight_gradient(op.output(3), h_.before, recurrent_);
    assign_total(op.output(4), gates_);
  }

 private:
  static constexpr int kReset = 0;
  static constexpr int kUpdate = 1;
  static constexpr int kCandidate = 2;

  [[nodiscard]] NDArray gate(int i) const { return piece(gates_, i, units_); }
  [[nodiscard]] NDArray recurrent(int i) const { return piece(recurrent_, i, units_); }

  NDArray x_;
  int64_t units_;
  NDArray gates_;      // x * Wx
  NDArray recurrent_;  // h * Wh
  History h_;
};

Shapes cell_shapes(const OpContext& op) {
  const NDArray& x = op.input(0);
  require_rank("x", x, 2, "[batch, features]");
  require_rank("h0", op.input(1), 2, "[batch, units]");
  const int64_t units = op.input(1).shape(1);
  require_shape("h0", op.input(1), {x.shape(0), units});
  require_shape("Wru", op.input(2), {x.shape(1) + units, 2 * units});
  require_shape("Wc", op.input(3), {x.shape(1) + units, units});
  require_shape("bru", op.input(4), {2 * units});
  require_shape("bc", op.input(5), {units});
  return Shapes(4, Shape{op.input(1).shape(), x.dtype()});
}

// Its arrays are sequences of one step.
class GruCell {
 public:
  explicit GruCell(const OpContext& op)
      : type_(compute_type(op.input(0).dtype())),
        features_(op.input(0).shape(1)),
        units_(op.input(1).shape(1)),
        joined_(padded_rows({1, op.input(0).shape(0), features_ + units_}, type_)),
        previous_(in_type(op.input(1), type_)) {
    input_part(joined_).assign(op.input(0));
    state_part(joined_).assign(previous_);
    gates_ = project(joined_, op.input(2));
    gates_.assign(sigmoid(gates_ + cast(op.input(4), type_)));
    state_part(joined_).assign(reset() * previous_);
    product_ = project(joined_, op.input(3));
  }

  void forward(const OpContext& op) const {
    const Expr c = candidate(op);
    const NDArray targets[] = {op.output(0).expand_dims(0), op.output(1).expand_dims(0), op.output(2).expand_dims(0),
                               op.output(3).expand_dims(0)};
    const Expr values[] = {reset(), update(), c, next_state(update(), c, previous_)};
    assign_all(targets, values);
  }

  // Replaces the gates and the candidate's product by their gradients.
  void backward(const OpContext& op) const {
    const auto seed = [&](size_t i) { return cast(incoming_gradient(op.input(6 + i), previous_.shape()), type_); };
    const Expr c = candidate(op);
    const Expr d_state = seed(3);
    const NDArray d_previous = empty(product_.shape(), type_);
    const NDArray first_targets[] = {product_, update(), d_previous};
    const Expr first_values[] = {multiply_add(d_state, 1 - update(), seed(2)) * (1 - c * c),
                                 multiply_add(d_state, previous_ - c, seed(1)) * sigmoid_slope(update()),
                                 d_state * update()};
    assign_all(first_targets, first_values);
    assign_weight_gradient(op.output(3), joined_, product_);
    assign_total(op.output(5), product_);

    const NDArray d_joined = project(product_, op.input(3).T());
    const NDArray d_gated = state_part(d_joined);
    const NDArray second_targets[] = {reset(), d_gated, state_part(joined_)};
    const Expr second_values[] = {multiply_add(d_gated, previous_, seed(0)) * sigmoid_slope(reset()),
                                  multiply_add(d_gated, reset(), d_previous), previous_};
    assign_all(second_targets, second_values);
    assign_weight_gradient(op.output(2), joined_, gates_);
    assign_total(op.output(4), gates_);

    project_into(gates_, op.input(2).T(), d_joined, 1);
    op.output(0).assign(input_part(d_joined));
    op.output(1).assign(d_gated);
  }

 private:
  [[nodiscard]] NDArray input_part(const NDArray& joined) const { return joined.slice(2, 0, features_); }
  [[nodiscard]] NDArray state_part(const NDArray& joined) const {
    return joined.slice(2, features_, features_ + units_);
  }
  [[nodiscard]] NDArray reset() const { return piece(gates_, 0, units_); }
  [[nodiscard]] NDArray update() const { return piece(gates_, 1, units_); }
  [[nodiscard]] Expr candidate(const OpContext& op) const { return tanh(product_ + cast(op.input(5), type_)); }

  DType type_;
  int64_t features_;
  int64_t units_;
  NDArray joined_;  // x beside the state, and then beside the gated state.
  NDArray previous_;
  NDArray gates_;
  NDArray product_;
};

}  // namespace

void add_grus(OpList& ops) {
  ops.push_back(
      {.name = "gru",
       .summary = "A GRU over x [time, batch, in], with gates in the order r, u, c. The candidate c is "
                  "tanh(x Wx + b + r * (h Wh)), as in PyTorch, and the next h is u * h + (1 - u) * c",
       .inputs = float_ports({"x", "h0", "Wx", "Wh", "b"}),
       .outputs = float_ports({"h"}),
       .listing = {5, 1},
       .shape = [](const OpContext& op) -> Shapes { return {Shape{check_sequence(op), op.input(0).dtype()}}; },
       .run = [](const OpContext& op) { op.output(0).assign(Gru(op, false).h()); }});
  ops.push_back({.name = "gru_bp",
                 .summary = "Gradient of `gru`",
                 .inputs = float_ports({"x", "h0", "Wx", "Wh", "b", "dH"}),
                 .outputs = float_ports({"dX", "dH0", "dWx", "dWh", "dB"}),
                 .listing = {6, 5},
                 .shape =
                     [](const OpContext& op) {
                       incoming_gradient(op.input(5), check_sequence(op));
                       return gradient_shapes(op, 5);
                     },
                 .run = [](const OpContext& op) { Gru(op, true).backward(op); }});
  ops.push_back({.name = "gruCell",
                 .summary = "TensorFlow's GRUBlockCell: [r, u] = sigmoid([x, h0] Wru + bru), c = tanh([x, r * h0] Wc + "
                            "bc) and h = u * h0 + (1 - u) * c",
                 .inputs = float_ports({"x", "h0", "Wru", "Wc", "bru", "bc"}),
                 .outputs = float_ports({"r", "u", "c", "h"}),
                 .listing = {6, 4},
                 .shape = cell_shapes,
                 .run = [](const OpContext& op) { GruCell(op).forward(op); }});
  ops.push_back({.name = "gruCell_bp",
                 .summary = "Gradient of `gruCell`",
                 .inputs = float_ports({"x", "h0", "Wru", "Wc", "bru", "bc", "dR", "dU", "dC", "dH"}),
                 .outputs = float_ports({"dX", "dH0", "dWru", "dWc", "dBru", "dBc"}),
                 .listing = {10, 6},
                 .shape =
                     [](const OpContext& op) {
                       cell_shapes(op);
                       for (const NDArray& seed : op.inputs.subspan(6)) incoming_gradient(seed, op.input(1).shape());
                       return gradient_shapes(op, 6);
                     },
                 .run = [](const OpContext& op) { GruCell(op).backward(op); }});
}

}  // namespace nd4j::ops
