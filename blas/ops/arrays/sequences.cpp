// Evenly spaced values.

#include <cmath>

#include "core/require.h"
#include "nd4j/elementwise.h"
#include "ops/arrays/topic.h"

namespace nd4j::ops {
namespace {

// Holds every 64-bit integer exactly.
using Number = long double;

Number only_value(const NDArray& input) {
  require(input.size() == 1, "needs single numbers, but got {}", input);
  return is_float(input.dtype()) ? input.item<double>() : static_cast<Number>(input.item<int64_t>());
}

struct Sequence {
  Number start = 0;
  Number step = 1;
  int64_t count = 0;
  DType dtype = DType::Float32;
  bool is_whole = false;  // Whether the start and the step were given as integers.
};

int64_t checked_count(Number count) {
  require(count >= 0 && count <= 0x1p59L, "cannot make {} values", static_cast<double>(count));
  return static_cast<int64_t>(count);
}

Sequence range_of(const OpContext& op) {
  SmallVector<Number, 3> given;
  Sequence sequence;
  if (!op.inputs.empty()) {
    for (const NDArray& input : op.inputs) given.push_back(only_value(input));
    sequence.dtype = op.input(0).dtype();
    sequence.is_whole = std::ranges::none_of(op.inputs, is_float, &NDArray::dtype);
  } else if (!op.ints.empty()) {
    given.append(op.ints.begin(), op.ints.end());
    sequence.dtype = std::ranges::all_of(op.ints, std::in_range<int32_t, int64_t>) ? DType::Int32 : DType::Int64;
    sequence.is_whole = true;
  } else {
    given.append(op.floats.begin(), op.floats.end());
  }
  require(!given.empty() && given.size() <= 3, "needs 1 to 3 numbers, but got {}", given.size());
  if (given.size() > 1) sequence.start = given[0];
  if (given.size() > 2) sequence.step = given[2];
  require(sequence.step != 0, "the step is 0");
  // A quotient of decimals, such as 0.3 / 0.1, is only meant to double's precision.
  const Number steps = (given[given.size() > 1 ? 1 : 0] - sequence.start) / sequence.step;
  sequence.count = checked_count(std::ceil(sequence.is_whole ? steps : static_cast<double>(steps)));
  sequence.dtype = op.dtype_arg_or(0, sequence.dtype);
  return sequence;
}

Sequence space_of(const OpContext& op) {
  require(op.inputs.empty() || op.inputs.size() == 3, "needs 3 inputs or none, but got {}", op.inputs.size());
  const bool has_inputs = !op.inputs.empty();
  const Number start = has_inputs ? only_value(op.input(0)) : op.float_arg(0, "start");
  const Number stop = has_inputs ? only_value(op.input(1)) : op.float_arg(1, "stop");
  const int64_t count = checked_count(has_inputs ? only_value(op.input(2)) : op.int_arg(0, "count"));
  const DType dtype = op.dtype_arg_or(0, has_inputs ? op.input(0).dtype() : DType::Float32);
  return {start, count > 1 ? (stop - start) / (count - 1) : 0, count, dtype};
}

OpDef sequence_op(OpDef op, Sequence (*describe)(const OpContext&), const char* second, const char* third) {
  for (const char* name : {"start", second, third}) op.inputs.push_back({name, kNumbers, Presence::Optional, true});
  op.outputs = {{"z"}};
  op.shape = [describe](const OpContext& call) -> Shapes {
    const Sequence sequence = describe(call);
    return {{{sequence.count}, sequence.dtype}};
  };
  op.run = [describe](const OpContext& call) {
    const auto [start, step, count, dtype, is_whole] = describe(call);
    call.output(0).assign(is_whole ? positions({count}) * static_cast<int64_t>(step) + static_cast<int64_t>(start)
                                   : cast(positions({count}), DType::Float64) * static_cast<double>(step) +
                                         static_cast<double>(start));
  };
  return op;
}

}  // namespace

void add_sequences(OpList& ops) {
  ops.push_back(sequence_op(
      {.name = "range",
       .summary = "start, start + step, ... up to but not including limit",
       .arguments = "inputs, else ints, else floats: limit, or start, limit and step = 1; dtypes: the result's",
       .listing = {-2, 1, false, -2, -2}},
      range_of, "limit", "step"));
  ops.push_back(sequence_op({.name = "lin_space",
                             .summary = "`count` evenly spaced values from start to stop, both included",
                             .arguments = "with no inputs, floats: start, stop; ints: count; dtypes: the result's",
                             .listing = {0, 1}},
                            space_of, "stop", "count"));
}

}  // namespace nd4j::ops
