#include "graph/model.h"

#include "core/require.h"
#include "nd4j/factories.h"

namespace nd4j::graph {

int Model::find(const std::string& name) const {
  const auto found = by_name.find(name);
  require(found != by_name.end(), "the graph has nothing named '{}'", std::string_view(name));
  return found->second;
}

std::vector<int> Model::unread_results() const {
  std::vector<bool> is_read(values.size());
  for (const Node& node : nodes) {
    for (const auto* list : {&node.inputs, &node.after}) {
      for (const int value : *list) is_read[value] = true;
    }
  }
  std::vector<int> unread;
  for (const Node& node : nodes) {
    const bool gives_arrays = (node.role == Role::Op && node.op->name != "noop") || node.role == Role::Pass ||
                              node.role == Role::Merge || node.role == Role::Exit || node.role == Role::Invoke ||
                              node.role == Role::ReadList || node.role == Role::GatherList ||
                              node.role == Role::ConcatenateList || node.role == Role::ListSize;
    if (!gives_arrays || std::ranges::any_of(node.outputs, [&](int value) { return is_read[value]; })) continue;
    std::ranges::copy_if(node.outputs, std::back_inserter(unread),
                         [&](int value) { return by_name.contains(values[value].name); });
  }
  return unread;
}

GraphStep Model::describe(const Node& node) const {
  GraphStep step{node.name, node.op_name};
  for (const int value : node.inputs) step.inputs.push_back(values[value].name);
  for (const int value : node.outputs) step.outputs.push_back(values[value].name);
  return step;
}

const std::vector<GraphOp>& graph_ops() {
  static const std::vector<GraphOp> kOps{
      {{"Switch", "switch", "if"}, Role::Switch, {2, 2, true}},
      {{"invoke"}, Role::Invoke, {2, 2}},
      {{"clone_list", "TensorArrayIdentityV3", "tensorarrayidentityv3"}, Role::CloneList, {1, 1}},
      {{"create_list", "TensorArrayV3", "tensorarrayv3", "TensorArrayCreateV3", "tensorarraycreatev3"},
       Role::CreateList,
       {-2, 2, false, 0, -2}},
      {{"delete_list"}, Role::DeleteFromList, {-2, 1, false, 0, -2}},
      {{"gather_list", "TensorArrayGatherV3", "tensorarraygatherv3"}, Role::GatherList, {2, 1, false, 0, -2}},
      {{"pick_list"}, Role::GatherList, {1, 1, false, 0, -2}},
      {{"read_list", "TensorArrayReadV3", "tensorarrayreadv3"}, Role::ReadList, {1, 1}},
      {{"scatter_list", "TensorArrayScatterV3", "tensorarrayscatterv3"}, Role::ScatterList, {1, 1, false, 0, -2}},
      {{"size_list", "TensorArraySizeV3", "tensorarraysizev3"}, Role::ListSize, {1, 1}},
      {{"split_list", "TensorArraySplitV3", "tensorarraysplitv3"}, Role::SplitList, {2, 1, false, 0, -2}},
      {{"stack_list", "TensorArrayConcatV3", "tensorarrayconcatv3"}, Role::ConcatenateList, {1, 1}},
      {{"unstack_list"}, Role::UnstackList, {1, 1}},
      {{"write_list", "TensorArrayWriteV3", "tensorarraywritev3"}, Role::WriteList, {2, 1, false, 0, -2}},
  };
  return kOps;
}

OpContext context_of(const Node& node, std::span<const NDArray> inputs, std::span<NDArray> outputs) {
  const OpArguments& given = node.arguments;
  return {inputs, outputs, given.ints, given.floats, given.bools, given.dtypes};
}

Shapes result_shapes(const Model& model, const Node& node, std::span<const NDArray> inputs) {
  Shapes shapes = infer_shapes(*node.op, context_of(node, inputs));
  const std::vector<Port>& ports = node.op->outputs;
  for (size_t i = 0; i < std::min(shapes.size(), node.outputs.size()); ++i) {
    const DType declared = model.values[node.outputs[i]].dtype.value_or(DType::Utf8);
    if (declared != DType::Utf8 && shapes[i].dtype != DType::Utf8 &&
        ports[std::min(i, ports.size() - 1)].dtypes.contains(declared))
      shapes[i].dtype = declared;
  }
  return shapes;
}

std::optional<NDArray> result_as_view(const Node& node, std::span<const NDArray> inputs, const Shapes& shapes) {
  if (shapes.size() != 1 || inputs.empty() || shapes[0].dtype != inputs[0].dtype() || inputs[0].size() == 0)
    return std::nullopt;
  if (node.op->view == nullptr && node.op->effect != OpEffect::View) return std::nullopt;
  const View view = node.op->view != nullptr ? node.op->view(context_of(node, inputs)) : View(inputs[0]);
  return view.shape() == shapes[0].dims ? view : view.reshaped(shapes[0].dims);
}

std::vector<NDArray> evaluate(const Model& model, const Node& node, std::span<const NDArray> inputs) {
  const Shapes shapes = result_shapes(model, node, inputs);
  if (std::optional<NDArray> view = result_as_view(node, inputs, shapes)) return {std::move(*view)};
  const bool starts_from_zero = node.op->reads_outputs && node.op->reads_outputs(context_of(node, inputs));
  std::vector<NDArray> outputs;
  for (const Shape& shape : shapes) {
    if (shape.dtype == DType::Utf8) {
      outputs.emplace_back(nullptr, DType::Utf8, shape.dims, dense_strides(shape.dims));
    } else {
      outputs.push_back((starts_from_zero ? zeros : empty)(shape.dims, shape.dtype, shape.order));
    }
  }
  execute(*node.op, context_of(node, inputs, outputs));
  return outputs;
}

}  // namespace nd4j::graph
