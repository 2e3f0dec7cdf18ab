// The callers compose these layers from kernels that are fused as they are compiled.

#include "backend/layers.h"

namespace nd4j::backend {

bool standardize_rows(const View&, const View*, const View*, double, const View&) { return false; }
bool standardize_rows_gradient(const View&, const View&, const View&, const View&, const View&) { return false; }
std::optional<View> channel_moments(const View&, const View&, const View&) { return std::nullopt; }
PreparedLstm prepare_lstm(const LstmWeights&, int64_t, const PackedWeights&) { return nullptr; }

}  // namespace nd4j::backend
