#pragma once

// Sampling and dropout.

#include "ops/families.h"

namespace nd4j::ops {

void add_distributions(OpList& ops);
void add_dropout(OpList& ops);
void add_shuffles(OpList& ops);

}  // namespace nd4j::ops
