// Ops that pick slices by index.

#include "array/indexing.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/arrays/moving.h"

namespace nd4j::ops {
namespace {

int gather_axis(const OpContext& op) {
  return resolve_axis(op.has_input(2) ? integer_of(op, 2) : op.int_arg_or(0, 0), op.input(0).rank());
}

Shapes gather_shape(const OpContext& op) {
  require(op.has_input(1) || op.ints.size() > 1, "needs indices, as an input or after the axis");
  const int64_t count = std::ssize(op.ints) - 1;
  const Dims indices = op.has_input(1) ? op.input(1).shape() : count == 1 ? Dims{} : Dims{count};
  const NDArray& x = op.input(0);
  return {{gathered_shape(x.shape(), gather_axis(op), indices), x.dtype(), x.order()}};
}

void gather_from(const NDArray& x, int axis, const NDArray& indices, const NDArray& z) {
  gather_slices(x, axis, checked_positions(indices, x.shape(axis), Negatives::Wrap), z);
}

void gather(const OpContext& op) {
  const NDArray indices =
      op.has_input(1) ? op.input(1) : from_host(&op.ints[1], op.ints.size() - 1, DType::Int64, {-1});
  gather_from(op.input(0), gather_axis(op), indices, op.output(0));
}

Shapes lookup_shape(const OpContext& op) {
  require(op.inputs.size() >= 2, "needs a table and indices, but got {} inputs", op.inputs.size());
  const std::span<const NDArray> tables = op.inputs.first(op.inputs.size() - 1);
  for (const NDArray& table : tables) {
    require(table.rank() > 0 && table.shape() == tables[0].shape() && table.dtype() == tables[0].dtype(),
            "the tables need one dtype and one shape, of rank 1 or more, but got {} and {}", tables[0], table);
  }
  const Dims whole = tables.size() == 1 ? tables[0].shape() : tables[0].expanded(0).shape();
  return {{gathered_shape(whole, 0, op.inputs.back().shape()), tables[0].dtype()}};
}

void look_up(const OpContext& op) {
  const NDArray table = op.inputs.size() == 2 ? op.input(0) : stack({op.inputs.begin(), op.inputs.end() - 1});
  gather_from(table, 0, op.inputs.back(), op.output(0));
}

Shapes gather_nd_shape(const OpContext& op) {
  return {{addressed_shape(op.input(0).shape(), op.input(1)), op.input(0).dtype()}};
}

void gather_nd(const OpContext& op) {
  const std::span<const int64_t> shape = op.input(0).shape();
  const size_t depth = op.input(1).shape(-1);
  const NDArray positions = coordinate_positions(op.input(1), shape.first(depth));
  Dims merged = shape.subspan(depth);
  merged.insert(merged.begin(), element_count(shape.first(depth)));
  gather_slices(op.input(0).reshape(merged), 0, positions, op.output(0));
}

struct SequenceAxes {
  int sequence;
  int batch;
};

SequenceAxes sequence_axes(const OpContext& op) {
  const NDArray& x = op.input(0);
  const SequenceAxes axes{resolve_axis(op.int_arg(0, "sequence axis"), x.rank()),
                          resolve_axis(op.int_arg_or(1, 0), x.rank())};
  require(axes.sequence != axes.batch, "the sequence and the batch are both axis {}", axes.batch);
  require(op.input(1).size() == x.shape(axes.batch), "axis {} of x {} needs {} lengths, but got {}", axes.batch, x,
          x.shape(axes.batch), op.input(1));
  return axes;
}

// With the two axes side by side and counted as one, this is a gather.
void reverse_sequences(const OpContext& op) {
  const auto [sequence, batch] = sequence_axes(op);
  const int64_t steps = op.input(0).shape(sequence);
  const NDArray given = checked_positions(op.input(1), steps + 1);
  if (op.output(0).size() == 0) return;

  const auto [outer, inner] = std::minmax(sequence, batch);
  Dims order;
  for (int axis = 0; axis < op.input(0).rank(); ++axis) {
    if (axis != inner) order.push_back(axis);
    if (axis == outer) order.push_back(inner);
  }
  const NDArray x = op.input(0).permute(order);
  Dims merged = x.shape();
  merged[outer] *= merged[outer + 1];
  merged.erase(merged.begin() + outer + 1);

  const bool batch_is_outer = batch == outer;
  const NDArray lengths = batch_is_outer ? given.expand_dims(1) : given;
  const NDArray step = positions(batch_is_outer ? Dims{steps} : Dims{steps, 1});
  const NDArray sources = empty({x.shape(outer), x.shape(outer + 1)}, DType::Int64);
  const Expr distance = where(step < lengths, lengths - 1 - step * 2, 0);
  sources.assign(positions(sources.shape()) + distance * (batch_is_outer ? 1 : given.size()));
  gather_slices(x.reshape(merged), outer, sources.flatten(), op.output(0).permute(order));
}

}  // namespace

void add_gathers(OpList& ops) {
  ops.push_back(with_strings(
      {.name = "gather",
       .summary =
           "The slices of x along an axis at these indices, whose shape replaces the axis; negative indices count "
           "from the end",
       .arguments = "ints: the axis, unless `axis` is given = 0; then the indices, unless `indices` is given",
       .inputs = {{"x", kAnyType}, {"indices", kNumbers, Presence::Optional}, shaping("axis", Presence::Optional)},
       .outputs = {{"z", kAnyType}},
       .listing = {1, 1, false, 0, -2},
       .shape = gather_shape,
       .run = gather}));
  ops.push_back(with_strings({.name = "gather_nd",
                              .summary = "The slices of x at the coordinates that lie along the last axis of `indices`",
                              .inputs = {{"x", kAnyType}, {"indices"}},
                              .outputs = {{"z", kAnyType}},
                              .listing = {2, 1},
                              .shape = gather_nd_shape,
                              .run = gather_nd}));
  ops.push_back({.name = "embedding_lookup",
                 .summary =
                     "The rows of a table at the indices, which are the last input; of several tables, each index "
                     "picks a whole one",
                 .inputs = {{"x", kNumbers, Presence::Repeated}},
                 .outputs = {{"z"}},
                 .listing = {2, 1, false, 0, 1},
                 .shape = lookup_shape,
                 .run = look_up});
  ops.push_back(with_strings({.name = "reverse_sequence",
                              .summary = "x with the first lengths[i] steps of each sequence i backwards",
                              .arguments = "ints: the sequence axis, the batch axis = 0",
                              .inputs = {{"x", kAnyType}, {"lengths"}},
                              .outputs = {{"z", kAnyType}},
                              .listing = {2, 1, false, 0, 2},
                              .shape = [](const OpContext& op) -> Shapes {
                                sequence_axes(op);
                                return {shape_like(op.input(0))};
                              },
                              .run = reverse_sequences}));
}

}  // namespace nd4j::ops
