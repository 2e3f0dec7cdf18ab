#pragma once

#include <cstdint>

#include "nd4j/ndarray.h"

namespace nd4j {

// ND4J's counter-based generator: a value depends only on the state and the element's position, never on threads or
// the backend. A seed gives the stream that Nd4j.getRandom().setSeed(seed) gives.
class ND4J_EXPORT Random {
 public:
  // As in ND4J, a root of 0 becomes the time in milliseconds, and a node of 0 becomes 1298567341.
  Random(int64_t root, int64_t node);
  // Seed 0 is therefore not reproducible.
  explicit Random(int64_t seed = 0);

  [[nodiscard]] int64_t root() const { return static_cast<int64_t>(root_); }
  [[nodiscard]] int64_t node() const { return static_cast<int64_t>(node_); }

  // These draw, then advance the state by the number of elements.
  NDArray uniform(const Dims& shape, double low = 0, double high = 1, DType dtype = DType::Float32);
  NDArray normal(const Dims& shape, double mean = 0, double stddev = 1, DType dtype = DType::Float32);
  NDArray bernoulli(const Dims& shape, double probability = 0.5, DType dtype = DType::Bool);

  // The stream itself. These leave the state alone.
  [[nodiscard]] uint32_t bits_at(uint64_t position) const;
  // A multiple of 2^-23 in [0, 1), of the float dtype given, for each uint32 position.
  [[nodiscard]] Expr unit_at(const Operand& position, DType dtype) const;
  // Fills a float vector with normal values, by Box-Muller over its two halves.
  void fill_normal(const NDArray& vector, double mean, double stddev) const;

  void advance(uint64_t steps);

 private:
  uint64_t root_;
  uint64_t node_;
};

}  // namespace nd4j
