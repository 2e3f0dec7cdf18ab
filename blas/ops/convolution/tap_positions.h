#pragma once

#include "ops/convolution/windows.h"

namespace nd4j::ops {

// For 2-D windows. `taps` is dense int64 [batch, channel, positions...], and holds a tap's number for each window.
// `out` gets where that tap lies in an image whose axes have these steps; a tap in the padding counts as the edge.
void find_in_images(const Windows& windows, const NDArray& taps, const Dims& steps, const NDArray& out);

}  // namespace nd4j::ops
