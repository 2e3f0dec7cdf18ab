#pragma once

// Small inputs that stand for arguments, and are read on the host. Clients send them in any numeric dtype.

#include "core/require.h"
#include "nd4j/op.h"

namespace nd4j::ops {

inline const NDArray& input_with_values(const OpContext& op, size_t i, std::string_view name) {
  const NDArray& array = op.input(i);
  require(array.data() != nullptr || array.size() == 0, "the values of {} are needed, but only its shape was given",
          name);
  return array;
}

inline Scalar single_number(const OpContext& op, size_t i, std::string_view name) {
  require(op.input(i).size() == 1, "{} must be one number, but is {}", name, op.input(i));
  return input_with_values(op, i, name).item();
}

// A list of extents. Floats are truncated.
inline Dims extents_input(const OpContext& op, size_t i, std::string_view name) {
  const NDArray& array = input_with_values(op, i, name);
  require(array.size() <= kMaxRank, "{} can have at most {} extents, but is {}", name, kMaxRank, array);
  Dims extents(array.size());
  array.copy_to_host(extents.data(), DType::Int64);
  require(std::ranges::all_of(extents, [](int64_t extent) { return extent >= 0; }),
          "{} cannot have a negative extent, but is {}", name, extents);
  return extents;
}

}  // namespace nd4j::ops
