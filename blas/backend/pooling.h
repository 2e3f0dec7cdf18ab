#pragma once

// Pooling over one to three spatial axes. The rules at the top of primitives.h apply.

#include "backend/convolution.h"

namespace nd4j::backend {

enum class PoolingKind : uint8_t {
  Max,  // NaN wins, and the gradient goes to a window's first maximum.
  Average,
  AverageWithPadding,
};

struct PoolingSpec {
  PoolingKind kind;
  Dims taps;
  WindowGeometry geometry;
};

PlanKey plan_key(const PoolingSpec& spec, const View& x, const View& y);

// x is [batch, channels, spatial...] and y is [batch, channels, positions...], of one dtype. Writes y; or, given `dx`,
// writes that from the gradient in y. Returns false, having done nothing, if the backend has no kernel that pays.
bool pool(const PoolingSpec& spec, const View& x, const View& y, const View* dx);

}  // namespace nd4j::backend
