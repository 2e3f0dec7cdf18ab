#pragma once

#include "nd4j/elementwise.h"
#include "ops/maths/reducing.h"

namespace nd4j::ops {

// A group with no spread becomes zeros.
struct Standardized {
  NDArray scale;
  Expr values;

  explicit Standardized(const Groups& groups)
      : scale(reciprocal_or_zero(sqrt(groups.variance()))), values((groups.x() - groups.mean(groups.x())) * scale) {}

  [[nodiscard]] Expr gradient(const Groups& groups, const Expr& g) const {
    return (g - groups.mean(g) - values * groups.mean(g * values)) * scale;
  }
};

}  // namespace nd4j::ops
