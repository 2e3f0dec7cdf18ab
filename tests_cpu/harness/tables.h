#pragma once

// Table-driven tests. A row gives values from arithmetic or an independent oracle. The harness runs it for each dtype,
// layout and SIMD level, into guarded outputs, in place, and, for element-wise ops, at lengths that leave vector tails.

#include <set>

#include "harness/values.h"

namespace nd4j::test {

using DTypes = std::vector<DType>;
inline const DTypes kFloatTypes{DType::Float16, DType::BFloat16, DType::Float32, DType::Float64};
inline const DTypes kWideFloatTypes{DType::Float32, DType::Float64};
inline const DTypes kSignedTypes{DType::Int8, DType::Int16, DType::Int32, DType::Int64};
inline const DTypes kUnsignedTypes{DType::UInt8, DType::UInt16, DType::UInt32, DType::UInt64};

inline DTypes operator+(DTypes a, const DTypes& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}
inline const DTypes kIntegerTypes = kSignedTypes + kUnsignedTypes;
inline const DTypes kNumberTypes = kFloatTypes + kIntegerTypes;

struct Case {
  std::string name;
  std::vector<Values> inputs;
  OpArguments arguments;
  std::vector<Values> expect;
  // If set, the call must fail with this in its message. Outputs like those in `expect` must stay untouched.
  std::string error;
  // Tried in turn for every input and output that has no dtype of its own.
  DTypes dtypes = kFloatTypes;
  Tolerance tolerance;
  // What the outputs hold before the call, for ops that read them.
  std::vector<Values> initial;
};

enum class Form : uint8_t { General, Elementwise };

// Writes the outputs, or throws an Error.
using Runner = std::function<void(const Case&, const std::vector<NDArray>& inputs, std::span<NDArray> outputs)>;

// Registers one test for each row, as SUITE.NAME_ROW. Define tables at namespace scope.
class Table {
 public:
  Table(const std::string& suite, const std::string& name, Form form, const Runner& runner,
        const std::vector<Case>& rows);
};

// A table for a named op. It also checks the op's shape function against each row.
class OpTable {
 public:
  OpTable(const std::string& op, Form form, const std::vector<Case>& rows);

  static std::set<std::string>& ops_with_value_rows();
  static std::set<std::string>& ops_with_error_rows();
};

// Checks `op`_bp, which takes the inputs and then the output's gradient, against central differences of `op` in
// float64. It gives one gradient for each of the first inputs.
void check_gradient(const std::string& op, const std::vector<Values>& inputs, const OpArguments& arguments = {});

}  // namespace nd4j::test
