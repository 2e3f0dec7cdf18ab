#pragma once

// Recurrent layers.

#include "ops/families.h"

namespace nd4j::ops {

inline void add_recurrent_topic(OpList&) {}

}  // namespace nd4j::ops
