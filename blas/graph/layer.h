#pragma once

// A convolution or matrix product with constant weights. It takes in the scalings, biases, residual and ReLU that
// follow it, and then becomes one step.

#include "backend/prepared.h"
#include "graph/plan.h"
#include "ops/convolution/convolutions.h"

namespace nd4j::graph {

class Layer {
 public:
  // Empty unless the node is such a layer. All its inputs but the first are constants.
  static std::optional<Layer> of(const Node& node, std::span<const NDArray> inputs, const Shape& result);

  // Of the result. A convolution keeps its channels last.
  [[nodiscard]] Dims strides() const;

  // Takes in an op on the result, which is its input number `operand`, if that is affine and the same for all of a
  // channel. The op's other inputs are constants.
  bool absorb_affine(const Node& node, std::span<const NDArray> inputs, size_t operand);
  bool absorb_residual(const NDArray& other);
  bool absorb_rectifier();

  // The step's inputs.
  [[nodiscard]] std::vector<NDArray> operands() const;
  [[nodiscard]] Binder prepare(const NDArray& result, const backend::PackedWeights& packed) const;

 private:
  Layer(NDArray x, NDArray w, Shape result, int channel_axis)
      : x_(std::move(x)), w_(std::move(w)), result_(std::move(result)), channel_axis_(channel_axis) {}

  // x or the result, as the backend takes it.
  [[nodiscard]] NDArray canonical(const NDArray& array) const;
  [[nodiscard]] NDArray scaled_weights() const;

  NDArray x_;
  NDArray w_;  // Grouped for a convolution, and otherwise [inputs, outputs].
  Shape result_;
  int channel_axis_;
  std::optional<ops::Convolution> convolution_;
  // In float64, one for each channel.
  std::optional<NDArray> scale_;
  std::optional<NDArray> bias_;
  std::optional<NDArray> residual_;
  bool rectifies_ = false;
};

}  // namespace nd4j::graph
