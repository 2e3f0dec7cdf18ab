#pragma once

#include "core/require.h"
#include "nd4j/dtype.h"

namespace nd4j {

// Kernels exist for float32, float64 and the eight integer types. Bool computes as 0 or 1 in any of them.
constexpr DType compute_type(DType t) { return is_half(t) ? DType::Float32 : t == DType::Bool ? DType::UInt8 : t; }

// The dtype of a real-valued function of `t`.
constexpr DType real_type(DType t) { return is_float(t) ? t : size_of(t) <= 2 ? DType::Float32 : DType::Float64; }

// `bytes` is 1, 2, 4 or 8.
constexpr DType integer_type(size_t bytes, bool is_signed) {
  const size_t first = static_cast<size_t>(is_signed ? DType::Int8 : DType::UInt8);
  return static_cast<DType>(first + (bytes == 8 ? 3 : bytes / 2));
}

// For floats, the infinities.
Scalar lowest_value(DType t);
Scalar highest_value(DType t);

// Calls `body` with a zero of the dtype's C++ type. For host-side glue: loops over elements belong in the backend.
template <class Body>
decltype(auto) visit_dtype(DType t, Body&& body) {
  switch (t) {
    case DType::Bool: return body(bool{});
    case DType::Int8: return body(int8_t{});
    case DType::Int16: return body(int16_t{});
    case DType::Int32: return body(int32_t{});
    case DType::Int64: return body(int64_t{});
    case DType::UInt8: return body(uint8_t{});
    case DType::UInt16: return body(uint16_t{});
    case DType::UInt32: return body(uint32_t{});
    case DType::UInt64: return body(uint64_t{});
    case DType::Float16: return body(float16{});
    case DType::BFloat16: return body(bfloat16{});
    case DType::Float32: return body(float{});
    case DType::Float64: return body(double{});
    case DType::Utf8: break;
  }
  fail("needs numbers, but got dtype {}", t);
}

}  // namespace nd4j
