#pragma once

#include <cstdint>

namespace nd4j::cpu {

// Each works on one dense row of float32.
struct LayerKernels {
  // The gain and the bias may be null.
  void (*standardize)(const float* x, const float* gain, const float* bias, float epsilon, int64_t count, float* y);
  // Adds to `sums`, which holds the gradient of the gain and then that of the bias.
  void (*standardize_gradient)(const float* x, const float* gain, const float* dy, int64_t count, float* dx,
                               float* sums);
  // The sums of dy and of dy * (x - mean): over the row, or added to a row of each with a mean for each column.
  void (*row_moments)(const float* x, const float* dy, float mean, int64_t count, float* total, float* moment);
  void (*add_moments)(const float* x, const float* dy, const float* means, int64_t count, float* totals,
                      float* moments);
  // The sums of the four gates lie `gate_stride` apart in this order, and are overwritten.
  void (*lstm_cells)(float* gates, int64_t gate_stride, const int* order, int64_t count, float* c, float* h);
};
const LayerKernels& layer_kernels();

}  // namespace nd4j::cpu
