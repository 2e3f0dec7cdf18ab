// Ops that mark, pick or clip elements by their values.

#include "array/indexing.h"
#include "backend/scan.h"
#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/functions.h"
#include "ops/arrays/topic.h"
#include "ops/maths/indexing.h"

namespace nd4j::ops {
namespace {

void mark_maxima(const OpContext& op) {
  const NDArray& x = op.input(0);
  if (x.size() == 0) return;
  const AxisSet axes = resolve_axes(op.ints, x.rank());
  // The positions within a TAD, which is how argmax counts.
  const Dims tad = reduced_shape(x.shape(), all_axes(x.rank()) & ~axes, true);
  op.output(0).assign(positions(tad) == argmax(x, Dims(op.ints), true));
}

Expr is_set(const OpContext& op) { return cast(op.input(0), DType::Bool); }

int64_t count_set(const OpContext& op) { return sum(cast(is_set(op), DType::Int64)).item<int64_t>(); }
NDArray set_positions(const OpContext& op) { return backend::true_positions(NDArray(is_set(op)).contiguous()); }

Shapes selected_shape(const OpContext& op) {
  if (op.inputs.size() == 1) {
    const Shape coordinates{{count_set(op)}, DType::Int64};
    Shapes shapes;
    for (int axis = 0; axis < std::max(op.input(0).rank(), 1); ++axis) shapes.push_back(coordinates);
    return shapes;
  }
  require(op.inputs.size() == 3, "needs both x and y, or neither");
  require(op.input(0).shape() == op.input(1).shape(), "condition {} needs the shape of x {}", op.input(0), op.input(1));
  require(op.input(2).size() == 1 || op.input(2).size() >= count_set(op), "y {} has too few values", op.input(2));
  return {shape_like(op.input(1))};
}

// INDArray.putWhereWithMask depends on this meaning, though the op's name suggests the opposite.
void put_where(const OpContext& op) {
  const NDArray& x = op.input(1);
  const NDArray values = op.input(2).flatten().astype(x.dtype());
  if (values.size() <= 1) return op.output(0).assign(values.size() == 0 ? Expr(x) : where(is_set(op), values[0], x));
  const NDArray found = set_positions(op);
  op.output(0).assign(x);
  scatter_rows(Combine::Assign, op.output(0), found, values.slice(0, 0, found.size()), x.rank());
}

void select(const OpContext& op) {
  if (op.output(0).size() == 0) return;
  if (op.inputs.size() == 3) return put_where(op);
  const Dims shape = op.input(0).rank() == 0 ? Dims{1} : op.input(0).shape();
  const NDArray columns = View::allocate({std::ssize(shape), op.output(0).size()}, DType::Int64);
  write_coordinates(set_positions(op), shape, columns.T());
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) op.output(axis).assign(columns[axis]);
}

void clip_values(const OpContext& op, Exprs& out) {
  const NDArray& x = op.input(0);
  if (op.has_input(1)) return out.push_back(cast(clip(x, op.input(1), op.input(2)), x.dtype()));
  const double low = op.float_arg(0, "min");
  const double high = op.float_arg(1, "max");
  require(low <= high, "min {} is not at most max {}", low, high);
  // An integer within the bounds must not pass through a float.
  out.push_back(is_float(x.dtype()) ? clip(x, low, high)
                                    : where(logical_and(x >= low, x <= high), x, cast(clip(x, low, high), x.dtype())));
}

}  // namespace

void add_selections(OpList& ops) {
  ops.push_back({.name = "clipbyvalue",
                 .synonyms = {"ClipByValue"},
                 .summary = "x, kept from min to max; NaN stays NaN",
                 .arguments = "floats: min, max, unless they are inputs",
                 .inputs = {{"x"}, {"min", kNumbers, Presence::Optional}, {"max", kNumbers, Presence::Optional}},
                 .outputs = {{"z"}},
                 .listing = {-2, 1, true, -2},
                 .expressions = clip_values});
  ops.push_back({.name = "ismax",
                 .synonyms = {"IsMax"},
                 .summary = "1 at the first maximum along the axes, and 0 elsewhere",
                 .arguments = "ints: axes = all",
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1, true, 0, -2},
                 .shape = [](const OpContext& op) -> Shapes {
                   resolve_axes(op.ints, op.input(0).rank());
                   return {shape_like(op.input(0))};
                 },
                 .run = mark_maxima});
  ops.push_back({.name = "where_np",
                 .summary = "NumPy's `x[condition] = y`, on a copy; with no x and y, the true elements' coordinates",
                 .inputs = {{"condition", kNumbers, Presence::Required, true},
                            {"x", kNumbers, Presence::Optional},
                            {"y", kNumbers, Presence::Optional}},
                 .outputs = {{"z", kNumbers, Presence::Repeated}},
                 .listing = {-1, 1},
                 .shape = selected_shape,
                 .run = select});
}

}  // namespace nd4j::ops
