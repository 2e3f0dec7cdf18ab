// Ops that put a border around their input.

#include "backend/loop.h"
#include "backend/tasks.h"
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

// `part` has x's extents along the axes before this one, and is written but for the borders of this one.
void write_borders(const NDArray& part, int64_t axis, const Dims& widths, PadMode mode, const Operand& value) {
  const auto border = [&](int64_t to, int64_t from, int64_t width) {
    if (width == 0) return;
    const NDArray target = part.slice(axis, to, to + width);
    if (mode == kConstant) return target.assign(value);
    target.assign(part.slice(axis, from, from + width).sliced(axis, {.step = -1}));
  };
  const int64_t gap = mode == kReflect ? 1 : 0;
  const int64_t before = widths[2 * axis];
  const int64_t after = widths[2 * axis + 1];
  const int64_t end = part.shape(axis) - after;
  border(0, before + gap, before);
  border(end, end - gap - after, after);
}

NDArray inside(const NDArray& part, int64_t axis, const Dims& widths) {
  return part.slice(axis, widths[2 * axis], part.shape(axis) - widths[2 * axis + 1]);
}

// Pads this axis and the later ones. Those come first, so that a mirror finds the corners written.
void pad_from(int64_t axis, const NDArray& x, const NDArray& part, const Dims& widths, PadMode mode,
              const Operand& value) {
  if (axis == x.rank()) return part.assign(x);
  pad_from(axis + 1, x, inside(part, axis, widths), widths, mode, value);
  write_borders(part, axis, widths, mode, value);
}

void pad(const OpContext& op, PadMode mode) {
  const NDArray& x = op.input(0);
  const NDArray& z = op.output(0);
  const Dims widths = pad_widths(op, mode);
  const NDArray given = op.has_input(2) ? op.input(2).reshape({}) : NDArray();
  const Operand value = op.has_input(2) ? Operand(given) : op.float_arg_or(0, 0);
  // One fill of a small array costs less than one for each border.
  if (mode == kConstant && z.bytes() <= 32768) {
    z.assign(value);
    NDArray interior = z;
    for (int64_t axis = 0; axis < x.rank(); ++axis) interior = inside(interior, axis, widths);
    return interior.assign(x);
  }
  const bool has_short_rows = x.size() > 0 && x.rank() > 1 && z.is_dense() &&
                              widths.back() + widths[widths.size() - 2] > 0 && z.shape(-1) * size_of(z.dtype()) < 512;
  if (!has_short_rows) return pad_from(0, x, z, widths, mode, value);

  // Their borders share cache lines with the interior, so a block gets both while it is in the cache.
  const NDArray rows = inside(z, 0, widths);
  const auto row_bytes = static_cast<int64_t>(rows.bytes()) / x.shape(0);
  const int64_t step = std::max<int64_t>(backend::blocking().block_bytes / 4 / row_bytes, 1);
  backend::run_tasks(backend::divide_up(x.shape(0), step), 0.05 * static_cast<double>(step * row_bytes),
                     [&](int64_t begin, int64_t end) {
                       for (int64_t first = begin * step; first < end * step; first += step)
                         pad_from(1, x.slice(0, first, first + step), rows.slice(0, first, first + step), widths, mode,
                                  value);
                     });
  write_borders(z, 0, widths, mode, value);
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
