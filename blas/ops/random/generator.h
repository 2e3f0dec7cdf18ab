#pragma once

#include "nd4j/op.h"

namespace nd4j::ops {

// The generator that a random op draws from. A seed other than 0 alone decides it. Otherwise it is the state of
// ambient_generator, which then advances.
Random generator_for(const OpContext& op, int64_t seed = 0);

// The caller's generator, or else the thread's own.
Random& ambient_generator(const OpContext& op);

}  // namespace nd4j::ops
