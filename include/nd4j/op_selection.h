#pragma once

// The named ops that a reduced library keeps. Legacy ops and control flow are in every build.

#include <set>

#include "nd4j/graph.h"

namespace nd4j {

class ND4J_EXPORT OpSelection {
 public:
  // By its name or a synonym. Throws if this library has no such op.
  void add(const std::string& name);
  // All that the graph's nodes use.
  void add(const Graph& graph);

  [[nodiscard]] const std::set<std::string>& names() const { return names_; }
  // The text of a file for CMake's ND4J_OP_SELECTION.
  [[nodiscard]] std::string header() const;

 private:
  std::set<std::string> names_;
};

}  // namespace nd4j
