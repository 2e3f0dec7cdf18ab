#pragma once

// The pieces of the random stream that Random and the random ops share.

#include "backend/for_each.h"
#include "formulas/catalogue.h"
#include "nd4j/random.h"

namespace nd4j {

// The stream one value at a time, for the host and for for_each bodies.
class RandomStream {
 public:
  explicit RandomStream(const Random& random) : root_(random.root()), node_(random.node()) {}

  [[nodiscard]] ND4J_BODY uint32_t bits_at(uint64_t position) const {
    return formulas::RandomBits()(Word(position), root_, node_).value;
  }
  // As Random::unit_at.
  [[nodiscard]] ND4J_BODY float unit_at(uint64_t position) const {
    return static_cast<float>(bits_at(position) >> 9) * 0x1p-23F;
  }

 private:
  // One uint32 as a formula's vector.
  struct Word {
    uint32_t value;

    constexpr Word(uint64_t wide) : value(static_cast<uint32_t>(wide)) {}
    friend constexpr Word operator+(Word a, Word b) { return {a.value + b.value}; }
    friend constexpr Word operator*(Word a, Word b) { return {a.value * b.value}; }
    friend constexpr Word operator|(Word a, Word b) { return {a.value | b.value}; }
    friend constexpr Word operator^(Word a, Word b) { return {a.value ^ b.value}; }
    friend constexpr Word shift_left(Word a, Word count) { return {a.value << count.value}; }
    friend constexpr Word shift_right(Word a, Word count) { return {a.value >> count.value}; }
  };

  Word root_;
  Word node_;
};

// Box-Muller: radius * cos(angle) and radius * sin(angle) are independent standard normal values.
struct Polar {
  Expr radius;
  Expr angle;
};

// From the draws at each uint32 `position` and at `position + gap`. `type` is float32 or float64.
Polar polar_at(const Random& random, const Expr& position, int64_t gap, DType type);

}  // namespace nd4j
