// Simple recurrent units (Lei, Zhang and Artzi). Their gates read only the input, so a step needs no product.

#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/gradients.h"
#include "ops/recurrent/sequences.h"
#include "ops/recurrent/step_loop.h"
#include "ops/recurrent/topic.h"

namespace nd4j::ops {
namespace {

enum class Variant : uint8_t {
  Cell,      // x is [batch, k], and w is [k, 3k].
  Forward,   // x is [batch, k, time], and w is [3k, k].
  BothWays,  // x is [time, batch, k], and w is [k, 3k] with each unit's three columns together.
};

// One checked call.
class SruCall {
 public:
  SruCall(const OpContext& op, Variant variant, bool is_gradient)
      : op_(&op),
        variant_(variant),
        type_(compute_type(op.input(0).dtype())),
        weights_(op.input(variant == Variant::Cell ? 2 : 1)),
        bias_(op.input(variant == Variant::Cell ? 3 : 2)),
        c0_(op.input(variant == Variant::Cell ? 1 : 3)),
        mask_(optional_input(op, is_gradient ? 7 : 4)) {
    const NDArray& x = op.input(0);
    require_rank("x", x, variant == Variant::Cell ? 2 : 3,
                 variant == Variant::Cell      ? "[batch, features]"
                 : variant == Variant::Forward ? "[batch, features, time]"
                                               : "[time, batch, features]");
    shape_ = time_major(x).shape();
    units_ = shape_[2];
    require(variant != Variant::BothWays || units_ % 2 == 0,
            "x needs an even number of features, half for each direction, but has shape {}", x.shape());
    require_shape("w", weights_, variant == Variant::Forward ? Dims{3 * units_, units_} : Dims{units_, 3 * units_});
    require_shape("b", bias_, {2 * units_});
    require_shape("c0", c0_, {shape_[1], units_});
    if (mask_) require_shape("mask", *mask_, c0_.shape());
    if (!is_gradient) return;
    require_shape("c", op.input(4), x.shape());
    incoming_gradient(op.input(5), c0_.shape());
    incoming_gradient(op.input(6), x.shape());
  }

  // libnd4j leaves the gradient of w unsummed over the first axis of x.
  [[nodiscard]] Shapes gradient_shapes() const {
    const NDArray& x = op_->input(0);
    return {Shape{x.shape(), x.dtype()}, Shape{{x.shape(0), weights_.shape(0), weights_.shape(1)}, x.dtype()},
            Shape{variant_ == Variant::Forward ? Dims{1, 2 * units_} : Dims{2 * units_}, x.dtype()},
            Shape{c0_.shape(), x.dtype()}};
  }

  void forward() const {
    const NDArray x = masked_input();
    const NDArray products = project(x, grouped_weights());
    for (int side = 0; side < sides(); ++side) {
      const Gates gates = gates_of(products, side);
      const History c = history(side);
      const Expr cell = multiply_add(gates.forget, c.before - gates.candidate, gates.candidate);
      const NDArray input = side_of(x, side);
      StepLoop loop(shape_[0], shape_[1], side == 1);
      loop.assign(c.after, cell);
      loop.assign(gates.candidate, multiply_add(gates.reset, dropped(tanh(cell), side) - input, input));
      loop.run();
      side_of(time_major(op_->output(0)), side).assign(gates.candidate);
      side_of(time_major(op_->output(1)), side).assign(c.after);
    }
  }

  void backward() const {
    const NDArray x = masked_input();
    const NDArray weights = grouped_weights();
    const NDArray products = project(x, weights);
    const NDArray d_h = as_rows(time_major(incoming_gradient(op_->input(6), op_->input(0).shape())), type_);
    const NDArray d_x = padded_rows(shape_, type_);
    for (int side = 0; side < sides(); ++side) step_back(side, side_of(x, side), products, d_h, d_x);

    project_into(products, weights.T(), d_x, 1);
    time_major(op_->output(0)).assign(mask_ ? d_x * cast(*mask_, type_) : Expr(d_x));
    assign_total(op_->output(2), products.slice(2, units_, 3 * units_));
    if (variant_ == Variant::Forward) return matmul(products.permute({1, 2, 0}), x.swapaxes(0, 1), op_->output(1));
    matmul(x.swapaxes(1, 2), regrouped(products, 3, units_), op_->output(1));
  }

 private:
  struct Gates {
    NDArray candidate;
    NDArray forget_product;
    NDArray reset_product;
    Expr forget;
    Expr reset;
  };

  // Replaces one side's products by their gradients, and gives d_x what reaches it past the cell.
  void step_back(int side, const NDArray& input, const NDArray& products, const NDArray& d_h,
                 const NDArray& d_x) const {
    const Gates gates = gates_of(products, side);
    const History c = history(side);
    c.after.assign(side_of(time_major(op_->input(4)), side));
    const History dc(side_of(incoming_gradient(op_->input(5), c0_.shape()), side), c.after.shape(), type_, false,
                     false);
    const Expr activated = tanh(c.after);
    const Expr d_gated = side_of(d_h, side) * gates.reset;
    const Expr d_cell = multiply_add(dropped(d_gated, side), 1 - activated * activated, dc.before);
    const Expr d_previous = d_cell * gates.forget;

    StepLoop loop(shape_[0], shape_[1], side == 0);
    loop.assign(gates.candidate, d_cell - d_previous);
    loop.assign(gates.forget_product, d_previous * (c.before - gates.candidate) * (1 - gates.forget));
    loop.assign(gates.reset_product, d_gated * (dropped(activated, side) - input) * (1 - gates.reset));
    loop.assign(side_of(d_x, side), side_of(d_h, side) - d_gated);
    loop.assign(dc.after, d_previous);
    loop.run();
    side_of(op_->output(3), side).assign(dc.last);
  }

  [[nodiscard]] int sides() const { return variant_ == Variant::BothWays ? 2 : 1; }
  [[nodiscard]] NDArray side_of(const NDArray& array, int side) const { return piece(array, side, units_ / sides()); }

  [[nodiscard]] NDArray time_major(const NDArray& array) const {
    if (variant_ == Variant::Cell) return array.expand_dims(0);
    return variant_ == Variant::Forward ? array.permute({2, 0, 1}) : array;
  }

  [[nodiscard]] NDArray masked_input() const {
    const NDArray x = time_major(op_->input(0));
    if (!mask_) return as_rows(x, type_);
    NDArray masked = padded_rows(shape_, type_);
    masked.assign(x * cast(*mask_, type_));
    return masked;
  }

  // The last axis is `groups` runs of `length` elements. Makes it `length` runs of `groups`.
  [[nodiscard]] static NDArray regrouped(const NDArray& array, int64_t groups, int64_t length) {
    if (array.size() == 0) return array;
    return array.reshape({-1, groups, length}).swapaxes(1, 2).copy().reshape(array.shape());
  }

  // [k, 3k]: the columns of the candidate, then of the forget gate, then of the reset gate.
  [[nodiscard]] NDArray grouped_weights() const {
    if (variant_ == Variant::BothWays) return regrouped(weights_, units_, 3);
    return variant_ == Variant::Forward ? weights_.T() : weights_;
  }

  [[nodiscard]] Gates gates_of(const NDArray& products, int side) const {
    const auto part = [&](const NDArray& array, int i) { return side_of(piece(array, i, units_), side); };
    const NDArray forget = part(products, 1);
    const NDArray reset = part(products, 2);
    return {part(products, 0), forget, reset, sigmoid(forget + cast(part(bias_, 0), type_)),
            sigmoid(reset + cast(part(bias_, 1), type_))};
  }

  [[nodiscard]] History history(int side) const {
    return {side_of(c0_, side), {shape_[0], shape_[1], units_ / sides()}, type_, side == 1, true};
  }

  // sru_bi applies its mask to the activated cell too.
  [[nodiscard]] Expr dropped(const Expr& value, int side) const {
    return mask_ && variant_ == Variant::BothWays ? value * cast(side_of(*mask_, side).expand_dims(0), type_) : value;
  }

  const OpContext* op_;
  Variant variant_;
  DType type_;
  NDArray weights_;
  NDArray bias_;
  NDArray c0_;
  OptionalArray mask_;
  Dims shape_;  // Of x as a sequence.
  int64_t units_ = 0;
};

void add_forward(OpList& ops, const char* name, Variant variant, const char* summary) {
  const bool is_cell = variant == Variant::Cell;
  ops.push_back({.name = name,
                 .summary = summary,
                 .inputs = is_cell ? float_ports({"x", "c0", "w", "b"}) : float_ports({"x", "w", "b", "c0"}, {"mask"}),
                 .outputs = float_ports({"h", "c"}),
                 .listing = {is_cell ? 4 : 5, 2, variant == Variant::BothWays},
                 .shape =
                     [variant](const OpContext& op) {
                       const SruCall checked(op, variant, false);
                       return Shapes(2, Shape{op.input(0).shape(), op.input(0).dtype()});
                     },
                 .run = [variant](const OpContext& op) { SruCall(op, variant, false).forward(); }});
}

void add_backward(OpList& ops, const char* name, Variant variant, const char* summary) {
  ops.push_back({.name = name,
                 .summary = summary,
                 .inputs = float_ports({"x", "w", "b", "c0", "c", "dCLast", "dH"}, {"mask"}),
                 .outputs = float_ports({"dX", "dW", "dB", "dC0"}),
                 .listing = {8, 4, true},
                 .shape = [variant](const OpContext& op) { return SruCall(op, variant, true).gradient_shapes(); },
                 .run = [variant](const OpContext& op) { SruCall(op, variant, true).backward(); }});
}

}  // namespace

void add_srus(OpList& ops) {
  add_forward(ops, "sruCell", Variant::Cell,
              "One SRU step for x [batch, k]. With [z, f, r] = x w, and f and r through a sigmoid after b is added, c "
              "= f * c0 + (1 - f) * z and h = r * tanh(c) + (1 - r) * x");
  add_forward(ops, "sru", Variant::Forward,
              "`sruCell` over x [batch, k, time], with w [3k, k]. The mask [batch, k] multiplies x");
  add_forward(ops, "sru_bi", Variant::BothWays,
              "`sruCell` over x [time, batch, k], where the second half of the units runs backward. Each unit has "
              "three adjacent columns of w [k, 3k]. The mask [batch, k] multiplies x and tanh(c)");
  add_backward(ops, "sru_bp", Variant::Forward,
               "Gradient of `sru`, given its output c. dW is [batch, 3k, k], and sums to the gradient of w");
  add_backward(ops, "sru_bi_bp", Variant::BothWays,
               "Gradient of `sru_bi`, given its output c. dW is [time, k, 3k], and sums to the gradient of w");
}

}  // namespace nd4j::ops
