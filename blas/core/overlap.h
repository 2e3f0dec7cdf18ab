#pragma once

#include "nd4j/view.h"

namespace nd4j {

// False only if the views share no byte. Interleaved views, such as two columns of a matrix, are told apart.
bool may_overlap(const View& a, const View& b);

// Whether each element of `input`, broadcast to the output's shape, is exactly the output's element.
bool same_elements(const View& input, const View& output);

// Throws if several of the view's elements are one place in memory through a zero stride.
void require_writable(const View& output);

}  // namespace nd4j
