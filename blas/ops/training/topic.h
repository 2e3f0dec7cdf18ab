#pragma once

// Losses, updaters, embeddings and gradient compression.

#include "ops/families.h"

namespace nd4j::ops {

void add_updaters(OpList& ops);

inline void add_training_topic(OpList& ops) { add_updaters(ops); }

}  // namespace nd4j::ops
