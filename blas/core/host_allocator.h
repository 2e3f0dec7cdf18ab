#pragma once

// Host memory. Large blocks are mapped directly and cached when freed, because faulting in fresh pages costs more than
// most ops. Any thread may free any block.

#include <cstddef>

namespace nd4j::host {

// Uninitialised and 64-byte aligned. Throws an Error on failure.
void* allocate(size_t bytes);
// The same, zeroed. Fresh pages are left untouched.
void* allocate_zeroed(size_t bytes);
void release(void* block) noexcept;
void trim();

}  // namespace nd4j::host
