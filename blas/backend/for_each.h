#pragma once

// The primitive for irregular work. A body is a named functor, in a file of its own, that holds raw pointers to the
// backend's memory by value and has `ND4J_BODY void operator()(int64_t i) const`. The CUDA build sends every .cpp file
// that has that macro through nvcc. A body cannot throw, and calls for different i run in any order.

#ifdef __CUDACC__
#include "backend/cuda/for_each.cuh"
#else

#include <cstdint>

#include "core/function_ref.h"

#define ND4J_BODY

namespace nd4j::backend {

void for_each_range(int64_t count, double nanoseconds_each, FunctionRef<void(int64_t, int64_t)> range);

// `nanoseconds_each` is a rough time for one call on a CPU, which decides whether threads pay off.
template <class Body>
void for_each(int64_t count, double nanoseconds_each, const Body& body) {
  for_each_range(count, nanoseconds_each, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) body(i);
  });
}

}  // namespace nd4j::backend

#endif
