// Ops that make constants, grids and masks.

#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "ops/arrays/moving.h"

namespace nd4j::ops {
namespace {

Scalar value_argument(const OpContext& op) {
  if (!op.floats.empty()) return op.floats[0];
  if (!op.ints.empty()) return op.ints[0];
  require(!op.bools.empty(), "needs a value to fill with");
  return op.bools[0];
}

Shapes filled_shape(const OpContext& op) {
  if (op.has_input(1)) {
    require(op.input(1).size() == 1, "the value must be one element, but is {}", op.input(1));
    return {{integers_of(op, 0), op.input(1).dtype()}};
  }
  const DType kind = value_argument(op).dtype();
  const DType usual = is_float(kind) ? DType::Float32 : is_integer(kind) ? DType::Int32 : kind;
  require(op.dtype_arg_or(0, usual) != DType::Utf8, "a string must come as the input `value`");
  return {{integers_of(op, 0), given_dtype_or(op, op.dtype_arg_or(0, usual))}};
}

void fill(const OpContext& op) {
  if (op.has_input(1)) return op.output(0).assign(op.input(1).reshape({}));
  op.output(0).assign(value_argument(op));
}

Shapes created_shape(const OpContext& op) {
  const int64_t order = op.int_arg(0, "order");
  require(order == 'c' || order == 'f', "the order must be 99 (c) or 102 (f), but is {}", order);
  const DType dtype = op.ints.size() < 2 && !op.dtypes.empty() ? op.dtypes[0] : dtype_from_code(op.int_arg(1, "dtype"));
  return {{integers_of(op, 0), dtype, static_cast<Order>(order)}};
}

Shapes like_input(const OpContext& op) {
  const NDArray& x = op.input(0);
  return {{x.shape(), given_dtype_or(op, op.dtype_arg_or(0, x.dtype())), x.order()}};
}

void clear(const OpContext& op) { op.output(0).assign(0); }

void add_constants(OpList& ops) {
  ops.push_back(
      with_strings({.name = "fill",
                    .summary = "An array of this shape that holds one value, in that value's dtype",
                    .arguments = "without `value`, floats (float32), else ints (int32), else bools: the value; "
                                 "dtypes: the result's instead",
                    .inputs = {shaping("shape"), {"value", kAnyType, Presence::Optional}},
                    .outputs = {{"z", kAnyType}},
                    .listing = {1, 1, false, -2},
                    .shape = filled_shape,
                    .run = fill}));
  ops.push_back(with_strings({.name = "create",
                              .summary = "Zeros of this shape",
                              .arguments = "ints: the order, 99 (c) or 102 (f), and the dtype's code",
                              .inputs = {shaping("shape")},
                              .outputs = {{"z", kAnyType}},
                              .listing = {1, 1, false, 0, 1},
                              .shape = created_shape,
                              .run = clear}));
  ops.push_back({.name = "fill_as",
                 .synonyms = {"filllike", "fill_like"},
                 .summary = "One value, in the shape and dtype of x",
                 .arguments = "floats, else ints: the value",
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1, true},
                 .shape =
                     [](const OpContext& op) {
                       value_argument(op);
                       return like_input(op);
                     },
                 .run = [](const OpContext& op) { op.output(0).assign(value_argument(op)); },
                 .handles_overlap = true});
  ops.push_back(with_strings({.name = "zeros_as",
                              .synonyms = {"zeroslike", "zeros_like"},
                              .summary = "Zeros in the shape of x",
                              .arguments = "dtypes: the result's = that of x",
                              .inputs = {{"x", kAnyType}},
                              .outputs = {{"z", kAnyType}},
                              .listing = {1, 1},
                              .shape = like_input,
                              .run = clear,
                              .handles_overlap = true}));
  ops.push_back({.name = "ones_as",
                 .summary = "Ones in the shape of x",
                 .arguments = "dtypes: the result's = that of x",
                 .inputs = {{"x", kAnyType}},
                 .outputs = {{"z"}},
                 .listing = {1, 1},
                 .shape = like_input,
                 .run = [](const OpContext& op) { op.output(0).assign(1); },
                 .handles_overlap = true});
}

// The axis along which input i runs.
size_t grid_axis(const OpContext& op, size_t i) {
  return op.int_arg_or(0, 1) != 0 && op.inputs.size() > 1 && i < 2 ? 1 - i : i;
}

Shapes grid_shapes(const OpContext& op) {
  Dims dims(op.inputs.size());
  for (size_t i = 0; i < dims.size(); ++i) dims[grid_axis(op, i)] = op.input(i).size();
  Shapes shapes;
  for (const NDArray& input : op.inputs) shapes.push_back({dims, input.dtype()});
  return shapes;
}

void meshgrid(const OpContext& op) {
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    Dims line(op.inputs.size(), 1);
    line[grid_axis(op, i)] = op.input(i).size();
    op.output(i).assign(op.input(i).reshape(line));
  }
}

// The indices with a new axis, and a count along that axis, ready to compare. Narrow lanes compare faster.
std::pair<NDArray, NDArray> indices_and_count(const NDArray& indices, int64_t axis, const NDArray& z) {
  const int at = resolve_axis(axis, z.rank());
  const bool is_narrow = indices.dtype() == DType::Int32 && z.shape(at) <= INT32_MAX;
  const DType dtype = is_narrow ? DType::Int32 : DType::Int64;
  Dims line(z.rank(), 1);
  line[at] = z.shape(at);
  return {(indices.dtype() == dtype ? indices : indices.astype(dtype)).expanded(at), positions(line, dtype)};
}

Shapes one_hot_shape(const OpContext& op) {
  const int64_t depth = op.ints.size() < 2 && op.has_input(1) ? integer_of(op, 1) : op.int_arg(1, "depth");
  require(depth >= 0, "depth {} is negative", depth);
  for (size_t i = 2; i < op.inputs.size(); ++i)
    require(op.input(i).size() == 1, "on and off must be single numbers, but got {}", op.input(i));
  Dims dims = op.input(0).shape();
  dims.insert(dims.begin() + resolve_axis(op.int_arg_or(0, -1), dims.size() + 1), depth);
  return {{dims, given_dtype_or(op, op.dtype_arg_or(0, DType::Float32))}};
}

void one_hot(const OpContext& op) {
  const NDArray& z = op.output(0);
  if (z.size() == 0) return;
  const auto level = [&](size_t i, double usual) {
    return op.has_input(2 + i) ? cast(op.input(2 + i).reshape({}), z.dtype())
                               : cast(op.float_arg_or(i, usual), z.dtype());
  };
  const auto [indices, count] = indices_and_count(op.input(0), op.int_arg_or(0, -1), z);
  z.assign(where(indices == count, level(0, 1), level(1, 0)));
}

Shapes mask_shape(const OpContext& op) {
  const NDArray& lengths = op.input(0);
  const int64_t asked = op.has_input(1) ? integer_of(op, 1) : op.int_arg_or(0, 0);
  Dims dims = lengths.shape();
  dims.push_back(std::max({asked, lengths.size() == 0 ? 0 : lengths.max().item<int64_t>(), int64_t{0}}));
  const size_t code = op.has_input(1) ? 0 : 1;
  const bool has_code = op.dtypes.empty() && code < op.ints.size();
  return {{dims, given_dtype_or(op, has_code ? dtype_from_code(op.ints[code]) : op.dtype_arg_or(0, DType::Bool))}};
}

void sequence_mask(const OpContext& op) {
  if (op.output(0).size() == 0) return;
  const auto [lengths, count] = indices_and_count(op.input(0), -1, op.output(0));
  op.output(0).assign(count < lengths);
}

}  // namespace

void add_fills(OpList& ops) {
  add_constants(ops);
  ops.push_back(with_strings({.name = "meshgrid",
                              .summary = "Each vector broadcast along its own axis of the grid that they span",
                              .arguments = "ints: swap the first two axes = 1",
                              .inputs = {{"x", kAnyType, Presence::Repeated}},
                              .outputs = {{"z", kAnyType, Presence::Repeated}},
                              .listing = {-1, -1},
                              .shape = grid_shapes,
                              .run = meshgrid}));
  ops.push_back({.name = "onehot",
                 .summary = "A new axis of extent `depth`, which is `on` at each index and `off` elsewhere",
                 .arguments = "ints: axis = -1, depth; floats: on = 1, off = 0; dtypes: the result's = float32",
                 .inputs = {{"indices"},
                            shaping("depth", Presence::Optional),
                            {"on", kNumbers, Presence::Optional},
                            {"off", kNumbers, Presence::Optional}},
                 .outputs = {{"z"}},
                 .listing = {1, 1, false, -2, -2},
                 .shape = one_hot_shape,
                 .run = one_hot});
  ops.push_back({.name = "sequence_mask",
                 .summary = "A new last axis that is true below each length; its extent is at least the longest",
                 .arguments = "ints: the extent, unless `maxLength` is given, then the dtype's code; or dtypes: the "
                              "result's = bool",
                 .inputs = {shaping("lengths"), shaping("maxLength", Presence::Optional)},
                 .outputs = {{"z"}},
                 .listing = {1, 1},
                 .shape = mask_shape,
                 .run = sequence_mask});
}

}  // namespace nd4j::ops
