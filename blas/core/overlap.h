#pragma once

#include "nd4j/view.h"

namespace nd4j {

// The slow parts of the checks below.
bool may_interleave(const View& a, const View& b);
void require_no_broadcast(const View& output);

// False only if the views share no byte. Interleaved views, such as two columns of a matrix, are told apart.
inline bool may_overlap(const View& a, const View& b) {
  const auto address = [](const View& view, int64_t offset) {
    return reinterpret_cast<intptr_t>(view.data()) + offset * static_cast<int64_t>(size_of(view.dtype()));
  };
  return address(a, a.lowest_offset()) < address(b, b.highest_offset() + 1) &&
         address(b, b.lowest_offset()) < address(a, a.highest_offset() + 1) && may_interleave(a, b);
}

// Whether each element of `input`, broadcast to the output's shape, is exactly the output's element.
bool same_elements(const View& input, const View& output);

// Throws if several of the view's elements are one place in memory through a zero stride.
inline void require_writable(const View& output) {
  if (!output.is_dense()) require_no_broadcast(output);
}

}  // namespace nd4j
