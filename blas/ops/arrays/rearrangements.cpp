// Ops that repeat, reverse, pad and stack their input's elements.

#include "core/require.h"
#include "ops/arrays/topic.h"

namespace nd4j::ops {
namespace {

int64_t times(int64_t extent, int64_t count) {
  require(count >= 0, "cannot repeat {} times", count);
  return element_count({extent, count});
}

// Splitting axes never copies, so this is a view of z: each axis becomes its copies and the input's extent.
void write_copies(const NDArray& x, const NDArray& z, bool copies_are_adjacent) {
  if (z.size() == 0) return;
  Dims source;
  Dims target;
  for (int axis = 0; axis < z.rank(); ++axis) {
    const int64_t copies = z.shape(axis) / x.shape(axis);
    for (const bool is_copy_axis : {!copies_are_adjacent, copies_are_adjacent}) {
      if ((is_copy_axis ? copies : x.shape(axis)) == 1) continue;
      source.push_back(is_copy_axis ? 1 : x.shape(axis));
      target.push_back(is_copy_axis ? copies : x.shape(axis));
    }
  }
  z.reshape(target).assign(x.reshape(source));
}

Shapes tiled_shape(const OpContext& op) {
  const Dims counts = list_argument(op, 1);
  Shape shape = shape_like(op.input(0));
  require(counts.size() == shape.dims.size(), "x {} needs a count for each axis, but got {}", op.input(0), counts);
  for (size_t axis = 0; axis < counts.size(); ++axis) shape.dims[axis] = times(shape.dims[axis], counts[axis]);
  return {shape};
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

NDArray reversed(const OpContext& op) {
  NDArray x = op.input(0);
  const Dims axes = list_argument(op, 1);
  const AxisSet chosen = axes.empty() ? 0 : resolve_axes(axes, x.rank());
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (contains(chosen, axis)) x = x.sliced(axis, {.step = -1});
  }
  return x;
}

Shapes stacked_shape(const OpContext& op) {
  const NDArray& first = op.input(0);
  for (const NDArray& x : op.inputs)
    require(x.shape() == first.shape() && x.dtype() == first.dtype(), "the inputs differ: {} and {}", first, x);
  const int axis = resolve_axis(op.int_arg_or(0, 0), first.rank() + 1);
  Shape shape{first.expanded(axis).shape(), first.dtype(), first.order()};
  shape.dims[axis] = std::ssize(op.inputs);
  return {shape};
}

enum PadMode : uint8_t { kConstant, kReflect, kSymmetric };

// The widths before and after each axis. Mirroring leaves out the edge itself when it reflects.
Dims pad_widths(const OpContext& op) {
  const NDArray& x = op.input(0);
  const int64_t mode = op.int_arg(0, "mode");
  require(mode >= kConstant && mode <= kSymmetric, "mode {} is not 0, 1 or 2", mode);
  require(op.input(1).size() == int64_t{2} * x.rank(), "x {} needs two paddings for each axis, but got {}", x,
          op.input(1));
  require(!op.has_input(2) || op.input(2).size() == 1, "the value must be one number");
  const Dims widths = op.input(1).to_vector<int64_t>();
  for (size_t i = 0; i < widths.size(); ++i) {
    const int64_t most =
        mode == kConstant ? INT32_MAX : std::max<int64_t>(x.shape()[i / 2] - (mode == kReflect ? 1 : 0), 0);
    require(widths[i] >= 0 && widths[i] <= most, "padding {} of axis {} is not from 0 to {}", widths[i], i / 2, most);
  }
  return widths;
}

Shapes padded_shape(const OpContext& op) {
  const Dims widths = pad_widths(op);
  Shape shape = shape_like(op.input(0));
  for (size_t i = 0; i < widths.size(); ++i) shape.dims[i / 2] += widths[i];
  return {shape};
}

void pad(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray& z = op.output(0);
  const Dims widths = pad_widths(op);
  if (op.ints[0] == kConstant) z.assign(op.has_input(2) ? Operand(op.input(2).reshape({})) : op.float_arg_or(0, 0));
  NDArray inner = z;
  for (int64_t axis = 0; axis < x.rank(); ++axis)
    inner = inner.slice(axis, widths[2 * axis], widths[2 * axis] + x.shape(axis));
  inner.assign(x);
  if (op.ints[0] == kConstant) return;

  // Later axes mirror the corners that earlier ones have left unwritten.
  const int64_t gap = op.ints[0] == kReflect ? 1 : 0;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const auto mirror = [&](int64_t to, int64_t from, int64_t width) {
      z.slice(axis, to, to + width).assign(NDArray(z.slice(axis, from, from + width).sliced(axis, {.step = -1})));
    };
    const int64_t before = widths[2 * axis];
    const int64_t after = widths[2 * axis + 1];
    const int64_t end = before + x.shape(axis);
    mirror(0, before + gap, before);
    mirror(end, end - gap - after, after);
  }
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
  ops.push_back({.name = "tile",
                 .summary = "Whole copies of x, side by side along each axis",
                 .arguments = "ints: the copies along each axis, unless `repeats` is given",
                 .inputs = {{"x"}, {"repeats", kIntegers, Presence::Optional, true}},
                 .outputs = {{"z"}},
                 .listing = {1, 1, false, 0, -2},
                 .shape = tiled_shape,
                 .run = [](const OpContext& op) { write_copies(op.input(0), op.output(0), false); }});
  ops.push_back({.name = "repeat",
                 .summary = "Each slice of x along an axis, several times in a row",
                 .arguments = "ints: one count or one for each slice, then the axis",
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1, true, 0, -1},
                 .shape = repeated_shape,
                 .run = repeat});
  ops.push_back({.name = "reverse",
                 .synonyms = {"reverse_v2"},
                 .summary = "x backwards along some axes; with none, x as it is",
                 .arguments = "ints: the axes, unless `axes` is given",
                 .inputs = {{"x"}, {"axes", kIntegers, Presence::Optional, true}},
                 .outputs = {{"z"}},
                 .listing = {1, 1, true, 0, -2},
                 .shape = [](const OpContext& op) -> Shapes {
                   const Dims axes = list_argument(op, 1);
                   resolve_axes(axes, op.input(0).rank());
                   return {shape_like(op.input(0))};
                 },
                 .run = [](const OpContext& op) { op.output(0).assign(reversed(op)); }});
  ops.push_back({.name = "stack",
                 .synonyms = {"pack", "Pack"},
                 .summary = "Inputs of one shape, along a new axis",
                 .arguments = "ints: axis = 0",
                 .inputs = {{"x", kNumbers, Presence::Repeated}},
                 .outputs = {{"z"}},
                 .listing = {-1, 1},
                 .shape = stacked_shape,
                 .run = [](const OpContext& op) {
                   for (int64_t i = 0; i < std::ssize(op.inputs); ++i)
                     NDArray(op.output(0).selected(op.int_arg_or(0, 0), i)).assign(op.inputs[i]);
                 }});
  ops.push_back(
      {.name = "pad",
       .summary = "x with a border; `paddings` has the widths before and after each axis",
       .arguments = "ints: mode, 0 constant, 1 reflect or 2 symmetric; floats: the constant = 0",
       .inputs = {{"x"}, {"paddings", kIntegers, Presence::Required, true}, {"value", kNumbers, Presence::Optional}},
       .outputs = {{"z"}},
       .listing = {2, 1, false, 0, 1},
       .shape = padded_shape,
       .run = pad});
}

}  // namespace nd4j::ops
