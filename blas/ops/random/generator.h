#pragma once

#include "nd4j/op.h"

namespace nd4j::ops {

// The generator that a random op draws from. A seed other than 0 alone decides it. Otherwise it is a copy of the
// caller's, which as in ND4J does not advance; and with none of those, the next state of the thread's own.
Random generator_for(const OpContext& op, int64_t seed = 0);

// The caller's generator, or else the thread's own.
Random& ambient_generator(const OpContext& op);

}  // namespace nd4j::ops
