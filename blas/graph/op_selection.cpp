#include "nd4j/op_selection.h"

#include "graph/access.h"
#include "ops/catalogue.h"

namespace nd4j {

void OpSelection::add(const std::string& name) {
  const auto has_name = [&](const graph::GraphOp& op) { return std::ranges::count(op.names, name) > 0; };
  if (std::ranges::none_of(graph::graph_ops(), has_name)) names_.insert(find_op(name).name);
}

void OpSelection::add(const Graph& graph) {
  for (const graph::Node& node : GraphAccess::model_of(graph).nodes) {
    if (node.op != nullptr && !node.op->topic.empty()) names_.insert(node.op->name);
  }
}

std::string OpSelection::header() const {
  const auto is_selected = [&](const OpDef& op) { return names_.contains(op.name); };
  std::string text = "// Written by minifier.\ninline constexpr char kSelectedOps[] = \";";
  for (const std::string& name : names_) text += name + ";";
  text += "\";\ninline constexpr char kSelectedFamilies[] = \";";
  for (const ops::Family& family : ops::families()) {
    if (std::ranges::any_of(ops::ops_of(family), is_selected)) text += std::string(family.name) + ";";
  }
  return text + "\";\n";
}

}  // namespace nd4j
