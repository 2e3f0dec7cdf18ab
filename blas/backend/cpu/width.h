#pragma once

#include "nd4j/dtype.h"

namespace nd4j::cpu {

// Calls `body` with a zero of the unsigned type that is as wide as the dtype.
template <class Body>
void visit_width(DType dtype, const Body& body) {
  switch (size_of(dtype)) {
    case 1: return body(uint8_t{});
    case 2: return body(uint16_t{});
    case 4: return body(uint32_t{});
    default: return body(uint64_t{});
  }
}

}  // namespace nd4j::cpu
