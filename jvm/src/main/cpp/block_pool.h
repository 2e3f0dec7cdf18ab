#pragma once

// Blocks for Java's arrays. A collection frees thousands at once, whereupon malloc would return the small ones
// to the system, and faulting them in again costs more than the ops. The engine already caches the large ones.

#include <cstdint>

namespace nd4jx {

// Null on failure, with the cause in nd4j_last_error.
void* take_block(int64_t bytes, bool zeroed);
void give_block(void* block, int64_t bytes);

// These cover the pool and the engine's cache. The limit applies to each.
int64_t cached_bytes();
void set_cache_limit(int64_t bytes);
void trim_caches();
// The engine's count, less the pool.
int64_t used_bytes();

}  // namespace nd4jx
