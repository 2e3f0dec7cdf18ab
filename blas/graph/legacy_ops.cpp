#include "graph/legacy_ops.h"

#include <random>

#include "core/dtypes.h"
#include "core/require.h"
#include "legacy/legacy.h"
#include "nd4j/elementwise.h"
#include "ops/argument_inputs.h"

namespace nd4j::graph {
namespace {

// By the file's OpType.
constexpr Nd4jFamily kFamilies[] = {
    ND4J_TRANSFORM_FLOAT, ND4J_TRANSFORM_SAME, ND4J_TRANSFORM_BOOL, ND4J_TRANSFORM_STRICT, ND4J_TRANSFORM_ANY,
    ND4J_REDUCE_FLOAT,    ND4J_REDUCE_SAME,    ND4J_REDUCE_LONG,    ND4J_REDUCE_BOOL,      ND4J_INDEX_REDUCE,
    ND4J_SCALAR,          ND4J_SCALAR_BOOL,    ND4J_BROADCAST,      ND4J_BROADCAST_BOOL,   ND4J_PAIRWISE,
    ND4J_PAIRWISE_BOOL,   ND4J_REDUCE3,        ND4J_SUMMARY_STATS};
constexpr int kRandomType = 20;
constexpr int kPairwisePower = 4;
constexpr int kBroadcastPower = 7;

Nd4jFamily family_of(const LegacyNode& node) {
  if (node.op_type == kRandomType) return ND4J_RANDOM;
  require(node.op_type >= 0 && node.op_type < std::ssize(kFamilies), "op type {} is not supported", node.op_type);
  const Nd4jFamily family = kFamilies[node.op_type];
  if (family <= ND4J_TRANSFORM_ANY && node.input_count == 2)
    return family == ND4J_TRANSFORM_BOOL ? ND4J_PAIRWISE_BOOL : ND4J_PAIRWISE;
  if (family == ND4J_BROADCAST && node.result == DType::Bool) return ND4J_BROADCAST_BOOL;
  return family == ND4J_REDUCE3 && node.pairs_all ? ND4J_REDUCE3_ALL : family;
}

// The file's dtype counts only where the family leaves a choice.
DType result_type(Nd4jFamily family, const LegacyNode& node, DType x) {
  const DType declared = node.result.value_or(x);
  switch (family) {
    case ND4J_TRANSFORM_BOOL:
    case ND4J_SCALAR_BOOL:
    case ND4J_PAIRWISE_BOOL:
    case ND4J_BROADCAST_BOOL:
    case ND4J_REDUCE_BOOL: return DType::Bool;
    case ND4J_REDUCE_LONG:
    case ND4J_INDEX_REDUCE: return declared == DType::Int32 ? declared : DType::Int64;
    case ND4J_TRANSFORM_ANY: return declared;
    case ND4J_TRANSFORM_FLOAT:
    case ND4J_REDUCE_FLOAT:
    case ND4J_REDUCE3:
    case ND4J_REDUCE3_ALL:
    case ND4J_SUMMARY_STATS: return is_float(x) ? x : is_float(declared) ? declared : DType::Float32;
    default: return x;
  }
}

legacy::Call call_for(Nd4jFamily family, const LegacyNode& node, const OpContext& op) {
  return {.family = family,
          .op = static_cast<int>(node.number),
          .axes = node.axes,
          .double_params = op.floats,
          .bias_corrected = node.bias_corrected};
}

Expr map_value(Nd4jFamily family, const LegacyNode& node, const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray z(nullptr, result_type(family, node, x.dtype()), x.shape(), dense_strides(x.shape()));
  std::optional<NDArray> y;
  if (op.has_input(1)) y = op.input(1);
  if (y && y->dtype() != x.dtype() && y->size() == 1)
    y = y->data() != nullptr ? y->astype(x.dtype()) : NDArray(nullptr, x.dtype(), y->shape(), y->strides());
  legacy::Call call = call_for(family, node, op);
  call.x = &x;
  call.y = y ? &*y : nullptr;
  call.z = &z;
  const Expr value = legacy::expression_of(call);
  // An op that only sets its elements loads nothing that would give them x's shape.
  return broadcast_shapes(value.shape(), x.shape()) == value.shape() ? value
                                                                     : where(positions(x.shape()) >= 0, value, value);
}

// A reduction's second input holds its axes, unless it has two operands. As in TensorFlow, an empty one means none.
struct Reduced {
  Dims axes;
  bool is_nothing = false;
  Dims shape;

  Reduced(Nd4jFamily family, const LegacyNode& node, const OpContext& op) : axes(node.axes) {
    const bool has_pair = family == ND4J_REDUCE3 || family == ND4J_REDUCE3_ALL;
    if (const size_t input = has_pair ? 2 : 1; op.has_input(input)) {
      // Old files give an empty array any dtype.
      axes = op.input(input).size() == 0 ? Dims() : op.input_ints(input);
      is_nothing = axes.empty() && !has_pair;
    }
    const NDArray& x = has_pair && op.input(1).size() > op.input(0).size() ? op.input(1) : op.input(0);
    if (x.rank() == 0) axes.clear();
    shape = is_nothing ? x.shape() : reduced_shape(x.shape(), resolve_axes(axes, x.rank()), node.keeps_axes);
    if (family != ND4J_REDUCE3_ALL) return;
    shape.clear();
    for (const NDArray& operand : op.inputs.first(2))
      shape.push_back(operand.tad_count(resolve_axes(axes, operand.rank())));
  }
};

void define_reduction(OpDef& def, Nd4jFamily family, const LegacyNode& node) {
  const bool has_pair = family == ND4J_REDUCE3 || family == ND4J_REDUCE3_ALL;
  if (has_pair) def.inputs.push_back({"y"});
  def.inputs.push_back({"axes", kNumbers, Presence::Optional, true});
  def.shape = [=](const OpContext& op) -> Shapes {
    return {{Reduced(family, node, op).shape, result_type(family, node, op.input(0).dtype())}};
  };
  def.run = [=](const OpContext& op) {
    const Reduced reduced(family, node, op);
    if (reduced.is_nothing) return op.output(0).assign(op.input(0));
    legacy::Call call = call_for(family, node, op);
    call.x = &op.input(0);
    call.y = has_pair ? &op.input(1) : nullptr;
    call.z = &op.output(0);
    call.axes = reduced.axes;
    legacy::execute(call);
  };
}

// Dropout and its kin change their inputs. The others take a shape, which for linspace is its last input.
void define_random(OpDef& def, const LegacyNode& node) {
  const bool transforms = node.name.find("dropout") != std::string::npos || node.name == "probablistic_merge";
  def.inputs.assign(node.input_count, {"x", kNumbers, Presence::Required, !transforms});
  def.effect = OpEffect::Random;
  def.shape = [=](const OpContext& op) -> Shapes {
    if (transforms) return {{op.input(0).shape(), op.input(0).dtype()}};
    require(node.shape || op.has_input(0), "the file gives it no shape");
    const DType dtype = node.result && is_float(*node.result) ? *node.result : DType::Float32;
    return {{op.has_input(0) ? ops::extents_input(op, op.inputs.size() - 1, "the shape") : *node.shape, dtype}};
  };
  def.run = [=](const OpContext& op) {
    thread_local Random own(std::random_device{}());
    legacy::Call call = call_for(ND4J_RANDOM, node, op);
    call.x = transforms ? &op.input(0) : nullptr;
    call.y = transforms && op.has_input(1) ? &op.input(1) : nullptr;
    call.z = &op.output(0);
    call.random = op.random != nullptr ? op.random : &own;
    legacy::execute(call);
  };
}

}  // namespace

OpDef legacy_op(const LegacyNode& node) {
  const Nd4jFamily family = family_of(node);
  require(node.number >= 0 && node.number <= INT32_MAX && legacy::exists(family, static_cast<int>(node.number)),
          "there is no legacy op {} of type {}", node.number, node.op_type);
  OpDef def{.name = node.name, .inputs = {{"x"}}, .outputs = {{"z"}}};
  if (family == ND4J_RANDOM) {
    define_random(def, node);
  } else if (family >= ND4J_REDUCE_FLOAT) {
    define_reduction(def, family, node);
  } else {
    // A number of another dtype is converted at once, and a power looks at whether its exponent is 2.
    const bool takes_number = family == ND4J_SCALAR || family == ND4J_SCALAR_BOOL ||
                              (family == ND4J_PAIRWISE && node.number == kPairwisePower) ||
                              (family == ND4J_BROADCAST && node.number == kBroadcastPower);
    def.inputs.push_back({"y", kNumbers, Presence::Optional, takes_number});
    def.expressions = [=](const OpContext& op, Exprs& out) { out.push_back(map_value(family, node, op)); };
  }
  return def;
}

std::optional<Reduction> plain_reduction(const LegacyNode& node, const OpContext& op) {
  const Nd4jFamily family = family_of(node);
  const bool is_plain = (family == ND4J_REDUCE_FLOAT && node.number == 0) ||
                        (family == ND4J_REDUCE_SAME && node.number < 4) || family == ND4J_SUMMARY_STATS;
  if (!is_plain || !is_float(op.input(0).dtype()) || op.input(0).size() == 0) return std::nullopt;
  const NDArray& x = op.input(0);
  const Reduced reduced(family, node, op);
  const int64_t count = x.size() / element_count(reduced.shape);
  if (count == 1) return std::nullopt;
  ReduceSpec spec{Reducer::Sum, resolve_axes(reduced.axes, x.rank()), static_cast<double>(count)};
  if (family == ND4J_REDUCE_SAME) {
    spec = {std::array{Reducer::Sum, Reducer::Max, Reducer::Min, Reducer::Product}[node.number], spec.axes};
  } else if (family == ND4J_SUMMARY_STATS) {
    spec = {Reducer::SquaredDeviations, spec.axes, spec.divisor - (node.bias_corrected ? 1 : 0), node.number == 1};
  }
  return Reduction(x, spec, x.dtype(), node.keeps_axes);
}

}  // namespace nd4j::graph
