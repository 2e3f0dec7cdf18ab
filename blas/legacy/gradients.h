#pragma once

// ND4J's means of sharing gradients between workers. All arrays are vectors of one length, except an encoding.

#include <span>

#include "nd4j/ndarray.h"

namespace nd4j::legacy {

// Writes the element-wise mean over every input, and to z if there is one.
void average(std::span<const NDArray> inputs, const NDArray* z);
// Adds every input to z.
void accumulate(std::span<const NDArray> inputs, const NDArray& z);

// An encoding is int32: a header of the number of entries, the vector's length, the threshold's float32 bits and 0,
// and then the entries. Entry +(i + 1) or -(i + 1) stands for plus or minus the threshold at element i, and 0 for
// nothing. `encoding` is the address of one in the backend's memory, with its header filled in.

struct EncodingHeader {
  int32_t entry_count;
  int32_t length;
  float threshold;
  int32_t kind;
};

// Moves the threshold from the first elements that reach it into the entries.
void encode_threshold(const NDArray& x, void* encoding);
// Throws unless the entries are in range for z.
void check_threshold_entries(const void* encoding, const NDArray& z);
// Checks the entries, and adds them to z.
void decode_threshold(const void* encoding, const NDArray& z);

}  // namespace nd4j::legacy
