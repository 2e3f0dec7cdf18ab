#include "array/indexing.h"

#include "backend/gather.h"
#include "core/overlap.h"
#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"

namespace nd4j {
namespace {

// One pass finds both faults, since a negative position is huge as an unsigned one.
bool all_below(const NDArray& positions, int64_t extent) {
  if (positions.size() == 0) return true;
  return NDArray(positions.reinterpreted(DType::UInt64)).max().item<uint64_t>() < static_cast<uint64_t>(extent);
}

// A matrix with dense rows over the same memory, if there is one.
std::optional<View> as_rows(const View& array, int64_t rows, int64_t columns) {
  std::optional<View> matrix = array.reshaped({rows, columns});
  if (matrix && columns > 1 && matrix->strides()[1] != 1) return std::nullopt;
  return matrix;
}

NDArray dense_copy(const Operand& values, const Dims& shape, DType dtype) {
  NDArray copy = empty(shape, dtype);
  copy.assign(values);
  return copy;
}

View update_rows(const NDArray& updates, int64_t count, const View& target, DType given_type) {
  const int64_t columns = target.shape()[1];
  if (updates.dtype() == target.dtype() && updates.size() == count * columns && !may_overlap(updates, target)) {
    if (std::optional<View> matrix = as_rows(updates, count, columns)) return *matrix;
  }
  if (updates.size() == 1)
    return dense_copy(cast(updates.reshape({}), given_type), {columns}, target.dtype()).broadcast({count, columns});
  return dense_copy(cast(updates, given_type), updates.shape(), target.dtype()).reshape({count, columns});
}

}  // namespace

NDArray as_positions(const NDArray& indices) {
  const bool is_ready = indices.dtype() == DType::Int64 && indices.is_dense();
  return (is_ready ? indices : dense_copy(indices, indices.shape(), DType::Int64)).restrided({indices.size()}, {1});
}

NDArray checked_positions(const NDArray& indices, int64_t extent, Negatives negatives) {
  NDArray positions = as_positions(indices);
  if (all_below(positions, extent)) return positions;
  // As doubles, which keep the sign of a huge uint64.
  const auto limit = static_cast<double>(extent);
  for (const auto index : {indices.min().item<double>(), indices.max().item<double>()}) {
    const bool fits =
        index >= 0 ? index < limit : negatives == Negatives::Keep || (negatives == Negatives::Wrap && index >= -limit);
    require(fits, "index {} is out of range for an axis of extent {}", index, extent);
  }
  return negatives == Negatives::Wrap ? NDArray(where(positions < 0, positions + extent, positions)) : positions;
}

NDArray coordinate_positions(const NDArray& indices, const Dims& shape) {
  if (shape.size() == 1) return checked_positions(indices, shape[0]);
  const Dims outer(indices.shape().begin(), indices.shape().end() - 1);
  if (shape.empty() || indices.size() == 0) return zeros({element_count(outer)}, DType::Int64);
  Expr flat(int64_t{0});
  Expr is_inside(true);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Expr coordinate = cast(indices.selected(-1, axis), DType::Int64);
    flat = axis == 0 ? coordinate : flat * shape[axis] + coordinate;
    const Expr fits = cast(coordinate, DType::UInt64) < static_cast<uint64_t>(shape[axis]);
    is_inside = axis == 0 ? fits : logical_and(is_inside, fits);
  }
  NDArray positions = dense_copy(where(is_inside, flat, -1), outer, DType::Int64).flatten();
  if (!all_below(positions, element_count(shape))) {
    for (size_t axis = 0; axis < shape.size(); ++axis) checked_positions(indices.selected(-1, axis), shape[axis]);
  }
  return positions;
}

Dims addressed_shape(const Dims& shape, const NDArray& indices) {
  require(indices.rank() > 0 && indices.shape(-1) <= std::ssize(shape),
          "the last axis of indices {} must hold at most {} coordinates, for shape {}", indices, shape.size(), shape);
  Dims result(indices.shape().begin(), indices.shape().end() - 1);
  result.append(shape.begin() + indices.shape(-1), shape.end());
  return result;
}

Dims gathered_shape(const Dims& shape, int axis, const Dims& indices) {
  Dims result(shape.begin(), shape.begin() + axis);
  result.append(indices.begin(), indices.end());
  result.append(shape.begin() + axis + 1, shape.end());
  return result;
}

void gather_slices(const NDArray& x, int axis, const NDArray& positions, const NDArray& out) {
  if (out.size() == 0) return;
  Dims shape = x.shape();
  shape[axis] = positions.size();
  if (!may_overlap(x, out) && !may_overlap(positions, out)) {
    if (out.shape() == shape) return backend::gather(x, axis, positions, out);
    if (const std::optional<View> direct = out.reshaped(shape)) return backend::gather(x, axis, positions, *direct);
  }
  const NDArray staged = empty(shape, x.dtype());
  backend::gather(x, axis, positions, staged);
  out.assign(staged.reshape(out.shape()));
}

DType scatter_type(DType dtype) {
  if (is_half(dtype)) return DType::Float32;
  return dtype == DType::UInt32 ? DType::Int64 : size_of(dtype) < 4 ? DType::Int32 : dtype;
}

void scatter_rows(Combine combine, const NDArray& target, const NDArray& positions, const NDArray& updates, int axes) {
  if (target.size() == 0 || positions.size() == 0) return;
  const int64_t rows = element_count(std::span(target.shape()).first(axes));
  const int64_t columns = target.size() / rows;
  require(updates.size() == 1 || updates.size() == element_count({positions.size(), columns}),
          "needs {} rows of {} updates, but got {}", positions.size(), columns, updates);
  const DType working = combine == Combine::Assign ? target.dtype() : scatter_type(target.dtype());
  const std::optional<View> direct = working == target.dtype() ? as_rows(target, rows, columns) : std::nullopt;
  const NDArray matrix =
      direct ? NDArray(*direct) : dense_copy(target, target.shape(), working).reshape({rows, columns});
  backend::scatter(combine, matrix, may_overlap(positions, matrix) ? positions.copy() : positions,
                   update_rows(updates, positions.size(), matrix, target.dtype()));
  if (!direct) target.assign(matrix.reshape(target.shape()));
}

NDArray count_positions(const NDArray& positions, int64_t extent) {
  NDArray counts = zeros({extent}, DType::Int64);
  scatter_rows(Combine::Add, counts, positions, ones({}, DType::Int64));
  return counts;
}

}  // namespace nd4j
