#pragma once

// The tables' rows that succeed, for tests that start from a call which is known to work.

#include <map>

#include "harness/tables.h"
#include "nd4j/c_api.h"

namespace nd4j::test {

struct TabledOp {
  std::optional<Nd4jFamily> family;  // None for a named op.
  int number = 0;
  std::vector<Case> rows;
};

// By name. Complete once the tests run.
inline std::map<std::string, TabledOp>& valid_calls() {
  static std::map<std::string, TabledOp> ops;
  return ops;
}

inline void add_valid_calls(const std::string& name, const TabledOp& table) {
  TabledOp& op = valid_calls().try_emplace(name, table.family, table.number).first->second;
  std::ranges::copy_if(table.rows, std::back_inserter(op.rows), [](const Case& row) { return row.error.empty(); });
}

}  // namespace nd4j::test
