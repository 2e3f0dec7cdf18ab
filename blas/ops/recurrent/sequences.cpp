#include "ops/recurrent/sequences.h"

#include "nd4j/factories.h"
#include "nd4j/functions.h"

namespace nd4j::ops {
namespace {

Dims matrix_shape(const View& array) { return {array.shape(0) * array.shape(1), array.shape(2)}; }

bool makes_rows(const View& array) {
  const Dims& strides = array.strides();
  return (strides[2] == 1 || array.shape(2) == 1) &&
         (array.shape(0) == 1 || array.shape(1) == 1 || strides[0] == strides[1] * array.shape(1));
}

NDArray matrix_of(const NDArray& array) {
  return array.size() == 0 ? empty(matrix_shape(array), array.dtype()) : array.reshape(matrix_shape(array));
}

}  // namespace

std::vector<Port> float_ports(std::initializer_list<const char*> required,
                              std::initializer_list<const char*> optional) {
  std::vector<Port> ports;
  for (const char* name : required) ports.push_back({name, kFloats});
  for (const char* name : optional) ports.push_back({name, kNumbers, Presence::Optional});
  return ports;
}

Shapes gradient_shapes(const OpContext& op, size_t count) {
  Shapes shapes;
  for (const NDArray& input : op.inputs.first(count)) shapes.push_back({input.shape(), input.dtype()});
  return shapes;
}

void require_rank(std::string_view name, const NDArray& array, int rank, std::string_view axes) {
  require(array.rank() == rank, "{} must be {}, but has shape {}", name, axes, array.shape());
}

void require_shape(std::string_view name, const NDArray& array, const Dims& shape) {
  require(array.shape() == shape || (shape.size() == 1 && array.shape() == Dims{1, shape[0]}),
          "{} must have shape {}, but has {}", name, shape, array.shape());
}

NDArray padded_rows(Dims shape, DType type) {
  const int64_t columns = shape.back();
  const auto width = static_cast<int64_t>(size_of(type));
  if (columns == 0 || columns * width % 1024 != 0) return empty(shape, type);
  shape.back() += 64 / width;
  return empty(shape, type).slice(-1, 0, columns);
}

NDArray as_rows(const NDArray& array, DType type) {
  if (array.dtype() == type && makes_rows(array)) return array;
  NDArray copy = padded_rows(array.shape(), type);
  copy.assign(array);
  return copy;
}

NDArray project(const NDArray& x, const NDArray& weights) {
  NDArray result = padded_rows({x.shape(0), x.shape(1), weights.shape(1)}, x.dtype());
  project_into(x, weights, result);
  return result;
}

void project_into(const NDArray& x, const NDArray& weights, const NDArray& out, double beta) {
  if (out.size() == 0) return;
  if (makes_rows(out)) return matmul(matrix_of(x), in_type(weights, x.dtype()), matrix_of(out), 1, beta);
  const NDArray product = project(x, weights);
  out.assign(beta == 0 ? Expr(product) : product + out * beta);
}

void assign_weight_gradient(const NDArray& target, const NDArray& x, const NDArray& gradient) {
  matmul(matrix_of(x).T(), matrix_of(gradient), target);
}

void assign_total(const NDArray& target, const Operand& sequence) {
  (target.rank() == 2 ? target[0] : target).assign(Reduction::sum(sequence, {0, 1}));
}

OptionalArray length_mask(const OptionalArray& lengths, int64_t steps, bool at_end) {
  if (!lengths) return std::nullopt;
  NDArray mask = empty({steps, lengths->size(), 1}, DType::Bool);
  const Expr time = positions({steps, 1, 1});
  mask.assign((at_end ? steps - 1 - time : time) < cast(lengths->flatten().expand_dims(1), DType::Int64));
  return mask;
}

History::History(const OptionalArray& initial, const Dims& sequence_shape, DType type, bool reversed, bool keeps) {
  const int64_t steps = sequence_shape[0];
  const NDArray states = padded_rows({keeps ? steps + 1 : 1, sequence_shape[1], sequence_shape[2]}, type);
  const NDArray first = states[reversed ? -1 : 0];
  initial ? first.assign(*initial) : first.assign(0);
  last = states[reversed ? 0 : -1];
  before = keeps ? states.slice(0, 0, steps) : states.broadcast_to(sequence_shape);
  after = keeps ? states.slice(0, 1, steps + 1) : before;
  if (reversed) std::swap(before, after);
}

}  // namespace nd4j::ops
