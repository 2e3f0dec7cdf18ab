// lstmLayer, its single step, and their gradients. Flags say which of their inputs and outputs are present.

#include "ops/recurrent/lstm_layers.h"

#include "backend/layers.h"
#include "nd4j/factories.h"
#include "ops/gradients.h"
#include "ops/recurrent/lstm.h"
#include "ops/recurrent/topic.h"

namespace nd4j::ops {
namespace {

enum class Format : uint8_t { TimeBatch, BatchTime, TimeLast, Onnx };
enum class Direction : uint8_t { Forward, Backward, Sum, Concatenate, Stack };
enum class Extent : uint8_t { Sequence, Step };

// One for each direction, or none.
using PreparedSides = std::vector<backend::PreparedLstm>;

// Packing the weights for one call costs about as much as it saves in this many steps.
constexpr int64_t kStepsToRepayPacking = 4;

int64_t code_argument(const OpContext& op, size_t i, std::string_view name, int64_t highest) {
  const int64_t code = op.int_arg(i, name);
  require(code >= 0 && code <= highest, "{} must be from 0 to {}, but is {}", name, highest, code);
  return code;
}

// Java sends no alpha or beta, so they default as in ONNX.
LstmSettings read_settings(const OpContext& op, size_t first_int) {
  using Kind = LstmActivation::Kind;
  size_t next_float = 1;
  const auto activation = [&](size_t i, std::string_view name) {
    LstmActivation read{static_cast<Kind>(code_argument(op, first_int + i, name, 10))};
    const bool has_beta = read.kind == Kind::Affine || read.kind == Kind::ScaledTanh;
    if (has_beta || read.kind == Kind::LeakyRelu || read.kind == Kind::ThresholdedRelu || read.kind == Kind::Elu)
      read.alpha = op.float_arg_or(next_float++, read.kind == Kind::LeakyRelu ? 0.01 : 1);
    if (has_beta) read.beta = op.float_arg_or(next_float++, read.kind == Kind::Affine ? 0 : 1);
    return read;
  };
  return {.gate = activation(0, "gateAct"),
          .candidate = activation(1, "cellAct"),
          .output = activation(2, "outAct"),
          .cell_clip = op.float_arg_or(0, 0)};
}

// One checked call. A gradient op's outputs stand at the same positions as the inputs that they belong to.
class LayerCall {
 public:
  LayerCall(const OpContext& op, Extent extent, bool is_gradient)
      : op_(&op), is_step_(extent == Extent::Step), settings_(read_settings(op, is_step_ ? 0 : 2)) {
    read_flags(is_gradient);
    check_parameters();
    if (is_gradient) read_seeds();
  }

  [[nodiscard]] Shapes output_shapes() const {
    const DType dtype = op_->input(0).dtype();
    Shapes shapes;
    if (returns_sequence_) shapes.push_back({sequence_shape(), dtype});
    if (returns_h_) shapes.push_back({state_shape(), dtype});
    if (returns_c_) shapes.push_back({state_shape(), dtype});
    return shapes;
  }

  [[nodiscard]] size_t parameter_count() const { return parameter_count_; }

  [[nodiscard]] bool has_constant_weights(FunctionRef<bool(size_t)> is_constant) const {
    return is_constant(1) && is_constant(2) && (bias_ == kAbsent || is_constant(bias_));
  }

  [[nodiscard]] PreparedSides prepare(const backend::PackedWeights& packed) const {
    using Kind = LstmActivation::Kind;
    if (op_->input(0).dtype() != DType::Float32 || op_->input(0).size() == 0 || units_ == 0 || lengths_ != kAbsent ||
        peepholes_ != kAbsent || settings_.cell_clip > 0 || settings_.gate.kind != Kind::Sigmoid ||
        settings_.candidate.kind != Kind::Tanh || settings_.output.kind != Kind::Tanh)
      return {};
    PreparedSides prepared;
    for (int side = 0; side < sides(); ++side) {
      const LstmArrays arrays = arrays_of(op_->inputs, side);
      const auto [input, forget, candidate, output] = settings_.order;
      backend::LstmWeights weights{
          arrays.input_weights, arrays.recurrent_weights, {}, {input, forget, candidate, output}};
      if (arrays.bias) weights.bias = arrays.bias->flatten();
      prepared.push_back(backend::prepare_lstm(weights, batch_, [&](int64_t form, const std::function<View()>& pack) {
        return packed(2 * form + side, pack);
      }));
      if (prepared.back() == nullptr) return {};
    }
    return prepared;
  }

  void forward() const {
    const auto pack_now = [](int64_t /*form*/, const std::function<View()>& pack) { return pack(); };
    const PreparedSides prepared = steps_ >= kStepsToRepayPacking ? prepare(pack_now) : PreparedSides();
    if (!prepared.empty()) return forward(prepared);
    const NDArray x = as_rows(time_major(op_->input(0)), compute_type(op_->input(0).dtype()));
    for (int side = 0; side < sides(); ++side) {
      const Traversal traversal = traversal_of(side);
      const Lstm lstm(x, arrays_of(op_->inputs, side), settings_, traversal, Lstm::Keep::Nothing);
      if (returns_sequence_) store_sequence(side, traversal.where_active(lstm.h().after, 0));
      store_states(side, lstm.h().last, lstm.c().last);
    }
  }

  void forward(const PreparedSides& prepared) const {
    for (int side = 0; side < sides(); ++side) {
      const auto state = [&](size_t input) {
        NDArray initial = zeros({batch_, units_});
        if (input != kAbsent) initial.assign(side_of(op_->input(input), side));
        return initial;
      };
      const bool writes_output =
          returns_sequence_ && !adds_to_output(side) && sequence_of(op_->output(0), side).strides().back() == 1;
      const NDArray h = writes_output ? sequence_of(op_->output(0), side) : empty({steps_, batch_, units_});
      const NDArray c = state(c0_);
      const Slice order{.step = traversal_of(side).reversed ? -1 : 1};
      prepared[side](time_major(op_->input(0)).sliced(0, order), state(h0_), c, h.sliced(0, order));
      if (returns_sequence_ && !writes_output) store_sequence(side, h);
      store_states(side, h[order.step < 0 ? 0 : steps_ - 1], c);
    }
  }

  void backward() const {
    const NDArray x = as_rows(time_major(op_->input(0)), compute_type(op_->input(0).dtype()));
    for (int side = 0; side < sides(); ++side) {
      LstmSeeds seeds;
      if (seeds_.sequence) seeds.sequence = sequence_of(*seeds_.sequence, side);
      if (seeds_.last_h) seeds.last_h = unless_empty(side_of(*seeds_.last_h, side));
      if (seeds_.last_c) seeds.last_c = unless_empty(side_of(*seeds_.last_c, side));
      Lstm(x, arrays_of(op_->inputs, side), settings_, traversal_of(side), Lstm::Keep::ForBackward)
          .backward(seeds, arrays_of(op_->outputs, side), time_major(op_->output(0)), side == 0 ? 0 : 1);
    }
    if (lengths_ != kAbsent) op_->output(lengths_).assign(0);
  }

 private:
  static constexpr size_t kAbsent = 0;

  [[nodiscard]] bool adds_to_output(int side) const { return side == 1 && direction_ == Direction::Sum; }

  void store_sequence(int side, const Expr& h) const {
    const NDArray target = sequence_of(op_->output(0), side);
    target.assign(adds_to_output(side) ? h + target : h);
  }

  void store_states(int side, const NDArray& h, const NDArray& c) const {
    size_t next = returns_sequence_ ? 1 : 0;
    if (returns_h_) side_of(op_->output(next++), side).assign(unless_empty(h));
    if (returns_c_) side_of(op_->output(next), side).assign(unless_empty(c));
  }

  void read_flags(bool is_gradient) {
    const OpContext& op = *op_;
    const auto position = [&](bool is_present) { return is_present ? parameter_count_++ : kAbsent; };
    bias_ = position(op.bool_arg_or(0, false));
    lengths_ = position(!is_step_ && op.bool_arg_or(1, false));
    h0_ = position(is_step_ || op.bool_arg_or(2, false));
    c0_ = position(is_step_ || op.bool_arg_or(3, false));
    peepholes_ = position(op.bool_arg_or(is_step_ ? 1 : 4, false));
    returns_sequence_ = !is_step_ && op.bool_arg_or(5, true);
    returns_h_ = is_step_ || op.bool_arg_or(6, false);
    returns_c_ = is_step_ ? !is_gradient : op.bool_arg_or(7, false);
    const size_t results = size_t{returns_sequence_} + size_t{returns_h_} + size_t{returns_c_};
    require(results > 0, "one of returnSequence, returnLastH and returnLastC must be set");
    const size_t count = parameter_count_ + (is_gradient ? results : 0);
    require(op.inputs.size() >= count, "the bool arguments call for {} inputs, but got {}", count, op.inputs.size());
    if (is_step_) return;
    format_ = static_cast<Format>(code_argument(op, 0, "dataFormat", 3));
    direction_ = static_cast<Direction>(code_argument(op, 1, "direction", 4));
    require(format_ != Format::Onnx || direction_ == Direction::Stack, "dataFormat 3 needs direction 4, but got {}",
            op.ints[1]);
    if (op.ints.size() > 5 && code_argument(op, 5, "gateOrder", 1) == 1)
      settings_.order = {.input = 3, .forget = 1, .candidate = 0, .output = 2};
  }

  void check_parameters() {
    const NDArray& x = op_->input(0);
    require(is_step_ ? x.rank() == 1 || x.rank() == 2 : x.rank() == 3, "x must have rank {}, but has shape {}",
            is_step_ ? "1 or 2" : "3", x.shape());
    const NDArray sequence = time_major(x);
    steps_ = sequence.shape(0);
    batch_ = sequence.shape(1);
    require_rank("Wr", op_->input(2), sides() + 1, sides() == 2 ? "[2, units, 4 * units]" : "[units, 4 * units]");
    units_ = op_->input(2).shape(-2);
    require_shape("Wr", op_->input(2), for_sides({units_, 4 * units_}));
    require_shape("Wx", op_->input(1), for_sides({sequence.shape(2), 4 * units_}));
    if (bias_ != kAbsent) require_shape("b", op_->input(bias_), for_sides({4 * units_}));
    if (lengths_ != kAbsent) require_shape("seqLen", op_->input(lengths_), {batch_});
    if (h0_ != kAbsent) require_shape("h0", op_->input(h0_), state_shape());
    if (c0_ != kAbsent) require_shape("c0", op_->input(c0_), state_shape());
    if (peepholes_ != kAbsent) require_shape("Wp", op_->input(peepholes_), for_sides({3 * units_}));
  }

  void read_seeds() {
    size_t next = parameter_count_;
    if (returns_sequence_) seeds_.sequence = incoming_gradient(op_->input(next++), sequence_shape());
    if (returns_h_) seeds_.last_h = incoming_gradient(op_->input(next++), state_shape());
    if (returns_c_) seeds_.last_c = incoming_gradient(op_->input(next), state_shape());
  }

  [[nodiscard]] int sides() const { return direction_ >= Direction::Sum ? 2 : 1; }

  [[nodiscard]] Dims for_sides(Dims shape) const {
    if (sides() == 2) shape.insert(shape.begin(), 2);
    return shape;
  }

  [[nodiscard]] Dims state_shape() const {
    return op_->input(0).rank() == 1 ? Dims{units_} : for_sides({batch_, units_});
  }

  [[nodiscard]] Dims sequence_shape() const {
    if (direction_ == Direction::Stack) return {steps_, 2, batch_, units_};
    Dims shape = op_->input(0).shape();
    shape[format_ == Format::TimeLast ? 1 : 2] = direction_ == Direction::Concatenate ? 2 * units_ : units_;
    return shape;
  }

  [[nodiscard]] NDArray time_major(const NDArray& array) const {
    if (array.rank() < 3) return time_major(array.expand_dims(0));
    if (format_ == Format::BatchTime) return array.swapaxes(0, 1);
    return format_ == Format::TimeLast ? array.permute({2, 0, 1}) : array;
  }

  [[nodiscard]] NDArray side_of(const NDArray& array, int side) const { return sides() == 2 ? array[side] : array; }

  [[nodiscard]] NDArray sequence_of(const NDArray& array, int side) const {
    if (direction_ == Direction::Stack) return array.selected(1, side);
    return direction_ == Direction::Concatenate ? piece(time_major(array), side, units_) : time_major(array);
  }

  [[nodiscard]] LstmArrays arrays_of(std::span<const NDArray> all, int side) const {
    const auto at = [&](size_t i) { return i == kAbsent ? std::nullopt : OptionalArray(side_of(all[i], side)); };
    LstmArrays arrays{side_of(all[1], side), side_of(all[2], side), at(bias_), at(h0_), at(c0_)};
    if (peepholes_ != kAbsent) arrays.peepholes = split_peepholes(side_of(all[peepholes_], side));
    return arrays;
  }

  // As in libnd4j, a short example lies at the end of the sequence if the layer only runs backward.
  [[nodiscard]] Traversal traversal_of(int side) const {
    const bool only_backward = direction_ == Direction::Backward;
    return {only_backward || side == 1,
            lengths_ == kAbsent ? std::nullopt : length_mask(op_->input(lengths_), steps_, only_backward)};
  }

  // An example of length 0 ends in the state zero, whatever it started from.
  [[nodiscard]] NDArray unless_empty(const NDArray& state) const {
    if (lengths_ == kAbsent) return state;
    return where(op_->input(lengths_).flatten().expand_dims(1) >= 1, state, 0);
  }

  const OpContext* op_;
  bool is_step_;
  LstmSettings settings_;
  Format format_ = Format::TimeBatch;
  Direction direction_ = Direction::Forward;
  // Positions among the inputs.
  size_t bias_ = kAbsent;
  size_t lengths_ = kAbsent;
  size_t h0_ = kAbsent;
  size_t c0_ = kAbsent;
  size_t peepholes_ = kAbsent;
  size_t parameter_count_ = 3;
  bool returns_sequence_ = false;
  bool returns_h_ = false;
  bool returns_c_ = false;
  int64_t steps_ = 0;
  int64_t batch_ = 0;
  int64_t units_ = 0;
  LstmSeeds seeds_;
};

OpDef with_forward(OpDef op, Extent extent) {
  op.shape = [extent](const OpContext& context) { return LayerCall(context, extent, false).output_shapes(); };
  op.run = [extent](const OpContext& context) { LayerCall(context, extent, false).forward(); };
  return op;
}

OpDef with_backward(OpDef op, Extent extent) {
  op.shape = [extent](const OpContext& context) {
    return gradient_shapes(context, LayerCall(context, extent, true).parameter_count());
  };
  op.run = [extent](const OpContext& context) { LayerCall(context, extent, true).backward(); };
  return op;
}

}  // namespace

std::function<void(const OpContext&)> prepare_lstm_layer(const OpContext& op, FunctionRef<bool(size_t)> is_constant,
                                                         const backend::PackedWeights& packed) {
  const LayerCall call(op, Extent::Sequence, false);
  const PreparedSides prepared = call.has_constant_weights(is_constant) ? call.prepare(packed) : PreparedSides();
  if (prepared.empty()) return nullptr;
  return [prepared](const OpContext& context) { LayerCall(context, Extent::Sequence, false).forward(prepared); };
}

void add_lstm_layers(OpList& ops) {
  ops.push_back(with_forward(
      {.name = "lstmLayer",
       .summary = "An LSTM over a sequence, with gates in the order input, forget, candidate, output. With two "
                  "directions, weights and states have a leading axis of 2. Example n has seqLen[n] steps: the first "
                  "ones, or in direction 1 the last. Its other outputs are zero",
       .arguments =
           "ints: dataFormat (0 [time, batch, in], 1 [batch, time, in], 2 [batch, in, time], 3 as 0), direction (0 "
           "forward, 1 backward; both: 2 summed, 3 concatenated, 4 as [time, 2, batch, units]), gateAct, cellAct, "
           "outAct (0 tanh, 1 relu, 2 sigmoid, 3 affine, 4 leaky relu, 5 thresholded relu, 6 scaled tanh, 7 hard "
           "sigmoid, 8 elu, 9 softsign, 10 softplus), gateOrder = 0 (1 is DL4J's: candidate, forget, output, input); "
           "floats: cellClip = 0 (none), then for each activation its alpha "
           "(3, 4, 5, 6, 8) and beta (3, 6); bools: hasBias, hasSeqLen, hasH0, hasC0, hasPeephole, returnSequence = "
           "true, returnLastH, returnLastC",
       .inputs = float_ports({"x", "Wx", "Wr"}, {"b", "seqLen", "h0", "c0", "Wp"}),
       .outputs = float_ports({}, {"h", "hLast", "cLast"}),
       .listing = {3, 1, false, 1, 5}},
      Extent::Sequence));
  ops.push_back(with_backward(
      {.name = "lstmLayer_bp",
       .summary = "Gradient of `lstmLayer`. dSeqLen is zero",
       .arguments = "As for `lstmLayer`",
       .inputs = float_ports({"x", "Wx", "Wr"}, {"b", "seqLen", "h0", "c0", "Wp", "dH", "dHLast", "dCLast"}),
       .outputs = float_ports({"dX", "dWx", "dWr"}, {"dB", "dSeqLen", "dH0", "dC0", "dWp"}),
       .listing = {4, 1, false, 1, 5}},
      Extent::Sequence));
  ops.push_back(with_forward({.name = "lstmLayerCell",
                              .summary = "One step of `lstmLayer`, for x [batch, in] or [in]. It needs h0 and c0",
                              .arguments = "ints: gateAct, cellAct, outAct; floats: as for `lstmLayer`; bools: "
                                           "hasBias, hasPeephole",
                              .inputs = float_ports({"x", "Wx", "Wr"}, {"b", "h0", "c0", "Wp"}),
                              .outputs = {{"h", kFloats}, {"c", kFloats}},
                              .listing = {5, 2, false, 1, 3}},
                             Extent::Step));
  ops.push_back(with_backward({.name = "lstmLayerCellBp",
                               .summary = "Gradient of the output h of `lstmLayerCell`",
                               .arguments = "As for `lstmLayerCell`",
                               .inputs = float_ports({"x", "Wx", "Wr"}, {"b", "h0", "c0", "Wp", "dH"}),
                               .outputs = float_ports({"dX", "dWx", "dWr"}, {"dB", "dH0", "dC0", "dWp"}),
                               .listing = {7, 5, false, 1, 3}},
                              Extent::Step));
}

}  // namespace nd4j::ops
