// Ops that write slices by index. Where an index repeats, its updates apply in order.

#include "array/indexing.h"
#include "core/overlap.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "ops/arrays/moving.h"

namespace nd4j::ops {
namespace {

Dims without_ones(const Dims& shape) {
  Dims extents;
  std::ranges::copy_if(shape, std::back_inserter(extents), [](int64_t extent) { return extent != 1; });
  return extents;
}

// ND4J passes [1, n] for [n], and an empty array of any shape for no updates.
bool fits(const NDArray& updates, const Dims& shape) {
  return updates.shape() == shape || updates.rank() == 0 || without_ones(updates.shape()) == without_ones(shape) ||
         (updates.size() == 0 && element_count(shape) == 0);
}

void require_updates(const NDArray& updates, const Dims& shape, DType dtype) {
  require(fits(updates, shape), "the updates must have shape {} or be a scalar, but are {}", shape, updates);
  require((updates.dtype() == DType::Utf8) == (dtype == DType::Utf8), "updates {} do not convert to {}", updates,
          dtype);
}

// Whether the indices of a scatter by rows are coordinates instead: the importer sends TensorScatterAdd and its kin to
// these ops.
bool has_coordinates(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray& indices = op.input(1);
  require(x.rank() > 0, "x must have an axis, but is {}", x);
  return indices.rank() > 1 && indices.shape(-1) <= x.rank() &&
         !fits(op.input(2), gathered_shape(x.shape(), 0, indices.shape())) &&
         fits(op.input(2), addressed_shape(x.shape(), indices));
}

Shapes scattered_shape(const OpContext& op, bool by_coordinates) {
  const NDArray& x = op.input(0);
  const NDArray& indices = op.input(1);
  require_updates(op.input(2),
                  by_coordinates || has_coordinates(op) ? addressed_shape(x.shape(), indices)
                                                        : gathered_shape(x.shape(), 0, indices.shape()),
                  x.dtype());
  return {shape_like(x)};
}

// z starts as `start`. The first `axes` axes of z are addressed.
void scatter_onto(const Operand& start, const NDArray& z, Combine combine, const NDArray& positions,
                  const NDArray& updates, int axes) {
  const auto apart = [&](const NDArray& input) { return may_overlap(input, z) ? input.copy() : input; };
  const NDArray kept_positions = apart(positions);
  const NDArray kept_updates = apart(updates);
  z.assign(start);
  scatter_rows(combine, z, kept_positions, kept_updates, axes);
}

void scatter_at(const Operand& start, const NDArray& z, Combine combine, const NDArray& coordinates,
                const NDArray& updates) {
  const int depth = static_cast<int>(coordinates.shape(-1));
  scatter_onto(start, z, combine, coordinate_positions(coordinates, std::span(z.shape()).first(depth)), updates, depth);
}

void scatter(const OpContext& op, Combine combine, bool by_coordinates) {
  const NDArray& x = op.input(0);
  if (by_coordinates || has_coordinates(op)) return scatter_at(x, op.output(0), combine, op.input(1), op.input(2));
  scatter_onto(x, op.output(0), combine, checked_positions(op.input(1), x.shape(0)), op.input(2), 1);
}

OpDef scatter_op(std::string name, std::vector<std::string> synonyms, const std::string& effect, Combine combine) {
  const bool by_coordinates = name.starts_with("scatter_nd");
  const DTypeSet elements = combine == Combine::Assign ? kAnyType : kNumbers;
  return with_strings({.name = std::move(name),
                       .synonyms = std::move(synonyms),
                       .summary = "x, with each update in turn " + effect +
                                  (by_coordinates ? " the slice at the coordinates along the last axis of `indices`"
                                                  : " the row at its index"),
                       .inputs = {{"x", elements}, {"indices"}, {"updates", elements}},
                       .outputs = {{"z", elements}},
                       .listing = {3, 1, true},
                       .shape = [by_coordinates](const OpContext& op) { return scattered_shape(op, by_coordinates); },
                       .run = [=](const OpContext& op) { scatter(op, combine, by_coordinates); },
                       .handles_overlap = true});
}

// The form of scatter_update with two inputs.
struct TadUpdate {
  Combine combine;
  Dims order;  // The axes of x, with those that a TAD spans last.
  int outer_axes;
  std::span<const int64_t> indices;
};

// The axes outside the set, and then those in it.
Dims tad_order(AxisSet axes, int rank) {
  Dims order;
  for (const bool is_inside : {false, true}) {
    for (int axis = 0; axis < rank; ++axis) {
      if (contains(axes, axis) == is_inside) order.push_back(axis);
    }
  }
  return order;
}

TadUpdate tad_update_of(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray& updates = op.input(1);
  const int64_t operation = op.int_arg(0, "operation");
  require(operation >= 0 && operation <= static_cast<int64_t>(Combine::Assign), "operation {} is not from 0 to 6",
          operation);
  require(x.dtype() != DType::Utf8, "with two inputs, x must hold numbers");
  std::span<const int64_t> rest = op.ints.subspan(1);
  const auto counted_list = [&](const char* name) {
    require(!rest.empty() && rest[0] >= 0 && rest[0] < std::ssize(rest), "needs a count of {}, and then that many",
            name);
    const std::span<const int64_t> list = rest.subspan(1, rest[0]);
    rest = rest.subspan(1 + list.size());
    return list;
  };
  const AxisSet axes = resolve_axes(counted_list("axes"), x.rank());
  const std::span<const int64_t> indices = counted_list("indices");
  const Dims tad = reduced_shape(x.shape(), ~axes, false);
  require(updates.rank() == x.rank() && reduced_shape(updates.shape(), ~axes, false) == tad &&
              updates.tad_count(axes) == std::ssize(indices),
          "needs {} updates of shape {} along the same axes as in x, but got {}", indices.size(), tad, updates);
  return {static_cast<Combine>(operation), tad_order(axes, x.rank()), x.rank() - std::popcount(axes), indices};
}

void update_tads(const OpContext& op) {
  const auto [combine, order, outer_axes, indices] = tad_update_of(op);
  const NDArray z = op.output(0).permute(order);
  const NDArray positions = checked_positions(from_host(indices.data(), indices.size(), DType::Int64, {-1}),
                                              element_count(std::span(z.shape()).first(outer_axes)));
  scatter_onto(op.input(0).permute(order), z, combine, positions, op.input(1).permute(order), outer_axes);
}

void add_updates(OpList& ops) {
  ops.push_back(scatter_op("scatter_add", {"ScatterAdd"}, "added to", Combine::Add));
  ops.push_back(scatter_op("scatter_sub", {"ScatterSub"}, "subtracted from", Combine::Subtract));
  ops.push_back(scatter_op("scatter_mul", {"ScatterMul"}, "multiplying", Combine::Multiply));
  ops.push_back(scatter_op("scatter_div", {"ScatterDiv"}, "dividing", Combine::Divide));
  ops.push_back(scatter_op("scatter_max", {"ScatterMax"}, "as a lower bound on", Combine::Max));
  ops.push_back(scatter_op("scatter_min", {"ScatterMin"}, "as an upper bound on", Combine::Min));
  ops.push_back(scatter_op("scatter_upd", {"ScatterUpdate"}, "replacing", Combine::Assign));
  ops.push_back(scatter_op("scatter_nd_add", {}, "added to", Combine::Add));
  ops.push_back(scatter_op("scatter_nd_sub", {}, "subtracted from", Combine::Subtract));
  ops.push_back(scatter_op("scatter_nd_update", {}, "replacing", Combine::Assign));
  ops.push_back(with_strings(
      {.name = "scatter_update",
       .synonyms = {"scatterupdate"},
       .summary =
           "With three inputs, `scatter_upd`. With x and updates alone, x with each update in turn combined into "
           "the sub-array at its index",
       .arguments =
           "with two inputs, ints: 0 add, 1 subtract, 2 multiply, 3 divide, 4 subtract from, 5 divide into or 6 "
           "assign; the count of the axes that a sub-array spans, and those; the count of indices, and those",
       .inputs = {{"x", kAnyType}, {"indices"}, {"updates", kAnyType, Presence::Optional}},
       .outputs = {{"z", kAnyType}},
       .listing = {2, 1, true, 0, -1},
       .shape = [](const OpContext& op) -> Shapes {
         if (op.has_input(2)) return scattered_shape(op, false);
         tad_update_of(op);
         return {shape_like(op.input(0))};
       },
       .run = [](const OpContext& op) { op.has_input(2) ? scatter(op, Combine::Assign, false) : update_tads(op); },
       .handles_overlap = true}));
}

// The coordinates of a sparse array's values may come in any shape.
Dims sparse_shape(const OpContext& op) {
  const Dims shape = integers_of(op, 1);
  const NDArray& values = op.input(2);
  require(!shape.empty() && op.input(0).size() % std::ssize(shape) == 0 &&
              (values.rank() == 0 || op.input(0).size() / std::ssize(shape) == values.size()),
          "needs coordinates in shape {} for each of the values {}, but got {}", shape, values, op.input(0));
  if (op.has_input(3)) {
    require(op.input(3).size() == 1 && (op.input(3).dtype() == DType::Utf8) == (values.dtype() == DType::Utf8),
            "the default must be one element like the values {}, but is {}", values, op.input(3));
  }
  return shape;
}

void densify(const OpContext& op) {
  const NDArray& z = op.output(0);
  const NDArray background = op.has_input(3) ? op.input(3).reshape({}) : zeros({}, z.dtype());
  scatter_at(background, z, Combine::Assign, op.input(0).reshape({op.input(0).size() / z.rank(), z.rank()}),
             op.input(2));
}

void invert_permutation(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray targets = checked_positions(x, x.size());
  const DType dtype = x.size() <= INT32_MAX ? DType::Int32 : DType::Int64;
  const NDArray inverse = full({x.size()}, -1, dtype);
  scatter_rows(Combine::Assign, inverse, targets, positions({x.size()}, dtype));
  require(x.size() == 0 || inverse.min().item<int64_t>() >= 0,
          "x is not a permutation: it lacks a value and repeats one");
  assign_reshaped(op.output(0), inverse);
}

}  // namespace

void add_scatters(OpList& ops) {
  add_updates(ops);
  ops.push_back(
      {.name = "scatter_nd",
       .summary = "`scatter_nd_add` onto zeros of this shape",
       .inputs = {{"indices"}, {"updates"}, shaping("shape")},
       .outputs = {{"z"}},
       .listing = {3, 1},
       .shape = [](const OpContext& op) -> Shapes {
         const Shape shape{integers_of(op, 2), op.input(1).dtype()};
         require_updates(op.input(1), addressed_shape(shape.dims, op.input(0)), shape.dtype);
         return {shape};
       },
       .run = [](const OpContext& op) { scatter_at(0, op.output(0), Combine::Add, op.input(0), op.input(1)); }});
  ops.push_back(with_strings(
      {.name = "compat_sparse_to_dense",
       .summary = "An array of this shape with each value at its coordinates, and the default or zero elsewhere",
       .inputs = {{"indices"}, shaping("shape"), {"values", kAnyType}, {"default", kAnyType, Presence::Optional}},
       .outputs = {{"z", kAnyType}},
       .listing = {4, 1},
       .shape = [](const OpContext& op) -> Shapes { return {{sparse_shape(op), op.input(2).dtype()}}; },
       .run = densify}));
  ops.push_back({.name = "invert_permutation",
                 .synonyms = {"InvertPermutation"},
                 .summary = "The z for which z[x[i]] = i",
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1},
                 .shape = shapes_like_inputs,
                 .run = invert_permutation});
}

}  // namespace nd4j::ops
