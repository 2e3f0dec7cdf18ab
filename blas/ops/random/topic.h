#pragma once

// Sampling and dropout.

#include "ops/families.h"

namespace nd4j::ops {

void add_distributions(OpList& ops);
void add_dropout(OpList& ops);
void add_shuffles(OpList& ops);

inline void add_random_topic(OpList& ops) {
  add_distributions(ops);
  add_dropout(ops);
  add_shuffles(ops);
}

}  // namespace nd4j::ops
