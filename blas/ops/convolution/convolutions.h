#pragma once

#include "nd4j/op.h"
#include "ops/convolution/convolution.h"

namespace nd4j::ops {

// A call of a convolution op, in the terms of Convolution::forward.
struct PlacedConvolution {
  Convolution convolution;
  NDArray weights;
  ImageFormat format;
};

// Empty unless the op is a plain or depthwise convolution.
std::optional<PlacedConvolution> place_convolution(std::string_view op, const OpContext& call);

}  // namespace nd4j::ops
