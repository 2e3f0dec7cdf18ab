#pragma once

// Losses, updaters, embeddings and gradient compression.

#include "ops/families.h"

namespace nd4j::ops {

void add_losses(OpList& ops);
void add_cross_entropies(OpList& ops);
void add_ctc_losses(OpList& ops);
void add_ctc_beam(OpList& ops);
void add_updaters(OpList& ops);
void add_embeddings(OpList& ops);
void add_compression(OpList& ops);

}  // namespace nd4j::ops
