#pragma once

#include <cstdint>

namespace nd4j::cpu {

// Each works on one dense row of float32.
struct LayerKernels {
  // The gain and the bias may be null.
  void (*standardize)(const float* x, const float* gain, const float* bias, float epsilon, int64_t count, float* y);
  // The sums of the four gates lie `gate_stride` apart, and are overwritten.
  void (*lstm_cells)(float* gates, int64_t gate_stride, int64_t count, float* c, float* h);
};
const LayerKernels& layer_kernels();

}  // namespace nd4j::cpu
