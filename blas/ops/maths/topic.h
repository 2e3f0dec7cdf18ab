#pragma once

// Element-wise maths, comparisons, reductions and ordering.

#include "ops/families.h"

namespace nd4j::ops {

void add_bitwise(OpList& ops);
void add_broadcastable(OpList& ops);
void add_index_reductions(OpList& ops);
void add_reductions(OpList& ops);
void add_statistics(OpList& ops);
void add_norm_clipping(OpList& ops);
void add_merges(OpList& ops);
void add_cumulative(OpList& ops);
void add_functions(OpList& ops);
void add_conditions(OpList& ops);
void add_conversions(OpList& ops);
void add_ordering(OpList& ops);

}  // namespace nd4j::ops
