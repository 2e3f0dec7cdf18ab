// Ops that repeat, reverse, roll and stack their input's elements.

#include "nd4j/elementwise.h"
#include "ops/arrays/moving.h"
#include "ops/gradients.h"

namespace nd4j::ops {
namespace {

int64_t times(int64_t extent, int64_t count) {
  require(count >= 0, "cannot repeat {} times", count);
  return element_count({extent, count});
}

// Two shapes that broadcast: each axis of `whole` becomes its copies and the extent in `part`.
struct Copies {
  Dims part;
  Dims whole;
};

// `whole` is not empty, and may have more axes.
Copies copies_in(const Dims& part, const Dims& whole, bool copies_are_adjacent) {
  Copies shapes;
  const size_t added = whole.size() - part.size();
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    const int64_t extent = axis < added ? 1 : part[axis - added];
    const int64_t copies = whole[axis] / extent;
    for (const bool is_copy_axis : {!copies_are_adjacent, copies_are_adjacent}) {
      if ((is_copy_axis ? copies : extent) == 1) continue;
      shapes.part.push_back(is_copy_axis ? 1 : extent);
      shapes.whole.push_back(is_copy_axis ? copies : extent);
    }
  }
  return shapes;
}

// Splitting axes never copies, so the reshaped arrays are views.
void write_copies(const NDArray& x, const NDArray& z, bool copies_are_adjacent) {
  if (z.size() == 0) return;
  const auto [part, whole] = copies_in(x.shape(), z.shape(), copies_are_adjacent);
  const NDArray source = x.reshape(part);
  const NDArray target = z.reshape(whole);
  // In one pass, threads would each take one copy of a short row, and so write neighbouring cache lines.
  const bool goes_by_copy =
      z.size() > 65536 && part.size() > 2 && source.shape(-2) == 1 && target.shape(-2) * target.shape(-1) < 64;
  if (!goes_by_copy) return target.assign(source);
  for (int64_t copy = 0; copy < target.shape(-2); ++copy) target.slice(-2, copy, copy + 1).assign(source);
}

void tile(const OpContext& op) { write_copies(op.input(0), op.output(0), false); }

void sum_tiles(const NDArray& gradient, const NDArray& target) {
  if (gradient.size() == 0) return target.assign(0);
  if (gradient.lowest_offset() == gradient.highest_offset())
    return target.assign(gradient.restrided({}, {}) * (gradient.size() / target.size()));
  const auto [part, whole] = copies_in(target.shape(), gradient.shape(), false);
  assign_unbroadcast(target.reshape(part), gradient.reshape(whole));
}

Dims tiled_shape(const NDArray& x, const Dims& counts) {
  Dims shape = x.shape();
  require(counts.size() == shape.size(), "x {} needs a count for each axis, but got {}", x, counts);
  for (size_t axis = 0; axis < counts.size(); ++axis) shape[axis] = times(shape[axis], counts[axis]);
  return shape;
}

// The `_bp` ops of tile and reverse have their list between x and dOut, if it is an input.
Dims list_before_gradient(const OpContext& op) { return op.has_input(2) ? integers_of(op, 1) : Dims(op.ints); }

NDArray tiled_gradient(const OpContext& op) {
  const NDArray& given = op.inputs.back();
  NDArray gradient = incoming_gradient(given, tiled_shape(op.input(0), list_before_gradient(op)));
  require(given.size() == 1 || given.size() == gradient.size(), "dOut {} must be a scalar, or have shape {}", given,
          gradient.shape());
  return gradient;
}

void require_tiles(const NDArray& x, const Dims& whole) {
  const auto divides = [](int64_t part, int64_t extent) { return part == 0 ? extent == 0 : extent % part == 0; };
  require(x.shape().size() <= whole.size() &&
              std::equal(x.shape().begin(), x.shape().end(), whole.end() - x.rank(), divides),
          "shape {} is not made of copies of x {}", whole, x);
}

void add_tiles(OpList& ops) {
  ops.push_back(with_strings({.name = "tile",
                              .summary = "Whole copies of x, side by side along each axis",
                              .arguments = "ints: the copies along each axis, unless `repeats` is given",
                              .inputs = {{"x", kAnyType}, shaping("repeats", Presence::Optional)},
                              .outputs = {{"z", kAnyType}},
                              .listing = {1, 1, false, 0, -2},
                              .shape = [](const OpContext& op) -> Shapes {
                                const NDArray& x = op.input(0);
                                return {{tiled_shape(x, integers_or_arguments(op, 1)), x.dtype(), x.order()}};
                              },
                              .run = tile}));
  ops.push_back({.name = "tile_bp",
                 .summary = "Gradient of `tile`; with two inputs, the second is dOut",
                 .arguments = "ints: the copies along each axis, unless `repeats` is given",
                 .inputs = {{"x"}, shaping("repeats"), {"dOut", kNumbers, Presence::Optional}},
                 .outputs = {{"dX"}},
                 .listing = {2, 1, false, 0, -2},
                 .shape = [](const OpContext& op) -> Shapes {
                   tiled_gradient(op);
                   return {shape_like(op.input(0))};
                 },
                 .run = [](const OpContext& op) { sum_tiles(tiled_gradient(op), op.output(0)); }});
  ops.push_back(with_strings({.name = "tile_to_shape",
                              .summary = "Whole copies of x that fill a shape, which may have more axes",
                              .arguments = "ints: the shape",
                              .inputs = {{"x", kAnyType}},
                              .outputs = {{"z", kAnyType}},
                              .listing = {1, 1, false, 0, -1},
                              .shape = [](const OpContext& op) -> Shapes {
                                element_count(op.ints);
                                require_tiles(op.input(0), op.ints);
                                return {{op.ints, op.input(0).dtype(), op.input(0).order()}};
                              },
                              .run = tile}));
  ops.push_back({.name = "tile_to_shape_bp",
                 .summary = "Gradient of `tile_to_shape`",
                 .inputs = {{"x"}, {"dOut"}},
                 .outputs = {{"dX"}},
                 .listing = {2, 1, true, 0, -1},
                 .shape = [](const OpContext& op) -> Shapes {
                   require_tiles(op.input(0), op.input(1).shape());
                   return {shape_like(op.input(0))};
                 },
                 .run = [](const OpContext& op) { sum_tiles(op.input(1), op.output(0)); }});
}

struct Repetition {
  std::span<const int64_t> counts;
  int axis;
};

Repetition repetition_of(const OpContext& op) {
  require(op.ints.size() >= 2, "needs the counts and then the axis, but got {} integers", op.ints.size());
  return {op.ints.first(op.ints.size() - 1), resolve_axis(op.ints.back(), op.input(0).rank())};
}

Shapes repeated_shape(const OpContext& op) {
  const auto [counts, axis] = repetition_of(op);
  Shape shape = shape_like(op.input(0));
  int64_t& extent = shape.dims[axis];
  require(counts.size() == 1 || std::ssize(counts) == extent, "axis {} of x {} needs 1 or {} counts, but got {}", axis,
          op.input(0), extent, counts.size());
  const int64_t each = counts.size() == 1 ? extent : 1;
  extent = 0;
  for (const int64_t count : counts) extent = element_count({extent + times(each, count)});
  return {shape};
}

void repeat(const OpContext& op) {
  const auto [counts, axis] = repetition_of(op);
  if (counts.size() == 1) return write_copies(op.input(0), op.output(0), true);
  int64_t start = 0;
  for (int64_t i = 0; i < std::ssize(counts); start += counts[i++])
    op.output(0).slice(axis, start, start + counts[i]).assign(op.input(0).slice(axis, i, i + 1));
}

View reversed(View x, const Dims& axes) {
  const AxisSet chosen = axes.empty() ? 0 : resolve_axes(axes, x.rank());
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (contains(chosen, axis)) x = x.sliced(axis, {.step = -1});
  }
  return x;
}

View reversed_gradient(const OpContext& op) {
  return reversed(incoming_gradient(op.inputs.back(), op.input(0).shape()), list_before_gradient(op));
}

Shapes stacked_shape(const OpContext& op, int64_t given_axis) {
  const NDArray& first = op.input(0);
  for (const NDArray& x : op.inputs)
    require(x.shape() == first.shape() && x.dtype() == first.dtype(), "the inputs differ: {} and {}", first, x);
  const int axis = resolve_axis(given_axis, first.rank() + 1);
  Shape shape{first.expanded(axis).shape(), first.dtype(), first.order()};
  shape.dims[axis] = std::ssize(op.inputs);
  return {shape};
}

OpDef stacking(OpDef op, bool takes_axis) {
  const auto axis_of = [takes_axis](const OpContext& call) { return takes_axis ? call.int_arg_or(0, 0) : 0; };
  op.inputs = {{"x", kAnyType, Presence::Repeated}};
  op.outputs = {{"z", kAnyType}};
  op.listing = {-1, 1};
  op.shape = [axis_of](const OpContext& call) { return stacked_shape(call, axis_of(call)); };
  op.run = [axis_of](const OpContext& call) {
    for (int64_t i = 0; i < std::ssize(call.inputs); ++i)
      NDArray(call.output(0).selected(axis_of(call), i)).assign(call.inputs[i]);
  };
  return with_strings(std::move(op));
}

// The shift along each axis, from 0 to below its extent.
Dims roll_shifts(const OpContext& op, const Dims& shape) {
  Dims amounts;
  Dims axes;
  if (op.has_input(1)) {
    amounts = integers_of(op, 1);
    if (op.has_input(2)) axes = integers_of(op, 2);
  } else {
    amounts = {op.int_arg(0, "shift")};
    axes = op.ints.subspan(1);
  }
  if (axes.empty()) axes = {0};
  require(amounts.size() == 1 || amounts.size() == axes.size(), "axes {} need one shift, or one each, but got {}", axes,
          amounts);
  Dims shifts(shape.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    const int axis = resolve_axis(axes[i], shape.size());
    const int64_t extent = std::max<int64_t>(shape[axis], 1);
    shifts[axis] = (shifts[axis] + amounts[amounts.size() == 1 ? 0 : i] % extent + extent) % extent;
  }
  return shifts;
}

// With no axes, the elements roll as one row-major vector.
Dims rolled_shape(const OpContext& op) {
  const bool has_axes = op.has_input(1) ? op.has_input(2) && op.input(2).size() > 0 : op.ints.size() > 1;
  return has_axes && op.input(0).rank() > 0 ? op.input(0).shape() : Dims{op.input(0).size()};
}

void roll_from(int axis, const Dims& shifts, const NDArray& x, const NDArray& z) {
  while (axis < x.rank() && shifts[axis] == 0) ++axis;
  if (axis == x.rank()) return z.assign(x);
  const int64_t extent = x.shape(axis);
  const int64_t shift = shifts[axis];
  roll_from(axis + 1, shifts, x.slice(axis, 0, extent - shift), z.slice(axis, shift, extent));
  roll_from(axis + 1, shifts, x.slice(axis, extent - shift, extent), z.slice(axis, 0, shift));
}

void roll(const OpContext& op) {
  const NDArray& z = op.output(0);
  const Dims shape = rolled_shape(op);
  const Dims shifts = roll_shifts(op, shape);
  if (z.size() == 0) return;
  const std::optional<View> direct = z.reshaped(shape);
  const NDArray target = direct ? *direct : View::allocate(shape, z.dtype());
  roll_from(0, shifts, op.input(0).reshape(shape), target);
  if (!direct) assign_reshaped(z, target);
}

// For a shape that is some shape twice over, the elements whose two halves of the index are equal.
NDArray diagonal_of(const NDArray& square) {
  const size_t half = square.rank() / 2;
  const Dims shape(square.shape().begin(), square.shape().begin() + half);
  require(square.rank() % 2 == 0 && std::ranges::equal(shape, std::span(square.shape()).subspan(half)),
          "the two halves of the shape of {} differ", square);
  Dims strides;
  for (size_t axis = 0; axis < half; ++axis) strides.push_back(square.strides()[axis] + square.strides()[half + axis]);
  return square.restrided(shape, strides);
}

void add_diagonals(OpList& ops) {
  ops.push_back({.name = "diag",
                 .synonyms = {"MatrixDiag"},
                 .summary = "Zeros with x on the diagonal: z[i..., i...] = x[i...]. A row or column gives a matrix",
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1},
                 .shape = [](const OpContext& op) -> Shapes {
                   const NDArray& x = op.input(0);
                   const bool is_vector = x.rank() < 2 || (x.rank() == 2 && std::ranges::count(x.shape(), 1) > 0);
                   const Dims half = is_vector ? Dims{x.size()} : x.shape();
                   Dims shape = half;
                   shape.append(half.begin(), half.end());
                   return {{shape, x.dtype()}};
                 },
                 .run =
                     [](const OpContext& op) {
                       op.output(0).assign(0);
                       const NDArray diagonal = diagonal_of(op.output(0));
                       diagonal.assign(op.input(0).reshape(diagonal.shape()));
                     }});
  ops.push_back({.name = "diag_part",
                 .synonyms = {"DiagPart"},
                 .summary = "The diagonal: z[i...] = x[i..., i...]",
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1},
                 .shape = [](const OpContext& op) -> Shapes { return {shape_like(diagonal_of(op.input(0)))}; },
                 .run = [](const OpContext& op) { op.output(0).assign(diagonal_of(op.input(0))); }});
}

}  // namespace

void add_rearrangements(OpList& ops) {
  add_diagonals(ops);
  add_tiles(ops);
  ops.push_back({.name = "repeat",
                 .summary = "Each slice of x along an axis, several times in a row",
                 .arguments = "ints: one count or one for each slice, then the axis",
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1, true, 0, -1},
                 .shape = repeated_shape,
                 .run = repeat});
  ops.push_back(view_op({.name = "reverse",
                         .synonyms = {"reverse_v2"},
                         .summary = "x backwards along some axes; with none, x as it is",
                         .arguments = "ints: the axes, unless `axes` is given",
                         .inputs = {{"x", kAnyType}, shaping("axes", Presence::Optional)},
                         .listing = {1, 1, true, 0, -2}},
                        [](const OpContext& op) { return reversed(op.input(0), integers_or_arguments(op, 1)); }));
  ops.push_back({.name = "reverse_bp",
                 .summary = "Gradient of `reverse`; with two inputs, the second is dOut",
                 .arguments = "ints: the axes, unless `axes` is given",
                 .inputs = {{"x"}, shaping("axes"), {"dOut", kNumbers, Presence::Optional}},
                 .outputs = {{"dX"}},
                 .listing = {2, 1, false, 0, -2},
                 .shape = [](const OpContext& op) -> Shapes {
                   reversed_gradient(op);
                   return {shape_like(op.input(0))};
                 },
                 .run = [](const OpContext& op) { op.output(0).assign(reversed_gradient(op)); }});
  ops.push_back(with_strings(
      {.name = "roll",
       .summary = "x shifted along some axes, with what leaves one end entering the other; with no axes, x "
                  "shifted as one vector",
       .arguments = "ints: the shift and then the axes, unless they are inputs",
       .inputs = {{"x", kAnyType}, shaping("shifts", Presence::Optional), shaping("axes", Presence::Optional)},
       .outputs = {{"z", kAnyType}},
       .listing = {1, 1, true},
       .shape = [](const OpContext& op) -> Shapes {
         roll_shifts(op, rolled_shape(op));
         return {shape_like(op.input(0))};
       },
       .run = roll}));
  ops.push_back(stacking({.name = "stack",
                          .synonyms = {"pack", "Pack"},
                          .summary = "Inputs of one shape, along a new axis",
                          .arguments = "ints: axis = 0"},
                         true));
  ops.push_back(stacking({.name = "parallel_stack", .summary = "Inputs of one shape, along a new first axis"}, false));
}

}  // namespace nd4j::ops
