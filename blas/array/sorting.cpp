#include "nd4j/sorting.h"

#include "backend/gather.h"
#include "backend/sort.h"
#include "core/overlap.h"
#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"

namespace nd4j {
namespace {

void require_numbers(const NDArray& array) {
  require(array.dtype() != DType::Utf8, "needs numbers, but got {}", array);
  require(array.data() != nullptr || array.size() == 0, "{} has no memory", array);
}

void require_output(const NDArray& out, const Dims& shape, DType dtype) {
  require(out.shape() == shape && out.dtype() == dtype, "the result is {} {}, but the output is {}", dtype, shape, out);
  require_numbers(out);
  require_writable(out);
}

Dims taken_shape(const NDArray& x, const NDArray& indices, int axis) {
  Dims shape(x.shape().begin(), x.shape().begin() + axis);
  shape.append(indices.shape().begin(), indices.shape().end());
  shape.append(x.shape().begin() + axis + 1, x.shape().end());
  return shape;
}

// A new dense int64 vector of positions in [0, extent).
NDArray resolved_indices(const NDArray& indices, int64_t extent) {
  // As doubles, which keep the sign of a huge uint64.
  for (const auto index : {indices.min().item<double>(), indices.max().item<double>()}) {
    require(index >= -static_cast<double>(extent) && index < static_cast<double>(extent),
            "index {} is out of range for an axis of extent {}", index, extent);
  }
  const NDArray resolved = empty(indices.shape(), DType::Int64);
  const Expr wide = cast(indices, DType::Int64);
  resolved.assign(where(wide < 0, wide + extent, wide));
  return resolved.flatten();
}

}  // namespace

void sort(const NDArray& x, int64_t axis, Direction direction, const NDArray& out) {
  named("sort", [&] {
    const int at = resolve_axis(axis, x.rank());
    require_numbers(x);
    require_output(out, x.shape(), x.dtype());
    if (x.size() == 0) return;
    const bool clashes = may_overlap(x, out) && !same_elements(x, out);
    backend::sort(clashes ? x.copy() : x, at, direction == Direction::Descending, out);
  });
}

NDArray sort(const NDArray& x, int64_t axis, Direction direction) {
  NDArray out = named("sort", [&] { return empty_like(x); });
  sort(x, axis, direction, out);
  return out;
}

NDArray argsort(const NDArray& x, int64_t axis, Direction direction) {
  return named("argsort", [&] {
    const int at = resolve_axis(axis, x.rank());
    require_numbers(x);
    NDArray out = empty(x.shape(), DType::Int64);
    if (x.size() > 0) backend::argsort(x, at, direction == Direction::Descending, out);
    return out;
  });
}

void take(const NDArray& x, const NDArray& indices, int64_t axis, const NDArray& out) {
  named("take", [&] {
    const int at = resolve_axis(axis, x.rank());
    require_numbers(x);
    require(is_integer(indices.dtype()), "the indices need an integer dtype, but are {}", indices);
    require_output(out, taken_shape(x, indices, at), x.dtype());
    if (indices.size() == 0) return;
    const NDArray resolved = resolved_indices(indices, x.shape(at));
    if (out.size() == 0) return;

    const Dims shape = taken_shape(x, resolved, at);
    const std::optional<View> direct = may_overlap(x, out) ? std::nullopt : out.reshaped(shape);
    const NDArray target = direct ? *direct : View::allocate(shape, x.dtype());
    backend::gather(x, at, resolved, target);
    if (!direct) out.assign(target.reshape(out.shape()));
  });
}

NDArray take(const NDArray& x, const NDArray& indices, int64_t axis) {
  return named("take", [&] {
    NDArray out = empty(taken_shape(x, indices, resolve_axis(axis, x.rank())), x.dtype(),
                        indices.rank() == 1 ? x.order() : Order::C);
    take(x, indices, axis, out);
    return out;
  });
}

}  // namespace nd4j
