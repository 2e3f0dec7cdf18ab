#pragma once

// The state of a thread whose work is going into a CUDA graph.

#include <map>
#include <shared_mutex>

#include "backend/cuda/runtime.h"

namespace nd4j::cuda {

struct Capture {
  cudaStream_t stream = nullptr;
  // Blocks that were freed meanwhile, by size. The graph goes on using them, so only later work in it may have them.
  std::multimap<size_t, void*> freed;
  bool has_failed = false;
};

// The calling thread's, or null.
Capture*& open_capture();

// Fails an open capture, and throws. A graph can neither wait for the host nor keep the host's memory alive.
void refuse_if_capturing();

// Each capture holds this shared, since CUDA forbids synchronising a device while any stream on it is capturing.
std::shared_mutex& captures_mutex();

}  // namespace nd4j::cuda
