#pragma once

#include <cstdint>

namespace nd4j {

// Bit i stands for axis i.
using AxisSet = uint32_t;

enum class Reducer : uint8_t {
  Sum,
  Product,
  Max,  // NaN wins, here and in the next three.
  Min,
  ArgMax,  // The first row-major position among the reduced axes.
  ArgMin,
  SquaredDeviations,  // The sum of (x - mean)^2.
  Norm,               // The root of the sum of squares, whether or not the squares fit the dtype.
};

struct ReduceSpec {
  Reducer reducer = Reducer::Sum;
  AxisSet axes = 0;
  // For floats: the result is divided by `divisor` and then, if `root` is set, its square root is taken. Both come
  // before rounding to the output's dtype.
  double divisor = 1;
  bool root = false;
};

}  // namespace nd4j
