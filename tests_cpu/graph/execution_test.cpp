// Loading graphs, and running them: values, control flow and errors.

#include <random>
#include <thread>

#include "graph/builder.h"
#include "graph/loop.h"

namespace nd4j::test {
namespace {

using Names = Graph::Names;

// With and without a plan.
void expect_result(const GraphBuilder& builder, const NamedArrays& inputs, const std::string& output,
                   const Values& expected) {
  for (const bool optimize : {true, false})
    EXPECT_TRUE(matches(builder.build({optimize}).run(inputs, {output}).at(output), expected))
        << "optimize " << optimize;
}

void expect_error(const GraphBuilder& builder, const NamedArrays& inputs, std::string_view text) {
  for (const bool optimize : {true, false})
    EXPECT_TRUE(fails_with([&] { static_cast<void>(builder.build({optimize}).run(inputs)); }, text));
}

GraphBuilder layer() {
  GraphBuilder g;
  const std::string product =
      g.op("matmul", {g.input("x", {-1, 2}), g.constant(make(matrix({{1, -2}, {3, -4}})).copy(Order::F), "w")});
  g.add({.name = "y",
         .op = "relu",
         .inputs = {g.op("add", {product, g.constant(array({0.5F, 5.0F}), "b")})},
         .arguments = {.floats = {0}}});
  return g;
}

TEST(Graph, RunsAnyBatchByName) {
  expect_result(layer(), {{"x", make(matrix({{1, 1}, {1, 0}}))}}, "y", matrix({{4.5, 0}, {1.5, 3}}));
  expect_result(layer(), {{"x", zeros({0, 2})}}, "y", filled({0, 2}, 0));
  const Graph graph = layer().build();
  EXPECT_EQ(graph.default_outputs(), Names{"y"});
  EXPECT_TRUE(matches(graph.run({{"x", ones({1, 2})}, {"b", full({2}, 10)}}).at("y"), matrix({{14, 4}})));
  EXPECT_TRUE(
      matches(graph.with_parameters({{"w", ones({2, 2})}}).run({{"x", ones({1, 2})}}).at("y"), matrix({{2.5, 7}})));
  EXPECT_TRUE(matches(graph.run({{"add_1", array({-1.0F, 2.0F})}}).at("y"), row({0, 2})));
}

TEST(Graph, ReadsEveryDtype) {
  for (const DType dtype : kNumberTypes + DTypes{DType::Bool}) {
    GraphBuilder g;
    const Values values = matrix({{1, 0, 100}, {0, 1, 7}}).as(dtype);
    expect_result(g, {}, g.op("identity", {g.constant(make(values))}), read(make(values)));
  }
}

TEST(Graph, ReadsTheOldestFormsOfStringsAndOfEmptyAxes) {
  GraphBuilder g;
  g.constant(strings({"hi", "", "there"}), "text");
  g.add({.name = "sum",
         .op = "sum",
         .inputs = {g.constant(scalar(3.0F)), g.constant(zeros({0}, DType::Float64))},
         .op_type = 6});
  EXPECT_EQ(g.build().run({}, {"text"}).at("text").to_strings(), (Names{"hi", "", "there"}));
  expect_result(g, {}, "sum", single(3));
}

TEST(Graph, ResultsShareMemoryWithNothing) {
  GraphBuilder g;
  const Names outputs{g.op("identity", {g.constant(ones({2}))}),
                      g.op("reshape", {g.input("x", {2})}, {.ints = {-99, 2}})};
  for (const bool optimize : {true, false}) {
    const Graph graph = g.build({optimize});
    const NDArray x = ones({2});
    for (int run = 0; run < 2; ++run) {
      for (const auto& [name, result] : graph.run({{"x", x}}, outputs)) {
        EXPECT_TRUE(matches(result, row({1, 1})));
        result.assign(9);
      }
    }
  }
}

TEST(Graph, RunsLegacyNodes) {
  GraphBuilder g;
  const NamedArrays inputs{{"x", make(matrix({{1, -2}, {3, 4}}))}};
  const std::string x = g.input("x", {2, 2});
  const std::string scaled = g.add({.op = "mul_scalar",
                                    .inputs = {g.add({.op = "abs", .inputs = {x}, .op_type = 1})},
                                    .op_type = 10,
                                    .number = 2,
                                    .scalar = scalar(2.0)});
  expect_result(g, inputs, scaled, matrix({{2, 4}, {6, 8}}));
  expect_result(g, inputs,
                g.add({.op = "set_scalar", .inputs = {x}, .op_type = 10, .number = 14, .scalar = scalar(1.5F)}),
                filled({2, 2}, 1.5));
  expect_result(g, inputs, g.add({.op = "old_add", .inputs = {x, scaled}, .op_type = 1}), matrix({{3, 2}, {9, 12}}));
  expect_result(g, inputs,
                g.add({.op = "reduce_mean", .inputs = {x}, .arguments = {.bools = {true}}, .op_type = 5, .axes = {0}}),
                matrix({{2, 1}}));
  expect_result(g, inputs, g.add({.op = "reduce_sum", .inputs = {x, g.constant(array({-1}))}, .op_type = 6}),
                row({-1, 7}));
  expect_result(g, inputs,
                g.add({.op = "reduce_sum", .inputs = {x, g.constant(zeros({0}, DType::Int32))}, .op_type = 6}),
                matrix({{1, -2}, {3, 4}}));
}

TEST(Graph, TakesShapesThatDependOnData) {
  GraphBuilder g;
  const std::string y = g.op("square", {g.add({.op = "unique", .inputs = {g.input("x", {4})}, .outputs = 2})});
  expect_result(g, {{"x", array({3.0F, 1.0F, 3.0F, 2.0F})}}, y, row({9, 1, 4}));
}

TEST(Graph, SkipsTheBranchNotTaken) {
  GraphBuilder g;
  g.logic("switch", {g.input("x", {}), g.input("p", {}, DType::Bool)}, "s");
  const std::string y = g.logic("merge", {g.op("square", {"s:1"}), g.constant(scalar(-1.0F), "", {"s"})});
  expect_result(g, {{"x", scalar(3.0F)}, {"p", scalar(true)}}, y, single(9));
  expect_result(g, {{"x", scalar(3.0F)}, {"p", scalar(false)}}, y, single(-1));
  EXPECT_TRUE(fails_with([&] { static_cast<void>(g.build().run({{"x", scalar(3.0F)}, {"p", scalar(true)}}, {"s"})); },
                         "a branch that was not taken"));
}

TEST(Graph, RunsNestedLoopsAnyNumberOfTimes) {
  GraphBuilder g;
  const std::string total =
      loop(g, 1, g.input("n", {}, DType::Int32), g.constant(scalar(0)), [&](const auto& i, const auto& outer) {
        return loop(g, 2, i, outer, [&](const auto& j, const auto& inner) { return g.op("add", {inner, j}); });
      });
  for (const int n : {0, 1, 5, 150}) expect_result(g, {{"n", scalar(n)}}, total, single(n * (n - 1) * (n - 2) / 6.0L));
}

TEST(Graph, FillsAListInALoop) {
  GraphBuilder g;
  const std::string list = g.add({.op = "tensorarrayv3", .inputs = {g.constant(scalar(0))}, .outputs = 2});
  const std::string flow = loop(g, 1, g.constant(scalar(4)), list + ":1", [&](const auto& i, const auto& before) {
    return g.op("tensorarraywritev3", {g.logic("enter", {list}, "", 1), i, g.op("square", {i}), before});
  });
  expect_result(g, {}, g.op("gather_list", {list, g.constant(array({3, 1})), flow}), row({9, 1}));
  expect_result(g, {}, g.op("size_list", {list, flow}), single(4));
  expect_result(g, {}, g.op("stack_list", {g.op("delete_list", {g.op("clone_list", {flow}), g.constant(scalar(1))})}),
                row({0, 4, 9}));
}

TEST(Graph, CutsArraysIntoLists) {
  GraphBuilder g;
  const std::string x = g.constant(make(matrix({{1, 2}, {3, 4}, {5, 6}})));
  const std::string list = g.op("create_list", {g.constant(scalar(3))});
  const OpArguments first{.ints = {1}};
  expect_result(g, {}, g.op("read_list", {g.op("scatter_list", {list, g.constant(array({1, 2, 0})), x})}, first),
                row({1, 2}));
  expect_result(g, {}, g.op("read_list", {g.op("split_list", {list, x, g.constant(array({2, 1}))})}, first),
                matrix({{5, 6}}));
  expect_result(g, {}, g.op("pick_list", {g.op("unstack_list", {x}, first)}, first), matrix({{2, 4, 6}}));
  g.op("read_list", {g.op("create_list", {}, first)}, first);
  expect_error(g, {}, "item 1 of a list of 1 has not been written");
}

TEST(Graph, InvokesASuppliedFunction) {
  GraphBuilder g;
  const std::string y = g.add(
      {.op = "invoke",
       .inputs = {g.constant(ones({1, 2}))},
       .properties = {{"functionName", {"f"}}, {"subGraphInputVarNames", {"x"}}, {"subGraphOutputVarNames", {"y"}}}});
  EXPECT_TRUE(matches(g.build({.functions = {{"f", std::make_shared<Graph>(layer().build())}}}).run({}).at(y),
                      matrix({{4.5, 0}})));
  expect_error(g, {}, "the sub-graph 'f'");
}

TEST(Graph, ErrorsNameTheNodeAndTheCause) {
  expect_error(layer(), {}, "node 'matmul_0' (matmul): input 'x' is missing");
  expect_error(layer(), {{"x", ones({1, 3})}}, "input 'x' must have shape [-1, 2], but has [1, 3]");
  expect_error(layer(), {{"x", ones({1, 2}, DType::Float64)}}, "input 'x' must have dtype float32, but has float64");
  expect_error(layer(), {{"x", ones({1, 2})}, {"b", ones({3})}}, "node 'add_1' (add): ");
  expect_error(layer(), {{"z", ones({1})}}, "the graph has nothing named 'z'");
  const auto with = [](GraphBuilder::Node node) {
    GraphBuilder g = layer();
    node.name = "n";
    g.op("square", {g.add(node)});
    return g;
  };
  const NamedArrays x{{"x", ones({1, 2})}};
  expect_error(with({.op = "frobnicate", .inputs = {"y"}}), x,
               "node 'n' (frobnicate): there is no op named 'frobnicate'");
  expect_error(with({.op = "old", .inputs = {"y"}, .op_type = 1, .number = 59}), x,
               "node 'n' (old): there is no legacy op 59");
  expect_error(with({.op = "add", .inputs = {"y", "lost"}}), x, "node 'n' (add): its input 1 has the id 0:0");
  expect_error(with({.op = "add", .inputs = {"y", "n"}}), x, "node 'n' depends on its own result");
  expect_error(with({.op = "gather", .inputs = {"y"}, .arguments = {.ints = {1, 5}}}), x, "node 'n' (gather): ");
}

TEST(Graph, DamagedFilesGiveAResultOrAnError) {
  const std::vector<std::byte> whole = layer().bytes();
  for (size_t length = 0; length + 8 < whole.size(); ++length)
    EXPECT_TRUE(fails_with([&] { Graph(std::span(whole).first(length)); }, "damaged or cut short")) << length;
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::vector<std::byte> bytes = whole;
    for (int i = 0; i <= trial % 2; ++i)
      bytes[random() % bytes.size()] = static_cast<std::byte>(random() >> random() % 32);
    try {
      static_cast<void>(Graph(bytes).run({{"x", ones({1, 2})}}));
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(Graph, TakesALongChain) {
  GraphBuilder g;
  std::string x = g.input("x", {2});
  const std::string one = g.constant(scalar(1.0F));
  for (int i = 0; i < 10000; ++i) x = g.op("add", {x, one});
  expect_result(g, {{"x", zeros({2})}}, x, row({10000, 10000}));
}

TEST(Graph, ServesManyThreads) {
  const Graph graph = layer().build();
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 1; t <= 4; ++t) {
    threads.emplace_back([&graph, t] {
      for (int64_t run = 0; run < 200; ++run) {
        const int64_t rows = run % 20 + 1;
        const NDArray y = graph.run({{"x", full({rows, 2}, t)}}).at("y");
        ASSERT_TRUE(matches(y, generated({rows, 2}, [&](int64_t i) { return i % 2 == 0 ? 4 * t + 0.5 : 0; })));
      }
    });
  }
}

}  // namespace
}  // namespace nd4j::test
