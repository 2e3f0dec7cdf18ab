#pragma once

#include "core/require.h"
#include "nd4j/ndarray.h"

namespace nd4j::ops {

// A vector, as a view that broadcasts along x's channel axis: axis 1 or the last.
inline NDArray per_channel(std::string_view name, const NDArray& vector, const NDArray& x, bool channels_first) {
  require(x.rank() > 0, "x needs a channel axis, but is a scalar");
  const int axis = channels_first && x.rank() > 1 ? 1 : x.rank() - 1;
  require(vector.rank() == 1 && vector.size() == x.shape(axis),
          "{} {} needs one value for each of the {} channels of x {}", name, vector.shape(), x.shape(axis), x.shape());
  NDArray view = vector;
  while (view.rank() < x.rank() - axis) view = view.expand_dims(view.rank());
  return view;
}

}  // namespace nd4j::ops
