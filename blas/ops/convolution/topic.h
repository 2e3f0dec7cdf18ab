#pragma once

// Convolution and pooling.

#include "ops/families.h"

namespace nd4j::ops {

void add_columns(OpList& ops);
void add_convolutions(OpList& ops);
void add_pooling(OpList& ops);
void add_upsampling(OpList& ops);

}  // namespace nd4j::ops
