#pragma once

// Sampling and dropout.

#include "ops/families.h"

namespace nd4j::ops {

inline void add_random_topic(OpList&) {}

}  // namespace nd4j::ops
