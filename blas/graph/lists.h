#pragma once

// Tensor arrays: lists of arrays, which a graph's nodes fill and read in place.

#include <variant>

#include "graph/model.h"

namespace nd4j::graph {

struct List {
  int64_t size = 0;
  std::map<int64_t, NDArray> items;  // Those that have been written.
  DType dtype = DType::Float32;      // Of a result with no items.
};

// What a value holds during a run. With nothing, it has not been made, or lies on a branch that was not taken.
using Datum = std::variant<std::monostate, NDArray, std::shared_ptr<List>>;

const NDArray& array_in(const Datum& datum);

// The first result. An op that changes its list gives the list.
Datum run_list_op(const Node& node, std::span<const Datum* const> inputs);

}  // namespace nd4j::graph
