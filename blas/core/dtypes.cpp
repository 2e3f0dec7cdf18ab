#include "core/dtypes.h"

#include <cmath>
#include <cstring>
#include <limits>
#include <ostream>

namespace nd4j {

std::string_view name_of(DType t) {
  switch (t) {
    case DType::Bool: return "bool";
    case DType::Int8: return "int8";
    case DType::Int16: return "int16";
    case DType::Int32: return "int32";
    case DType::Int64: return "int64";
    case DType::UInt8: return "uint8";
    case DType::UInt16: return "uint16";
    case DType::UInt32: return "uint32";
    case DType::UInt64: return "uint64";
    case DType::Float16: return "float16";
    case DType::BFloat16: return "bfloat16";
    case DType::Float32: return "float32";
    case DType::Float64: return "float64";
    case DType::Utf8: return "utf8";
  }
  return "unknown";
}

std::ostream& operator<<(std::ostream& stream, DType t) { return stream << name_of(t); }

DType dtype_from_code(int64_t code) {
  for (const DType t : kFixedWidthDTypes) {
    if (code == static_cast<int64_t>(t)) return t;
  }
  require(code == static_cast<int64_t>(DType::Utf8), "dtype code {} is not supported", code);
  return DType::Utf8;
}

DType promote(DType a, DType b) {
  if (a == b) return a;
  require(a != DType::Utf8 && b != DType::Utf8, "cannot combine {} with {}", a, b);
  if (a == DType::Bool) return b;
  if (b == DType::Bool) return a;
  if (is_float(a) && is_float(b)) return a == DType::Float64 || b == DType::Float64 ? DType::Float64 : DType::Float32;
  if (is_float(b)) std::swap(a, b);
  if (is_float(a)) return size_of(b) == 1 ? a : promote(a, real_type(b));
  if (is_unsigned(a) == is_unsigned(b)) return size_of(a) > size_of(b) ? a : b;
  if (is_unsigned(a)) std::swap(a, b);
  if (size_of(a) > size_of(b)) return a;
  return b == DType::UInt64 ? DType::Float64 : integer_type(2 * size_of(b), true);
}

namespace {

template <DType kDType>
struct HalfFormat {
  static constexpr int kFractionBits = kDType == DType::Float16 ? 10 : 7;
  static constexpr int kLeastExponent = kDType == DType::Float16 ? -14 : -126;
  static constexpr int kOne = 1 << kFractionBits;
  static constexpr int kInfinity = 0x8000 - kOne;
};

// Saturates like the SIMD conversions, which narrow types reach through int32 and uint32 through int64.
template <std::integral T>
T truncated(double value) {
  using Wide = std::conditional_t<std::same_as<T, uint32_t>, int64_t, std::conditional_t<(sizeof(T) < 4), int32_t, T>>;
  using Limits = std::numeric_limits<Wide>;
  if (std::isnan(value)) return 0;
  if (value <= static_cast<double>(Limits::min())) return static_cast<T>(Limits::min());
  if (value >= static_cast<double>(Limits::max())) return static_cast<T>(Limits::max());
  return static_cast<T>(static_cast<Wide>(value));
}

}  // namespace

template <DType kDType>
Half<kDType>::Half(double value) {
  using Format = HalfFormat<kDType>;
  int magnitude = Format::kInfinity;
  if (std::isnan(value)) {
    magnitude |= Format::kOne / 2;
  } else if (std::isfinite(value)) {
    const int exponent = std::max(std::ilogb(value), Format::kLeastExponent);
    // A significand that rounds up to the next power of two carries into the exponent field.
    const auto significand = static_cast<int>(std::rint(std::ldexp(std::abs(value), Format::kFractionBits - exponent)));
    magnitude = std::min((exponent - Format::kLeastExponent) * Format::kOne + significand, Format::kInfinity);
  }
  bits = static_cast<uint16_t>(magnitude | (std::signbit(value) ? 0x8000 : 0));
}

template <DType kDType>
Half<kDType>::operator float() const {
  using Format = HalfFormat<kDType>;
  const int magnitude = bits & 0x7FFF;
  const int steps = std::max(magnitude / Format::kOne - 1, 0);
  float value = std::ldexp(static_cast<float>(magnitude - steps * Format::kOne),
                           steps + Format::kLeastExponent - Format::kFractionBits);
  if (magnitude >= Format::kInfinity) value = magnitude == Format::kInfinity ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -value : value;
}

template struct Half<DType::Float16>;
template struct Half<DType::BFloat16>;

Scalar Scalar::load(const void* element, DType dtype) {
  if (dtype == DType::Bool) return *static_cast<const uint8_t*>(element) != 0;
  return visit_dtype(dtype, [&](auto value) {
    std::memcpy(static_cast<void*>(&value), element, sizeof value);
    return Scalar(value);
  });
}

void Scalar::store(void* element, DType dtype) const {
  visit_dtype(dtype, [&]<class T>(T value) {
    using Direct = std::conditional_t<std::is_arithmetic_v<T>, T, double>;
    if (dtype_ == DType::UInt64) {
      value = static_cast<Direct>(static_cast<uint64_t>(integer_));
    } else if (dtype_ != DType::Float64) {
      value = static_cast<Direct>(integer_);
    } else if constexpr (is_integer(dtype_of<T>)) {
      value = truncated<T>(real_);
    } else {
      value = static_cast<Direct>(real_);
    }
    std::memcpy(element, &value, sizeof value);
  });
}

Scalar lowest_value(DType t) {
  if (is_float(t)) return -INFINITY;
  return is_integer(t) && !is_unsigned(t) ? INT64_MIN >> (64 - 8 * size_of(t)) : 0;
}

Scalar highest_value(DType t) {
  if (is_float(t)) return INFINITY;
  if (t == DType::Bool) return true;
  return UINT64_MAX >> (64 - 8 * size_of(t) + (is_unsigned(t) ? 0 : 1));
}

}  // namespace nd4j
