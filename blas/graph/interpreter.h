#pragma once

// Runs a graph node by node. It takes what no plan can: branches, loops, lists, and shapes that depend on data.

#include <chrono>

#include "graph/schedule.h"
#include "nd4j/settings.h"

namespace nd4j::graph {

// Tells an observer, if there is one, when each step ran.
class StepTimer {
 public:
  explicit StepTimer(const Graph::Observer& observer) : observer_(observer) {}

  [[nodiscard]] bool is_observed() const { return observer_ != nullptr; }

  template <class Run, class Describe>
  void time(const Run& run, const Describe& describe) const {
    if (!observer_) return run();
    const double begin = now();
    run();
    const double end = now();
    observer_(describe(), begin, end);
  }

 private:
  [[nodiscard]] double now() const {
    synchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  const Graph::Observer& observer_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// A result is absent if it is a list, or lies on a branch that was not taken.
std::vector<std::optional<NDArray>> interpret(const Model& model, const GraphOptions& options, const Request& request,
                                              const Schedule& schedule, std::span<const NDArray> fed,
                                              const StepTimer& timer);

}  // namespace nd4j::graph
