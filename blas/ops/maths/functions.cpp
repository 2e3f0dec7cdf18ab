// Element-wise functions, and simulated quantisation.

#include "array/expr_builder.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "ops/maths/reducing.h"
#include "ops/maths/topic.h"

namespace nd4j::ops {
namespace {

// The result has the dtype of the last input.
OpDef function(std::string name, std::vector<std::string> synonyms, std::string summary, std::vector<Port> inputs,
               bool in_place, Expr (*value)(const OpContext&, DType)) {
  const Listing listing{static_cast<int>(inputs.size()), 1, in_place};
  return {
      .name = std::move(name),
      .synonyms = std::move(synonyms),
      .summary = std::move(summary),
      .inputs = std::move(inputs),
      .outputs = {{"z"}},
      .listing = listing,
      .expressions = [value](const OpContext& op, Exprs& out) { out.push_back(value(op, op.inputs.back().dtype())); }};
}

template <Expr (*kFunction)(const Operand&)>
Expr of_input(const OpContext& op, DType /*dtype*/) {
  return kFunction(op.input(0));
}

Expr polygamma(const OpContext& op, DType dtype) {
  const NDArray& n = op.input(0);
  const NDArray& x = op.input(1);
  return where(n == 0, apply_as<formulas::Digamma>(dtype, x), apply_as<formulas::Polygamma>(dtype, n, x));
}

void axpy(const OpContext& op, Exprs& out) {
  const DType dtype = op.input(0).dtype();
  const Expr alpha = op.has_input(2) ? Expr(op.input(2).squeeze()) : Expr(op.float_arg_or(0, 1));
  out.push_back(apply_as<formulas::MultiplyAdd>(dtype, alpha, op.input(1), op.input(0)));
}

// The first and last of the levels to which values are rounded.
std::pair<double, double> levels_of(const OpContext& op) {
  const int64_t bits = op.int_arg_or(0, 8);
  require(bits >= 2 && bits <= 16, "numBits is {}, but must be from 2 to 16", bits);
  return {op.bool_arg_or(0, false) ? 1 : 0, static_cast<double>((1 << bits) - 1)};
}

Shapes quantized_shape(const OpContext& op, bool per_channel) {
  const NDArray& x = op.input(0);
  levels_of(op);
  if (op.has_input(1)) {
    const int64_t count = per_channel && x.rank() > 0 ? x.shape(-1) : 1;
    require(op.input(1).size() == count && op.input(2).size() == count,
            "min {} and max {} each need {} values for x {}", op.input(1), op.input(2), count, x);
  } else {
    const double low = op.float_arg(0, "min");
    require(low <= op.float_arg(1, "max"), "min {} is not at most max {}", low, op.floats[1]);
  }
  return {shape_like(x)};
}

// As in TensorFlow, the range moves so that 0 falls on a level.
void quantize(const OpContext& op) {
  const NDArray& x = op.input(0);
  const auto [first, last] = levels_of(op);
  const DType type = compute_type(x.dtype());
  const auto bound = [&](size_t i) {
    return op.has_input(1) ? cast(op.input(1 + i).flatten(), type) : cast(op.floats[i], type);
  };
  const Expr min = bound(0);
  const Expr spacing = (bound(1) - min) / (last - first);
  const Expr zero_level = where(spacing == 0, first, apply<formulas::Round>(clip(first - min / spacing, first, last)));
  const NDArray grid = empty({4, op.has_input(1) ? op.input(1).size() : 1}, type);
  const NDArray low = grid[0];
  const NDArray high = grid[1];
  const NDArray step = grid[2];
  const NDArray inverse = grid[3];
  assign_all(
      std::array{low, high, step, inverse},
      std::array{(first - zero_level) * spacing, (last - zero_level) * spacing, spacing, reciprocal_or_zero(spacing)});
  op.output(0).assign(floor((clip(x, low, high) - low) * inverse + 0.5) * step + low);
}

OpDef quantization(const std::string& suffix, bool per_channel) {
  const Presence bounds = per_channel ? Presence::Required : Presence::Optional;
  return {.name = "fake_quant_with_min_max_vars" + suffix,
          .synonyms = {"fake_quant_with_min_max_args" + suffix},
          .summary = std::string("x, rounded to evenly spaced levels from about min to max, one of which is 0") +
                     (per_channel ? "; each position on the last axis has its own range" : ""),
          .arguments = std::string("ints: numBits = 8; ") +
                       (per_channel ? "" : "floats: min, max, unless they are inputs; ") + "bools: narrowRange = false",
          .inputs = {{"x", kFloats}, {"min", kNumbers, bounds}, {"max", kNumbers, bounds}},
          .outputs = {{"z", kFloats}},
          .listing = {per_channel ? 3 : 1, 1, true},
          .shape = [per_channel](const OpContext& op) { return quantized_shape(op, per_channel); },
          .run = quantize,
          .handles_overlap = true};
}

}  // namespace

void add_functions(OpList& ops) {
  const Port number{"x"};
  const Port real{"x", kFloats};
  ops.push_back(
      function("Floor", {"floor"}, "The largest whole number that is at most x", {number}, true, of_input<floor>));
  ops.push_back(
      function("rint", {}, "The nearest whole number; halves go to the even one", {number}, true, of_input<rint>));
  ops.push_back(function("square", {}, "x * x", {number}, true, of_input<square>));
  ops.push_back(function("Log1p", {"log1p"}, "log(1 + x)", {number}, true, of_input<log1p>));
  ops.push_back(
      function("lgamma", {}, "The logarithm of the gamma function's magnitude", {real}, true, of_input<lgamma>));
  ops.push_back(
      function("digamma", {}, "The derivative of `lgamma`", {real}, false,
               [](const OpContext& op, DType dtype) { return apply_as<formulas::Digamma>(dtype, op.input(0)); }));
  ops.push_back(function("polygamma", {"polyGamma", "PolyGamma"},
                         "Derivative n of `digamma`; NaN if n is negative or not whole", {{"n"}, real}, false,
                         polygamma));
  ops.push_back(function("zeta", {"Zeta"}, "Hurwitz's zeta function, the sum of (q + k)^-x over k from 0; NaN if x < 1",
                         {real, {"q", kFloats}}, false, [](const OpContext& op, DType dtype) {
                           return apply_as<formulas::Zeta>(dtype, op.input(0), op.input(1));
                         }));
  ops.push_back(function("betainc", {"BetaInc", "betaInc"},
                         "The regularised incomplete beta function; NaN unless a > 0, b > 0 and x is from 0 to 1",
                         {{"a", kFloats}, {"b", kFloats}, real}, false, [](const OpContext& op, DType dtype) {
                           return apply_as<formulas::Betainc>(dtype, op.input(0), op.input(1), op.input(2));
                         }));
  ops.push_back({.name = "axpy",
                 .summary = "x + alpha * y",
                 .arguments = "floats: alpha = 1, unless it is an input",
                 .inputs = {real, {"y", kFloats}, {"alpha", kNumbers, Presence::Optional}},
                 .outputs = {{"z", kFloats}},
                 .listing = {2, 1, false, -2},
                 .expressions = axpy});
  ops.push_back(quantization("", false));
  ops.push_back(quantization("_per_channel", true));
}

}  // namespace nd4j::ops
