#pragma once

// Products, factorisations and solvers.

#include "ops/families.h"

namespace nd4j::ops {

void add_matmul(OpList& ops);
void add_linear_algebra(OpList& ops);

inline void add_linalg_topic(OpList& ops) {
  add_matmul(ops);
  add_linear_algebra(ops);
}

}  // namespace nd4j::ops
