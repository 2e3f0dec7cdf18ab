#include "ops/maths/reducing.h"

#include "nd4j/elementwise.h"

namespace nd4j::ops {

// ND4J names a scalar's whole as axis 0 or -1.
Groups::Groups(const NDArray& x, std::span<const int64_t> axes)
    : x_(&x), axes_(resolve_axes(axes, std::max(x.rank(), 1)) & all_axes(x.rank())) {}

int64_t Groups::length() const {
  int64_t count = 1;
  for (int axis = 0; axis < x_->rank(); ++axis) count *= contains(axes_, axis) ? x_->shape()[axis] : 1;
  return count;
}

Dims Groups::spanned_last() const {
  Dims order;
  for (const bool spanned : {false, true}) {
    for (int axis = 0; axis < x_->rank(); ++axis) {
      if (contains(axes_, axis) == spanned) order.push_back(axis);
    }
  }
  return order;
}

NDArray Groups::reduce(const Operand& values, Reducer reducer, double divisor, bool root) const {
  return Reduction(values, {reducer, axes_, divisor, root}, compute_type(real_type(x_->dtype())), true).eval();
}

NDArray Groups::mean(const Operand& values) const {
  return reduce(values, Reducer::Sum, static_cast<double>(length()));
}

NDArray Groups::variance() const { return reduce(*x_, Reducer::SquaredDeviations, static_cast<double>(length())); }

NDArray Groups::aligned(const NDArray& results) const {
  const Dims shape = result_shape(true);
  if (results.size() == 1) return results.restrided(shape, Dims(shape.size(), 0));
  if (results.size() == 0 && element_count(shape) == 0) return results.restrided(shape, dense_strides(shape));
  // Axes of extent 1 may come and go.
  Dims strides(shape.size(), 0);
  int next = 0;
  bool fits = results.size() == element_count(shape);
  for (size_t axis = 0; fits && axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    while (results.shape(next) == 1) ++next;
    fits = results.shape(next) == shape[axis];
    strides[axis] = results.strides()[next++];
  }
  require(fits, "dOut has shape {}, but the forward result has {}", results.shape(), result_shape(false));
  return results.restrided(shape, strides);
}

Expr reciprocal_or_zero(const Operand& x) { return where(x == 0, 0, 1 / x); }

}  // namespace nd4j::ops
