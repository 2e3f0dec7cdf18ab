#include "backend/tasks.h"

#include "backend/cpu/threads.h"

namespace nd4j::backend {

Blocking blocking() { return {.block_bytes = 256 << 10, .panel_bytes = 128}; }

void run_tasks(int64_t count, double nanoseconds_each, FunctionRef<void(int64_t, int64_t)> range) {
  cpu::parallel_for(count, static_cast<double>(count) * nanoseconds_each, range);
}

}  // namespace nd4j::backend
