#pragma once

#include "nd4j/dlpack.h"

namespace nd4j::io {

// A checked view of a DLPack tensor's memory, which leaves the tensor with its owner.
NDArray borrow_tensor(const DLManagedTensorVersioned* tensor, bool only_reads);

}  // namespace nd4j::io
