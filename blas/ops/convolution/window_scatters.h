#pragma once

// Additions onto `windows`, a view of Windows::columns_of. Its elements repeat where windows overlap, which `map`
// cannot write. All the views have one non-empty shape, with up to three spatial axes, and one dtype. The order of
// the additions is fixed.

#include "nd4j/view.h"

namespace nd4j::ops {

// Adds every tap of `columns`. For float32, float64 and uint64.
void add_to_windows(const View& columns, const View& windows);

// Adds each window's first tap of `amounts` at the tap where `keys` has its first NaN, or else its first maximum. For
// float32 and float64.
void add_at_maxima(const View& keys, const View& amounts, const View& windows);

}  // namespace nd4j::ops
