#pragma once

// Legacy ops pair the elements of arrays in row-major order, whatever their shapes.

#include "nd4j/factories.h"

namespace nd4j::legacy {

// A shape under which arrays of one length can all be viewed without a copy, or failing that the first one's.
inline const Dims& pairing_shape(std::initializer_list<const NDArray*> arrays) {
  for (const NDArray* candidate : arrays) {
    const auto fits = [&](const NDArray* array) { return array->reshaped(candidate->shape()).has_value(); };
    if (std::ranges::all_of(arrays, fits)) return candidate->shape();
  }
  return (*arrays.begin())->shape();
}

// Calls `write` with an array of `shape`, whose elements end up in z, which has as many.
template <class Write>
void write_as(const NDArray& z, const Dims& shape, const Write& write) {
  if (z.shape() == shape) return write(z);
  if (std::optional<View> view = z.reshaped(shape)) return write(NDArray(std::move(*view)));
  const NDArray staged = empty(shape, z.dtype());
  write(staged);
  z.assign(staged.reshape(z.shape()));
}

// The view whose leading axes number the TADs along `axes`, and whose trailing axes span one.
inline NDArray tads_last(const NDArray& array, AxisSet axes) {
  Dims order;
  for (const bool spanned : {false, true}) {
    for (int axis = 0; axis < array.rank(); ++axis) {
      if (contains(axes, axis) == spanned) order.push_back(axis);
    }
  }
  return array.permute(order);
}

}  // namespace nd4j::legacy
