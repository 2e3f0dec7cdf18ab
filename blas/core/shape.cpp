#include "nd4j/shape.h"

#include <ostream>

#include "core/require.h"

namespace nd4j {

int64_t element_count(const Dims& shape) {
  require(shape.size() <= kMaxRank, "rank {} is past the limit of {}", shape.size(), kMaxRank);
  int64_t count = 1;
  bool is_empty = false;
  for (const int64_t extent : shape) {
    if (extent <= 0) [[unlikely]] {
      require(extent == 0, "shape {} has a negative extent", shape);
      is_empty = true;
    } else {
      require(!__builtin_mul_overflow(count, extent, &count) && count <= kMaxElements,
              "the size of shape {} overflows the limit of 2^59 elements", shape);
    }
  }
  return is_empty ? 0 : count;
}

Dims dense_strides(const Dims& shape, Order order) {
  const size_t rank = shape.size();
  Dims strides(rank);
  uint64_t stride = 1;  // Unsigned: an overflowing shape is refused where it is used.
  for (size_t i = 0; i < rank; ++i) {
    const size_t axis = order == Order::C ? rank - 1 - i : i;
    strides[axis] = static_cast<int64_t>(stride);
    stride *= static_cast<uint64_t>(std::max<int64_t>(shape[axis], 1));
  }
  return strides;
}

Dims broadcast_shapes(const Dims& a, const Dims& b) {
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims result = a.size() < b.size() ? b : a;
  int64_t* extent = result.end() - shorter.size();
  for (const int64_t other : shorter) {
    if (*extent == 1) *extent = other;
    require(other == *extent || other == 1, "shapes {} and {} do not broadcast", a, b);
    ++extent;
  }
  return result;
}

int resolve_axis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  require(axis >= -count && axis < count, "axis {} is out of range for rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + count : axis);
}

AxisSet resolve_axes(std::span<const int64_t> axes, size_t rank) {
  if (axes.empty() || (axes.size() == 1 && axes[0] == INT32_MAX)) return all_axes(rank);
  AxisSet set = 0;
  for (const int64_t axis : axes) set |= AxisSet{1} << resolve_axis(axis, rank);
  return set;
}

Dims reduced_shape(const Dims& shape, AxisSet axes, bool keepdims) {
  Dims result;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!contains(axes, axis)) {
      result.push_back(shape[axis]);
    } else if (keepdims) {
      result.push_back(1);
    }
  }
  return result;
}

std::string to_string(const Dims& dims) {
  std::string text = "[";
  for (const int64_t value : dims) text += (text.size() > 1 ? ", " : "") + std::to_string(value);
  return text + "]";
}

std::ostream& operator<<(std::ostream& stream, const Dims& dims) { return stream << to_string(dims); }

}  // namespace nd4j
