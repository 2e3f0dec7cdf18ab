#pragma once

// Products, factorisations, solvers, and the parts of a matrix.

#include "ops/families.h"

namespace nd4j::ops {

void add_matmul(OpList& ops);
void add_products(OpList& ops);
void add_factorizations(OpList& ops);
void add_solvers(OpList& ops);
void add_bands(OpList& ops);

}  // namespace nd4j::ops
