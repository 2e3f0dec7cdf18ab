// TensorFlow's block LSTM, and the LSTM with a projection: each over a sequence, and as one step.

#include "ops/argument_inputs.h"
#include "ops/recurrent/lstm.h"
#include "ops/recurrent/topic.h"

namespace nd4j::ops {
namespace {

using Arrays = std::span<const NDArray>;

// The inputs from x on, for x as a sequence. Returns the number of units.
int64_t check_block(const OpContext& op, Arrays inputs, const NDArray& x) {
  require_rank("c0", inputs[1], 2, "[batch, units]");
  const int64_t units = inputs[1].shape(1);
  require_shape("c0", inputs[1], {x.shape(1), units});
  require_shape("y0", inputs[2], {x.shape(1), units});
  require_shape("W", inputs[3], {x.shape(2) + units, 4 * units});
  if (op.int_arg_or(0, 0) != 0) {
    require_shape("Wci", inputs[4], {units});
    require_shape("Wcf", inputs[5], {units});
    require_shape("Wco", inputs[6], {units});
  }
  require_shape("b", inputs[7], {4 * units});
  return units;
}

// `target` presents an output as a sequence of x's length.
template <class Target>
void run_block(const OpContext& op, Arrays inputs, const NDArray& x, const Target& target) {
  const NDArray& weights = inputs[3];
  LstmArrays arrays{.input_weights = weights.slice(0, 0, x.shape(2)),
                    .recurrent_weights = weights.slice(0, x.shape(2), weights.shape(0)),
                    .bias = inputs[7],
                    .h0 = inputs[2],
                    .c0 = inputs[1]};
  if (op.int_arg_or(0, 0) != 0) arrays.peepholes = {inputs[4], inputs[5], inputs[6]};
  constexpr GateOrder kOrder{.input = 0, .forget = 2, .candidate = 1, .output = 3};
  const Lstm lstm(as_rows(x, compute_type(x.dtype())), arrays,
                  {.order = kOrder, .forget_bias = op.float_arg_or(0, 0), .cell_clip = op.float_arg_or(1, 0)}, {},
                  Lstm::Keep::Activations);
  target(op.output(0)).assign(lstm.gate(kOrder.input));
  target(op.output(1)).assign(lstm.c().after);
  target(op.output(2)).assign(lstm.gate(kOrder.forget));
  target(op.output(3)).assign(lstm.gate(kOrder.output));
  target(op.output(4)).assign(lstm.gate(kOrder.candidate));
  target(op.output(5)).assign(lstm.activated_cell());
  target(op.output(6)).assign(lstm.h().after);
}

NDArray one_step(const NDArray& array) { return array.expand_dims(0); }

Shapes block_cell_shapes(const OpContext& op) {
  const NDArray& x = op.input(0);
  require_rank("x", x, 2, "[batch, features]");
  return Shapes(7, Shape{{x.shape(0), check_block(op, op.inputs, one_step(x))}, x.dtype()});
}

NDArray block_time_major(const OpContext& op, const NDArray& array) {
  const int64_t format = op.int_arg_or(1, 0);
  require(format >= 0 && format <= 2, "dataFormat must be from 0 to 2, but is {}", format);
  return format == 0 ? array : format == 1 ? array.permute({2, 0, 1}) : array.swapaxes(0, 1);
}

Shapes block_shapes(const OpContext& op) {
  const NDArray& x = op.input(1);
  require(op.input(0).size() == 1, "maxSeqLen must be one number, but is {}", op.input(0));
  require_rank("x", x, 3, "a sequence of rank 3");
  Dims shape = x.shape();
  shape[op.int_arg_or(1, 0) == 1 ? 1 : 2] = check_block(op, op.inputs.subspan(1), block_time_major(op, x));
  return Shapes(7, Shape{shape, x.dtype()});
}

void run_block_sequence(const OpContext& op) {
  const NDArray x = block_time_major(op, op.input(1));
  const int64_t steps = std::clamp<int64_t>(single_number(op, 0, "maxSeqLen").as<int64_t>(), 0, x.shape(0));
  run_block(op, op.inputs.subspan(1), x.slice(0, 0, steps),
            [&](const NDArray& output) { return block_time_major(op, output).slice(0, 0, steps); });
  if (steps == x.shape(0)) return;
  for (const NDArray& output : op.outputs) block_time_major(op, output).slice(0, steps, x.shape(0)).assign(0);
}

Shapes projected_shapes(const OpContext& op, int rank) {
  const NDArray& x = op.input(0);
  require_rank("x", x, rank, rank == 3 ? "[time, batch, features]" : "[batch, features]");
  require_rank("h0", op.input(1), 2, "[batch, outputs]");
  require_rank("c0", op.input(2), 2, "[batch, units]");
  const bool projects = op.int_arg_or(1, 0) != 0;
  const int64_t units = op.input(2).shape(1);
  const int64_t outputs = projects ? op.input(1).shape(1) : units;
  require_shape("h0", op.input(1), {x.shape(-2), outputs});
  require_shape("c0", op.input(2), {x.shape(-2), units});
  require_shape("Wx", op.input(3), {x.shape(-1), 4 * units});
  require_shape("Wh", op.input(4), {outputs, 4 * units});
  if (op.int_arg_or(0, 0) != 0) require_shape("Wc", op.input(5), {3 * units});
  if (projects) require_shape("Wp", op.input(6), {units, outputs});
  require_shape("b", op.input(7), {4 * units});
  Shapes shapes(2, Shape{x.shape(), x.dtype()});
  shapes[0].dims.back() = outputs;
  shapes[1].dims.back() = units;
  return shapes;
}

void run_projected(const OpContext& op) {
  const NDArray& x = op.input(0);
  LstmArrays arrays{op.input(3), op.input(4), op.input(7), op.input(1), op.input(2)};
  if (op.int_arg_or(0, 0) != 0) arrays.peepholes = split_peepholes(op.input(5));
  if (op.int_arg_or(1, 0) != 0) arrays.projection = op.input(6);
  const LstmSettings settings{.forget_bias = op.float_arg_or(2, 0),
                              .cell_clip = op.float_arg_or(0, 0),
                              .projection_clip = op.float_arg_or(1, 0)};
  const Lstm lstm(as_rows(x.rank() == 2 ? one_step(x) : x, compute_type(x.dtype())), arrays, settings, {},
                  Lstm::Keep::Cells);
  op.output(0).assign(lstm.h().after);
  op.output(1).assign(lstm.c().after);
}

}  // namespace

void add_lstm_variants(OpList& ops) {
  std::vector<Port> block_inputs = float_ports({"x", "c0", "y0", "W", "Wci", "Wcf", "Wco", "b"});
  const std::vector<Port> block_outputs = float_ports({"i", "c", "f", "o", "z", "h", "y"});
  ops.push_back({.name = "lstmBlockCell",
                 .summary = "TensorFlow's LSTMBlockCell. W is [in + units, 4 * units], with gates in the order i, z, "
                            "f, o, where z is the candidate. h is tanh(c), and y is the cell's output",
                 .arguments = "ints: peephole = 0; floats: forgetBias = 0, cellClip = 0 (none)",
                 .inputs = block_inputs,
                 .outputs = block_outputs,
                 .listing = {8, 7, false, 2, 1},
                 .shape = block_cell_shapes,
                 .run = [](const OpContext& op) { run_block(op, op.inputs, one_step(op.input(0)), one_step); }});
  block_inputs.insert(block_inputs.begin(), {"maxSeqLen"});
  ops.push_back({.name = "lstmBlock",
                 .summary = "`lstmBlockCell` over a sequence. Outputs are zero from step maxSeqLen on",
                 .arguments = "ints: peephole = 0, dataFormat = 0 (0 [time, batch, in], 1 [batch, in, time], 2 [batch, "
                              "time, in]); floats: forgetBias = 0, cellClip = 0 (none)",
                 .inputs = block_inputs,
                 .outputs = block_outputs,
                 .listing = {9, 7, false, 2, 2},
                 .shape = block_shapes,
                 .run = run_block_sequence});
  for (const int rank : {2, 3}) {
    ops.push_back({.name = rank == 2 ? "lstmCell" : "lstm",
                   .summary = rank == 2 ? "One LSTM step, with gates in the order input, forget, candidate, output, "
                                          "peepholes Wc [3 * units] and a projection Wp [units, outputs]"
                                        : "`lstmCell` over x [time, batch, in]",
                   .arguments = "ints: peephole = 0, projection = 0; floats: cellClip = 0 (none), projectionClip = 0 "
                                "(none), forgetBias = 0",
                   .inputs = float_ports({"x", "h0", "c0", "Wx", "Wh", "Wc", "Wp", "b"}),
                   .outputs = float_ports({"h", "c"}),
                   .listing = {8, 2, false, 3, 2},
                   .shape = [rank](const OpContext& op) { return projected_shapes(op, rank); },
                   .run = run_projected});
  }
}

}  // namespace nd4j::ops
