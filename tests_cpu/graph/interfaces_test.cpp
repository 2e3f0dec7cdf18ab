// A model through the C functions and the nd4j command.

#include <fstream>

#include "graph/builder.h"
#include "io/files.h"
#include "legacy/NativeOps.h"
#include "nd4j/c_graph.h"
#include "project/commands.h"

namespace nd4j::test {
namespace {

const std::string kOddName = "y \"1\"\\ &amp;\n\x1b\xff é";

// x has the id 1.
GraphBuilder model(const std::string& output = "y") {
  GraphBuilder g;
  const std::string x = g.input("x", {-1});
  g.add({.name = output,
         .op = "square",
         .inputs = {g.add({.name = "sum", .op = "add", .inputs = {x, g.constant(scalar(1.0F))}})}});
  return g;
}

struct VectorInfo {
  int64_t words[6] = {};
  explicit VectorInfo(int64_t length) { nd4j_make_shape_info(ND4J_FLOAT32, 1, &length, nullptr, words); }
};

TEST(GraphC, RunsByName) {
  const std::vector<std::byte> bytes = model().bytes();
  EXPECT_EQ(nd4j_graph_load(bytes.data(), 40, true), nullptr);
  Nd4jGraph* graph = nd4j_graph_load(bytes.data(), std::ssize(bytes), true);
  const NDArray x = array({1.0F, 2.0F});
  const VectorInfo info(2);
  const Nd4jNamedArray input{"x", {x.data(), info.words}};
  const char* const names[] = {"y", "sum"};
  EXPECT_EQ(nd4j_graph_run(graph, nullptr, 0, names, 2), nullptr);
  EXPECT_STREQ(nd4j_last_error(), "node 'sum' (add): input 'x' is missing");

  Nd4jResults* results = nd4j_graph_run(graph, &input, 1, names, 2);
  nd4j_graph_free(graph);
  ASSERT_EQ(nd4j_results_count(results), 2);
  const Nd4jNamedArray* arrays = nd4j_results_arrays(results);
  EXPECT_STREQ(arrays[1].name, "sum");
  EXPECT_TRUE(matches(wrap(arrays[0].array.data, DType::Float32, {arrays[0].array.shape_info[1]}), row({4, 9})));
  nd4j_results_free(results);
}

TEST(GraphC, RunsAStoredGraph) {
  std::vector<std::byte> bytes = model().bytes();
  ASSERT_EQ(registerGraph(nullptr, 5, bytes.data()), 0);
  EXPECT_NE(registerGraph(nullptr, 5, bytes.data()), 0);
  EXPECT_STREQ(lastErrorMessage(), "graph 5 is already registered");
  float x[] = {1, 2};
  VectorInfo info(2);
  void* buffers[] = {x};
  void* shapes[] = {info.words};
  int id = 1;
  OpaqueVariablesSet* set = executeStoredGraph(nullptr, 5, buffers, shapes, &id, 1);
  ASSERT_EQ(getVariablesSetSize(set), 1);
  OpaqueVariable* y = getVariable(set, 0);
  EXPECT_STREQ(getVariableName(y), "y");
  EXPECT_EQ(getVariableShape(y)[1], 2);
  EXPECT_EQ(static_cast<float*>(getVariableBuffer(y))[1], 9);
  deleteVariablesSet(set);
  EXPECT_EQ(unregisterGraph(nullptr, 5), 0);
  EXPECT_EQ(executeStoredGraph(nullptr, 5, buffers, shapes, &id, 1), nullptr);
  EXPECT_STREQ(lastErrorMessage(), "graph 5 is not registered");
}

// A FlatResult's variables have the field numbers of a FlatGraph's, so it loads as a graph of constants.
TEST(GraphC, ExecutesAFlatGraphInEachOutputMode) {
  GraphBuilder g;
  g.add({.name = "y", .op = "square", .inputs = {g.constant(array({2.0, 3.0}), "c")}});
  for (const int mode : {0, 3}) {
    std::vector<std::byte> bytes = g.bytes(mode);
    OpaqueResultWrapper* wrapper = executeFlatGraph(nullptr, bytes.data());
    const Graph result({static_cast<const std::byte*>(getResultWrapperPointer(wrapper)),
                        static_cast<size_t>(getResultWrapperSize(wrapper))});
    deleteResultWrapper(wrapper);
    EXPECT_EQ(result.values().size(), mode == 0 ? 1 : 2);
    EXPECT_TRUE(matches(result.run({}, {"y"}).at("y"), row({4, 9}).as(DType::Float64)));
  }
}

class Command : public FileTest {
 protected:
  void save(const GraphBuilder& g) const {
    const std::vector<std::byte> bytes = g.bytes();
    std::ofstream(path("m.fb"), std::ios::binary).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    save_npy(path("x.npy"), array({1.0F, 2.0F}));
  }

  [[nodiscard]] Outcome nd4j(const std::string& arguments, const std::string& environment = "") const {
    return in_folder(environment + " " + shell_word(kBuildFolder / "bin/nd4j") + " " + arguments);
  }

  [[nodiscard]] Outcome in_folder(const std::string& command) const {
    return run_shell("cd " + shell_word(path("")) + " && " + command);
  }
};

TEST_F(Command, RunsAModelOnFiles) {
  save(model());
  EXPECT_TRUE(nd4j("run m.fb --input x=x.npy --output y=y.npy").is(0, ""));
  EXPECT_TRUE(matches(load_npy(path("y.npy")), row({4, 9})));
  save_npz(path("in.npz"), {{"x", array({3.0F})}});
  EXPECT_TRUE(nd4j("run m.fb -i in.npz -o y -o sum -o out.npz").is(0, ""));
  EXPECT_TRUE(matches(load_npz(path("out.npz")).at("sum"), row({4})));
  EXPECT_TRUE(nd4j("run -i x.npy m.fb").is(0, "y: float32 [2]\n[4, 9]"));
}

TEST_F(Command, LoadsParametersThatSpanManyPages) {
  GraphBuilder g;
  const NDArray large = arange(100'003);
  g.add({.name = "y", .op = "add", .inputs = {g.constant(large), g.constant(large * 2)}});
  save(g);
  EXPECT_TRUE(all(Graph::load(path("m.fb")).run({}).at("y") == large * 3).item<bool>());
}

TEST_F(Command, FailsWithACauseAndLeavesNoFile) {
  save(model());
  EXPECT_TRUE(nd4j("run m.fb -o y=y.npy").is(1, "input 'x' is missing"));
  EXPECT_TRUE(nd4j("run x.npy").is(1, "'x.npy': its 136 bytes are not a SameDiff graph"));
  EXPECT_TRUE(nd4j("run m.fb -i x.npy -o y=y.npy -o sum=y.npy").is(1, "can hold only one output"));
  EXPECT_TRUE(nd4j("bench m.fb --shape x=2y").is(1, "'2y' is not a shape"));
  EXPECT_TRUE(nd4j("ops nothing").is(1, "there is no op named 'nothing'"));
  EXPECT_TRUE(nd4j("run").is(2, "MODEL is required"));
  EXPECT_FALSE(std::filesystem::exists(path("y.npy")));
}

TEST_F(Command, DescribesAndTimes) {
  save(model());
  EXPECT_TRUE(nd4j("inspect m.fb").is(0, "Inputs\n  x  float32 [-1]\nOutputs\n  y"));
  EXPECT_TRUE(nd4j("inspect m.fb --dot").is(0, "label=\"sum: add\""));
  EXPECT_TRUE(nd4j("inspect m.fb --dot after").is(0, "label=\"y: add + square\""));
  EXPECT_TRUE(nd4j("bench m.fb --shape x=100 --seconds 0.01").is(0, "100.0%  y  (add + square)"));
  EXPECT_TRUE(nd4j("ops mmul").is(0, "matmul: "));
  EXPECT_TRUE(nd4j("ops Switch").is(0, "only a graph can run"));
  EXPECT_TRUE(nd4j("ops").is(0, "\ncreate_list "));
  EXPECT_TRUE(nd4j("info").is(0, build_info().substr(0, 12)));
  EXPECT_TRUE(nd4j("--help").is(0, "Examples:"));
}

TEST_F(Command, MinifierListsTheNamedOpsOfModels) {
  const auto minifier = [&](const std::string& arguments) {
    return in_folder(shell_word(kBuildFolder / "blas/minifier") + " " + arguments);
  };
  GraphBuilder g;
  const std::string legacy = g.add({.op = "abs", .inputs = {g.input("x", {2})}, .op_type = 1});
  save(g);
  EXPECT_EQ(minifier("m.fb").output, "identity\n");
  g.op("mmul", {legacy, legacy});
  save(g);
  std::filesystem::rename(path("m.fb"), path("other.fb"));
  save(model());
  EXPECT_EQ(minifier("-l -a x86-64 m.fb other.fb -o mini").output, "add;matmul;square\n");
  EXPECT_TRUE(in_folder("cat mini.h").is(0, "\";add;matmul;square;\""));
  EXPECT_TRUE(minifier("missing.fb").is(1, "'missing.fb'"));
  EXPECT_EQ(minifier("").status, 2);
}

TEST_F(Command, AReducedLibraryRunsItsOpsAndHasNoOthers) {
  const Path reduced = kBuildFolder / "reduced" / kLibrary.filename();
  if (kLibrary.extension() != ".so" || !exists(reduced)) GTEST_SKIP() << "only a dynamic CPU build has one";
  const std::string preload = "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=" + shell_word(reduced);
  save(model());
  EXPECT_TRUE(nd4j("run m.fb -i x.npy", preload).is(0, "[4, 9]"));
  EXPECT_TRUE(nd4j("info", preload).is(0, "Named ops: 2\n"));
  EXPECT_TRUE(nd4j("ops subtract", preload).is(1, "there is no op named 'subtract'"));
  EXPECT_LT(file_size(reduced) + (2 << 20), file_size(kLibrary));
}

TEST_F(Command, KeepsNamesAsText) {
  save(model(kOddName));
  EXPECT_TRUE(nd4j("inspect m.fb").is(0, R"(y "1"\ &amp;\x0a\x1b\xff é)"));
  EXPECT_TRUE(nd4j("inspect m.fb --dot").is(0, R"("y \"1\"\\ &amp;amp;\\x0a\\x1b\\xff é: square")"));
  EXPECT_TRUE(nd4j("bench m.fb --seconds 0 --trace t.json && cat t.json")
                  .is(0, R"({"name": "y \"1\"\\ &amp;\\x0a\\x1b\\xff é", )"));
}

}  // namespace
}  // namespace nd4j::test
