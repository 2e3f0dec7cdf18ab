// Small steps of nearest-neighbour search and of Barnes-Hut t-SNE.

#include "core/require.h"
#include "nd4j/elementwise.h"
#include "ops/data/topic.h"
#include "ops/scalar_output.h"

namespace nd4j::ops {
namespace {

Reduction distance_to_box(const OpContext& op) {
  const NDArray& x = op.input(0);
  require(op.input(1).size() == x.size() && op.input(2).size() == x.size(),
          "lowest {} and highest {} need an element for each of x {}", op.input(1), op.input(2), x);
  return Reduction::norm(relu(maximum(op.input(1).reshape(x.shape()) - x, x - op.input(2).reshape(x.shape()))));
}

Shapes containment_shape(const OpContext& op) {
  const int64_t count = op.int_arg(0, "dimensions");
  for (const NDArray& input : op.inputs)
    require(count >= 0 && count <= input.size(), "cannot compare {} dimensions of {}", count, input);
  return scalar_output(DType::Bool);
}

void cell_contains(const OpContext& op) {
  const auto leading = [&](size_t i) { return op.input(i).flatten().slice(0, 0, op.ints[0]); };
  const NDArray centre = leading(0);
  const NDArray reach = leading(1);
  const NDArray point = leading(2);
  op.output(0).assign(Reduction::all(logical_and(centre - reach <= point, point <= centre + reach)));
}

void gains(const OpContext& op, Exprs& values) {
  const NDArray& gain = op.input(0);
  values.push_back(maximum(where(sign(op.input(1)) != sign(op.input(2)), gain + 0.2, gain * 0.8), 0.01));
}

}  // namespace

void add_neighbours(OpList& ops) {
  ops.push_back({.name = "knn_mindistance",
                 .summary = "The Euclidean distance from a point to the nearest point of a box; 0 inside it",
                 .inputs = {{"x", kFloats}, {"lowest", kFloats}, {"highest", kFloats}},
                 .outputs = {{"distance", kFloats}},
                 .listing = {3, 1, false, 0, 0},
                 .reduction = distance_to_box});
  ops.push_back({.name = "cell_contains",
                 .summary = "Whether the point is within `width` of `centre` in each of the first dimensions",
                 .arguments = "ints: dimensions",
                 .inputs = {{"centre"}, {"width"}, {"point"}},
                 .outputs = {{"contains"}},
                 .listing = {3, 1, false, 0, 1},
                 .shape = containment_shape,
                 .run = cell_contains});
  ops.push_back({.name = "barnes_gains",
                 .summary = "t-SNE's gains: x + 0.2 where the gradient and the last step differ in sign, else 0.8 x, "
                            "and at least 0.01",
                 .inputs = {{"x", kFloats}, {"gradient"}, {"step"}},
                 .outputs = {{"gains", kFloats}},
                 .listing = {3, 1, true, 0, 0},
                 .expressions = gains});
}

}  // namespace nd4j::ops
