#pragma once

#include "harness/tables.h"

namespace nd4j::test {

inline Values integers(std::vector<Number> values) { return row(std::move(values)).as(DType::Int32); }

// 1, 2, 3 and so on.
inline Values counting(const Dims& shape) {
  return generated(shape, [](int64_t i) { return i + 1; });
}

}  // namespace nd4j::test
