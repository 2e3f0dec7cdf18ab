#pragma once

// Whole layers that a backend may have one kernel for. Where it declines, the caller composes the layer.
// The rules at the top of primitives.h apply.

#include <array>

#include "backend/prepared.h"

namespace nd4j::backend {

// y = (x - mean) / sqrt(variance + epsilon) * gain + bias along the last axis. Where the root is 0, so is the quotient.
// The gain and the bias are vectors, or null. Returns false if it has done nothing.
bool standardize_rows(const View& x, const View* gain, const View* bias, double epsilon, const View& y);

// Its gradient with no epsilon, from dy. The rows are cut into parts, and sums [parts, 2, length] gets each part's
// share of the gradients of the gain and the bias.
bool standardize_rows_gradient(const View& x, const View& gain, const View& dy, const View& dx, const View& sums);

// For dense x and dy [outer, channels, inner]: the sums of dy and of dy * (x - mean) in parts, as [parts, 2, channels].
std::optional<View> channel_moments(const View& x, const View& dy, const View& mean);

struct LstmWeights {
  View input;                // [features, 4 * units]
  View recurrent;            // [units, 4 * units]
  std::optional<View> bias;  // [4 * units]
  std::array<int, 4> order;  // Where the input, forget, candidate and output gates lie in those.
};

// Takes x [time, batch, features] to h [time, batch, units], from h0 and c [batch, units]. c ends as the last cell
// state. All are float32, and all but x have a dense last axis. Any number of threads may call it.
using PreparedLstm = std::function<void(const View& x, const View& h0, const View& c, const View& h)>;

// An LSTM with sigmoid gates and tanh elsewhere, and no empty axis. Null if the backend has no kernel.
PreparedLstm prepare_lstm(const LstmWeights& weights, int64_t batch, const PackedWeights& packed);

}  // namespace nd4j::backend
