#include "legacy/condition.h"

#include "array/expr_builder.h"
#include "nd4j/elementwise.h"

namespace nd4j::legacy {
namespace {

bool is_signed_integer(DType dtype) { return is_integer(dtype) && !is_unsigned(dtype); }

Expr as_unsigned(const Expr& x) {
  return is_signed_integer(x.dtype()) ? cast(x, integer_type(size_of(x.dtype()), false)) : x;
}

using Comparison = Expr (*)(const Operand&, const Operand&);

// Compares |value| with `limit`. The lowest integer has no positive, so signed integers compare as negatives.
Expr compare_size(Comparison compare, const Operand& value, const Operand& limit) {
  if (!is_signed_integer(operand_dtype(value))) return compare(abs(value), limit);
  return compare(-maximum(limit, -1), -abs(value));
}

}  // namespace

Expr magnitude(const Operand& x) { return as_unsigned(abs(x)); }

Expr distance(const Operand& x, const Operand& y) {
  const Expr difference = x - y;
  return is_float(difference.dtype()) ? abs(difference) : as_unsigned(where(x < y, -difference, difference));
}

Expr meets_condition(const Operand& value, const Operand& other, Scalar epsilon, Scalar mode) {
  const auto number = mode.as<int64_t>();
  switch (static_cast<double>(number) == mode.as<double>() ? number : -1) {
    case 0: return distance(value, other) <= epsilon;
    case 1: return distance(value, other) > epsilon;
    case 2: return value < other;
    case 3: return value > other;
    case 4: return value <= other;
    case 5: return value >= other;
    case 6: return compare_size(nd4j::operator<, value, other);
    case 7: return compare_size(nd4j::operator>, value, other);
    case 8: return isinf(value);
    case 9: return isnan(value);
    case 10: return value == other;
    case 11: return value != other;
    case 12: return compare_size(nd4j::operator>=, value, other);
    case 13: return compare_size(nd4j::operator<=, value, other);
    case 14: return isfinite(value);
    case 15: return !isfinite(value);
    default: fail("condition mode {} is unknown; the modes are 0 to 15", mode.as<double>());
  }
}

}  // namespace nd4j::legacy
