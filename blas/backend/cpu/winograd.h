#pragma once

// Winograd's convolution, for 3x3 kernels in float32. It cuts the result into square tiles of side 2 or 4, and takes 16
// or 36 multiplications for each where the direct sum takes 36 or 144. Each of those points is one packed product.
//
// An infinity or NaN would spread over its whole tile. So the functions that return bool give false if any sum is not
// finite, and the caller must then compute the result again directly.

#include "backend/convolution.h"
#include "backend/cpu/packed.h"

namespace nd4j::cpu {

// The side of the tiles that is fastest for a Forward pass with these operands, or 0 if the direct sum is.
int winograd_side(const backend::WindowGeometry& geometry, const backend::ConvolutionOperands& operands);

// From w [3, 3, inputs, outputs], to [points, panels, inputs, kPanel].
View winograd_weights(int side, const View& w);
// x has any layout, and y has dense channels.
bool winograd_forward(int side, const Dims& padding_before, const View& x, const View& weights, const View& y,
                      const Finish& finish);

// Any pass in any layout, transforming the weights for this call alone. Also false if that does not pay.
bool winograd_convolve(backend::ConvolutionPass pass, const backend::WindowGeometry& geometry,
                       const backend::ConvolutionOperands& operands);

}  // namespace nd4j::cpu
