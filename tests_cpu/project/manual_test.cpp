// Runs the manual's code, and fails when a page shows code that is not here or in the examples.

#include <sstream>
#include <utility>

#include "harness/values.h"
#include "nd4j/dlpack.h"
#include "project/commands.h"

namespace nd4j::test {
namespace {

// Each line without its indent, and with a line break on both sides.
std::string without_indents(const std::string& text) {
  std::istringstream lines(text);
  std::string result = "\n";
  for (std::string line; std::getline(lines, line);)
    result += line.substr(std::min(line.find_first_not_of(' '), line.size())) + "\n";
  return result;
}

// The examples are built and run by examples_test.cpp and check_installs.sh.
std::string code_that_runs() {
  std::string code = read_file(kSourceFolder / "tests_cpu/project/manual_test.cpp");
  for (const char* example :
       {"quick_start.cpp", "add_rows.c", "installed/run_model.cpp", "installed/run_model.c", "installed/CMakeLists.txt",
        "installed/fetched/CMakeLists.txt", "installed/maven/pom.xml", "installed/maven/src/main/java/RunModel.java"})
    code += read_file(kSourceFolder / "examples" / example);
  return without_indents(code);
}

std::vector<Path> pages() {
  std::vector<Path> found{kSourceFolder / "README.md"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(kSourceFolder / "docs")) {
    if (entry.path().extension() == ".md") found.push_back(entry);
  }
  return found;
}

TEST(Manual, QuotesCodeThatRuns) {
  const std::string code = code_that_runs();
  int paragraphs = 0;
  for (const Path& page : pages()) {
    const std::string text = without_indents(read_file(page));
    for (const std::string opening : {"```cpp\n", "```c\n", "```java\n", "```cmake\n"}) {
      for (size_t start = text.find(opening); start != std::string::npos; start = text.find(opening, start)) {
        start += opening.size() - 1;
        // A blank line may stand for code that is left out.
        for (const size_t end = text.find("\n```", start); start < end; ++start, ++paragraphs) {
          const size_t from = std::exchange(start, std::min(text.find("\n\n", start), end));
          const std::string paragraph = text.substr(from, start + 1 - from);
          EXPECT_NE(code.find(paragraph), std::string::npos)
              << "no test runs this part of " << page << ":" << paragraph;
        }
      }
    }
  }
  EXPECT_GT(paragraphs, 10);
}

TEST(Manual, LinksLeadToFiles) {
  for (const Path& page : pages()) {
    const std::string text = read_file(page);
    for (size_t start = text.find("]("); start != std::string::npos; start = text.find("](", start)) {
      start += 2;
      if (text[start - 3] == '[' || text[start - 3] == '&') continue;  // A lambda.
      const std::string target = text.substr(start, text.find_first_of("#)", start) - start);
      EXPECT_TRUE(target.starts_with("http") || exists(page.parent_path() / target)) << page << " links to " << target;
    }
  }
}

TEST(Manual, ArraysAndViews) {
  const NDArray a = arange(6).reshape({2, 3});  // int64
  const NDArray column = a(ellipsis, 1);        // a[..., 1]
  a(0, Slice{1}) = -1;                          // a[0, 1:] = -1
  column *= 10;                                 // a is [[0, -10, -1], [3, 40, 5]]
  const auto total = sum(a).item<int64_t>();    // 37
  EXPECT_TRUE(matches(a, matrix({{0, -10, -1}, {3, 40, 5}}).as(DType::Int64)));
  EXPECT_EQ(total, 37);
}

TEST(Manual, Evaluation) {
  const NDArray x = ones({2});
  const Expr later = x + 1;
  const NDArray now = x + 1;  // [2, 2]
  x.assign(5);
  const NDArray result = later;  // [6, 6]
  EXPECT_TRUE(matches(now, row({2, 2})));
  EXPECT_TRUE(matches(result, row({6, 6})));
}

TEST(Manual, Rounding) {
  const NDArray big = full({1}, 2048, DType::Float16);  // The next float16 is 2050.
  const NDArray fused = big + 1 + 1;                    // 2050
  const NDArray stepwise = NDArray(big + 1) + 1;        // 2048
  EXPECT_EQ(fused.item<double>(), 2050);
  EXPECT_EQ(stepwise.item<double>(), 2048);
  EXPECT_EQ(NDArray(cast(big + 1, DType::Float16) + 1).item<double>(), 2048);
}

TEST(Manual, Wrapping) {
  auto* memory = new float[6]{1, 2, 3, 4, 5, 6};
  const auto release = [](void* data) { delete[] static_cast<float*>(data); };
  const NDArray columns = wrap(memory, {2, 3}, {1, 2}, release);  // [[1, 3, 5], [2, 4, 6]]
  EXPECT_TRUE(matches(columns, matrix({{1, 3, 5}, {2, 4, 6}})));
}

TEST(Manual, DLPack) {
  const NDArray ours = zeros({2});
  DLManagedTensorVersioned* tensor = to_dlpack(ours);  // Keeps the memory alive until its deleter runs.
  const NDArray theirs = from_dlpack(tensor);          // Runs that deleter when the last view is gone.
  theirs += 1;                                         // ours is [1, 1]
  EXPECT_TRUE(matches(ours, row({1, 1})));
}

TEST(Manual, Workspaces) {
  Workspace workspace;
  const NDArray weights = zeros({100});
  for (int step = 0; step < 3; ++step) {
    const Workspace::Scope scope(workspace);
    const NDArray gradient = weights - 8;  // In the arena.
    weights -= 0.5 * gradient;
  }
  EXPECT_TRUE(matches(weights, filled({100}, 7)));
  EXPECT_GE(workspace.capacity(), weights.bytes());
}

TEST(Manual, NamedOps) {
  const NDArray x = zeros({1, 4});
  // NOLINTNEXTLINE(misc-const-correctness): as the op reference has it
  nd4j::NDArray p = nd4j::call("softmax", {x}, {.ints = {1}})[0];
  EXPECT_TRUE(matches(p, filled({1, 4}, 0.25)));
}

TEST(Manual, OwnOps) {
  register_op({.name = "test_lerp",
               .inputs = {{"from", kFloats}, {"to", kFloats}},
               .outputs = {{"z", kFloats}},
               .expressions = [](const OpContext& op, Exprs& out) {
                 out.push_back(op.input(0) + (op.input(1) - op.input(0)) * op.float_arg(0, "weight"));
               }});
  const NDArray z = call("test_lerp", {zeros({2}), full({2}, 8)}, {.floats = {0.25}})[0];  // [2, 2]
  EXPECT_TRUE(matches(z, row({2, 2})));
}

}  // namespace
}  // namespace nd4j::test
