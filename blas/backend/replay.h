#pragma once

// Work that is queued again in one call, as a CUDA graph is.

#include <functional>

#include "core/function_ref.h"

namespace nd4j::backend {

// Whether `record` can ever succeed.
bool can_record();

// Calls `work`, whose primitives are noted and not run. The result runs them, on the same memory, and keeps the
// temporaries that they need. One thread at a time may call it. Null if `work` throws or cannot be recorded, as when
// it moves data between the host and the device.
std::function<void()> record(FunctionRef<void()> work);

}  // namespace nd4j::backend
