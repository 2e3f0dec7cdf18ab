#pragma once

// The rules at the top of primitives.h apply.

#include "nd4j/view.h"

namespace nd4j::backend {

// What an update makes of the element that it lands on. The reversed forms have the update as their first operand.
// Max and Min propagate NaN, integers wrap, and an integer divided by 0 is 0.
enum class Combine : uint8_t { Add, Subtract, Multiply, Divide, ReverseSubtract, ReverseDivide, Assign, Max, Min };

// Combines row i of `updates` into row positions[i] of `target`, in the order of i, whatever the number of threads.
// The positions are a dense int64 vector, not empty, and any outside the target are skipped. The others are matrices
// of one dtype and width, with dense rows; the rows of `updates` may all be the same memory. Unless the updates are
// assigned, the dtype is float32, float64, int32, int64 or uint64.
void scatter(Combine combine, const View& target, const View& positions, const View& updates);

}  // namespace nd4j::backend
