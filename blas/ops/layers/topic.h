#pragma once

// Activations, dense layers and normalisations.

#include "ops/families.h"

namespace nd4j::ops {

void add_activations(OpList& ops);
void add_batch_norm(OpList& ops);
void add_dense(OpList& ops);
void add_local_norms(OpList& ops);
void add_softmax(OpList& ops);

}  // namespace nd4j::ops
