// Ops that put a border around their input.

#include "ops/arrays/moving.h"

namespace nd4j::ops {
namespace {

enum PadMode : uint8_t { kConstant, kReflect, kSymmetric };

// The widths before and after each axis. Mirroring leaves out the edge itself when it reflects.
Dims pad_widths(const OpContext& op, PadMode mode) {
  const NDArray& x = op.input(0);
  require(op.input(1).size() == int64_t{2} * x.rank(), "x {} needs two paddings for each axis, but got {}", x,
          op.input(1));
  const Dims widths = integers_of(op, 1);
  for (size_t i = 0; i < widths.size(); ++i) {
    const int64_t most =
        mode == kConstant ? INT32_MAX : std::max<int64_t>(x.shape()[i / 2] - (mode == kReflect ? 1 : 0), 0);
    require(widths[i] >= 0 && widths[i] <= most, "padding {} of axis {} is not from 0 to {}", widths[i], i / 2, most);
  }
  return widths;
}

void pad(const OpContext& op, PadMode mode) {
  const NDArray& x = op.input(0);
  const Dims widths = pad_widths(op, mode);
  const NDArray given = op.has_input(2) ? op.input(2).reshape({}) : NDArray();
  const Operand value = op.has_input(2) ? Operand(given) : op.float_arg_or(0, 0);
  // One fill of a small array costs less than one for each border.
  const bool is_filled = mode == kConstant && op.output(0).bytes() <= 32768;
  if (is_filled) op.output(0).assign(value);

  // Part k leaves out the borders of the first k axes.
  SmallVector<NDArray, 5> parts{op.output(0)};
  for (int64_t axis = 0; axis < x.rank(); ++axis)
    parts.push_back(parts.back().slice(axis, widths[2 * axis], widths[2 * axis] + x.shape(axis)));
  parts.back().assign(x);
  if (is_filled) return;

  // From the last axis back, so that a mirror finds the corners written.
  const int64_t gap = mode == kReflect ? 1 : 0;
  for (int64_t axis = x.rank() - 1; axis >= 0; --axis) {
    const NDArray& part = parts[axis];
    const auto border = [&](int64_t to, int64_t from, int64_t width) {
      if (width == 0) return;
      const NDArray target = part.slice(axis, to, to + width);
      if (mode == kConstant) return target.assign(value);
      target.assign(part.slice(axis, from, from + width).sliced(axis, {.step = -1}));
    };
    const int64_t before = widths[2 * axis];
    const int64_t after = widths[2 * axis + 1];
    const int64_t end = before + x.shape(axis);
    border(0, before + gap, before);
    border(end, end - gap - after, after);
  }
}

OpDef padding(OpDef op, PadMode (*mode_of)(const OpContext&)) {
  op.outputs = {{"z"}};
  op.listing = {2, 1, false, 0, 1};
  op.shape = [mode_of](const OpContext& call) -> Shapes {
    const Dims widths = pad_widths(call, mode_of(call));
    require(!call.has_input(2) || call.input(2).size() == 1, "the value must be one number");
    Shape shape = shape_like(call.input(0));
    for (size_t i = 0; i < widths.size(); ++i) shape.dims[i / 2] += widths[i];
    return {shape};
  };
  op.run = [mode_of](const OpContext& call) { pad(call, mode_of(call)); };
  return op;
}

}  // namespace

void add_pads(OpList& ops) {
  ops.push_back(padding({.name = "pad",
                         .summary = "x with a border; `paddings` has the widths before and after each axis",
                         .arguments = "ints: mode, 0 constant, 1 reflect or 2 symmetric; floats: the constant = 0",
                         .inputs = {{"x"}, shaping("paddings"), {"value", kNumbers, Presence::Optional}}},
                        [](const OpContext& op) {
                          const int64_t mode = op.int_arg(0, "mode");
                          require(mode >= kConstant && mode <= kSymmetric, "mode {} is not 0, 1 or 2", mode);
                          return static_cast<PadMode>(mode);
                        }));
  ops.push_back(
      padding({.name = "mirror_pad",
               .summary = "x with a border that mirrors it; `paddings` has the widths before and after each axis",
               .arguments = "ints: mode, 0 to reflect, which leaves out the edge, else symmetric",
               .inputs = {{"x"}, shaping("paddings")}},
              [](const OpContext& op) { return op.int_arg(0, "mode") == 0 ? kReflect : kSymmetric; }));
}

}  // namespace nd4j::ops
