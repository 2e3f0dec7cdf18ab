#pragma once

// The memory that arrays live in. Each backend implements this; nothing else may assume that the host can read it.

#include <cstddef>

namespace nd4j::device {

// Whether array memory is ordinary host memory, with all work finished when a primitive returns.
bool is_host();
// "CPU" or "CUDA".
const char* name();

// Throws an Error on failure. The block is 64-byte aligned.
void* allocate(size_t bytes);
void* allocate_zeroed(size_t bytes);
// Safe while work that uses the block is pending.
void release(void* block) noexcept;
void trim();

// `host` may be reused once this returns.
void upload(void* destination, const void* host, size_t bytes);
// Waits for the work that writes `source`.
void download(void* host, const void* source, size_t bytes);
// Waits for the calling thread's pending work.
void synchronize();

}  // namespace nd4j::device
