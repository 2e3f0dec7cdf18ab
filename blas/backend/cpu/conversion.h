#pragma once

#include "backend/cpu/kernels.h"

namespace nd4j::cpu {

// One step on the way from one dtype to another.
struct Conversion {
  DType result;
  MapKernel kernel;  // Null if the bits stay as they are.
};

// Kernels exist only to and from a few hub types. Repeat this until the result is `to`.
Conversion next_conversion(const Kernels& kernels, DType from, DType to);

}  // namespace nd4j::cpu
