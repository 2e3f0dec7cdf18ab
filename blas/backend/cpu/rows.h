#pragma once

// Moving rows through memory, where the hardware's prefetcher may not foresee their addresses.

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace nd4j::cpu {

// An output this large has left the cache before anything reads it, so reading it in first is wasted bandwidth.
inline constexpr size_t kStreamBytes = size_t{24} << 20;

// Whether rows gain from bypassing the cache, which only whole lines do. The row's step and length are in bytes.
inline bool streams_rows(size_t total_bytes, const void* first, int64_t step, int64_t length) {
  return total_bytes >= kStreamBytes &&
         (length >= 512 || (reinterpret_cast<intptr_t>(first) | step | length) % 64 == 0);
}

// How far ahead to prefetch rows of this many bytes.
inline int64_t rows_ahead(int64_t bytes) { return std::clamp<int64_t>(4096 / bytes, 2, 48); }

// The hardware follows a longer row by itself.
inline void prefetch_row(const void* row, int64_t bytes) {
  for (int64_t at = 0; at < std::min<int64_t>(bytes, 1024); at += 64)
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
