#pragma once

// Two-dimensional float32 convolution as a packed product, whose rows are read from the windows where they lie.

#include "backend/convolution.h"
#include "backend/cpu/packed.h"

namespace nd4j::cpu {

struct DirectConvolution {
  backend::WindowGeometry geometry;
  int64_t height;  // Of the kernel.
  int64_t width;
  bool is_depthwise;  // Then each output has one input, the channel of the same number.
  View panels;        // From pack_panels.

  // x has any layout, and y is dense with its channels last.
  void run(const View& x, const View& y, const Finish& finish) const;
};

}  // namespace nd4j::cpu
