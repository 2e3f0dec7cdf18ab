#pragma once

// What a graph's planner needs to pack an lstmLayer's weights once.

#include "backend/prepared.h"
#include "core/function_ref.h"
#include "nd4j/op.h"

namespace nd4j::ops {

// A body for this call and others with the same weights and shapes. It reads only the inputs that `is_constant` names.
// Null if the weights are not among those, or the backend has no kernel for the call.
std::function<void(const OpContext&)> prepare_lstm_layer(const OpContext& op, FunctionRef<bool(size_t)> is_constant,
                                                         const backend::PackedWeights& packed);

}  // namespace nd4j::ops
