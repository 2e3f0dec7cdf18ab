#include "abuse/heap.h"

#include <dlfcn.h>

#include <new>

using nd4j::test::heap;

nd4j::test::Heap& nd4j::test::heap() {
  thread_local Heap counts;
  return counts;
}

// Each forwards to the definition that it hides, by its mangled name, so that a sanitizer still sees every block.

void* operator new(std::size_t bytes) {
  static const auto hidden = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_NEXT, "_Znwm"));
  if (heap().allocations++ == heap().failing_allocation) throw std::bad_alloc();
  void* block = hidden(bytes);
  heap().bytes += static_cast<int64_t>(bytes);
  ++heap().live_blocks;
  return block;
}

void operator delete(void* block) noexcept {
  static const auto hidden = reinterpret_cast<void (*)(void*)>(dlsym(RTLD_NEXT, "_ZdlPv"));
  if (block != nullptr) --heap().live_blocks;
  hidden(block);
}

void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }
