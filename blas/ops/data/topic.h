#pragma once

// Strings, t-SNE and inspection.

#include "ops/families.h"

namespace nd4j::ops {

inline void add_data_topic(OpList&) {}

}  // namespace nd4j::ops
