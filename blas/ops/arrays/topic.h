#pragma once

// Shapes, indexing and data movement.

#include "ops/families.h"

namespace nd4j::ops {

void add_blocks(OpList& ops);
void add_copies(OpList& ops);
void add_counts(OpList& ops);
void add_fills(OpList& ops);
void add_gathers(OpList& ops);
void add_pads(OpList& ops);
void add_partitions(OpList& ops);
void add_rearrangements(OpList& ops);
void add_reshapes(OpList& ops);
void add_scatters(OpList& ops);
void add_segments(OpList& ops);
void add_selections(OpList& ops);
void add_sequences(OpList& ops);
void add_shape_queries(OpList& ops);
void add_slices(OpList& ops);

}  // namespace nd4j::ops
