#pragma once

// What the ops that move elements about share.

#include "core/require.h"
#include "ops/arrays/topic.h"

namespace nd4j::ops {

// An input of whole numbers that decide an output's shape. SameDiff sometimes computes these as floats.
inline Port shaping(std::string name, Presence presence = Presence::Required) {
  return {std::move(name), kNumbers, presence, true};
}
// These read such an input on the host.
Dims integers_of(const OpContext& op, size_t input);
int64_t integer_of(const OpContext& op, size_t input);
// From this input if there is one, and otherwise the integer arguments.
Dims integers_or_arguments(const OpContext& op, size_t input);

// The dtype of the output that the caller gave, if any, so that a constant is not rounded to `fallback` on its way.
DType given_dtype_or(const OpContext& op, DType fallback);

// The same shape many times. Throws on a count that no caller could mean.
Shapes copies_of(const Shape& shape, int64_t count);

void require_one_dtype(std::span<const NDArray> arrays);

// The shape of each slice of `data` that one of the indices stands for. Throws unless data's shape starts with theirs.
Dims slice_shape(const NDArray& data, const NDArray& indices);
// The shape of this many such slices.
Dims with_rows(int64_t rows, Dims slice);

// Copies between shapes with one element count, in row-major order.
void assign_reshaped(const NDArray& target, const NDArray& source);

// Lets an op that only moves elements take strings. On the host, they are numbered; the body moves the numbers, where
// 0 stands for the empty string; and the results are looked up.
OpDef with_strings(OpDef op);

// Completes an op whose output is a copy of this view of input 0.
OpDef view_op(OpDef op, View (*view_of)(const OpContext&));

}  // namespace nd4j::ops
