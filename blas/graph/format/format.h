#pragma once

// SameDiff's FlatBuffers.

#include "graph/model.h"

namespace nd4j::graph {

// If set, this is told of an address below which no byte will be read again.
using Progress = std::function<void(const void*)>;

// Verifies the bytes before it reads them.
Model read_model(std::span<const std::byte> bytes, const Progress& progress = {});
// Needs little more memory than the file's size.
Model load_model(const std::filesystem::path& path);
// For the contract's entry points, which are given no length and so can verify nothing.
Model read_trusted_model(const void* bytes);

// A FlatResult with these of the model's values.
std::vector<std::byte> write_result(const Model& model, const NamedArrays& results);

}  // namespace nd4j::graph
