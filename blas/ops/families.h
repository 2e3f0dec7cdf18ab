#pragma once

// Each file of ops adds its family to the list. Naming them here, rather than in static constructors, keeps a static
// link from dropping them.

#include <vector>

#include "nd4j/op.h"

namespace nd4j::ops {

using OpList = std::vector<OpDef>;

void add_arithmetic(OpList& ops);

inline constexpr void (*kFamilies[])(OpList&) = {
    add_arithmetic,
};

}  // namespace nd4j::ops
