#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "nd4j/dtype.h"
#include "nd4j/reduce_spec.h"
#include "nd4j/small_vector.h"

namespace nd4j {

inline constexpr int kMaxRank = 32;
// Keeps every byte offset inside 64 bits.
inline constexpr int64_t kMaxElements = int64_t{1} << 59;

// Extents, strides or axis numbers.
class Dims : public SmallVector<int64_t, 6> {
 public:
  using SmallVector::SmallVector;
  Dims() noexcept {}  // NOLINT(modernize-use-equals-default): as in SmallVector
  Dims(std::span<const int64_t> values) : SmallVector(values.begin(), values.end()) {}
  Dims(const std::vector<int64_t>& values) : SmallVector(values.begin(), values.end()) {}
};

// The axes a reduction spans: one, a list, or by default all. Negative axes count from the end.
struct Axes {
  Dims list;

  Axes() = default;
  Axes(int64_t axis) : list{axis} {}
  Axes(std::initializer_list<int64_t> axes) : list(axes) {}
  Axes(Dims axes) : list(std::move(axes)) {}
};

constexpr bool contains(AxisSet axes, size_t axis) { return ((axes >> axis) & 1) != 0; }
constexpr AxisSet all_axes(size_t rank) { return static_cast<AxisSet>((uint64_t{1} << rank) - 1); }

enum class Order : char { C = 'c', F = 'f' };

// What a shape function says about an output.
struct Shape {
  Dims dims;
  DType dtype = DType::Float32;
  Order order = Order::C;
};

// The product of the extents. Throws on a negative extent, a rank past kMaxRank, or a product of the non-zero extents
// past kMaxElements.
ND4J_EXPORT int64_t element_count(const Dims& shape);
ND4J_EXPORT Dims dense_strides(const Dims& shape, Order order = Order::C);
// NumPy's broadcasting rule.
ND4J_EXPORT Dims broadcast_shapes(const Dims& a, const Dims& b);
// Resolves a negative axis, and throws if it is out of range.
ND4J_EXPORT int resolve_axis(int64_t axis, size_t rank);
// An empty list, or ND4J's marker {INT32_MAX}, means all axes. Repeats are allowed.
ND4J_EXPORT AxisSet resolve_axes(std::span<const int64_t> axes, size_t rank);
ND4J_EXPORT Dims reduced_shape(const Dims& shape, AxisSet axes, bool keepdims);

// "[2, 3]"
ND4J_EXPORT std::string to_string(const Dims& dims);
ND4J_EXPORT std::ostream& operator<<(std::ostream& stream, const Dims& dims);

}  // namespace nd4j
