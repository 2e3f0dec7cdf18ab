#pragma once

// Resizing, colour and boxes.

#include "ops/families.h"

namespace nd4j::ops {

void add_box_drawing(OpList& ops);
void add_box_suppression(OpList& ops);
void add_colours(OpList& ops);
void add_crops(OpList& ops);
void add_resizes(OpList& ops);

inline void add_images_topic(OpList& ops) {
  add_resizes(ops);
  add_crops(ops);
  add_colours(ops);
  add_box_drawing(ops);
  add_box_suppression(ops);
}

}  // namespace nd4j::ops
