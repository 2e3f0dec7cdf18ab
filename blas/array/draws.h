#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "backend/for_each.h"

namespace nd4j {

// As many draws as one element needs. ND4J's 23-bit draws would cut the tails short, so this is SplitMix64, started
// from the generator's state and the element's position.
class Draws {
 public:
  ND4J_BODY Draws(uint64_t root, uint64_t node, uint64_t position) : state_(mix(mix(mix(root) ^ node) ^ position)) {}

  ND4J_BODY uint64_t bits() { return mix(state_ += kIncrement); }

  // Uniform below `span`, which is not 0. Bits from the last, partial copy of the span would favour small values.
  ND4J_BODY uint64_t below(uint64_t span) {
    for (;;) {
      const uint64_t drawn = bits();
      const uint64_t offset = drawn % span;
      if (drawn - offset <= 0 - span) return offset;
    }
  }

  // A number that is strictly between 0 and 1.
  ND4J_BODY double unit() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

  ND4J_BODY double normal() {
    const double radius = ::sqrt(-2 * ::log(unit()));
    return radius * ::cos(2 * std::numbers::pi * unit());
  }

 private:
  static constexpr uint64_t kIncrement = 0x9E3779B97F4A7C15;

  ND4J_BODY static uint64_t mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

}  // namespace nd4j
