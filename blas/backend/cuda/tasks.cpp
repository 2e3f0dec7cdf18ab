#include "backend/tasks.h"

namespace nd4j::backend {

// A block must be large enough to hide its launches.
Blocking blocking() { return {.block_bytes = 128 << 20, .panel_bytes = 0}; }

void run_tasks(int64_t count, double /*nanoseconds_each*/, FunctionRef<void(int64_t, int64_t)> range) {
  range(0, count);
}

}  // namespace nd4j::backend
