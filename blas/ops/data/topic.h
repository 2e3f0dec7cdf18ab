#pragma once

// Strings, t-SNE and inspection.

#include "ops/families.h"

namespace nd4j::ops {

void add_inspection(OpList& ops);
void add_neighbours(OpList& ops);
void add_sparse_rows(OpList& ops);
void add_string_splits(OpList& ops);

inline void add_data_topic(OpList& ops) {
  add_inspection(ops);
  add_neighbours(ops);
  add_sparse_rows(ops);
  add_string_splits(ops);
}

}  // namespace nd4j::ops
