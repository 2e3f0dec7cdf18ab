#pragma once

// Watches operator new, which the library shares with the test program.

#include <cstdint>

namespace nd4j::test {

// What this thread has asked for.
struct Heap {
  int64_t allocations = 0;
  int64_t bytes = 0;
  int64_t live_blocks = 0;
  int64_t failing_allocation = -1;  // When `allocations` reaches this, new throws.
};

Heap& heap();

}  // namespace nd4j::test
