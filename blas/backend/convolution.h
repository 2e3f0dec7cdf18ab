#pragma once

// Convolution over one to three spatial axes. The rules at the top of primitives.h apply.

#include "backend/plan_cache.h"

namespace nd4j::backend {

enum class ConvolutionPass : uint8_t {
  Forward,         // Writes y.
  InputGradient,   // Writes x, from the gradient in y.
  WeightGradient,  // Writes w, likewise.
};

// One entry for each spatial axis. The padding after the image is what the last window needs, and may be negative.
struct WindowGeometry {
  Dims strides;
  Dims dilations;
  Dims padding_before;
  Dims padding_after;
};

// x is [batch, groups * inputs, spatial...], w is [groups, outputs, inputs, taps...] and y is
// [batch, groups * outputs, positions...]. None is empty, and they have one float dtype and any strides.
struct ConvolutionOperands {
  const View& x;
  const View& w;
  const View& y;
  const View* bias = nullptr;  // For Forward: a dense vector, with one value for each channel of y.
};

// Of x, w and y, in that order.
constexpr size_t written_operand(ConvolutionPass pass) {
  return pass == ConvolutionPass::Forward ? 2 : pass == ConvolutionPass::InputGradient ? 0 : 1;
}

bool is_dense_with_channels_last(const View& images);
PlanKey plan_key(ConvolutionPass pass, const WindowGeometry& geometry, const ConvolutionOperands& operands);

// Returns false, having done nothing, if the backend has no kernel that pays; the caller then composes the pass.
bool convolve(ConvolutionPass pass, const WindowGeometry& geometry, const ConvolutionOperands& operands);

}  // namespace nd4j::backend
