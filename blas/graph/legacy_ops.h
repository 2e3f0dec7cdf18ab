#pragma once

// SameDiff's legacy nodes as ops of their own, so that the rest of the graph code knows one kind.

#include "nd4j/op.h"

namespace nd4j::graph {

struct LegacyNode {
  int op_type;  // The file's OpType.
  int64_t number;
  std::string name;
  size_t input_count = 0;
  std::optional<DType> result;
  Dims axes;
  bool keeps_axes = false;
  bool bias_corrected = false;
  bool pairs_all = false;

  std::optional<Dims> shape;  // Of a random op that has no input for it.
};

// Its float arguments are the legacy parameters.
OpDef legacy_op(const LegacyNode& node);

}  // namespace nd4j::graph
