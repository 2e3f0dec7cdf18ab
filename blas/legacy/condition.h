#pragma once

// ND4J's `Conditions`, and the comparisons of size that they rest on.

#include "nd4j/ndarray.h"

namespace nd4j::legacy {

// Whether `value` meets condition number `mode` against `other`. Modes 0 and 1 test equality within `epsilon`.
// Throws on an unknown mode.
Expr meets_condition(const Operand& value, const Operand& other, Scalar epsilon, Scalar mode);

// |x| and |x - y|. For integers the result is unsigned, so that it cannot wrap.
Expr magnitude(const Operand& x);
Expr distance(const Operand& x, const Operand& y);

}  // namespace nd4j::legacy
