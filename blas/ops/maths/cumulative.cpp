// Running sums and products, and their gradients.

#include <bit>

#include "backend/scan.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/gradients.h"
#include "ops/maths/reducing.h"
#include "ops/maths/topic.h"

namespace nd4j::ops {
namespace {

using backend::ScanSpec;

// A scan along the axes of a call's first input. Several axes count as one, in row-major order.
class Scan {
 public:
  Scan(const OpContext& op, bool multiplies, bool axes_are_an_input)
      : spec_{multiplies, op.int_arg(0, "exclusive") != 0, op.int_arg(1, "reverse") != 0},
        groups_(op.input(0), axes_are_an_input ? op.input_ints(1) : Dims(op.ints.subspan(2))) {}

  void forward(const NDArray& x, const NDArray& out) const { run(x, spec_, out); }
  // The sum, for each element, of the values at the positions whose totals include it.
  void backward(const NDArray& values, const NDArray& out) const {
    run(values, {false, spec_.exclusive, !spec_.reverse}, out);
  }
  void count_earlier(const NDArray& flags, const NDArray& out) const { run(flags, {false, true, spec_.reverse}, out); }

 private:
  void run(const NDArray& x, const ScanSpec& spec, const NDArray& out) const {
    if (x.size() == 0) return;
    // The axes after the last spanned one stay innermost, so a dense array needs no copy for a single axis.
    Dims order = groups_.spanned_last();
    const int spanned = std::popcount(groups_.axes());
    const int trailing = x.rank() - static_cast<int>(std::bit_width(groups_.axes()));
    std::rotate(order.end() - spanned - trailing, order.end() - spanned, order.end());
    const int64_t inner = element_count(Dims(x.shape().end() - trailing, x.shape().end()));
    const Dims shape{x.size() / inner / groups_.length(), groups_.length(), inner};

    const DType type = is_float(out.dtype())      ? compute_type(out.dtype())
                       : size_of(out.dtype()) < 4 ? DType::Int32
                                                  : out.dtype();
    const NDArray source = (x.dtype() == type ? x : x.astype(type)).permute(order).reshape(shape);
    const NDArray target = out.permute(order);
    const std::optional<View> direct = out.dtype() == type ? target.reshaped(shape) : std::nullopt;
    const NDArray totals = direct ? *direct : View::allocate(shape, type);
    backend::scan(source, spec, totals);
    if (!direct) target.assign(totals.reshape(target.shape()));
  }

  ScanSpec spec_;
  Groups groups_;
};

// For each element, the sum of g times each product that includes it.
NDArray weighted_products(const Scan& scan, const NDArray& x, const NDArray& g) {
  const NDArray result = empty(x.shape(), compute_type(x.dtype()));
  scan.forward(x, result);
  result *= g;
  scan.backward(result, result);
  return result;
}

void product_gradient(const Scan& scan, const NDArray& x, const NDArray& g, const NDArray& out) {
  const NDArray weighted = weighted_products(scan, x, g);
  if (!any(x == 0).item<bool>()) return out.assign(weighted / x);
  // Only the first zero of a run has a gradient: the one that it would have as a 1.
  const NDArray earlier = cast(x == 0, DType::Int64);
  scan.count_earlier(earlier, earlier);
  const Expr is_first = logical_and(x == 0, earlier == 0);
  out.assign(where(x == 0, where(is_first, weighted_products(scan, where(is_first, 1, x), g), 0), weighted / x));
}

// With axes as an input, their values are checked only as the op runs: a planner need not know them.
Shapes checked_shape(const OpContext& op, bool axes_are_an_input) {
  static_cast<void>(op.int_arg(1, "reverse"));
  if (!axes_are_an_input) static_cast<void>(Scan(op, false, false));
  return {shape_like(op.input(0))};
}

void add_scan(OpList& ops, const std::string& name, const std::string& noun, bool multiplies, Listing backward) {
  const std::string arguments = "ints: exclusive, reverse, axes = all, unless they are an input";
  ops.push_back(
      {.name = name,
       .summary = "The running " + noun + " along the axes, which count as one in row-major order",
       .arguments = arguments,
       .inputs = {{"x"}, {"axes", kIntegers, Presence::Optional}},
       .outputs = {{"z"}},
       .listing = {1, 1, true, 0, 2},
       .shape = [](const OpContext& op) { return checked_shape(op, op.has_input(1)); },
       .run = [multiplies](
                  const OpContext& op) { Scan(op, multiplies, op.has_input(1)).forward(op.input(0), op.output(0)); }});
  ops.push_back(
      {.name = name + "_bp",
       .summary = "Gradient of `" + name + "`; if the axes are an input, theirs is ones",
       .arguments = arguments,
       .inputs = {{"x", multiplies ? kFloats : kNumbers}, {"axes or dOut"}, {"dOut", kNumbers, Presence::Optional}},
       .outputs = {{"dX"}, {"dAxes", kNumbers, Presence::Optional}},
       .listing = backward,
       .shape =
           [](const OpContext& op) {
             Shapes shapes = checked_shape(op, op.has_input(2));
             incoming_gradient(op.inputs.back(), op.input(0).shape());
             if (op.has_input(2)) shapes.push_back(shape_like(op.input(1)));
             return shapes;
           },
       .run =
           [multiplies](const OpContext& op) {
             const Scan scan(op, multiplies, op.has_input(2));
             const NDArray g = incoming_gradient(op.inputs.back(), op.input(0).shape());
             multiplies ? product_gradient(scan, op.input(0), g, op.output(0)) : scan.backward(g, op.output(0));
             if (op.has_input(2)) op.output(1).assign(1);
           }});
}

}  // namespace

void add_cumulative(OpList& ops) {
  add_scan(ops, "cumsum", "sum", false, {2, -1, true, 0, 2});
  add_scan(ops, "cumprod", "product", true, {2, 1, false, 0, 2});
}

}  // namespace nd4j::ops
