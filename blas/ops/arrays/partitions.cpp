// Ops that deal slices out to several arrays, and collect them again.

#include "array/indexing.h"
#include "nd4j/factories.h"
#include "nd4j/sorting.h"
#include "ops/arrays/moving.h"
#include "ops/gradients.h"

namespace nd4j::ops {
namespace {

Shapes partition_shapes(const OpContext& op, int64_t count) {
  const NDArray& x = op.input(0);
  Shapes shapes = copies_of({with_rows(0, slice_shape(x, op.input(1))), x.dtype()}, count);
  const auto sizes = count_positions(checked_positions(op.input(1), count), count).to_vector<int64_t>();
  for (int64_t i = 0; i < count; ++i) shapes[i].dims[0] = sizes[i];
  return shapes;
}

// The slices' positions, partition by partition.
NDArray partition_order(const OpContext& op) { return argsort(op.input(1).flatten()); }

void partition(const OpContext& op) {
  const NDArray rows = op.input(0).reshape(with_rows(op.input(1).size(), slice_shape(op.input(0), op.input(1))));
  const NDArray order = partition_order(op);
  int64_t start = 0;
  for (const NDArray& part : op.outputs) {
    gather_slices(rows, 0, order.slice(0, start, start + part.shape(0)), part);
    start += part.shape(0);
  }
}

void partition_gradient(const OpContext& op) {
  const Shapes parts = partition_shapes(op, std::ssize(op.inputs) - 2);
  SmallVector<NDArray, 4> gradients;
  for (size_t i = 0; i < parts.size(); ++i) {
    const bool is_empty = element_count(parts[i].dims) == 0;
    gradients.push_back(is_empty ? empty(parts[i].dims) : incoming_gradient(op.input(2 + i), parts[i].dims));
  }
  const NDArray order = partition_order(op);
  int64_t start = 0;
  for (const NDArray& part : gradients) {
    scatter_rows(Combine::Assign, op.output(0), order.slice(0, start, start + part.shape(0)), part, op.input(1).rank());
    start += part.shape(0);
  }
  op.output(1).assign(op.input(1));
}

Shapes stitched_shape(const OpContext& op) {
  require(op.inputs.size() % 2 == 0, "needs indices and then as many arrays, but got {} inputs", op.inputs.size());
  const size_t count = op.inputs.size() / 2;
  require_one_dtype(op.inputs.last(count));
  std::optional<Dims> slice;
  int64_t rows = 0;
  for (size_t i = 0; i < count; ++i) {
    const NDArray& indices = op.input(i);
    require(indices.dtype() != DType::Utf8, "indices must be numbers, but got {}", indices);
    if (indices.size() == 0) continue;
    const Dims own = slice_shape(op.input(count + i), indices);
    require(own == slice.value_or(own), "the slices need one shape, but got {} and {}", slice.value_or(own), own);
    slice = own;
    rows = std::max(rows, std::min(indices.max().item<int64_t>(), kMaxElements) + 1);
  }
  return {{with_rows(rows, slice ? *slice : slice_shape(op.input(count), op.input(0))), op.input(count).dtype()}};
}

void stitch(const OpContext& op) {
  const NDArray& z = op.output(0);
  const size_t count = op.inputs.size() / 2;
  SmallVector<NDArray, 4> targets;
  for (const NDArray& indices : op.inputs.first(count)) targets.push_back(checked_positions(indices, z.shape(0)));
  z.assign(0);
  for (size_t i = 0; i < count; ++i) scatter_rows(Combine::Assign, z, targets[i], op.input(count + i));
}

}  // namespace

void add_partitions(OpList& ops) {
  ops.push_back(with_strings({.name = "dynamic_partition",
                              .summary = "The slices of x, each dealt in order to the output that `partitions` names",
                              .arguments = "ints: the count of outputs",
                              .inputs = {{"x", kAnyType}, shaping("partitions")},
                              .outputs = {{"z", kAnyType, Presence::Repeated}},
                              .listing = {2, 1, false, 0, 1},
                              .shape = [](const OpContext& op) { return partition_shapes(op, op.int_arg(0, "count")); },
                              .run = partition}));
  ops.push_back({.name = "dynamic_partition_bp",
                 .summary = "Gradient of `dynamic_partition`, and a copy of `partitions`",
                 .inputs = {{"x"}, {"partitions"}, {"dOut", kNumbers, Presence::Repeated}},
                 .outputs = {{"dX"}, {"partitions"}},
                 .listing = {3, 2, false, 0, 1},
                 .shape = [](const OpContext& op) -> Shapes {
                   slice_shape(op.input(0), op.input(1));
                   return {shape_like(op.input(0)), shape_like(op.input(1))};
                 },
                 .run = partition_gradient});
  ops.push_back(with_strings(
      {.name = "dynamic_stitch",
       .summary = "From n arrays of indices and then n of slices, z[index] = slice, in order; other rows are zero",
       .inputs = {{"x", kAnyType, Presence::Repeated, true}},
       .outputs = {{"z", kAnyType}},
       .listing = {2, 1},
       .shape = stitched_shape,
       .run = stitch}));
}

}  // namespace nd4j::ops
