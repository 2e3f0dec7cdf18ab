#pragma once

// A graph as its file describes it. Values and nodes refer to each other by their positions.

#include <unordered_map>

#include "nd4j/error.h"
#include "nd4j/graph.h"
#include "nd4j/op.h"

namespace nd4j::graph {

inline constexpr int kNone = -1;

struct Value {
  std::string name;
  std::optional<DType> dtype;
  std::optional<Dims> shape;
  std::optional<NDArray> array;
  bool is_placeholder = false;
  int producer = kNone;
  std::pair<int, int> id;  // The file's own.
};

enum class Role : uint8_t {
  Op,
  Pass,  // Hands input 0 on, whether it is an array or a list.
  Switch,
  Merge,
  Enter,
  Exit,
  NextIteration,
  Invoke,
  CreateList,
  CloneList,
  DeleteFromList,
  GatherList,
  ReadList,
  ScatterList,
  ListSize,
  SplitList,
  ConcatenateList,
  UnstackList,
  WriteList,
};

constexpr bool is_list_op(Role role) { return role >= Role::CreateList; }

struct Node {
  std::string name;
  std::string op_name;
  Role role = Role::Op;
  std::shared_ptr<const OpDef> op;
  // For a legacy op: the reduction that a call comes to, if it is a plain one.
  std::function<std::optional<Reduction>(const OpContext&)> legacy_reduction;
  OpArguments arguments;
  std::vector<int> inputs;
  std::vector<int> outputs;  // At least one.
  std::vector<int> after;    // Values that must exist, but are not read.
  std::string target;        // The frame of an Enter, or the function of an Invoke.
  Graph::Names function_inputs;
  Graph::Names function_outputs;
};

struct Model {
  std::vector<Value> values;
  std::vector<Node> nodes;
  std::unordered_map<std::string, int> by_name;
  // What the contract's entry points return.
  int64_t id = 0;
  std::vector<int> stated_outputs;
  bool returns_everything = false;
  bool returns_unread = true;

  // Throws if there is no such value.
  [[nodiscard]] int find(const std::string& name) const;
  [[nodiscard]] std::vector<int> unread_results() const;
  [[nodiscard]] GraphStep describe(const Node& node) const;
};

// The named ops that only a graph can run, since they pass lists or leave an output unmade.
struct GraphOp {
  std::vector<std::string_view> names;  // The canonical one first.
  Role role;
  Listing listing;
};
const std::vector<GraphOp>& graph_ops();

// Runs `body`, and names the node in any Error it throws.
template <class Body>
decltype(auto) in_node(std::string_view name, std::string_view op, Body&& body) {
  try {
    return body();
  } catch (const Error& error) {
    throw Error("node '" + std::string(name) + "' (" + std::string(op) + ")", error.cause());
  }
}

// The shapes of an Op node's results, in the dtypes that the model declares.
Shapes result_shapes(const Model& model, const Node& node, std::span<const NDArray> inputs);
OpContext context_of(const Node& node, std::span<const NDArray> inputs, std::span<NDArray> outputs = {});
// The result as a view of input 0, if the op only changes its layout and the strides allow.
std::optional<NDArray> result_as_view(const Node& node, std::span<const NDArray> inputs, const Shapes& shapes);
// Runs an Op node into new arrays, or views.
std::vector<NDArray> evaluate(const Model& model, const Node& node, std::span<const NDArray> inputs);

}  // namespace nd4j::graph
