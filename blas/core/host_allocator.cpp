#include "core/host_allocator.h"

#include <sys/mman.h>

#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "core/machine.h"
#include "core/require.h"
#include "nd4j/settings.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

namespace nd4j {
namespace {

constexpr size_t kAlignment = 64;
// Below this, malloc's own per-thread caches do well. Above it, glibc starts to return memory to the system.
constexpr size_t kLeastMappedBytes = size_t{64} << 10;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kLargestRequest = size_t{1} << 62;
constexpr int kClassesPerDoubling = 8;
// Operands that start at the same place in a page contend in the caches: a sum of two ran up to 1.7 times as long.
constexpr size_t kColours = 7;
constexpr size_t kColourStep = 9 * kAlignment;
constexpr size_t kMostLead = 4096;

// Stands just before every block that is handed out.
struct Header {
  void* base;
  size_t bytes;
};

struct Mapping;
struct Links {
  Mapping* newer = nullptr;
  Mapping* older = nullptr;
};

// Stands at the start of a mapping while it is cached, so that freeing never allocates.
struct Mapping {
  size_t length;
  Links by_size;
  Links by_age;
};

template <Links Mapping::* kLinks>
struct MappingList {
  Mapping* newest = nullptr;
  Mapping* oldest = nullptr;

  void push(Mapping* mapping) {
    mapping->*kLinks = {.older = newest};
    (newest != nullptr ? (newest->*kLinks).newer : oldest) = mapping;
    newest = mapping;
  }

  void remove(Mapping* mapping) {
    const Links links = mapping->*kLinks;
    (links.newer != nullptr ? (links.newer->*kLinks).older : newest) = links.older;
    (links.older != nullptr ? (links.older->*kLinks).newer : oldest) = links.newer;
  }
};

size_t class_step(size_t bytes) { return std::bit_floor(bytes) / kClassesPerDoubling; }
size_t round_up(size_t value, size_t step) { return (value + step - 1) & ~(step - 1); }
size_t mapping_length(size_t bytes) { return round_up(bytes + kMostLead, class_step(bytes + kMostLead)); }
size_t padded_length(size_t bytes) { return bytes < kLeastMappedBytes ? bytes + kAlignment : mapping_length(bytes); }
size_t size_class(size_t length) { return std::bit_width(length) * kClassesPerDoubling + length / class_step(length); }

// Hands out the most recently freed mapping of a size, which is likeliest to be in the CPU's cache, and evicts the
// oldest of any size.
class MappingCache {
 public:
  void* take(size_t length) {
    const std::scoped_lock lock(mutex_);
    Mapping* mapping = by_size_[size_class(length)].newest;
    if (mapping != nullptr) remove(mapping);
    return mapping;
  }

  void give(void* base, size_t length) {
    const std::scoped_lock lock(mutex_);
    if (length > limit_) {
      munmap(base, length);
      return;
    }
    auto* mapping = new (base) Mapping{.length = length};
    by_size_[size_class(length)].push(mapping);
    by_age_.push(mapping);
    bytes_ += length;
    evict_down_to(limit_);
  }

  void trim() {
    const std::scoped_lock lock(mutex_);
    evict_down_to(0);
  }

  void set_limit(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    limit_ = bytes;
    evict_down_to(limit_);
  }

  [[nodiscard]] size_t bytes() const { return bytes_; }

 private:
  void remove(Mapping* mapping) {
    by_size_[size_class(mapping->length)].remove(mapping);
    by_age_.remove(mapping);
    bytes_ -= mapping->length;
  }

  void evict_down_to(size_t bytes) {
    while (bytes_ > bytes) {
      Mapping* mapping = by_age_.oldest;
      remove(mapping);
      munmap(mapping, mapping->length);
    }
  }

  std::mutex mutex_;
  MappingList<&Mapping::by_size> by_size_[66 * kClassesPerDoubling];
  MappingList<&Mapping::by_age> by_age_;
  std::atomic<size_t> bytes_ = 0;
  size_t limit_ = std::min(available_memory() / 8, size_t{2} << 30);
};

// Its destructor does nothing, so threads may still free arrays while the process exits.
MappingCache& cache() {
  static MappingCache instance;
  return instance;
}

// Arrays made one after another tend to meet in an op, so they take their starting places in turn.
std::atomic<size_t> next_colour = 0;
std::atomic<size_t> bytes_in_use = 0;
std::atomic<size_t> memory_limit = SIZE_MAX;

void* map_pages(size_t bytes) {
  const size_t length = mapping_length(bytes);
  const size_t slack = length >= kHugePage ? kHugePage : 0;
  void* mapped = mmap(nullptr, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  if (slack == 0) return mapped;
  const size_t lead = -reinterpret_cast<uintptr_t>(mapped) % kHugePage;
  char* base = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(base + length, slack - lead);
  // A huge page for the last few bytes would add up to a ninth to what is resident.
  madvise(base, std::min((bytes + kHugePage / 8) / kHugePage * kHugePage, length), MADV_HUGEPAGE);
  return base;
}

void* allocate_block(size_t bytes, bool zeroed) {
  require(bytes <= kLargestRequest, "out of memory: cannot allocate {} bytes", bytes);
  const size_t in_use = bytes_in_use.fetch_add(bytes, std::memory_order_relaxed);
  const size_t limit = memory_limit.load(std::memory_order_relaxed);
  if (in_use + bytes > limit) {
    bytes_in_use -= bytes;
    fail("out of memory: cannot allocate {} bytes with {} in use and a limit of {}", bytes, in_use, limit);
  }

  void* base = nullptr;
  if (bytes < kLeastMappedBytes) {
    base = std::malloc(padded_length(bytes));
  } else if (base = cache().take(mapping_length(bytes)); base == nullptr) {
    zeroed = false;
    base = map_pages(bytes);
    if (base == nullptr) {
      cache().trim();
      base = map_pages(bytes);
    }
  }
  if (base == nullptr) {
    bytes_in_use -= bytes;
    fail("out of memory: cannot allocate {} bytes", bytes);
  }

  // malloc aligns to 16 bytes, so the padding always has room for the header.
  char* block = static_cast<char*>(base) + kAlignment - reinterpret_cast<uintptr_t>(base) % kAlignment;
  if (bytes >= kLeastMappedBytes) block += next_colour.fetch_add(3, std::memory_order_relaxed) % kColours * kColourStep;
  new (block - sizeof(Header)) Header{base, bytes};
  // AddressSanitizer would otherwise take the padding for part of the block.
  ASAN_POISON_MEMORY_REGION(base, padded_length(bytes));
  ASAN_UNPOISON_MEMORY_REGION(block, bytes);
  if (zeroed) std::memset(block, 0, bytes);
  return block;
}

}  // namespace

void* host::allocate(size_t bytes) { return allocate_block(bytes, false); }
void* host::allocate_zeroed(size_t bytes) { return allocate_block(bytes, true); }

void host::release(void* block) noexcept {
  if (block == nullptr) return;
  ASAN_UNPOISON_MEMORY_REGION(static_cast<Header*>(block) - 1, sizeof(Header));
  const Header header = static_cast<Header*>(block)[-1];
  ASAN_UNPOISON_MEMORY_REGION(header.base, padded_length(header.bytes));
  bytes_in_use.fetch_sub(header.bytes, std::memory_order_relaxed);
  if (header.bytes < kLeastMappedBytes) {
    std::free(header.base);
  } else {
    cache().give(header.base, mapping_length(header.bytes));
  }
}

void host::trim() { cache().trim(); }

MemoryUsage memory_usage() { return {bytes_in_use, cache().bytes()}; }
void set_memory_limit(size_t bytes) { memory_limit = bytes; }
void set_cache_limit(size_t bytes) { cache().set_limit(bytes); }

}  // namespace nd4j
