#pragma once

// Shapes, indexing and data movement.

#include "ops/families.h"

namespace nd4j::ops {

void add_copies(OpList& ops);
void add_rearrangements(OpList& ops);
void add_selections(OpList& ops);
void add_sequences(OpList& ops);

inline void add_arrays_topic(OpList& ops) {
  add_copies(ops);
  add_rearrangements(ops);
  add_selections(ops);
  add_sequences(ops);
}

}  // namespace nd4j::ops
