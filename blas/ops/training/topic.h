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

inline void add_training_topic(OpList& ops) {
  add_losses(ops);
  add_cross_entropies(ops);
  add_ctc_losses(ops);
  add_ctc_beam(ops);
  add_updaters(ops);
  add_embeddings(ops);
  add_compression(ops);
}

}  // namespace nd4j::ops
