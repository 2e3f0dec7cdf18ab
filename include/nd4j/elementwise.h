#pragma once

// Element-wise functions, with NumPy's names, broadcasting and promotion. They build an Expr, so chains of them fuse.

#include "nd4j/ndarray.h"

namespace nd4j {

// Floats go to integers toward zero, and NaN to 0. The result is unspecified, but safe, if the value does not fit.
ND4J_EXPORT Expr cast(const Operand& x, DType dtype);
// Each element's row-major position in `shape`. No memory stands behind it. UInt32 wraps.
ND4J_EXPORT Expr positions(const Dims& shape, DType dtype = DType::Int64);

// Integers wrap. `/` is true division: integers give floats.
ND4J_EXPORT Expr operator+(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator-(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator*(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator/(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator-(const Operand& x);
ND4J_EXPORT Expr abs(const Operand& x);
ND4J_EXPORT Expr sign(const Operand& x);
ND4J_EXPORT Expr square(const Operand& x);
// Dividing an integer by 0 gives 0 for the quotient and the remainder, and MIN / -1 wraps to MIN.
ND4J_EXPORT Expr floor_divide(const Operand& x, const Operand& y);
ND4J_EXPORT Expr trunc_divide(const Operand& x, const Operand& y);
// The remainder with the sign of y, as in Python.
ND4J_EXPORT Expr mod(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator%(const Operand& x, const Operand& y);
// The remainder with the sign of x, as in C.
ND4J_EXPORT Expr fmod(const Operand& x, const Operand& y);
// Exact for integers, where a negative y gives 0 unless x is 1 or -1.
ND4J_EXPORT Expr pow(const Operand& x, const Operand& y);
// NaN if either is.
ND4J_EXPORT Expr maximum(const Operand& x, const Operand& y);
ND4J_EXPORT Expr minimum(const Operand& x, const Operand& y);
ND4J_EXPORT Expr clip(const Operand& x, const Operand& low, const Operand& high);
ND4J_EXPORT Expr where(const Operand& condition, const Operand& x, const Operand& y);

ND4J_EXPORT Expr operator==(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator!=(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator<(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator<=(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator>(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator>=(const Operand& x, const Operand& y);
ND4J_EXPORT Expr isnan(const Operand& x);
ND4J_EXPORT Expr isinf(const Operand& x);
ND4J_EXPORT Expr isfinite(const Operand& x);
ND4J_EXPORT Expr logical_and(const Operand& x, const Operand& y);
ND4J_EXPORT Expr logical_or(const Operand& x, const Operand& y);
ND4J_EXPORT Expr logical_xor(const Operand& x, const Operand& y);
ND4J_EXPORT Expr logical_not(const Operand& x);
ND4J_EXPORT Expr operator!(const Operand& x);

// For integers and bool. A shift count outside [0, width) shifts every bit out.
ND4J_EXPORT Expr operator&(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator|(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator^(const Operand& x, const Operand& y);
ND4J_EXPORT Expr operator~(const Operand& x);
ND4J_EXPORT Expr left_shift(const Operand& x, const Operand& y);
ND4J_EXPORT Expr right_shift(const Operand& x, const Operand& y);

// These keep an integer as it is. rint and round take halves to the even neighbour.
ND4J_EXPORT Expr floor(const Operand& x);
ND4J_EXPORT Expr ceil(const Operand& x);
ND4J_EXPORT Expr trunc(const Operand& x);
ND4J_EXPORT Expr rint(const Operand& x);
ND4J_EXPORT Expr round(const Operand& x);

// Real functions. Integers of up to 16 bits give float32, and wider ones float64.
ND4J_EXPORT Expr reciprocal(const Operand& x);
ND4J_EXPORT Expr sqrt(const Operand& x);
ND4J_EXPORT Expr rsqrt(const Operand& x);
ND4J_EXPORT Expr cbrt(const Operand& x);
ND4J_EXPORT Expr exp(const Operand& x);
ND4J_EXPORT Expr exp2(const Operand& x);
ND4J_EXPORT Expr expm1(const Operand& x);
ND4J_EXPORT Expr log(const Operand& x);
ND4J_EXPORT Expr log2(const Operand& x);
ND4J_EXPORT Expr log10(const Operand& x);
ND4J_EXPORT Expr log1p(const Operand& x);
ND4J_EXPORT Expr sin(const Operand& x);
ND4J_EXPORT Expr cos(const Operand& x);
ND4J_EXPORT Expr tan(const Operand& x);
ND4J_EXPORT Expr asin(const Operand& x);
ND4J_EXPORT Expr acos(const Operand& x);
ND4J_EXPORT Expr atan(const Operand& x);
ND4J_EXPORT Expr sinh(const Operand& x);
ND4J_EXPORT Expr cosh(const Operand& x);
ND4J_EXPORT Expr tanh(const Operand& x);
ND4J_EXPORT Expr asinh(const Operand& x);
ND4J_EXPORT Expr acosh(const Operand& x);
ND4J_EXPORT Expr atanh(const Operand& x);
ND4J_EXPORT Expr erf(const Operand& x);
ND4J_EXPORT Expr erfc(const Operand& x);
ND4J_EXPORT Expr lgamma(const Operand& x);
ND4J_EXPORT Expr atan2(const Operand& y, const Operand& x);

ND4J_EXPORT Expr relu(const Operand& x);
ND4J_EXPORT Expr sigmoid(const Operand& x);
ND4J_EXPORT Expr softplus(const Operand& x);
ND4J_EXPORT Expr silu(const Operand& x);
// The exact form, x * Phi(x).
ND4J_EXPORT Expr gelu(const Operand& x);
ND4J_EXPORT Expr elu(const Operand& x, double alpha = 1);
ND4J_EXPORT Expr leaky_relu(const Operand& x, double slope = 0.01);

}  // namespace nd4j
