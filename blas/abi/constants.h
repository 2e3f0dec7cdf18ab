#pragma once

#include "core/shape_info.h"

namespace nd4j::abi {

// A copy that lives as long as the process. Only for entry points whose callers never free the result.
const int64_t* interned_shape_info(const ShapeInfo& info);

}  // namespace nd4j::abi
