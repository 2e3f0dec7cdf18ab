#pragma once

// What comes before the elements in a .npy file.

#include <string>

#include "io/source.h"

namespace nd4j::io {

struct NpyHeader {
  Shape shape;
  bool is_byte_swapped = false;
  size_t length = 0;  // From the start of the file to the first element.
  size_t data_bytes = 0;
};

// Also checks that the source holds all the elements that the header promises.
NpyHeader read_npy_header(Source& source);

// In version 1.0 and the host's byte order, padded to a multiple of 64 bytes.
std::string format_npy_header(const Shape& shape);

}  // namespace nd4j::io
