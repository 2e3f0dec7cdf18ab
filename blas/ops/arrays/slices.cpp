// Ops that cut one or several views out of their input, and their gradients.

#include "ops/arrays/moving.h"
#include "ops/gradients.h"

namespace nd4j::ops {
namespace {

// Describes a view of `whole`, from the arguments and the inputs that start at `first_bound`.
using Window = View (*)(const OpContext& op, const NDArray& whole, size_t first_bound);

View box(const OpContext& op, const NDArray& whole, size_t first_bound) {
  const size_t rank = whole.rank();
  Dims bounds = op.ints;
  if (op.has_input(first_bound + 1)) {
    bounds = integers_of(op, first_bound);
    const Dims sizes = integers_of(op, first_bound + 1);
    require(bounds.size() == rank && sizes.size() == rank,
            "x {} needs a begin and a size for each axis, but got {} and {}", whole, bounds, sizes);
    bounds.append(sizes.begin(), sizes.end());
  }
  require(bounds.size() >= 2 * rank, "x {} needs a begin and a size for each axis, but got {}", whole, bounds);
  Dims shape = whole.shape();
  int64_t offset = 0;
  for (size_t axis = 0; axis < rank; ++axis) {
    const int64_t begin = bounds[axis];
    const int64_t size = bounds[rank + axis];
    require(begin >= 0 && begin <= shape[axis] && size >= -1 && size <= shape[axis] - begin,
            "begin {} and size {} do not fit axis {} of x {}", begin, size, axis, whole);
    shape[axis] = size == -1 ? shape[axis] - begin : size;
    offset += begin * whole.strides()[axis];
  }
  return whole.restrided(shape, whole.strides(), element_count(shape) == 0 ? 0 : offset);
}

enum Mask : uint8_t { kBeginMask, kEllipsisMask, kEndMask, kNewAxisMask, kShrinkMask, kMaskCount };

View strided_window(const OpContext& op, const NDArray& whole, size_t first_bound) {
  require(op.ints.size() >= kMaskCount, "needs 5 masks, but got {} integers", op.ints.size());
  Dims begin;
  Dims end;
  Dims steps;
  if (op.has_input(first_bound)) {
    begin = integers_of(op, first_bound);
    end = integers_of(op, first_bound + 1);
    if (op.has_input(first_bound + 2)) steps = integers_of(op, first_bound + 2);
  } else {
    const std::span<const int64_t> bounds = op.ints.subspan(kMaskCount);
    const size_t count = bounds.size() / 3;
    require(bounds.size() % 3 == 0, "needs as many ends and strides as begins, but got {} integers", bounds.size());
    begin = bounds.first(count);
    end = bounds.subspan(count, count);
    steps = bounds.last(count);
  }
  require(begin.size() == end.size() && begin.size() < 64,
          "needs an end for each of at most 63 begins, but got {} and {}", begin, end);
  // SDVariable.get may send too few strides.
  steps.resize(begin.size(), 1);

  SmallVector<Index, 6> indices;
  for (size_t i = 0; i < begin.size(); ++i) {
    const auto has = [&](Mask mask) { return ((op.ints[mask] >> i) & 1) != 0; };
    const auto bound = [&](Mask open, int64_t given) { return has(open) ? std::nullopt : std::optional(given); };
    if (has(kEllipsisMask)) {
      indices.emplace_back(ellipsis);
    } else if (has(kNewAxisMask)) {
      indices.emplace_back(newaxis);
    } else if (has(kShrinkMask)) {
      indices.emplace_back(begin[i]);
    } else {
      indices.emplace_back(Slice{bound(kBeginMask, begin[i]), bound(kEndMask, end[i]), steps[i]});
    }
  }
  return whole.index(indices);
}

enum IndexKind : uint8_t { kPoint, kInterval, kAll, kNewAxis };

// Each index is a vector: its kind, two numbers that do not matter, and then the kind's own.
Index view_index(const Dims& code) {
  require(!code.empty() && code[0] >= kPoint && code[0] <= kNewAxis, "index {} must start with 0, 1, 2 or 3", code);
  if (code[0] == kAll) return Slice{};
  if (code[0] == kNewAxis) return newaxis;
  require(code.size() >= (code[0] == kPoint ? 4 : 7), "index {} is too short", code);
  if (code[0] == kPoint) return code[3];
  Slice range{code[3], code[4], code[5]};
  if (code[6] > 0) {
    const int64_t past = std::clamp(code[4], -kMaxElements, kMaxElements) + (range.step > 0 ? 1 : -1);
    range.stop = (past < 0) == (code[4] < 0) ? std::optional(past) : std::nullopt;
  }
  return range;
}

View indexed_view(const OpContext& op) {
  SmallVector<Index, 6> indices;
  for (size_t i = 1; i < op.inputs.size(); ++i) indices.push_back(view_index(integers_of(op, i)));
  return op.input(0).index(indices);
}

// Completes the gradient of a window: dOut inside it, and zero outside. `find` gives the place of dOut among the
// inputs, and that of the first bound.
OpDef window_gradient(OpDef op, Window window, std::pair<size_t, size_t> (*find)(const OpContext&)) {
  op.outputs = {{"dX"}};
  op.shape = [=](const OpContext& call) -> Shapes {
    const auto [gradient, first_bound] = find(call);
    incoming_gradient(call.input(gradient), window(call, call.input(0), first_bound).shape());
    return {{call.input(0).shape(), call.input(gradient).dtype(), call.input(0).order()}};
  };
  op.run = [=](const OpContext& call) {
    const auto [gradient, first_bound] = find(call);
    const NDArray inside = window(call, call.output(0), first_bound);
    if (inside.size() < call.output(0).size()) call.output(0).assign(0);
    inside.assign(incoming_gradient(call.input(gradient), inside.shape()));
  };
  return op;
}

void add_windows(OpList& ops) {
  const Port begin = shaping("begin", Presence::Optional);
  const Port end = shaping("end", Presence::Optional);
  const Port strides = shaping("strides", Presence::Optional);
  const std::string box_arguments = "ints: the begins and then the sizes, unless they are inputs";
  const std::string masks =
      "ints: the begin, ellipsis, end, new-axis and shrink masks; then the begins, ends and strides, unless they are "
      "inputs";
  ops.push_back(view_op({.name = "slice",
                         .summary = "A box within x; a size of -1 reaches the end of its axis",
                         .arguments = box_arguments,
                         .inputs = {{"x", kAnyType}, begin, shaping("size", Presence::Optional)},
                         .listing = {1, 1, false, 0, -2}},
                        [](const OpContext& op) { return box(op, op.input(0), 1); }));
  ops.push_back(window_gradient(
      {.name = "slice_bp",
       .summary = "Gradient of `slice`; with two inputs, the second is dOut",
       .arguments = box_arguments,
       .inputs = {{"x"}, shaping("begin"), shaping("size", Presence::Optional), {"dOut", kNumbers, Presence::Optional}},
       .listing = {2, 1, false, 0, -2}},
      box, [](const OpContext& op) { return std::pair<size_t, size_t>(op.has_input(2) ? 3 : 1, 1); }));
  ops.push_back(view_op({.name = "strided_slice",
                         .synonyms = {"stridedslice"},
                         .summary = "x under a NumPy index, which is encoded as in TensorFlow",
                         .arguments = masks,
                         .inputs = {{"x", kAnyType}, begin, end, strides},
                         .listing = {1, 1, false, 0, 5}},
                        [](const OpContext& op) { return strided_window(op, op.input(0), 1); }));
  ops.push_back(window_gradient({.name = "strided_slice_bp",
                                 .summary = "Gradient of `strided_slice`",
                                 .arguments = masks,
                                 .inputs = {{"x"}, {"dOut"}, begin, end, strides},
                                 .listing = {2, 1, false, 0, 5}},
                                strided_window, [](const OpContext&) { return std::pair<size_t, size_t>(1, 2); }));
  ops.push_back(view_op({.name = "create_view",
                         .summary = "A copy of x under indices, each a vector: [0, 1, 1, point, 1], [1, 2, 1, begin, "
                                    "end, step, inclusive], [2] for a whole axis, or [3] for a new one",
                         .inputs = {{"x", kAnyType}, shaping("index", Presence::Repeated)},
                         .listing = {-2, -1, true, 0, -2}},
                        indexed_view));
}

// An array to be cut into consecutive pieces along an axis.
struct Cuts {
  const NDArray* whole;
  int axis;
};

// Each output takes the next piece of its own extent.
void write_pieces(const OpContext& op, Cuts cuts) {
  const auto [whole, axis] = cuts;
  int64_t start = 0;
  for (const NDArray& piece : op.outputs) {
    if (piece.size() == 0) continue;
    piece.assign(whole->restrided(piece.shape(), whole->strides(), start * whole->strides()[axis]));
    start += piece.shape()[axis];
  }
}

// TensorFlow's importer sends the axis first.
Cuts even_cuts(const OpContext& op) {
  const bool axis_is_first = op.has_input(1) && op.input(0).size() == 1 && is_integer(op.input(0).dtype()) &&
                             (op.input(0).rank() == 0 || op.input(1).size() != 1);
  const NDArray& x = op.input(axis_is_first ? 1 : 0);
  const int64_t axis =
      op.ints.size() < 2 && op.has_input(1) ? integer_of(op, axis_is_first ? 0 : 1) : op.int_arg_or(1, 0);
  return {&x, resolve_axis(axis, x.rank())};
}

Shapes even_shapes(const OpContext& op) {
  const int64_t count = op.int_arg(0, "count");
  const auto [x, axis] = even_cuts(op);
  require(count > 0 && x->shape(axis) % count == 0, "axis {} of x {} does not split into {} equal parts", axis, *x,
          count);
  Shape shape = shape_like(*x);
  shape.dims[axis] /= count;
  return copies_of(shape, count);
}

Cuts sized_cuts(const OpContext& op) {
  return {&op.input(0), resolve_axis(op.has_input(2) ? integer_of(op, 2) : op.int_arg_or(0, 0), op.input(0).rank())};
}

Shapes sized_shapes(const OpContext& op) {
  const auto [x, axis] = sized_cuts(op);
  const Dims sizes = integers_of(op, 1);
  const int64_t open = std::ranges::count(sizes, -1);
  int64_t rest = x->shape(axis);
  bool fits = open <= 1;
  for (const int64_t size : sizes) {
    fits &= size >= -1 && size <= rest;
    if (fits && size > 0) rest -= size;
  }
  require(fits && (open == 1 || rest == 0), "sizes {} do not add up to axis {} of x {}", sizes, axis, *x);
  Shapes shapes = copies_of(shape_like(*x), std::ssize(sizes));
  for (size_t i = 0; i < sizes.size(); ++i) shapes[i].dims[axis] = sizes[i] == -1 ? rest : sizes[i];
  return shapes;
}

// Completes an op with one output for each TAD that spans these axes.
OpDef tad_op(OpDef op, AxisSet (*axes_of)(const OpContext&)) {
  op.inputs = {{"x", kAnyType}};
  op.outputs = {{"z", kAnyType, Presence::Repeated}};
  op.shape = [axes_of](const OpContext& call) {
    const NDArray& x = call.input(0);
    const AxisSet axes = axes_of(call);
    return copies_of({reduced_shape(x.shape(), ~axes, false), x.dtype(), x.order()}, x.tad_count(axes));
  };
  op.run = [axes_of](const OpContext& call) {
    const AxisSet axes = axes_of(call);
    for (size_t i = 0; i < call.outputs.size(); ++i) call.output(i).assign(call.input(0).tad(axes, i));
  };
  return with_strings(std::move(op));
}

}  // namespace

void add_slices(OpList& ops) {
  add_windows(ops);
  ops.push_back(
      with_strings({.name = "split",
                    .summary = "x in equal parts along an axis; the two inputs may come in either order",
                    .arguments = "ints: the count of parts; the axis, else `axis`, else 0",
                    .inputs = {{"x", kAnyType, Presence::Required, true}, {"axis", kAnyType, Presence::Optional, true}},
                    .outputs = {{"z", kAnyType, Presence::Repeated}},
                    .listing = {1, -1, false, 0, 1},
                    .shape = even_shapes,
                    .run = [](const OpContext& op) { write_pieces(op, even_cuts(op)); }}));
  ops.push_back(with_strings({.name = "split_v",
                              .summary = "x in parts of these sizes along an axis; one size may be -1, for the rest",
                              .arguments = "ints: the axis, unless `axis` is given = 0",
                              .inputs = {{"x", kAnyType}, shaping("sizes"), shaping("axis", Presence::Optional)},
                              .outputs = {{"z", kAnyType, Presence::Repeated}},
                              .listing = {2, -1, false, 0, -2},
                              .shape = sized_shapes,
                              .run = [](const OpContext& op) { write_pieces(op, sized_cuts(op)); }}));
  ops.push_back(tad_op({.name = "unstack",
                        .synonyms = {"unpack"},
                        .summary = "Each slice of x along an axis, without that axis",
                        .arguments = "ints: axis",
                        .listing = {1, -1, false, 0, 1}},
                       [](const OpContext& op) {
                         const int rank = op.input(0).rank();
                         return all_axes(rank) & ~(AxisSet{1} << resolve_axis(op.int_arg(0, "axis"), rank));
                       }));
  ops.push_back(tad_op({.name = "tear",
                        .summary = "Each sub-array of x that spans these axes",
                        .arguments = "ints: the axes",
                        .listing = {1, -1, false, 0, -1}},
                       [](const OpContext& op) {
                         require(!op.ints.empty(), "needs at least one axis");
                         return resolve_axes(op.ints, op.input(0).rank());
                       }));
}

}  // namespace nd4j::ops
