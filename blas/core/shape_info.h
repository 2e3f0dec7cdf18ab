#pragma once

// ND4J's shapeInfo: rank, extents, strides, a word of dtype and flag bits, ews, and the order.

#include <span>
#include <string_view>

#include "nd4j/ndarray.h"

namespace nd4j {

using ShapeInfo = SmallVector<int64_t, 16>;

inline constexpr int64_t kEmptyFlag = 8;

constexpr int shape_info_length(int64_t rank) { return static_cast<int>(2 * rank + 4); }

// Keeps the strides and ews given, unless the array is empty. `flags` join the dtype's bits.
ShapeInfo make_shape_info(std::span<const int64_t> shape, std::span<const int64_t> strides, DType dtype, Order order,
                          int64_t ews, int64_t flags = 0);
ShapeInfo make_shape_info(const Shape& shape);
// Derives ews and the order from the strides, and takes `order` where they leave it open.
ShapeInfo derive_shape_info(const Dims& shape, const Dims& strides, DType dtype, Order order);
// Of the sub-arrays that span `axes`.
ShapeInfo tad_shape_info(const int64_t* info, AxisSet axes);

// These throw on a null or invalid shapeInfo, and call the array `name`.
DType dtype_in(const int64_t* info, std::string_view name);
// Borrowed, and `data` may be null. ews is ignored. An array that only its flag makes empty gets shape [0].
NDArray view_of(void* data, const int64_t* info, std::string_view name);

}  // namespace nd4j
