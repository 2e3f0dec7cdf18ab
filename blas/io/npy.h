#pragma once

// Between arrays and the bytes of a .npy file. Both directions stream, so neither holds a second copy of a dense array.

#include "io/npy_header.h"
#include "nd4j/ndarray.h"

namespace nd4j::io {

// Reads whole elements into host memory, and gives them the host's byte order and, for bool, the values 0 and 1.
void read_npy_elements(Source& source, const NpyHeader& header, char* destination, size_t bytes);

NDArray decode_npy(Source& source);
// The bytes of the array's file. They are read from the array as they are asked for.
Source encode_npy(const NDArray& array);

}  // namespace nd4j::io
