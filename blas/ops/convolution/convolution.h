#pragma once

// The three passes of a convolution, on which every convolution op rests.

#include "backend/convolution.h"
#include "ops/convolution/windows.h"

namespace nd4j::ops {

// The operands are as in backend/convolution.h, but may be empty, and those that are read may have any dtype.
class Convolution {
 public:
  explicit Convolution(Windows windows) : windows_(std::move(windows)) {}

  [[nodiscard]] const Windows& windows() const { return windows_; }

  // The bias may be null, or have any shape with one value for each channel of y.
  void forward(const NDArray& x, const NDArray& w, const NDArray* bias, const NDArray& y) const;
  void input_gradient(const NDArray& dx, const NDArray& w, const NDArray& dy) const;
  void weight_gradient(const NDArray& x, const NDArray& dw, const NDArray& dy) const;

 private:
  using Operands = std::array<NDArray, 3>;

  void run(backend::ConvolutionPass pass, const Operands& given, const NDArray* bias) const;
  void compose(backend::ConvolutionPass pass, const Operands& operands, const NDArray* bias) const;
  // Here w is [groups, outputs, inputs * taps]. With `adds`, its gradient is added to what it holds.
  void compose_chunk(backend::ConvolutionPass pass, const Operands& operands, const NDArray* bias, bool adds) const;

  Windows windows_;
};

// A bias of any shape, as a view that broadcasts over the channels of images of this rank.
NDArray along_channels(const NDArray& bias, int rank);

}  // namespace nd4j::ops
