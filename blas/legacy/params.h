#pragma once

#include <cmath>
#include <span>

#include "core/require.h"

namespace nd4j::legacy {

// ND4J's extraParams: host values of `dtype` with no length, or else doubles.
class Params {
 public:
  Params(const void* values, DType dtype, std::span<const double> doubles)
      : values_(static_cast<const char*>(values)), dtype_(dtype), doubles_(doubles) {}

  [[nodiscard]] bool given() const { return values_ != nullptr || !doubles_.empty(); }

  Scalar operator[](size_t slot) const {
    require(given(), "needs extraParams, but got none");
    if (doubles_.empty()) return Scalar::load(values_ + slot * size_of(dtype_), dtype_);
    require(slot < doubles_.size(), "needs at least {} extraParams, but got {}", slot + 1, doubles_.size());
    const double value = doubles_[slot];
    if (is_float(dtype_)) {
      uint64_t rounded = 0;  // As Java rounds them, so that both forms give the same result.
      Scalar(value).store(&rounded, dtype_);
      return Scalar::load(&rounded, dtype_);
    }
    // A whole number keeps integer maths exact. A fraction is kept, so that 2 < 2.5 holds.
    return value == std::trunc(value) && std::abs(value) < 0x1p63 ? Scalar(static_cast<int64_t>(value)) : value;
  }

  [[nodiscard]] double real(size_t slot) const { return (*this)[slot].as<double>(); }

 private:
  const char* values_;
  DType dtype_;
  std::span<const double> doubles_;
};

}  // namespace nd4j::legacy
