// A primitive on the CPU has no cost of launching for a recording to save.

#include "backend/replay.h"

namespace nd4j::backend {

bool can_record() { return false; }
std::function<void()> record(FunctionRef<void()> /*work*/) { return nullptr; }

}  // namespace nd4j::backend
