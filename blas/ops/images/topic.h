#pragma once

// Resizing, colour and boxes.

#include "ops/families.h"

namespace nd4j::ops {

inline void add_images_topic(OpList&) {}

}  // namespace nd4j::ops
