#pragma once

// Scaled dot-product attention, softmax(scale * q * k^T + bias) * v, and its gradient. Both work in blocks, and never
// hold all the scores. Arrays may have any strides and float dtypes. The caller has checked the shapes, and the targets
// overlap no input.

#include <optional>

#include "nd4j/ndarray.h"

namespace nd4j::ops {

// The first three have the same leading axes, if any.
struct Attention {
  NDArray queries;              // [..., queries, features]
  NDArray keys;                 // [..., keys, features]
  NDArray values;               // [..., keys, value features]
  std::optional<NDArray> bias;  // Broadcasts to [..., queries, keys].
  double scale = 1;
  // A lower bias counts as this, so that a row of -infinity gives equal weights and not NaN. It swamps any score, and
  // leaves room to subtract a row's maximum.
  double lowest_bias = -1e30;
};

// `out` is [..., queries, value features], and `weights`, the result of the softmax, is [..., queries, keys].
void attend(const Attention& attention, const NDArray& out, const std::optional<NDArray>& weights = std::nullopt);

struct AttentionGradients {
  NDArray queries;
  NDArray keys;
  NDArray values;
};

// Also writes the forward result to `out`, if there is one.
void attend_backward(const Attention& attention, const NDArray& d_out, const AttentionGradients& gradients,
                     const std::optional<NDArray>& out = std::nullopt);

}  // namespace nd4j::ops
