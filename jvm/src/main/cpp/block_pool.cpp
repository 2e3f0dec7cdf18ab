#include "block_pool.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <mutex>
#include <utility>

#include "nd4j/c_api.h"

namespace nd4jx {
namespace {

constexpr int64_t kStep = 256;
constexpr int64_t kPooledBelow = 64 << 10;

struct FreeBlock {
  FreeBlock* next;
};

std::mutex mutex;
std::array<FreeBlock*, kPooledBelow / kStep + 1> free_lists;
std::atomic<int64_t> pooled_bytes = 0;
std::atomic<int64_t> limit = 0;

int64_t steps_for(int64_t bytes) { return (bytes + kStep - 1) / kStep; }
bool is_pooled(int64_t bytes) { return bytes > 0 && bytes < kPooledBelow; }

void* pop(int64_t steps) {
  const std::scoped_lock lock(mutex);
  FreeBlock*& head = free_lists[steps];
  if (head == nullptr) return nullptr;
  pooled_bytes -= steps * kStep;
  return std::exchange(head, head->next);
}

void shrink_pool_to(int64_t bytes) {
  const std::scoped_lock lock(mutex);
  for (int64_t steps = steps_for(kPooledBelow); steps > 0 && pooled_bytes > std::max<int64_t>(bytes, 0); --steps) {
    for (FreeBlock*& head = free_lists[steps]; head != nullptr && pooled_bytes > bytes; pooled_bytes -= steps * kStep)
      nd4j_release(std::exchange(head, head->next));
  }
}

void* take_large_block(int64_t bytes, bool zeroed) {
  const int64_t cached = nd4j_bytes_cached();
  void* block = nd4j_allocate(bytes, zeroed);
  if (block != nullptr && cached > 0 && nd4j_bytes_cached() == cached) {
    nd4j_set_cache_limit(std::max<int64_t>(cached - bytes, 0));
    nd4j_set_cache_limit(limit);
  }
  return block;
}

}  // namespace

// A fresh block displaces as much cached memory, which has the sizes of earlier work. So the process stays flat when
// the sizes change.
void* take_block(int64_t bytes, bool zeroed) {
  if (!is_pooled(bytes)) return take_large_block(bytes, zeroed);
  if (void* block = pop(steps_for(bytes))) return zeroed ? std::memset(block, 0, bytes) : block;
  shrink_pool_to(pooled_bytes - bytes);
  return nd4j_allocate(steps_for(bytes) * kStep, zeroed);
}

void give_block(void* block, int64_t bytes) {
  const int64_t steps = steps_for(bytes);
  if (!is_pooled(bytes) || pooled_bytes + steps * kStep > limit) return nd4j_release(block);
  const std::scoped_lock lock(mutex);
  free_lists[steps] = new (block) FreeBlock{free_lists[steps]};
  pooled_bytes += steps * kStep;
}

int64_t cached_bytes() { return pooled_bytes + nd4j_bytes_cached(); }
int64_t used_bytes() { return nd4j_bytes_in_use() - pooled_bytes; }

void set_cache_limit(int64_t bytes) {
  limit = bytes;
  shrink_pool_to(bytes);
  nd4j_set_cache_limit(bytes);
}

void trim_caches() {
  shrink_pool_to(0);
  nd4j_trim_caches();
}

}  // namespace nd4jx
