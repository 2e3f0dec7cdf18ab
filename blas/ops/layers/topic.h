#pragma once

// Activations, normalisations and attention.

#include "ops/families.h"

namespace nd4j::ops {

void add_activations(OpList& ops);
void add_softmax(OpList& ops);

inline void add_layers_topic(OpList& ops) {
  add_activations(ops);
  add_softmax(ops);
}

}  // namespace nd4j::ops
