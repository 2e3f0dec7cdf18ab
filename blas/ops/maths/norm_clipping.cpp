// Ops that scale an array down until its norm is within a limit.

#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "ops/gradients.h"
#include "ops/maths/reducing.h"
#include "ops/maths/topic.h"

namespace nd4j::ops {
namespace {

Expr scale_for(const Operand& norm, const Operand& limit) { return where(norm <= limit, 1, limit / norm); }

// A call whose limit, and then axes, may be inputs from `limit_input` on.
struct Clipping : Groups {
  Expr limit;

  Clipping(const OpContext& op, size_t limit_input, bool averages)
      : Groups(op.input(0), list_argument(op, limit_input + 1)),
        limit(cast(given_limit(op, limit_input), compute_type(x().dtype()))) {
    if (averages) limit = limit * static_cast<double>(length());
  }

  static Expr given_limit(const OpContext& op, size_t input) {
    if (!op.has_input(input)) return Expr(op.float_arg(0, "clipNorm"));
    require(op.input(input).size() == 1, "clipNorm {} is not one number", op.input(input));
    return op.input(input).squeeze();
  }
};

void add_clipping(OpList& ops, const std::string& name, const std::string& norm_name, bool averages, Listing forward,
                  Listing backward) {
  const std::string arguments = "ints: axes = all; floats: clipNorm; unless they are inputs";
  const Port limit{"clipNorm", kNumbers, Presence::Optional};
  ops.push_back({.name = name,
                 .summary = "x, scaled down where its " + norm_name + " is above clipNorm",
                 .arguments = arguments,
                 .inputs = {{"x", kFloats}, limit, kAxesPort},
                 .outputs = {{"z", kFloats}},
                 .listing = forward,
                 .shape = [](const OpContext& op) -> Shapes { return {shape_like(Clipping(op, 1, false).x())}; },
                 .run =
                     [averages](const OpContext& op) {
                       const Clipping c(op, 1, averages);
                       op.output(0).assign(c.x() * NDArray(scale_for(c.reduce(c.x(), Reducer::Norm), c.limit)));
                     },
                 .handles_overlap = true});
  ops.push_back({.name = name + "_bp",
                 .summary = "Gradient of `" + name + "`",
                 .arguments = arguments,
                 .inputs = {{"x", kFloats}, {"dOut", kFloats}, limit, kAxesPort},
                 .outputs = {{"dX", kFloats}},
                 .listing = backward,
                 .shape = [](const OpContext& op) -> Shapes {
                   incoming_gradient(op.input(1), Clipping(op, 2, false).x().shape());
                   return {shape_like(op.input(0))};
                 },
                 .run =
                     [averages](const OpContext& op) {
                       const Clipping c(op, 2, averages);
                       const NDArray g = incoming_gradient(op.input(1), c.x().shape());
                       const NDArray norm = c.reduce(c.x(), Reducer::Norm);
                       // Once x is clipped, a change along x itself has no effect.
                       const NDArray along = where(norm <= c.limit, 0, c.reduce(g * c.x(), Reducer::Sum) / norm / norm);
                       op.output(0).assign((g - c.x() * along) * NDArray(scale_for(norm, c.limit)));
                     }});
}

void clip_together(const OpContext& op) {
  const auto count = static_cast<int64_t>(op.inputs.size());
  const NDArray norms = empty({count}, DType::Float64);
  for (int64_t i = 0; i < count; ++i) {
    const NDArray& x = op.input(i);
    norms[i].assign(Reduction(x, {Reducer::Norm, all_axes(x.rank())}, compute_type(x.dtype())));
  }
  const NDArray norm = Reduction::norm(norms).eval();
  for (int64_t i = 0; i < count; ++i) {
    const NDArray scale = cast(scale_for(norm, op.floats[0]), compute_type(op.input(i).dtype()));
    op.output(i).assign(op.input(i) * scale);
  }
  op.output(count).assign(norm);
}

}  // namespace

void add_norm_clipping(OpList& ops) {
  add_clipping(ops, "clipbynorm", "Euclidean norm along the axes", false, {1, 1, true, 1}, {2, 1, false, 1});
  add_clipping(ops, "clipbyavgnorm", "Euclidean norm along the axes, over the number of elements there,", true,
               {-1, 1, true, -2}, {-2, 1, false, -1});
  ops.push_back({.name = "clip_by_global_norm",
                 .summary = "Each x, scaled down alike if the Euclidean norm of all is above clipNorm; then that norm",
                 .arguments = "floats: clipNorm",
                 .inputs = {{"x", kFloats, Presence::Repeated}},
                 .outputs = {{"z", kFloats, Presence::Repeated}},
                 .listing = {1, 2, true, 1},
                 .shape =
                     [](const OpContext& op) {
                       static_cast<void>(op.float_arg(0, "clipNorm"));
                       Shapes shapes = shapes_like_inputs(op);
                       shapes.push_back({{}, op.input(0).dtype()});
                       return shapes;
                     },
                 .run = clip_together});
}

}  // namespace nd4j::ops
