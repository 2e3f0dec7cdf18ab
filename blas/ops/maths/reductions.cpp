// The reduce_ ops and their gradients.

#include "nd4j/elementwise.h"
#include "ops/maths/reducing.h"
#include "ops/maths/topic.h"

namespace nd4j::ops {
namespace {

constexpr std::string_view kAxesArguments =
    "ints: axes = all, unless they are an input; bools or floats: keepDims = false";

bool flag(const OpContext& op, size_t i) {
  return op.bools.empty() ? op.float_arg_or(i, 0) != 0 : op.bool_arg_or(i, false);
}

// One call of a reduction or its gradient.
struct Call : Groups {
  bool keepdims;
  bool corrected;

  Call(const OpContext& op, size_t axes_input)
      : Groups(op.input(0), list_argument(op, axes_input)), keepdims(flag(op, 0)), corrected(flag(op, 1)) {}

  [[nodiscard]] double count() const { return static_cast<double>(length()); }
  [[nodiscard]] double freedom() const { return std::max(count() - (corrected ? 1 : 0), 0.0); }

  [[nodiscard]] Reduction exact(Reducer reducer) const { return {x(), {reducer, axes()}, x().dtype(), keepdims}; }
  [[nodiscard]] Reduction real(const Operand& values, Reducer reducer, double divisor = 1, bool root = false) const {
    return {values, {reducer, axes(), divisor, root}, float_type(x().dtype()), keepdims};
  }
  // Integers become floats, so that their squares and magnitudes cannot wrap.
  [[nodiscard]] Expr real_x() const { return is_float(x().dtype()) ? Expr(x()) : cast(x(), real_type(x().dtype())); }
};

Reduction norm1(const Call& c) { return c.real(abs(c.real_x()), Reducer::Sum); }
Reduction norm2(const Call& c) { return c.real(c.x(), Reducer::Norm); }
Reduction norm_max(const Call& c) { return c.length() == 0 ? norm1(c) : c.real(abs(c.real_x()), Reducer::Max); }

// `values` at the first extreme of each group, and 0 elsewhere.
Expr at_first(const Call& c, const Operand& keys, Reducer extreme, const Operand& values) {
  const DType index = c.length() <= UINT32_MAX ? DType::UInt32 : DType::Int64;
  const Dims group = reduced_shape(c.x().shape(), all_axes(c.x().rank()) & ~c.axes(), true);
  return where(positions(group, index) == Reduction(keys, {extreme, c.axes()}, index, true).eval(), values, 0);
}

// The product of the other elements. Dividing the whole product would fail at a zero.
Expr product_gradient(const Call& c, const NDArray& g) {
  const Expr is_zero = c.x() == 0;
  const Expr nonzero = where(is_zero, 1, c.x());
  const NDArray zeros = c.reduce(is_zero, Reducer::Sum);
  const NDArray product = c.reduce(nonzero, Reducer::Product) * g;
  return where(zeros == cast(is_zero, zeros.dtype()), product / nonzero, 0);
}

Expr variance_gradient(const Call& c, const NDArray& g) { return (c.x() - c.mean(c.x())) * g * (2 / c.freedom()); }

Expr deviation_gradient(const Call& c, const NDArray& g) {
  const NDArray deviation = c.reduce(c.x(), Reducer::SquaredDeviations, c.freedom(), true);
  return (c.x() - c.mean(c.x())) * NDArray(g * reciprocal_or_zero(deviation * c.freedom()));
}

struct Family {
  std::string name;
  std::string summary;
  Reduction (*value)(const Call&);
  // The result broadcasts to x's shape. So does `g`, the incoming gradient.
  Expr (*gradient)(const Call&, const NDArray& g);
  bool gradient_is_elementwise = false;
  bool takes_correction = false;
};

void add_family(OpList& ops, const Family& family) {
  const std::string arguments =
      std::string(kAxesArguments) + (family.takes_correction ? ", biasCorrected = false" : "");
  ops.push_back({.name = family.name,
                 .summary = family.summary,
                 .arguments = arguments,
                 .inputs = {{"x"}, kAxesPort},
                 .outputs = {{"z"}},
                 .listing = {-1, 1},
                 .reduction = [value = family.value](const OpContext& op) { return value(Call(op, 1)); }});

  OpDef backward{.name = family.name + "_bp",
                 .summary = "Gradient of `" + family.name + "`",
                 .arguments = arguments,
                 .inputs = {{"x"}, {"dOut"}, kAxesPort},
                 .outputs = {{"dX"}},
                 .listing = {family.name == "reduce_mean" ? -2 : -1, 1}};
  const auto gradient = [rule = family.gradient](const OpContext& op, bool at_full_shape) {
    const Call call(op, 2);
    const NDArray g = call.aligned(op.input(1));
    return rule(call, at_full_shape ? g.broadcast_to(call.x().shape()) : g);
  };
  if (family.gradient_is_elementwise) {
    backward.expressions = [gradient](const OpContext& op, Exprs& out) {
      out.push_back(cast(gradient(op, true), float_type(op.input(0).dtype())));
    };
  } else {
    backward.shape = [](const OpContext& op) -> Shapes {
      const NDArray& x = op.input(0);
      static_cast<void>(Call(op, 2).aligned(op.input(1)));
      return {{x.shape(), float_type(x.dtype()), x.order()}};
    };
    backward.run = [gradient](const OpContext& op) {
      if (op.input(0).size() > 0) op.output(0).assign(gradient(op, false));
    };
  }
  ops.push_back(std::move(backward));
}

void dot_gradients(const OpContext& op, Exprs& out) {
  const NDArray& x = op.input(0);
  const NDArray& y = op.input(1);
  require(x.shape() == y.shape(), "x {} and y {} need one shape", x, y);
  const NDArray g = Call(op, 3).aligned(op.input(2));
  out.push_back(cast(y * g, float_type(x.dtype())));
  out.push_back(cast(x * g, float_type(y.dtype())));
}

Reduction chosen_norm(const OpContext& op) {
  Call call(op, 1);
  call.keepdims = false;
  const double mode = op.float_arg(0, "mode");
  if (mode == 2) return norm1(call);
  if (mode == 4) return norm_max(call);
  require(mode == 0 || mode == 1 || mode == 3, "mode {} is unknown; the modes are 0 to 4", mode);
  return norm2(call);
}

void log_sum_exp(const OpContext& op) {
  const Call call(op, 1);
  const Expr x = call.real_x();
  const NDArray shift = call.reduce(x, Reducer::Max);
  shift.assign(where(isfinite(shift), shift, 0));
  call.aligned(op.output(0)).assign(log(call.reduce(exp(x - shift), Reducer::Sum)) + shift);
}

}  // namespace

void add_reductions(OpList& ops) {
  using Gradient = const NDArray&;
  const Family families[] = {
      {"reduce_sum", "The sum along the axes", [](const Call& c) { return c.exact(Reducer::Sum); },
       [](const Call&, Gradient g) { return Expr(g); }, true},
      {"reduce_mean", "The mean along the axes", [](const Call& c) { return c.real(c.x(), Reducer::Sum, c.count()); },
       [](const Call& c, Gradient g) { return g * (1 / c.count()); }, true},
      {"reduce_prod", "The product along the axes", [](const Call& c) { return c.exact(Reducer::Product); },
       product_gradient},
      {"reduce_max", "The largest element along the axes; the first one takes the gradient",
       [](const Call& c) { return c.exact(Reducer::Max); },
       [](const Call& c, Gradient g) { return at_first(c, c.x(), Reducer::ArgMax, g); }},
      {"reduce_min", "The smallest element along the axes; the first one takes the gradient",
       [](const Call& c) { return c.exact(Reducer::Min); },
       [](const Call& c, Gradient g) { return at_first(c, c.x(), Reducer::ArgMin, g); }},
      {"reduce_norm1", "The sum of magnitudes along the axes", norm1,
       [](const Call& c, Gradient g) { return sign(c.x()) * g; }, true},
      {"reduce_norm2", "The Euclidean norm along the axes; at 0 its gradient is 0", norm2,
       [](const Call& c, Gradient g) {
         return c.x() * NDArray(g * reciprocal_or_zero(c.reduce(c.x(), Reducer::Norm)));
       }},
      {"reduce_norm_max", "The largest magnitude along the axes; the first one takes the gradient", norm_max,
       [](const Call& c, Gradient g) { return at_first(c, abs(c.real_x()), Reducer::ArgMax, sign(c.x()) * g); }},
      {"reduce_sqnorm", "The sum of squares along the axes",
       [](const Call& c) { return c.real(square(c.real_x()), Reducer::Sum); },
       [](const Call& c, Gradient g) { return c.real_x() * g * 2; }, true},
      {"reduce_variance", "The variance along the axes",
       [](const Call& c) { return c.real(c.x(), Reducer::SquaredDeviations, c.freedom()); }, variance_gradient, false,
       true},
      {"reduce_stdev", "The standard deviation along the axes; at 0 its gradient is 0",
       [](const Call& c) { return c.real(c.x(), Reducer::SquaredDeviations, c.freedom(), true); }, deviation_gradient,
       false, true},
  };
  for (const Family& family : families) add_family(ops, family);

  ops.push_back({.name = "reduce_dot_bp",
                 .summary = "Gradient of the sum of x * y along the axes",
                 .arguments = std::string(kAxesArguments),
                 .inputs = {{"x"}, {"y"}, {"dOut"}, kAxesPort},
                 .outputs = {{"dX"}, {"dY"}},
                 .listing = {-1, 2},
                 .expressions = dot_gradients});
  ops.push_back({.name = "reduce_logsumexp",
                 .summary = "log(sum(exp(x))) along the axes, without overflow",
                 .arguments = std::string(kAxesArguments),
                 .inputs = {{"x"}, kAxesPort},
                 .outputs = {{"z", kFloats}},
                 .listing = {-1, 1, false, 0, -2},
                 .shape = [](const OpContext& op) -> Shapes {
                   const Call call(op, 1);
                   return {{call.result_shape(call.keepdims), float_type(call.x().dtype())}};
                 },
                 .run = log_sum_exp});
  ops.push_back({.name = "norm",
                 .summary =
                     "A norm along the axes: Euclidean in modes 0, 1 and 3, the sum of magnitudes in mode 2, and "
                     "the largest magnitude in mode 4",
                 .arguments = "ints: axes = all, unless they are an input; floats: mode",
                 .inputs = {{"x"}, kAxesPort},
                 .outputs = {{"z", kFloats}},
                 .listing = {1, 1, false, 1, -2},
                 .reduction = chosen_norm});
}

}  // namespace nd4j::ops
