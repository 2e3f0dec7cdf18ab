#pragma once

#include "graph/plan.h"

namespace nd4j::graph {

// What a graph's plans share: the folded constants and packed weights that no input's shape affects.
class SharedConstants {
 public:
  // `value` is what the array stands for, and `form` tells apart the versions of one.
  View find_or_make(int value, int64_t form, const std::function<View()>& make);

 private:
  std::mutex mutex_;
  std::map<std::pair<int, int64_t>, View> arrays_;
};

// Null if the graph has branches, loops, lists, strings or shapes that depend on data, which the interpreter takes.
std::unique_ptr<Plan> make_plan(const Model& model, const Request& request, const Schedule& schedule,
                                std::span<const NDArray> fed, SharedConstants& shared);

}  // namespace nd4j::graph
