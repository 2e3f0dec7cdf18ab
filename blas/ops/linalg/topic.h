#pragma once

// Products, factorisations, solvers, and the parts of a matrix.

#include "ops/families.h"

namespace nd4j::ops {

void add_matmul(OpList& ops);
void add_products(OpList& ops);
void add_factorizations(OpList& ops);
void add_solvers(OpList& ops);
void add_bands(OpList& ops);

inline void add_linalg_topic(OpList& ops) {
  add_matmul(ops);
  add_products(ops);
  add_factorizations(ops);
  add_solvers(ops);
  add_bands(ops);
}

}  // namespace nd4j::ops
