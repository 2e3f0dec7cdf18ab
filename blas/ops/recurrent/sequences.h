#pragma once

// What the layers over sequences share. A sequence is [time, batch, features], whatever layout the caller uses.

#include <optional>
#include <string_view>

#include "array/expr_builder.h"
#include "nd4j/elementwise.h"
#include "nd4j/op.h"

namespace nd4j::ops {

using OptionalArray = std::optional<NDArray>;

inline OptionalArray optional_input(const OpContext& op, size_t i) {
  return op.has_input(i) ? OptionalArray(op.input(i)) : std::nullopt;
}

// Ports for floats. Those in `optional` come last, and take any number.
std::vector<Port> float_ports(std::initializer_list<const char*> required,
                              std::initializer_list<const char*> optional = {});
// The shapes of the gradients of the first `count` inputs.
Shapes gradient_shapes(const OpContext& op, size_t count);

// `axes` names the axes for the message, such as "[batch, features]".
void require_rank(std::string_view name, const NDArray& array, int rank, std::string_view axes);
// A vector may also come as one row.
void require_shape(std::string_view name, const NDArray& array, const Dims& shape);

inline NDArray in_type(const NDArray& array, DType type) { return array.dtype() == type ? array : array.astype(type); }

inline Expr multiply_add(const Operand& x, const Operand& y, const Operand& z) {
  return apply<formulas::MultiplyAdd>(x, y, z);
}

// Piece `index` of the last axis, which holds pieces of `width` end to end.
inline NDArray piece(const NDArray& array, int64_t index, int64_t width) {
  return array.slice(-1, index * width, (index + 1) * width);
}

// Uninitialised. Its rows are padded where they would otherwise crowd into a few cache sets.
NDArray padded_rows(Dims shape, DType type);
// `array`, or a copy, in this type and such that the first two axes make the rows of one matrix.
NDArray as_rows(const NDArray& array, DType type);

// Each of these is one product over all the rows of its rank-3 operands.
NDArray project(const NDArray& x, const NDArray& weights);
// out = x * weights + beta * out, for `out` of any layout.
void project_into(const NDArray& x, const NDArray& weights, const NDArray& out, double beta = 0);
// The gradient of the weights of `project`.
void assign_weight_gradient(const NDArray& target, const NDArray& x, const NDArray& gradient);
// Sums over the first two axes, into a vector or one row.
void assign_total(const NDArray& target, const Operand& sequence);

// The order in which a layer visits the steps, and which of them count.
struct Traversal {
  bool reversed = false;
  // Bool [time, batch, 1]. Where it is false, the state passes through unchanged and the output is zero.
  OptionalArray mask;

  [[nodiscard]] Expr where_active(const Operand& value, const Operand& otherwise) const {
    return mask ? where(*mask, value, otherwise) : Expr(value);
  }
};

// True for the first lengths[n] steps of example n, or with `at_end` for the last.
OptionalArray length_mask(const OptionalArray& lengths, int64_t steps, bool at_end = false);

// A state [batch, units] through time. Both sequences are in order of time, whichever way the layer runs.
struct History {
  // Starts from `initial`, or else zeros. Unless it `keeps` every step, all of them share one array.
  History(const OptionalArray& initial, const Dims& sequence_shape, DType type, bool reversed, bool keeps);

  NDArray before;
  NDArray after;
  NDArray last;
};

}  // namespace nd4j::ops
