#pragma once

// Tensor lists and control flow.

#include "ops/families.h"

namespace nd4j::ops {

inline void add_flow_topic(OpList&) {}

}  // namespace nd4j::ops
