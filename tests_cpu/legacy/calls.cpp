#include "legacy/calls.h"

#include <cmath>

#include "harness/valid_calls.h"

namespace nd4j::test {
namespace {

// ND4J types extraParams as z where z may be any float, and otherwise as x.
bool types_params_as_z(Nd4jFamily family) {
  return family == ND4J_TRANSFORM_FLOAT || family == ND4J_REDUCE_FLOAT || family == ND4J_REDUCE3 ||
         family == ND4J_REDUCE3_ALL || family == ND4J_RANDOM;
}

// One array as the entry points take it.
#define ARRAY(handle) (handle).buffer(), (handle).shape_info(), nullptr

struct Operands {
  int op;
  Handle x;
  Handle y;
  Handle z;
  Handle dims;
  void* params;
};

void call_elementwise(Nd4jFamily family, const Operands& operands) {
  const auto& [op, x, y, z, dims, params] = operands;
  switch (family) {
    case ND4J_TRANSFORM_SAME: return execTransformSame(nullptr, op, ARRAY(x), ARRAY(z), params);
    case ND4J_TRANSFORM_FLOAT: return execTransformFloat(nullptr, op, ARRAY(x), ARRAY(z), params);
    case ND4J_TRANSFORM_STRICT: return execTransformStrict(nullptr, op, ARRAY(x), ARRAY(z), params);
    case ND4J_TRANSFORM_BOOL: return execTransformBool(nullptr, op, ARRAY(x), ARRAY(z), params);
    case ND4J_TRANSFORM_ANY: return execTransformAny(nullptr, op, ARRAY(x), ARRAY(z), params);
    case ND4J_SCALAR: return execScalar(nullptr, op, ARRAY(x), ARRAY(z), ARRAY(y), params);
    case ND4J_SCALAR_BOOL: return execScalarBool(nullptr, op, ARRAY(x), ARRAY(z), ARRAY(y), params);
    case ND4J_PAIRWISE: return execPairwiseTransform(nullptr, op, ARRAY(x), ARRAY(y), ARRAY(z), params);
    case ND4J_PAIRWISE_BOOL: return execPairwiseTransformBool(nullptr, op, ARRAY(x), ARRAY(y), ARRAY(z), params);
    case ND4J_BROADCAST: return execBroadcast(nullptr, op, ARRAY(x), ARRAY(y), ARRAY(z), ARRAY(dims));
    case ND4J_BROADCAST_BOOL: return execBroadcastBool(nullptr, op, ARRAY(x), ARRAY(y), ARRAY(z), params, ARRAY(dims));
    default:
      (family == ND4J_SCALAR_TAD ? execScalarTad : execScalarBoolTad)(nullptr, op, ARRAY(x), ARRAY(z), ARRAY(y), params,
                                                                      ARRAY(dims), nullptr, nullptr, nullptr, nullptr);
  }
}

void call_whole_reduction(Nd4jFamily family, const Operands& operands, bool corrected) {
  const auto& [op, x, y, z, dims, params] = operands;
  switch (family) {
    case ND4J_REDUCE_FLOAT: return execReduceFloat(nullptr, op, ARRAY(x), params, ARRAY(z));
    case ND4J_REDUCE_SAME: return execReduceSame(nullptr, op, ARRAY(x), params, ARRAY(z));
    case ND4J_REDUCE_BOOL: return execReduceBool(nullptr, op, ARRAY(x), params, ARRAY(z));
    case ND4J_REDUCE_LONG: return execReduceLong(nullptr, op, ARRAY(x), params, ARRAY(z));
    case ND4J_INDEX_REDUCE: return execIndexReduceScalar(nullptr, op, ARRAY(x), params, ARRAY(z));
    case ND4J_SUMMARY_STATS:
      return (corrected ? execSummaryStatsScalar : execSummaryStats)(nullptr, op, ARRAY(x), params, ARRAY(z),
                                                                     corrected);
    default: (op % 2 == 0 ? execReduce3Scalar : execReduce3)(nullptr, op, ARRAY(x), params, ARRAY(y), ARRAY(z));
  }
}

void call_axis_reduction(Nd4jFamily family, const Operands& operands, bool corrected) {
  const auto& [op, x, y, z, dims, params] = operands;
  switch (family) {
    case ND4J_REDUCE_FLOAT: return execReduceFloat2(nullptr, op, ARRAY(x), params, ARRAY(z), ARRAY(dims));
    case ND4J_REDUCE_SAME: return execReduceSame2(nullptr, op, ARRAY(x), params, ARRAY(z), ARRAY(dims));
    case ND4J_REDUCE_BOOL: return execReduceBool2(nullptr, op, ARRAY(x), params, ARRAY(z), ARRAY(dims));
    case ND4J_REDUCE_LONG: return execReduceLong2(nullptr, op, ARRAY(x), params, ARRAY(z), ARRAY(dims));
    case ND4J_INDEX_REDUCE: return execIndexReduce(nullptr, op, ARRAY(x), params, ARRAY(z), ARRAY(dims));
    case ND4J_SUMMARY_STATS:
      return execSummaryStatsTad(nullptr, op, ARRAY(x), params, ARRAY(z), ARRAY(dims), corrected, nullptr, nullptr);
    default:
      (family == ND4J_REDUCE3 ? execReduce3Tad : execReduce3All)(nullptr, op, ARRAY(x), params, ARRAY(y), ARRAY(z),
                                                                 ARRAY(dims), nullptr, nullptr, nullptr, nullptr);
  }
}

void call_random(size_t input_count, const Operands& operands, OpaqueRandomGenerator* state) {
  const auto& [op, x, y, z, dims, params] = operands;
  if (input_count == 0) return execRandom(nullptr, op, state, ARRAY(z), params);
  if (input_count == 1) return execRandom2(nullptr, op, state, ARRAY(x), ARRAY(z), params);
  execRandom3(nullptr, op, state, ARRAY(x), ARRAY(y), ARRAY(z), params);
}

#undef ARRAY

const char* suite_of(Nd4jFamily family) {
  constexpr const char* kSuites[] = {
      "LegacyTransformSame", "LegacyTransformFloat", "LegacyTransformStrict", "LegacyTransformBool",
      "LegacyTransformAny",  "LegacyScalar",         "LegacyScalarBool",      "LegacyScalarTad",
      "LegacyScalarBoolTad", "LegacyPairwise",       "LegacyPairwiseBool",    "LegacyBroadcast",
      "LegacyBroadcastBool", "LegacyReduceFloat",    "LegacyReduceSame",      "LegacyReduceBool",
      "LegacyReduceLong",    "LegacyReduce3",        "LegacyReduce3All",      "LegacyIndexReduce",
      "LegacySummaryStats",  "LegacyRandomOps"};
  return kSuites[family];
}

}  // namespace

void run_legacy(Nd4jFamily family, int op, const std::vector<NDArray>& inputs, const NDArray& z,
                const OpArguments& arguments, OpaqueRandomGenerator* state) {
  const NDArray& x = inputs.empty() ? z : inputs[0];
  const DType params_dtype = (types_params_as_z(family) ? z : x).dtype();
  std::vector<char> params(arguments.floats.size() * size_of(params_dtype));
  for (size_t i = 0; i < arguments.floats.size(); ++i) {
    Scalar(arguments.floats[i]).store(&params[i * size_of(params_dtype)], params_dtype);
  }
  const Dims axes(arguments.ints.begin(), arguments.ints.end());
  const Operands operands{op,        Handle(x),          Handle(inputs.size() > 1 ? inputs[1] : x),
                          Handle(z), Handle::axes(axes), params.empty() ? nullptr : params.data()};
  const bool corrected = !arguments.bools.empty() && arguments.bools[0];
  if (family == ND4J_RANDOM) {
    call_random(inputs.size(), operands, state);
  } else if (family < ND4J_REDUCE_FLOAT) {
    call_elementwise(family, operands);
  } else if (axes.empty() && family != ND4J_REDUCE3_ALL) {
    call_whole_reduction(family, operands, corrected);
  } else {
    call_axis_reduction(family, operands, corrected);
  }
  throw_last_error();
}

LegacyTable::LegacyTable(Nd4jFamily family, int op, const std::string& name, const std::vector<Case>& rows, Form form) {
  for (const Case& row : rows) {
    if (row.error.empty()) ops_with_value_rows().emplace(family, op);
  }
  add_valid_calls(suite_of(family) + std::to_string(op), {family, op, rows});
  const auto runner = [=](const Case& row, const std::vector<NDArray>& inputs, std::span<NDArray> outputs) {
    run_legacy(family, op, inputs, outputs[0], row.arguments, family == ND4J_RANDOM ? seeded(kSeed).get() : nullptr);
  };
  const Table table(suite_of(family), name, form, runner, rows);
}

std::set<std::pair<Nd4jFamily, int>>& LegacyTable::ops_with_value_rows() {
  static std::set<std::pair<Nd4jFamily, int>> ops;
  return ops;
}

std::shared_ptr<OpaqueRandomGenerator> seeded(int64_t seed) {
  return {createRandomGenerator(seed, seed ^ static_cast<int64_t>(0xFFFFFFFFDEADBEEF)), deleteRandomGenerator};
}

std::vector<Number> stored_as(std::vector<Number> numbers, DType dtype) {
  for (Number& number : numbers) number = stored(number, dtype);
  return numbers;
}

Number lowest_of(DType dtype) {
  return is_unsigned(dtype) || dtype == DType::Bool ? 0 : -std::exp2(Number(8 * size_of(dtype) - 1));
}

Number highest_of(DType dtype) {
  return dtype == DType::Bool ? 1 : std::exp2(Number(8 * size_of(dtype))) + lowest_of(dtype) - 1;
}

bool meets(int mode, Number value, Number other, Number epsilon) {
  const Number size = std::abs(value);
  const Number gap = std::abs(value - other);
  const bool by_mode[] = {gap <= epsilon,    (gap > epsilon),   value < other,        (value > other),
                          value <= other,    value >= other,    size < other,         (size > other),
                          std::isinf(value), std::isnan(value), value == other,       value != other,
                          size >= other,     size <= other,     std::isfinite(value), !std::isfinite(value)};
  return by_mode[mode];
}

}  // namespace nd4j::test
