#pragma once

// The sums of window_scatters.h from the images' side: each element finds the taps that lie on it. That is more
// arithmetic, but gives a GPU one thread for each element.

#include "ops/convolution/windows.h"

namespace nd4j::ops {

// Sets `images` to the sums of the taps of `columns`, which has their dtype: float32, float64 or uint64. If `winners`
// is given, it is a dense int64 array with the number of the only tap that counts in each window.
void gather_taps(const Windows::AxisList& axes, const View& columns, const View* winners, const View& images);

}  // namespace nd4j::ops
