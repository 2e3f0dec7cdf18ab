#pragma once

#include "nd4j/ndarray.h"
#include "ops/images/taps.h"

namespace nd4j::ops::images {

// Resizes [batch, height, width, channels] images to the shape of `output`, in any layouts.
void resample(const NDArray& images, const Sampling& sampling, const NDArray& output);

}  // namespace nd4j::ops::images
