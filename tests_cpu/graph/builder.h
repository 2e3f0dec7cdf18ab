#pragma once

// Writes small graphs as SameDiff would: with big-endian arrays, and ids that say nothing about the order.

#include "harness/tables.h"
#include "nd4j/graph.h"

namespace nd4j::test {

class GraphBuilder {
 public:
  struct Node {
    std::string name;
    std::string op;
    Graph::Names inputs;
    OpArguments arguments;
    int outputs = 1;  // Named "name", "name:1" and so on.
    int op_type = 21;
    int64_t number = 0;  // For a named op, 0 leaves the name to decide.
    std::vector<int> axes;
    std::optional<NDArray> scalar;
    Graph::Names after;
    std::map<std::string, Graph::Names> properties;
  };

  // These return the name of the value, or of the first output.
  std::string input(const std::string& name, const Dims& shape, DType dtype = DType::Float32);
  std::string constant(const NDArray& array, const std::string& name = "", const Graph::Names& after = {});
  std::string add(Node node);
  std::string op(const std::string& op, const Graph::Names& inputs, const OpArguments& arguments = {}) {
    return add({.op = op, .inputs = inputs, .arguments = arguments});
  }
  // switch, merge, enter, exit or next_iteration.
  std::string logic(const std::string& op, const Graph::Names& inputs, const std::string& name = "", int64_t frame = 0);

  [[nodiscard]] std::vector<std::byte> bytes(int output_mode = 0) const;
  [[nodiscard]] Graph build(GraphOptions options = {}) const { return Graph(bytes(), std::move(options)); }

 private:
  struct Variable {
    std::string name;
    DType dtype;
    Dims shape;
    std::optional<NDArray> array;
    Graph::Names after;
  };

  std::vector<Variable> variables_;
  std::vector<Node> nodes_;
};

}  // namespace nd4j::test
