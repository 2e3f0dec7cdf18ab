#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

#include "nd4j/export.h"

namespace nd4j {

// The values are ND4J's dtype codes.
enum class DType : uint8_t {
  Bool = 1,
  Float16 = 3,
  Float32 = 5,
  Float64 = 6,
  Int8 = 7,
  Int16 = 8,
  Int32 = 9,
  Int64 = 10,
  UInt8 = 11,
  UInt16 = 12,
  UInt32 = 13,
  UInt64 = 14,
  BFloat16 = 17,
  Utf8 = 50,
};

// Every dtype but Utf8.
inline constexpr DType kFixedWidthDTypes[] = {
    DType::Bool,   DType::Int8,   DType::Int16,   DType::Int32,    DType::Int64,   DType::UInt8,  DType::UInt16,
    DType::UInt32, DType::UInt64, DType::Float16, DType::BFloat16, DType::Float32, DType::Float64};

constexpr bool is_half(DType t) { return t == DType::Float16 || t == DType::BFloat16; }
constexpr bool is_float(DType t) { return t == DType::Float32 || t == DType::Float64 || is_half(t); }
constexpr bool is_integer(DType t) { return t >= DType::Int8 && t <= DType::UInt64; }
constexpr bool is_unsigned(DType t) { return t >= DType::UInt8 && t <= DType::UInt64; }

inline constexpr uint8_t kSizeByCode[] = {1, 1, 1, 2, 1, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 1, 1, 2};

// Bytes an element takes. For Utf8, that is the string's entry in the table of offsets.
constexpr size_t size_of(DType t) { return t <= DType::BFloat16 ? kSizeByCode[static_cast<size_t>(t)] : 8; }

// NumPy's name, such as "float32".
ND4J_EXPORT std::string_view name_of(DType t);
ND4J_EXPORT std::ostream& operator<<(std::ostream& stream, DType t);
// Throws if `code` names no supported dtype.
ND4J_EXPORT DType dtype_from_code(int64_t code);
// The result of combining two dtypes, by NumPy's rules. float16 with bfloat16 gives float32.
ND4J_EXPORT DType promote(DType a, DType b);

// Storage for one 16-bit float. Arithmetic goes through float.
template <DType kDType>
struct ND4J_EXPORT Half {
  uint16_t bits = 0;

  Half() = default;
  Half(double value);  // Rounds to nearest, ties to even.
  operator float() const;
};
using float16 = Half<DType::Float16>;
using bfloat16 = Half<DType::BFloat16>;

template <class T>
concept Element = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::same_as<T, float16> || std::same_as<T, bfloat16>;

template <Element T>
inline constexpr DType dtype_of = [] {
  if (std::same_as<T, bool>) return DType::Bool;
  if (std::same_as<T, float16>) return DType::Float16;
  if (std::same_as<T, bfloat16>) return DType::BFloat16;
  if (std::floating_point<T>) return sizeof(T) == 4 ? DType::Float32 : DType::Float64;
  const int first = static_cast<int>(std::is_signed_v<T> ? DType::Int8 : DType::UInt8);
  return static_cast<DType>(first + (sizeof(T) == 8 ? 3 : sizeof(T) / 2));
}();

// One number, held exactly: a bool, a 64-bit integer of either sign, or a double.
class ND4J_EXPORT Scalar {
 public:
  template <Element T>
  Scalar(T value) {
    if constexpr (std::integral<T>) {
      dtype_ = std::same_as<T, bool> ? DType::Bool : std::is_signed_v<T> ? DType::Int64 : DType::UInt64;
      integer_ = static_cast<int64_t>(value);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number here
    } else {
      real_ = value;
    }
  }

  // Reads one element from host memory.
  static Scalar load(const void* element, DType dtype);
  // Writes one element to host memory, converting as a cast of an array does.
  void store(void* element, DType dtype) const;

  // Bool, Int64, UInt64 or Float64.
  [[nodiscard]] DType dtype() const { return dtype_; }

  template <Element T>
  [[nodiscard]] T as() const {
    T value{};
    store(&value, dtype_of<T>);
    return value;
  }

 private:
  DType dtype_ = DType::Float64;
  int64_t integer_ = 0;
  double real_ = 0;
};

}  // namespace nd4j
