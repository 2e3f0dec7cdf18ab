#pragma once

#include <graph_generated.h>

#include "nd4j/ndarray.h"

namespace nd4j::graph {

NDArray read_array(const flat::Array& stored);
flatbuffers::Offset<flat::Array> write_array(flatbuffers::FlatBufferBuilder& builder, const NDArray& array);

}  // namespace nd4j::graph
