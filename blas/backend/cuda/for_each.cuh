#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/cuda/turn.h"

#define ND4J_BODY __host__ __device__

namespace nd4j::backend {

template <class Body>
__global__ void for_each_kernel(int64_t count, const __grid_constant__ Body body) {
  const int64_t step = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += step) body(i);
}

template <class Body>
void for_each(int64_t count, double /*nanoseconds_each*/, const Body& body) {
  constexpr int64_t kThreads = 128;
  constexpr int64_t kMostBlocks = 1 << 20;
  if (count <= 0) return;
  const cuda::Turn turn;  // Nothing says which memory a body touches.
  for_each_kernel<<<std::min((count + kThreads - 1) / kThreads, kMostBlocks), kThreads, 0, turn.stream()>>>(count,
                                                                                                            body);
  cuda::check(cudaGetLastError(), "launch a kernel");
}

}  // namespace nd4j::backend
