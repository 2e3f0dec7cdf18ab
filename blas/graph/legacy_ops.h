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
// The call as a reduction that a planner can fuse, if it is a sum, mean, extreme, product or spread of floats.
std::optional<Reduction> plain_reduction(const LegacyNode& node, const OpContext& op);

}  // namespace nd4j::graph
