#pragma once

// Strings, t-SNE and inspection.

#include "ops/families.h"

namespace nd4j::ops {

void add_inspection(OpList& ops);
void add_neighbours(OpList& ops);
void add_sparse_rows(OpList& ops);
void add_string_splits(OpList& ops);

}  // namespace nd4j::ops
