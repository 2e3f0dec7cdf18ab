#pragma once

#include <graph_generated.h>

#include "graph/format/format.h"

namespace nd4j::graph {

// An array that has yet to be filled from the file.
struct PendingNumbers {
  const uint8_t* bytes;
  bool is_big_endian;
  NDArray flat;
};

// Numbers are copied last, so that the file's bytes can be given up as the arrays take their place.
NDArray read_array(const flat::Array& stored, std::vector<PendingNumbers>& pending);
void fill_arrays(std::vector<PendingNumbers> pending, const Progress& progress);

flatbuffers::Offset<flat::Array> write_array(flatbuffers::FlatBufferBuilder& builder, const NDArray& array);

}  // namespace nd4j::graph
