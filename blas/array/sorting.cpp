#include "nd4j/sorting.h"

#include "array/indexing.h"
#include "backend/sort.h"
#include "core/overlap.h"
#include "core/require.h"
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
    require_output(out, gathered_shape(x.shape(), at, indices.shape()), x.dtype());
    gather_slices(x, at, checked_positions(indices, x.shape(at), Negatives::Wrap), out);
  });
}

NDArray take(const NDArray& x, const NDArray& indices, int64_t axis) {
  return named("take", [&] {
    NDArray out = empty(gathered_shape(x.shape(), resolve_axis(axis, x.rank()), indices.shape()), x.dtype(),
                        indices.rank() == 1 ? x.order() : Order::C);
    take(x, indices, axis, out);
    return out;
  });
}

}  // namespace nd4j
