#include "core/shape_info.h"

#include <array>
#include <bit>

#include "core/require.h"

namespace nd4j {
namespace {

constexpr int kFirstDTypeBit = 11;
// The dtypes of bit kFirstDTypeBit and those above it.
constexpr std::array kDTypeByBit{DType::BFloat16, DType::Float16, DType::Float32, DType::Float64, DType::Int8,
                                 DType::Int16,    DType::Int32,   DType::Int64,   DType::Bool,    DType::Utf8};
constexpr int64_t kUnsignedFlag = int64_t{1} << 23;
constexpr int64_t kSparseOrCompressed = 2 | 4;
constexpr int kUnsignedDistance = static_cast<int>(DType::UInt8) - static_cast<int>(DType::Int8);

int64_t bits_of(DType dtype) {
  if (is_unsigned(dtype))
    return kUnsignedFlag | bits_of(static_cast<DType>(static_cast<int>(dtype) - kUnsignedDistance));
  return int64_t{1} << (kFirstDTypeBit + std::ranges::find(kDTypeByBit, dtype) - kDTypeByBit.begin());
}

}  // namespace

ShapeInfo make_shape_info(std::span<const int64_t> shape, std::span<const int64_t> strides, DType dtype, Order order,
                          int64_t ews, int64_t flags) {
  const bool is_empty = element_count(shape) == 0;
  ShapeInfo info{static_cast<int64_t>(shape.size())};
  info.append(shape.begin(), shape.end());
  for (const int64_t stride : strides) info.push_back(is_empty ? 0 : stride);
  info.push_back(bits_of(dtype) | flags | (is_empty ? kEmptyFlag : 0));
  info.push_back(shape.empty() ? 1 : is_empty ? 0 : ews);
  info.push_back(static_cast<int64_t>(shape.empty() ? Order::C : order));
  return info;
}

ShapeInfo make_shape_info(const Shape& shape) {
  return make_shape_info(shape.dims, dense_strides(shape.dims, shape.order), shape.dtype, shape.order, 1);
}

ShapeInfo derive_shape_info(const Dims& shape, const Dims& strides, DType dtype, Order order) {
  Dims axes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1) axes.push_back(static_cast<int64_t>(axis));
  }
  const auto breaks_c = [&](int64_t a, int64_t b) { return strides[a] != strides[b] * shape[b]; };
  const auto breaks_f = [&](int64_t a, int64_t b) { return breaks_c(b, a); };
  int64_t ews = 0;
  if (axes.size() < 2) {
    ews = axes.empty() ? 1 : strides[axes[0]];
  } else if (std::ranges::adjacent_find(axes, breaks_c) == axes.end()) {
    ews = strides[axes.back()];
    order = Order::C;
  } else if (std::ranges::adjacent_find(axes, breaks_f) == axes.end()) {
    ews = strides[axes[0]];
    order = Order::F;
  }
  return make_shape_info(shape, strides, dtype, order, ews);
}

ShapeInfo tad_shape_info(const int64_t* info, AxisSet axes) {
  const View parent = view_of(nullptr, info, "x");
  const int length = shape_info_length(info[0]);
  if (axes == all_axes(info[0])) return {info, info + length};
  return derive_shape_info(reduced_shape(parent.shape(), ~axes, false), reduced_shape(parent.strides(), ~axes, false),
                           parent.dtype(), info[length - 1] == 'f' ? Order::F : Order::C);
}

[[gnu::always_inline]] static inline DType decode_dtype(const int64_t* info, std::string_view name) {
  require(info != nullptr, "the shapeInfo of {} is null", name);
  require(info[0] >= 0 && info[0] <= kMaxRank, "the shapeInfo of {} has rank {}, which is not from 0 to {}", name,
          info[0], kMaxRank);
  const int64_t flags = info[2 * info[0] + 1];
  const uint64_t dtype_bits = static_cast<uint64_t>(flags) >> kFirstDTypeBit & ((1U << kDTypeByBit.size()) - 1);
  require(dtype_bits != 0 && (dtype_bits & (dtype_bits - 1)) == 0 && (flags & kSparseOrCompressed) == 0,
          "the shapeInfo of {} has no supported dtype in its flags, {}", name, flags);
  const DType dtype = kDTypeByBit[std::countr_zero(dtype_bits)];
  return is_integer(dtype) && (flags & kUnsignedFlag) != 0
             ? static_cast<DType>(static_cast<int>(dtype) + kUnsignedDistance)
             : dtype;
}

DType dtype_in(const int64_t* info, std::string_view name) { return decode_dtype(info, name); }

NDArray view_of(void* data, const int64_t* info, std::string_view name) {
  const DType dtype = decode_dtype(info, name);
  const int64_t* shape = info + 1;
  const int64_t* strides = shape + info[0];
  const int64_t* flags = strides + info[0];
  if ((*flags & kEmptyFlag) != 0 && std::find(shape, strides, 0) == strides) return {nullptr, dtype, {0}, {0}};
  return {data, dtype, static_cast<size_t>(info[0]), shape, strides};
}

}  // namespace nd4j
