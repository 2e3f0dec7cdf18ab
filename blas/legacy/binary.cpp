// The element-wise ops of two operands. The scalar, pairwise and broadcast families number the same maths differently.

#include <numbers>

#include "core/device_memory.h"
#include "legacy/condition.h"
#include "legacy/tables.h"

namespace nd4j::legacy {
namespace {

using namespace formulas;
using In = const Operands&;

template <class Formula>
Expr of_x_y(In in) {
  return apply_as<Formula>(in.dtype(), in.x, in.y);
}

template <class Formula>
Expr of_y_x(In in) {
  return apply_as<Formula>(in.dtype(), in.y, in.x);
}

Expr copy_y(In in) { return in.y; }
Expr greater(In in) { return in.x > in.y; }
Expr squared_difference(In in) { return square(of_x_y<Subtract>(in)); }
Expr safe_divide(In in) { return apply_as<Select>(in.dtype(), in.y, of_x_y<Divide>(in), 0); }

// Squares are common, and many times faster than the general power. On a device, reading y would wait for it.
Expr power(In in) {
  return device::is_host() && in.y.size() == 1 && in.y.item<double>() == 2 ? square(in.x) : of_x_y<Power>(in);
}

Expr power_derivative(In in) {
  return in.y * apply_as<Power>(in.dtype(), in.x, apply_as<Subtract>(in.dtype(), in.y, 1));
}

// The real formulas would round a 64-bit integer.
Expr leaky_relu(In in) { return is_float(in.dtype()) ? of_x_y<LeakyRelu>(in) : where(in.x < 0, in.y * in.x, in.x); }
Expr leaky_relu_derivative(In in) {
  return is_float(in.dtype()) ? of_x_y<LeakyReluDerivative>(in) : where(in.x < 0, in.y, true);
}

Expr symmetric_clip(In in) {
  const bool has_negatives = in.dtype() != DType::Bool && !is_unsigned(in.dtype());
  return has_negatives ? clip(in.x, apply_as<Negate>(in.dtype(), in.y), in.y) : minimum(in.x, in.y);
}

DType whole_dtype(In in) { return is_float(in.dtype()) ? DType::Int64 : in.dtype(); }

template <class Formula>
Expr of_whole_parts(In in) {
  return apply_as<Formula>(whole_dtype(in), in.x, in.y);
}

Expr nand(In in) { return !logical_and(cast(in.x, whole_dtype(in)), cast(in.y, whole_dtype(in))); }

// y where `tested` meets the condition, else x.
Expr replace_matching(In in, const NDArray& tested) {
  return where(meets_condition(tested, in.params[0], in.params[2], in.params[3]), in.y, in.x);
}

Expr relative_error(In in) {
  // Halving large values keeps their sum finite.
  const Expr x = cast(in.x, compute_type(in.real_dtype));
  const Expr scale = where(abs(x) > 1, 0.5, cast(1, x.dtype()));
  const Expr total = abs(x * scale) + abs(in.y * scale);
  return where(total == 0, 0, abs(x * scale - in.y * scale) / total);
}

Expr exceeds_relative_error(In in) { return relative_error(in) > in.params[0]; }

Expr log_poisson_loss(In in) { return exp(in.real_y()) - in.real_x() * in.real_y(); }

Expr full_log_poisson_loss(In in) {
  const Expr x = in.real_x();
  return log_poisson_loss(in) + x * log(x) - x + 0.5 * log(2 * std::numbers::pi * x);
}

constexpr int kNone = -1;

struct Row {
  int scalar;
  int pairwise;
  int broadcast;
  std::string_view name;
  Expr (*value)(In);
};

constexpr Row kRows[] = {
    {0, 0, 0, "Add", of_x_y<Add>},
    {1, 6, 1, "Subtract", of_x_y<Subtract>},
    {2, 3, 2, "Multiply", of_x_y<Multiply>},
    {3, 2, 3, "Divide", of_x_y<Divide>},
    {4, 11, 4, "ReverseDivide", of_y_x<Divide>},
    {5, 5, 5, "ReverseSubtract", of_y_x<Subtract>},
    {6, 7, 14, "MaxPairwise", of_x_y<Maximum>},
    {7, kNone, kNone, "ELU", of_x_y<Elu>},
    {8, kNone, kNone, "ELUDerivative", of_x_y<EluDerivative>},
    {13, 8, 13, "MinPairwise", of_x_y<Minimum>},
    {14, 1, 6, "CopyPws", copy_y},
    {15, 23, 22, "Mod", [](In in) { return is_float(in.dtype()) ? of_x_y<FloorMod>(in) : of_x_y<TruncateMod>(in); }},
    {16, 21, 20, "ReverseMod",
     [](In in) { return is_float(in.dtype()) ? of_y_x<FloorMod>(in) : of_y_x<TruncateMod>(in); }},
    {17, 14, kNone, "Remainder", of_x_y<Remainder>},
    {18, 15, kNone, "FMod", of_x_y<TruncateMod>},
    {19, 17, 23, "TruncateDiv", [](In in) { return trunc_divide(in.x, in.y); }},
    {20, 18, 19, "FloorDiv", of_x_y<FloorDivide>},
    {21, 19, 18, "FloorMod", of_x_y<FloorMod>},
    {22, 20, 17, "SquaredSubtract", squared_difference},
    {23, 22, 21, "SafeDivide", safe_divide},
    {24, 34, 16, "AMaxPairwise",
     [](In in) { return where((magnitude(in.x) > magnitude(in.y)) | isnan(in.x), in.x, in.y); }},
    {25, 35, 15, "AMinPairwise",
     [](In in) { return where((magnitude(in.x) < magnitude(in.y)) | isnan(in.x), in.x, in.y); }},
    {26, 16, 26, "Atan2", of_y_x<Atan2>},
    {27, 27, 27, "LogicalOr", of_whole_parts<BitOr>},
    {28, 28, 28, "LogicalXor", of_whole_parts<BitXor>},
    {29, 29, 29, "LogicalNot", nand},
    {30, 30, 30, "LogicalAnd", of_whole_parts<BitAnd>},
    {31, 4, 7, "Pow", power},
    {32, 31, 34, "PowDerivative", power_derivative},
    {33, 12, kNone, "CompareAndSet", [](In in) { return replace_matching(in, in.y); }},
    {34, kNone, kNone, "SXELogitsSmoother", [](In in) { return in.real_x() * (1 - in.real_y()) + 0.5 * in.real_y(); }},
    {35, kNone, kNone, "LeakyRELU", leaky_relu},
    {36, kNone, kNone, "LeakyRELUDerivative", leaky_relu_derivative},
    {37, 37, kNone, "ReplaceNans", [](In in) { return where(isnan(in.x), in.y, in.x); }},
    {38, kNone, kNone, "LogX", [](In in) { return log(in.real_x()) / log(in.real_y()); }},
    // One kernel, unlike x < y ? y : x, from which it differs only if the cutoff is NaN.
    {39, kNone, kNone, "RELU", of_x_y<Maximum>},
    {40, kNone, kNone, "RELU6", [](In in) { return minimum(maximum(in.x, in.y), 6); }},
    {41, kNone, kNone, "Step", greater},
    {42, kNone, kNone, "LstmClip", symmetric_clip},
    {43, 36, kNone, "TruncateMod", of_x_y<TruncateMod>},
    {44, kNone, kNone, "SquaredReverseSubtract", squared_difference},
    {45, kNone, kNone, "ReversePow", of_y_x<Power>},
    {46, 38, 31, "DivideNoNan", safe_divide},
    {47, 39, 32, "IGamma", of_x_y<Igamma>},
    {48, 40, 33, "IGammac", of_x_y<Igammac>},
    {49, kNone, kNone, "RELUDerivative", greater},
    {kNone, 9, kNone, "Copy2", copy_y},
    {kNone, 10, kNone, "Axpy", [](In in) { return in.params[0] * in.x + in.y; }},
    {kNone, 13, kNone, "CompareAndReplace", [](In in) { return replace_matching(in, in.x); }},
    {kNone, 24, kNone, "RelativeError", relative_error},
    {kNone, 25, kNone, "BinaryRelativeError", exceeds_relative_error},
    {kNone, 26, kNone, "BinaryMinimumAbsoluteRelativeError",
     [](In in) { return exceeds_relative_error(in) & (distance(in.x, in.y) >= in.params[1]); }},
    {kNone, 32, kNone, "LogPoissonLoss", log_poisson_loss},
    {kNone, 33, kNone, "LogPoissonLossFull", full_log_poisson_loss},
};

constexpr Table<MapOp> numbered_by(int Row::* number) {
  Table<MapOp> table;
  for (const Row& row : kRows) {
    if (row.*number != kNone) table.add({row.*number, row.name, row.value});
  }
  return table;
}

// Parameter 0, if there is one, is the value that counts as false.
template <Expr (*kCombine)(const Operand&, const Operand&)>
Expr of_truths(In in) {
  const Scalar falsehood = in.params.given() ? in.params[0] : false;
  return kCombine(in.x != falsehood, in.y != falsehood);
}

}  // namespace

constinit const Table<MapOp> kScalar = numbered_by(&Row::scalar);
constinit const Table<MapOp> kPairwise = numbered_by(&Row::pairwise);
constinit const Table<MapOp> kBroadcast = numbered_by(&Row::broadcast);

// The three boolean families share their numbers.
constinit const Table<MapOp> kComparisons{
    {0, "EqualTo", of_x_y<Equal>},
    {1, "GreaterThan", greater},
    {2, "LessThan", of_x_y<Less>},
    {3, "Epsilon", [](In in) { return distance(in.x, in.y) <= 1e-12; }},
    {4, "GreaterThanOrEqual", of_y_x<LessEqual>},
    {5, "MatchCondition", [](In in) { return meets_condition(in.x, in.y, in.params[1], in.params[2]); }},
    {6, "NotEqualTo", of_x_y<NotEqual>},
    {7, "And", of_truths<logical_and>},
    {8, "Or", of_truths<logical_or>},
    {9, "Xor", of_truths<logical_xor>},
    {10, "Not", of_x_y<NotEqual>},
    {11, "LessThanOrEqual", of_x_y<LessEqual>},
};

}  // namespace nd4j::legacy
