#pragma once

// Runs a named op's row through the C++ API.

#include "harness/valid_calls.h"

namespace nd4j::test {

// Its inputs are only read, so threads may share one.
class PreparedRow {
 public:
  PreparedRow(std::string op, const Case& row) : op_(std::move(op)), row_(&row) {
    const DType dtype = std::ranges::count(row.dtypes, DType::Float32) > 0 ? DType::Float32 : row.dtypes[0];
    for (const Values& input : row.inputs) inputs_.push_back(make(input, dtype));
  }

  [[nodiscard]] const std::string& op() const { return op_; }

  [[nodiscard]] std::vector<NDArray> run() const {
    OpArguments arguments = row_->arguments;
    Random random = arguments.random != nullptr ? *arguments.random : Random(1);
    if (arguments.random != nullptr) arguments.random = &random;
    return call(op_, inputs_, arguments);
  }

  void check(const std::vector<NDArray>& results) const {
    for (size_t i = 0; i < results.size(); ++i)
      EXPECT_TRUE(matches(results[i], row_->expect[i], row_->tolerance)) << op_ << ", " << row_->name;
  }

 private:
  std::string op_;
  const Case* row_;
  std::vector<NDArray> inputs_;
};

// For each op whose results depend on nothing but its call, the first row.
inline std::vector<PreparedRow> one_row_of_each_op() {
  std::vector<PreparedRow> rows;
  for (const auto& [name, op] : valid_calls()) {
    if (op.family || op.rows.empty() || !op.rows[0].initial.empty() || name.starts_with("print_") ||
        name.ends_with("_seed"))
      continue;
    rows.emplace_back(name, op.rows[0]);
  }
  return rows;
}

}  // namespace nd4j::test
