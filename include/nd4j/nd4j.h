#pragma once

// The whole C++ API.

#include "nd4j/device.h"       // IWYU pragma: export
#include "nd4j/elementwise.h"  // IWYU pragma: export
#include "nd4j/error.h"        // IWYU pragma: export
#include "nd4j/factories.h"    // IWYU pragma: export
#include "nd4j/functions.h"    // IWYU pragma: export
#include "nd4j/io.h"           // IWYU pragma: export
#include "nd4j/ndarray.h"      // IWYU pragma: export
#include "nd4j/op.h"           // IWYU pragma: export
#include "nd4j/random.h"       // IWYU pragma: export
#include "nd4j/settings.h"     // IWYU pragma: export
#include "nd4j/sorting.h"      // IWYU pragma: export
