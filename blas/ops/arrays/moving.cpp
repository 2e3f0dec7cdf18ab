#include "ops/arrays/moving.h"

#include "nd4j/elementwise.h"
#include "nd4j/factories.h"

namespace nd4j::ops {
namespace {

constexpr int64_t kLongestList = 1 << 22;

bool has_strings(const NDArray& array) { return array.dtype() == DType::Utf8; }

void move_strings(const std::function<void(const OpContext&)>& run, const OpContext& op) {
  std::vector<std::string> pool(1);
  std::vector<NDArray> inputs(op.inputs.begin(), op.inputs.end());
  for (NDArray& input : inputs) {
    if (!has_strings(input)) continue;
    const Expr numbers = positions(input.shape()) + std::ssize(pool);
    for (std::string& value : input.to_strings()) pool.push_back(std::move(value));
    input = numbers.eval();
  }
  std::vector<NDArray> outputs(op.outputs.begin(), op.outputs.end());
  for (NDArray& output : outputs) {
    if (has_strings(output)) output = zeros(output.shape(), DType::Int64);
  }

  OpContext numbered = op;
  numbered.inputs = inputs;
  numbered.outputs = outputs;
  run(numbered);

  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!has_strings(op.output(i))) continue;
    std::vector<std::string> values;
    for (const int64_t number : outputs[i].to_vector<int64_t>()) {
      require(number >= 0 && number < std::ssize(pool), "cannot make strings of numbers");
      values.push_back(pool[number]);
    }
    op.output(i) = strings(values, outputs[i].shape());
  }
}

}  // namespace

Dims integers_of(const OpContext& op, size_t input) {
  const NDArray& array = op.input(input);
  if (is_integer(array.dtype())) return op.input_ints(input);
  require(!has_strings(array), "input {} must hold integers, but is {}", input, array);
  require(array.size() <= kLongestList, "input {} must be a short list, but is {}", input, array);
  return array.to_vector<int64_t>();
}

int64_t integer_of(const OpContext& op, size_t input) {
  require(op.input(input).size() == 1, "input {} must be one integer, but is {}", input, op.input(input));
  return integers_of(op, input)[0];
}

Dims integers_or_arguments(const OpContext& op, size_t input) {
  return op.has_input(input) ? integers_of(op, input) : Dims(op.ints);
}

DType given_dtype_or(const OpContext& op, DType fallback) {
  return op.outputs.empty() || has_strings(op.outputs[0]) || fallback == DType::Utf8 ? fallback : op.outputs[0].dtype();
}

Shapes copies_of(const Shape& shape, int64_t count) {
  require(count >= 0 && count <= kLongestList, "cannot make {} outputs", count);
  return Shapes(count, shape);
}

void require_one_dtype(std::span<const NDArray> arrays) {
  for (const NDArray& array : arrays)
    require(array.dtype() == arrays[0].dtype(), "the inputs need one dtype, but got {} and {}", arrays[0], array);
}

Dims slice_shape(const NDArray& data, const NDArray& indices) {
  require(
      indices.rank() <= data.rank() && std::equal(indices.shape().begin(), indices.shape().end(), data.shape().begin()),
      "the shape of {} must start with that of its indices {}", data, indices);
  return std::span(data.shape()).subspan(indices.rank());
}

Dims with_rows(int64_t rows, Dims slice) {
  slice.insert(slice.begin(), rows);
  return slice;
}

void assign_reshaped(const NDArray& target, const NDArray& source) {
  if (target.size() == 0) return;
  if (const std::optional<View> view = target.reshaped(source.shape())) return NDArray(*view).assign(source);
  target.assign(source.reshape(target.shape()));
}

OpDef with_strings(OpDef op) {
  op.run = [run = std::move(op.run)](const OpContext& call) {
    std::ranges::any_of(call.outputs, has_strings) ? move_strings(run, call) : run(call);
  };
  return op;
}

OpDef view_op(OpDef op, View (*view_of)(const OpContext&)) {
  op.outputs = {{"z", kAnyType}};
  op.shape = [view_of](const OpContext& call) -> Shapes {
    return {{view_of(call).shape(), call.input(0).dtype(), call.input(0).order()}};
  };
  op.run = [view_of](const OpContext& call) { call.output(0).assign(view_of(call)); };
  op.handles_overlap = true;
  op.view = view_of;
  return with_strings(std::move(op));
}

}  // namespace nd4j::ops
