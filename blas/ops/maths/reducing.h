#pragma once

// What the ops that work along axes share.

#include "core/dtypes.h"
#include "ops/families.h"

namespace nd4j::ops {

inline const Port kAxesPort{"axes", kIntegers, Presence::Optional, true};

// The dtype of a result that need not be whole.
constexpr DType float_type(DType t) { return is_float(t) ? t : DType::Float32; }

inline Shapes scalar_shape(DType dtype) {
  Shapes shapes(1);
  shapes[0].dtype = dtype;
  return shapes;
}

// An array and the axes that an op spans. Each run of elements along those axes is a group.
class Groups {
 public:
  // No axes mean all.
  Groups(const NDArray& x, std::span<const int64_t> axes);

  [[nodiscard]] const NDArray& x() const { return *x_; }
  [[nodiscard]] AxisSet axes() const { return axes_; }
  // The number of elements in a group.
  [[nodiscard]] int64_t length() const;
  [[nodiscard]] Dims result_shape(bool keepdims) const { return reduced_shape(x_->shape(), axes_, keepdims); }
  // x's axes, with the spanned ones last.
  [[nodiscard]] Dims spanned_last() const;

  // One value for each group, shaped to broadcast against x, in a float of at least 32 bits.
  [[nodiscard]] NDArray reduce(const Operand& values, Reducer reducer, double divisor = 1, bool root = false) const;
  [[nodiscard]] NDArray mean(const Operand& values) const;
  [[nodiscard]] NDArray variance() const;

  // A view, shaped to broadcast against x, of an array that has one value for each group or one for all.
  [[nodiscard]] NDArray aligned(const NDArray& results) const;

 private:
  const NDArray* x_;
  AxisSet axes_;
};

// 1 / x, but 0 where x is 0.
Expr reciprocal_or_zero(const Operand& x);

}  // namespace nd4j::ops
