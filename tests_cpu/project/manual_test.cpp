// Runs the manual's code, and fails when a page shows code that is not here or in the examples.

#include <regex>

#include "harness/values.h"
#include "project/commands.h"

namespace nd4j::test {
namespace {

std::string without_indents(const std::string& text) { return std::regex_replace(text, std::regex("\n +"), "\n"); }

void expect_quoted_from(const std::string& page, const std::string& source) {
  constexpr std::string_view kOpening = "```cpp\n";
  const std::string text = without_indents(read_file(kSourceFolder / page));
  const std::string code = without_indents(read_file(kSourceFolder / source));
  size_t start = text.find(kOpening);
  ASSERT_NE(start, std::string::npos) << page << " shows no code";
  for (; start != std::string::npos; start = text.find(kOpening, start)) {
    start += kOpening.size();
    const std::string block = text.substr(start, text.find("```", start) - start);
    EXPECT_NE(code.find(block), std::string::npos) << source << " lacks this part of " << page << ":\n" << block;
  }
}

TEST(Manual, QuotesCodeThatRuns) {
  expect_quoted_from("README.md", "examples/quick_start.cpp");
  expect_quoted_from("docs/cpp-api.md", "tests_cpu/project/manual_test.cpp");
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
