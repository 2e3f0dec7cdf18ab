#pragma once

#include "nd4j/view.h"

namespace nd4j::ops {

// Adds `columns` onto `windows`, a view of Windows::columns_of, in which elements may repeat. Both have one non-empty
// shape, with up to three spatial axes, and one dtype: float32, float64 or uint64. The order of the additions is fixed.
void overlap_add(const View& columns, const View& windows);

}  // namespace nd4j::ops
