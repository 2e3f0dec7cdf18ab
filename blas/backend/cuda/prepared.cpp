// cuBLAS and cuDNN gain nothing from packed weights, so the caller composes these layers.

#include "backend/prepared.h"

namespace nd4j::backend {

PreparedLayer prepare_convolution(const WindowGeometry&, const ConvolutionOperands&, Epilogue, const PackedWeights&) {
  return nullptr;
}
PreparedLayer prepare_dense(const View&, const View&, const View*, const View&, Epilogue, const PackedWeights&) {
  return nullptr;
}

}  // namespace nd4j::backend
