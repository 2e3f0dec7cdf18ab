#pragma once

// Resizing, colour and boxes.

#include "ops/families.h"

namespace nd4j::ops {

void add_box_drawing(OpList& ops);
void add_box_suppression(OpList& ops);
void add_colours(OpList& ops);
void add_crops(OpList& ops);
void add_resizes(OpList& ops);

}  // namespace nd4j::ops
