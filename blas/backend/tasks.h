#pragma once

// How to cut up work that takes several primitives in turn, so that each piece stays in one core's cache.

#include <cstdint>

#include "core/function_ref.h"

namespace nd4j::backend {

struct Blocking {
  // The best size for a temporary that one primitive hands to the next.
  int64_t block_bytes;
  // Matmul reads its right operand fastest from dense panels of columns this wide. 0 if whole matrices do as well.
  int64_t panel_bytes;
};
Blocking blocking();

// Covers [0, count) with calls of `range`, which run on the host and may call primitives. A CPU gives each thread one
// range, and the primitives inside it stay on that thread. A GPU takes all in one call.
void run_tasks(int64_t count, double nanoseconds_each, FunctionRef<void(int64_t, int64_t)> range);

}  // namespace nd4j::backend
