#pragma once

// Convolution and pooling.

#include "ops/families.h"

namespace nd4j::ops {

void add_columns(OpList& ops);
void add_pooling(OpList& ops);

inline void add_convolution_topic(OpList& ops) {
  add_columns(ops);
  add_pooling(ops);
}

}  // namespace nd4j::ops
