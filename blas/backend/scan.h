#pragma once

// Running totals, and the compaction that rests on them. The rules at the top of primitives.h apply.

#include "nd4j/view.h"

namespace nd4j::backend {

struct ScanSpec {
  bool multiplies = false;
  bool exclusive = false;  // Each total leaves out the element at its own position.
  bool reverse = false;
};

// Running sums or products along the middle axis of x, which has three. `output` has x's shape and dtype, and may be
// exactly x. The dtype is float32 or float64, whose totals are kept in float64, or a 32-bit or 64-bit integer.
void scan(const View& x, const ScanSpec& spec, const View& output);

// The row-major positions of the true elements of `flags`, a dense bool array, as a new int64 vector. There may be
// none. It waits for their count.
View true_positions(const View& flags);

}  // namespace nd4j::backend
