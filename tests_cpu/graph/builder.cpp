// Fields go by the numbers in ND4J's schema, so that a slip in our own schema shows.

#include "graph/builder.h"

#include <flatbuffers/flatbuffers.h>

namespace nd4j::test {
namespace {

using flatbuffers::FlatBufferBuilder;
using Offset = flatbuffers::Offset<void>;
using Numbers = std::map<int, int64_t>;

// Bytes, 32-bit and 64-bit numbers, and what the table points to.
Offset table(FlatBufferBuilder& out, const Numbers& bytes, const Numbers& ints, const Numbers& longs,
             const std::map<int, Offset>& links) {
  const auto start = out.StartTable();
  for (const auto& [field, value] : bytes) out.AddElement<int8_t>(4 + 2 * field, static_cast<int8_t>(value), 0);
  for (const auto& [field, value] : ints) out.AddElement<int32_t>(4 + 2 * field, static_cast<int32_t>(value), 0);
  for (const auto& [field, value] : longs) out.AddElement<int64_t>(4 + 2 * field, value, 0);
  for (const auto& [field, value] : links) out.AddOffset(4 + 2 * field, value);
  return {out.EndTable(start)};
}

template <class T, class List>
Offset list(FlatBufferBuilder& out, const List& values) {
  std::vector<T> converted;
  converted.reserve(values.size());
  for (const auto& value : values) converted.push_back(static_cast<T>(value));
  return out.CreateVector(converted).Union();
}

Offset text(FlatBufferBuilder& out, const std::string& value) { return out.CreateString(value).Union(); }
Offset texts(FlatBufferBuilder& out, const Graph::Names& values) { return out.CreateVectorOfStrings(values).Union(); }

// Strings take their oldest form: the count, the offsets, and then the text.
std::vector<uint8_t> big_endian(const NDArray& array) {
  if (array.dtype() == DType::Utf8) {
    std::vector<int64_t> words{array.size(), 0};
    std::string joined;
    for (const std::string& value : array.to_strings()) words.push_back(std::ssize(joined += value));
    std::vector<uint8_t> bytes = big_endian(nd4j::array(words));
    bytes.insert(bytes.end(), joined.begin(), joined.end());
    return bytes;
  }
  std::vector<uint8_t> bytes(array.bytes());
  (array.order() == Order::F ? array.T() : array).copy_to_host(bytes.data(), array.dtype());
  for (auto element = bytes.begin(); element != bytes.end(); element += size_of(array.dtype()))
    std::reverse(element, element + size_of(array.dtype()));
  return bytes;
}

Offset flat_array(FlatBufferBuilder& out, const std::optional<NDArray>& given) {
  if (!given) return {};
  const NDArray& array = *given;
  std::vector<int64_t> info{array.rank()};
  for (const Dims& dims : {array.shape(), dense_strides(array.shape(), array.order())})
    info.insert(info.end(), dims.begin(), dims.end());
  info.insert(info.end(), {0, 1, static_cast<int64_t>(array.order())});
  const std::vector<uint8_t> bytes = big_endian(array);
  return table(out, {{2, static_cast<int>(array.dtype())}, {3, 1}}, {}, {},
               {{0, list<int64_t>(out, info)}, {1, list<uint8_t>(out, bytes)}});
}

std::string output_name(const GraphBuilder::Node& node, int i) {
  return i == 0 ? node.name : node.name + ":" + std::to_string(i);
}

}  // namespace

std::string GraphBuilder::input(const std::string& name, const Dims& shape, DType dtype) {
  return variables_.emplace_back(name, dtype, shape).name;
}

std::string GraphBuilder::constant(const NDArray& array, const std::string& name, const Graph::Names& after) {
  return variables_
      .emplace_back(name.empty() ? "constant_" + std::to_string(variables_.size()) : name, array.dtype(), array.shape(),
                    array, after)
      .name;
}

std::string GraphBuilder::add(Node node) {
  if (node.name.empty()) node.name = node.op + "_" + std::to_string(nodes_.size());
  return nodes_.emplace_back(std::move(node)).name;
}

std::string GraphBuilder::logic(const std::string& op, const Graph::Names& inputs, const std::string& name,
                                int64_t frame) {
  const std::map<std::string, int> numbers{
      {"switch", 30}, {"merge", 60}, {"next_iteration", 80}, {"exit", 90}, {"enter", 100}};
  return add({.name = name,
              .op = op,
              .inputs = inputs,
              .arguments = {.ints = {frame}},
              .outputs = op == "switch" ? 2 : 1,
              .op_type = 119,
              .number = numbers.at(op)});
}

std::vector<std::byte> GraphBuilder::bytes(int output_mode) const {
  FlatBufferBuilder out;
  std::map<std::string, Numbers> ids;
  for (size_t i = 0; i < variables_.size(); ++i) ids[variables_[i].name] = {{0, i + 1}};
  for (size_t n = 0; n < nodes_.size(); ++n) {
    for (int i = 0; i < nodes_[n].outputs; ++i) ids[output_name(nodes_[n], i)] = {{0, 10'000'000 - n}, {1, i}};
  }
  // An unknown name gets the id 0.
  const auto id = [&](const std::string& name) { return table(out, {}, ids[name], {}, {}); };

  std::vector<Offset> variables;
  variables.reserve(variables_.size());
  for (const Variable& variable : variables_) {
    variables.push_back(table(out, {{2, static_cast<int>(variable.dtype)}, {6, variable.array ? 1 : 3}}, {}, {},
                              {{0, id(variable.name)},
                               {1, text(out, variable.name)},
                               {3, list<int64_t>(out, variable.shape)},
                               {4, flat_array(out, variable.array)},
                               {7, texts(out, variable.after)}}));
  }
  std::vector<Offset> nodes;
  for (const Node& node : nodes_) {
    std::vector<Offset> inputs;
    std::ranges::transform(node.inputs, std::back_inserter(inputs), id);
    Graph::Names outputs;
    for (int i = 0; i < node.outputs; ++i) outputs.push_back(output_name(node, i));
    std::vector<Offset> properties;
    properties.reserve(node.properties.size());
    for (const auto& [name, values] : node.properties)
      properties.push_back(table(out, {}, {}, {}, {{0, text(out, name)}, {6, texts(out, values)}}));
    nodes.push_back(table(out, {{2, node.op_type}}, {{0, ids[node.name][0]}}, {{3, node.number}},
                          {{1, text(out, node.name)},
                           {4, list<Offset>(out, properties)},
                           {6, list<Offset>(out, inputs)},
                           {8, list<double>(out, node.arguments.floats)},
                           {9, list<int64_t>(out, node.arguments.ints)},
                           {10, list<uint8_t>(out, node.arguments.bools)},
                           {11, list<int>(out, node.axes)},
                           {15, texts(out, outputs)},
                           {16, text(out, node.op)},
                           {18, flat_array(out, node.scalar)},
                           {19, texts(out, node.after)},
                           {22, list<int8_t>(out, node.arguments.dtypes)}}));
  }
  std::ranges::reverse(nodes);
  out.Finish(table(out, {}, {}, {{0, 77}},
                   {{1, list<Offset>(out, variables)},
                    {2, list<Offset>(out, nodes)},
                    {4, table(out, {{3, output_mode}}, {}, {}, {})}}));
  const auto* first = reinterpret_cast<const std::byte*>(out.GetBufferPointer());
  return {first, first + out.GetSize()};
}

}  // namespace nd4j::test
