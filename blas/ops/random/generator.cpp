#include "ops/random/generator.h"

#include <random>

namespace nd4j::ops {

Random& ambient_generator(const OpContext& op) {
  if (op.random != nullptr) return *op.random;
  // Not from the clock, or threads that start together would share a stream.
  thread_local Random own(std::random_device{}());
  return own;
}

Random generator_for(const OpContext& op, int64_t seed) {
  if (seed != 0) return {seed, seed ^ 0xDEADBEEF};
  Random& ambient = ambient_generator(op);
  const Random current = ambient;
  ambient.advance(1);
  return current;
}

}  // namespace nd4j::ops
