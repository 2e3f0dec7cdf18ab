#include "ops/gradients.h"

#include "core/require.h"

namespace nd4j::ops {

NDArray incoming_gradient(const NDArray& given, const Dims& result_shape) {
  if (given.shape() == result_shape) return given;
  // ND4J passes [1, n] for [n].
  NDArray gradient = given;
  while (gradient.shape().size() > result_shape.size() && gradient.shape(0) == 1) gradient = gradient[0];
  const auto fits = [](int64_t extent, int64_t wanted) { return extent == wanted || extent == 1; };
  const Dims& shape = gradient.shape();
  require(shape.size() <= result_shape.size() &&
              std::equal(shape.begin(), shape.end(), result_shape.end() - shape.size(), fits),
          "dOut has shape {}, but the forward result has {}", given.shape(), result_shape);
  return gradient.broadcast(result_shape);
}

void assign_unbroadcast(const NDArray& target, const Expr& gradient) {
  NDArray aligned = target;
  while (aligned.rank() < gradient.rank()) aligned = aligned.expand_dims(0);
  AxisSet repeated = 0;
  for (int axis = 0; axis < gradient.rank(); ++axis) {
    if (aligned.shape(axis) != gradient.shape()[axis]) repeated |= AxisSet{1} << axis;
  }
  if (repeated == 0) return aligned.assign(gradient);
  aligned.assign(Reduction(gradient, {Reducer::Sum, repeated}, target.dtype(), true));
}

}  // namespace nd4j::ops
