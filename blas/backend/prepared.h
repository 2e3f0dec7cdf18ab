#pragma once

// Layers whose weights do not change, so that they can be packed once. The rules at the top of primitives.h apply.

#include <functional>

#include "backend/convolution.h"

namespace nd4j::backend {

// What follows the product. The bias comes after the scale, and before the others.
struct Epilogue {
  const View* scale = nullptr;  // A dense vector, with a factor for each output. It is packed into the weights.
  bool adds_residual = false;
  bool rectifies = false;
};

// Gives the weights in some packed form, which `pack` makes unless it has been made before. Plans for other input
// shapes thus share them. The backend numbers its forms.
using PackedWeights = std::function<View(int64_t form, const std::function<View()>& pack)>;

// The views have the layouts that it was prepared for, and the residual y's. Any number of threads may call it.
using PreparedLayer = std::function<void(const View& x, const View* residual, const View& y)>;

// These read only the layouts of x and y, and give null if the backend has no kernel that pays.
PreparedLayer prepare_convolution(const WindowGeometry& geometry, const ConvolutionOperands& operands,
                                  Epilogue epilogue, const PackedWeights& packed);
// y [rows, outputs] = x [rows, inputs] * w [inputs, outputs] + bias, which is a dense vector or null.
PreparedLayer prepare_dense(const View& x, const View& w, const View* bias, const View& y, Epilogue epilogue,
                            const PackedWeights& packed);

}  // namespace nd4j::backend
