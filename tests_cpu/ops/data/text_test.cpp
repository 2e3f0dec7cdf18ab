#include "harness/tables.h"

namespace nd4j::test {
namespace {

using Strings = std::vector<std::string>;

const Values kNothing = row({});

// A table holds neither strings nor printed text, so the plain tests in this file stand for the value rows.
OpTable split(const std::string& op) {
  OpTable::ops_with_value_rows().insert(op);
  return {op, Form::General, {{.name = "refuses_numbers", .inputs = {kNothing, kNothing}, .error = "must be utf8"}}};
}

const OpTable kSplits[] = {split("split_string"), split("compat_string_split")};

TEST(SplitString, KeepsEmptyPieces) {
  EXPECT_EQ(call("split_string", {strings({"a, b, , c, ", ""}), strings({", "})})[0].to_strings(),
            (Strings{"a", "b", "", "c", "", ""}));
  EXPECT_EQ(call("split_string", {strings({"ab"}), strings({""})})[0].to_strings(), (Strings{"a", "b"}));
  EXPECT_TRUE(fails_with([] { call("split_string", {strings({"a"}), strings({"a", "b"})}); }, "must be one string"));
}

TEST(SplitString, GivesSparseIndices) {
  const auto results = call("compat_string_split", {strings({"a b", "c", "d", "e"}, {2, 2}).T(), strings({" "}, {})});
  EXPECT_TRUE(matches(results[0], row({0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 0})));
  EXPECT_EQ(results[1].to_strings(), (Strings{"a", "b", "d", "c", "e"}));
}

OpTable printer(const std::string& op) {
  OpTable::ops_with_value_rows().insert(op);
  return {op, Form::General, {{.name = "needs_an_input", .error = "input x is missing"}}};
}

const OpTable kPrinters[] = {printer("print_variable"), printer("print_affinity")};

std::string printed(const char* op, const std::vector<NDArray>& inputs) {
  testing::internal::CaptureStdout();
  const NDArray status = call(op, inputs)[0];
  const std::string text = testing::internal::GetCapturedStdout();
  EXPECT_TRUE(matches(status, single(0)));
  return text;
}

TEST(PrintOps, WriteALine) {
  EXPECT_EQ(printed("print_variable", {scalar(12), strings({"count"})}), "count: 12\n");
  EXPECT_TRUE(printed("print_affinity", {array({1, 2})}).starts_with("int32 [2] is on "));
}

}  // namespace
}  // namespace nd4j::test
