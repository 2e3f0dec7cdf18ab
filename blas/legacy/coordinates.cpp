#include "legacy/coordinates.h"

#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "nd4j/sorting.h"

namespace nd4j::legacy {
namespace {

NDArray vector_of(const Dims& dims) { return from_host(dims.data(), dims.size(), DType::Int64, {-1}); }

}  // namespace

void sort_coordinates(const NDArray& coordinates, const NDArray& values) {
  // Stable sorts, from the least significant column up.
  NDArray order = positions(values.shape());
  for (int64_t column = coordinates.shape(1); column-- > 0;) {
    order = take(order, argsort(take(coordinates(Slice{}, column), order)));
  }
  take(values, order, 0, values);
  take(coordinates, order, 0, coordinates);
}

void ravel(const NDArray& coordinates, const Dims& shape, Order order, int mode, const NDArray& flat) {
  require(mode >= 0 && mode <= 2, "mode {} is unknown; the modes are 0 to 2", mode);
  if (flat.size() == 0) return;
  const NDArray extents = vector_of(shape);
  const Expr within = mode == 1 ? coordinates % extents : clip(coordinates, 0, extents - 1);
  require(element_count(shape) > 0 && (mode != 0 || array_equal(within, coordinates)),
          "an index is out of range for shape {}", shape);
  flat.assign(Reduction::sum(within * vector_of(dense_strides(shape, order)), 1));
}

void unravel(const NDArray& flat, const Dims& shape, Order order, const NDArray& coordinates) {
  require(all((flat >= 0) & (flat < element_count(shape))).item<bool>(), "an index is out of range for shape {}",
          shape);
  coordinates.assign(floor_divide(flat.expand_dims(1), vector_of(dense_strides(shape, order))) % vector_of(shape));
}

}  // namespace nd4j::legacy
