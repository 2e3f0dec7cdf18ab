#pragma once

// Element-wise maths, comparisons and reductions.

#include "ops/families.h"

namespace nd4j::ops {

void add_bitwise(OpList& ops);
void add_broadcastable(OpList& ops);
void add_index_reductions(OpList& ops);

inline void add_maths_topic(OpList& ops) {
  add_bitwise(ops);
  add_broadcastable(ops);
  add_index_reductions(ops);
}

}  // namespace nd4j::ops
