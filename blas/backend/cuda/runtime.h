#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

namespace nd4j::cuda {

[[noreturn]] void throw_error(cudaError_t status, std::string_view action);

// `action` completes "cannot ...".
inline void check(cudaError_t status, std::string_view action) {
  if (status != cudaSuccess) [[unlikely]]
    throw_error(status, action);
}

inline constexpr int kMostDevices = 64;

struct Device {
  int id;
  int architecture;  // 90 for compute capability 9.0.
  int multiprocessors;
  cudaMemPool_t pool;
};

// The calling thread's, set up on first use.
const Device& device();

bool allows_tf32();

}  // namespace nd4j::cuda
