// Writes the valid files that fuzz/run.sh starts from, under the working folder.

#include <fstream>

#include "abuse/models.h"
#include "harness/valid_calls.h"

namespace nd4j::test {
namespace {

void save_graph(const std::string& name, const GraphBuilder& graph) {
  const std::vector<std::byte> bytes = graph.bytes();
  EXPECT_TRUE(std::ofstream("graph/" + name, std::ios::binary)
                  .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)));
}

// The op's first input comes from the caller, so that the planner cannot fold it away.
GraphBuilder one_node(const std::string& op, const Case& row) {
  GraphBuilder g;
  Graph::Names inputs;
  for (const Values& values : row.inputs) {
    const NDArray array = make(values, row.dtypes.back());
    inputs.push_back(inputs.empty() ? g.input("x", array.shape(), array.dtype()) : g.constant(array));
  }
  const int outputs = std::max(static_cast<int>(row.expect.size()), 1);
  g.op("abs", {g.add({.op = op, .inputs = inputs, .arguments = row.arguments, .outputs = outputs})});
  return g;
}

GraphBuilder legacy_node(int op_type) {
  GraphBuilder g;
  g.add({.op = "legacy",
         .inputs = {g.input("x", {2, 3})},
         .arguments = {.floats = {0.5, 1}},
         .op_type = op_type,
         .number = 1,
         .axes = {1},
         .scalar = scalar(2.0F)});
  return g;
}

GraphBuilder list_in_a_loop() {
  GraphBuilder g;
  const std::string list = g.op("unstack_list", {g.input("x", {3, 2})});
  const auto append = [&](const std::string& i, const std::string& before) {
    return g.op("write_list", {before, i, g.op("tanh", {g.op("read_list", {before, i})})});
  };
  g.op("stack_list", {loop(g, 1, g.constant(scalar(3)), list, append)});
  return g;
}

TEST(DISABLED_FuzzSeeds, Graphs) {
  save_graph("network", small_network());
  save_graph("loop", summing_loop());
  save_graph("list", list_in_a_loop());
  for (int op_type = 0; op_type < 21; ++op_type) save_graph("legacy" + std::to_string(op_type), legacy_node(op_type));
  for (const auto& [name, op] : valid_calls()) {
    if (!op.family && !op.rows.empty() && !name.starts_with("print_")) save_graph(name, one_node(name, op.rows[0]));
  }
}

TEST(DISABLED_FuzzSeeds, Arrays) {
  for (const DType dtype : kWideFloatTypes + kIntegerTypes + DTypes{DType::Bool, DType::Float16}) {
    const std::string name(name_of(dtype));
    const NDArray x = make(matrix({{1, 0, 1}, {0, 1, 1}}), dtype, size_of(dtype) == 4 ? Layout::F : Layout::C);
    save_npy("npy/" + name, x);
    save_npz("npz/" + name, {{"a", x}, {"b/c", x[0]}}, is_float(dtype) ? Compression::Deflated : Compression::Stored);
    EXPECT_TRUE(array_equal(load_npy("npy/" + name), load_npz("npz/" + name).at("a")));
  }
}

}  // namespace
}  // namespace nd4j::test
