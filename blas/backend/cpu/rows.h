#pragma once

// Rows at scattered addresses, which the hardware's prefetcher cannot foresee.

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace nd4j::cpu {

// How many rows ahead to prefetch.
inline constexpr int64_t kRowsAhead = 16;

// The hardware follows a longer row by itself.
inline void prefetch_row(const void* row, int64_t bytes) {
  for (int64_t at = 0; at < std::min<int64_t>(bytes, 256); at += 64)
    __builtin_prefetch(static_cast<const char*>(row) + at);
}

// A call of memcpy costs more than a short row does.
template <class T>
void copy_row(T* target, const T* source, int64_t count) {
  constexpr int64_t kChunk = 32 / sizeof(T);
  if (count >= 16 * kChunk) {
    std::memcpy(target, source, count * sizeof(T));
  } else if (count >= kChunk) {
    for (int64_t i = 0; i < count - kChunk; i += kChunk) {
      std::memcpy(target + i, source + i, 32);
      asm("");  // Or the compiler makes this loop a call of memcpy.
    }
    std::memcpy(target + count - kChunk, source + count - kChunk, 32);
  } else {
    for (int64_t i = 0; i < count; ++i) {
      target[i] = source[i];
      asm("");
    }
  }
}

}  // namespace nd4j::cpu
