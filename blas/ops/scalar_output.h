#pragma once

#include "nd4j/op.h"

namespace nd4j::ops {

// The shapes of an op whose one output is a scalar. Built in place, as GCC warns of a copy of empty Dims.
inline Shapes scalar_output(DType dtype) {
  Shapes shapes;
  shapes.emplace_back().dtype = dtype;
  return shapes;
}

}  // namespace nd4j::ops
