// Plain tanh recurrences, in one direction or both.

#include "ops/recurrent/sequences.h"
#include "ops/recurrent/step_loop.h"
#include "ops/recurrent/topic.h"

namespace nd4j::ops {
namespace {

struct Variant {
  bool is_static;  // Always time-major, with the directions' outputs side by side.
  size_t sides;
};

// One checked call. After x come three parameters for each side, then perhaps a state for each, then perhaps lengths.
class RnnCall {
 public:
  RnnCall(const OpContext& op, Variant variant)
      : op_(&op), variant_(variant), is_time_major_(variant.is_static || op.int_arg_or(0, 0) != 0) {
    require_rank("x", op.input(0), 3, is_time_major_ ? "[time, batch, features]" : "[batch, time, features]");
    x_ = time_major(op.input(0));
    const size_t extras = op.inputs.size() - first_extra();
    has_states_ = extras > variant.sides || (extras == variant.sides && (extras == 2 || op.inputs.back().rank() == 2));
    if (extras > (has_states_ ? variant.sides : 0)) lengths_ = op.inputs.back();
    if (lengths_) require_shape("maxTimeStep", *lengths_, {x_.shape(1)});
    for (size_t side = 0; side < variant.sides; ++side) {
      require_rank("Wx", parameter(side, 0), 2, "[features, units]");
      require_shape("Wx", parameter(side, 0), {x_.shape(2), units(side)});
      require_shape("Wh", parameter(side, 1), {units(side), units(side)});
      require_shape("b", parameter(side, 2), {2 * units(side)});
      if (has_states_) require_shape("h0", op.input(first_extra() + side), {x_.shape(1), units(side)});
    }
  }

  [[nodiscard]] Shapes shapes() const {
    const auto sequence = [&](int64_t width) {
      return Shape{{op_->input(0).shape(0), op_->input(0).shape(1), width}, x_.dtype()};
    };
    Shapes shapes;
    for (size_t side = 0; side < variant_.sides; ++side) shapes.push_back(sequence(units(side)));
    if (is_joined()) shapes = {sequence(units(0) + units(1))};
    for (size_t side = 0; side < variant_.sides; ++side) shapes.push_back({{x_.shape(1), units(side)}, x_.dtype()});
    return shapes;
  }

  void run() const {
    const DType type = compute_type(x_.dtype());
    const NDArray x = as_rows(x_, type);
    const OptionalArray mask = length_mask(lengths_, x.shape(0));
    for (size_t side = 0; side < variant_.sides; ++side) {
      const Traversal traversal{side == 1, mask};
      const NDArray sums = project(x, parameter(side, 0));
      const NDArray& biases = parameter(side, 2);
      const NDArray bias = cast(piece(biases, 0, units(side)), type) + cast(piece(biases, 1, units(side)), type);
      const History h(has_states_ ? optional_input(*op_, first_extra() + side) : std::nullopt, sums.shape(), type,
                      traversal.reversed, true);
      StepLoop loop(x.shape(0), x.shape(1), traversal.reversed);
      loop.multiply(h.before, parameter(side, 1), sums, 1);
      loop.assign(h.after, traversal.where_active(tanh(sums + bias), h.before));
      loop.run();
      sequence_output(side).assign(traversal.where_active(h.after, 0));
      op_->output(op_->outputs.size() - variant_.sides + side).assign(h.last);
    }
  }

 private:
  [[nodiscard]] size_t first_extra() const { return 1 + 3 * variant_.sides; }
  [[nodiscard]] const NDArray& parameter(size_t side, size_t i) const { return op_->input(1 + 3 * side + i); }
  [[nodiscard]] int64_t units(size_t side) const { return parameter(side, 0).shape(1); }
  [[nodiscard]] bool is_joined() const { return variant_.is_static && variant_.sides == 2; }
  [[nodiscard]] NDArray time_major(const NDArray& array) const { return is_time_major_ ? array : array.swapaxes(0, 1); }

  [[nodiscard]] NDArray sequence_output(size_t side) const {
    if (!is_joined()) return time_major(op_->output(side));
    const int64_t start = side == 0 ? 0 : units(0);
    return op_->output(0).slice(2, start, start + units(side));
  }

  const OpContext* op_;
  Variant variant_;
  bool is_time_major_;
  bool has_states_ = false;
  NDArray x_;
  OptionalArray lengths_;
};

void add_rnn(OpList& ops, const char* name, Variant variant, const char* summary,
             std::initializer_list<const char*> outputs) {
  ops.push_back({.name = name,
                 .summary = summary,
                 .arguments = variant.is_static ? "" : "ints: timeMajor = 0",
                 .inputs = variant.sides == 1 ? float_ports({"x", "Wx", "Wh", "b"}, {"h0", "maxTimeStep"})
                                              : float_ports({"x", "WxFW", "WhFW", "bFW", "WxBW", "WhBW", "bBW"},
                                                            {"h0FW", "h0BW", "maxTimeStep"}),
                 .outputs = float_ports(outputs),
                 .listing = {variant.sides == 1 ? 4 : 7, static_cast<int>(outputs.size())},
                 .shape = [variant](const OpContext& op) { return RnnCall(op, variant).shapes(); },
                 .run = [variant](const OpContext& op) { RnnCall(op, variant).run(); }});
}

}  // namespace

void add_simple_rnns(OpList& ops) {
  add_rnn(ops, "static_rnn", {true, 1},
          "h = tanh(x Wx + h Wh + both halves of b) over x [time, batch, in]. Example n stops after maxTimeStep[n] "
          "steps, and its later outputs are zero. A single optional input is h0 if it has rank 2",
          {"h", "hLast"});
  add_rnn(ops, "dynamic_rnn", {false, 1}, "`static_rnn` over x [batch, time, in], unless timeMajor is set",
          {"h", "hLast"});
  add_rnn(ops, "static_bidirectional_rnn", {true, 2},
          "`static_rnn` in both directions, with the outputs side by side. The initial states come as a pair",
          {"h", "hLastFW", "hLastBW"});
  add_rnn(ops, "dynamic_bidirectional_rnn", {false, 2},
          "`dynamic_rnn` in both directions. The initial states come as a pair", {"hFW", "hBW", "hLastFW", "hLastBW"});
}

}  // namespace nd4j::ops
