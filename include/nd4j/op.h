#pragma once

// Named ops: calling them, and defining new ones.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nd4j/ndarray.h"
#include "nd4j/random.h"

namespace nd4j {

struct OpDef;

// One call of an op. It borrows everything, so a call allocates nothing of its own.
struct ND4J_EXPORT OpContext {
  // During shape inference, only the inputs marked `values_shape_outputs` need have memory.
  std::span<const NDArray> inputs;
  // A body replaces a Utf8 output, whose size in bytes is not known beforehand. Others it writes, in full.
  std::span<NDArray> outputs;
  std::span<const int64_t> ints;
  std::span<const double> floats;
  std::span<const bool> bools;
  std::span<const DType> dtypes;
  Random* random = nullptr;

  [[nodiscard]] const NDArray& input(size_t i) const;
  [[nodiscard]] NDArray& output(size_t i) const;
  [[nodiscard]] bool has_input(size_t i) const { return i < inputs.size(); }
  // These throw if the argument is missing; `name` is for the message.
  [[nodiscard]] int64_t int_arg(size_t i, std::string_view name) const;
  [[nodiscard]] double float_arg(size_t i, std::string_view name) const;
  [[nodiscard]] int64_t int_arg_or(size_t i, int64_t fallback) const { return i < ints.size() ? ints[i] : fallback; }
  [[nodiscard]] double float_arg_or(size_t i, double fallback) const {
    return i < floats.size() ? floats[i] : fallback;
  }
  [[nodiscard]] bool bool_arg_or(size_t i, bool fallback) const { return i < bools.size() ? bools[i] : fallback; }
  [[nodiscard]] DType dtype_arg_or(size_t i, DType fallback) const { return i < dtypes.size() ? dtypes[i] : fallback; }
  // Reads a small integer input, such as a list of axes, on the host.
  [[nodiscard]] Dims input_ints(size_t i) const;
};

struct DTypeSet {
  std::string_view description;
  bool (*contains)(DType);
};
inline constexpr DTypeSet kAnyType{"any dtype", [](DType) { return true; }};
inline constexpr DTypeSet kNumbers{"a number or bool", [](DType t) { return t != DType::Utf8; }};
inline constexpr DTypeSet kFloats{"a float", is_float};
inline constexpr DTypeSet kIntegers{"an integer", is_integer};
inline constexpr DTypeSet kBools{"bool", [](DType t) { return t == DType::Bool; }};

enum class Presence : uint8_t { Required, Optional, Repeated };  // Repeated: the last port, once or more.

// An input or output of an op.
struct Port {
  std::string name;
  DTypeSet dtypes = kNumbers;
  Presence presence = Presence::Required;
  bool values_shape_outputs = false;  // The shape function reads this input's values.
};

// The op's record in getAllCustomOps. Counts are minimums, and negative ones mean "variable".
struct Listing {
  int inputs = -2;
  int outputs = -1;
  bool in_place = false;
  int floats = 0;
  int ints = 0;
};

enum class OpEffect : uint8_t {
  Pure,
  Random,     // Equal inputs may give different outputs.
  View,       // The output is input 0 under another layout, so a planner need not copy it.
  ShapeOnly,  // The outputs depend on the shapes of the inputs, and on no values but those that shape them.
};

using Shapes = SmallVector<Shape, 3>;
using Exprs = SmallVector<Expr, 3>;

// An op has either `expressions`, or `reduction`, or both `shape` and `run`. The first two imply the output shapes and
// let a planner fuse the op. All checks belong in whichever of `expressions`, `reduction` and `shape` the op has: that
// runs before anything is written, on every call.
struct OpDef {
  std::string name;
  std::vector<std::string> synonyms;
  std::string summary;    // One line for the op reference.
  std::string arguments;  // For the op reference, such as "ints: axis = -1".
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  Listing listing;
  OpEffect effect = OpEffect::Pure;
  // Appends one expression for each output. All outputs have one shape.
  std::function<void(const OpContext&, Exprs&)> expressions;
  std::function<Reduction(const OpContext&)> reduction;
  std::function<Shapes(const OpContext&)> shape;
  // Outputs may have any strides. They do not overlap the inputs, unless `handles_overlap` is set.
  std::function<void(const OpContext&)> run;
  bool handles_overlap = false;
  // Whether the body reads what a given output held before, as matmul does with beta. `call` then starts from zeros.
  std::function<bool(const OpContext&)> reads_outputs;
  // If set, gives the one output as a view of input 0, so that a planner need not copy it.
  std::function<View(const OpContext&)> view;
  std::string_view topic;  // The page of the op reference. Empty unless the op is built in.

  // Whether the shape function reads the values of input i.
  [[nodiscard]] bool needs_values(size_t i) const {
    return !inputs.empty() && inputs[std::min(i, inputs.size() - 1)].values_shape_outputs;
  }
};

// Makes the op callable by name and by hash, from C++, C and Java. Throws if a name is taken.
ND4J_EXPORT void register_op(OpDef op);
// These throw if there is no such op. The definition lives as long as the process.
ND4J_EXPORT const OpDef& find_op(std::string_view name);
ND4J_EXPORT const OpDef& find_op(int64_t hash);
ND4J_EXPORT std::vector<const OpDef*> registered_ops();
// ND4J's hash of a canonical op name.
ND4J_EXPORT int64_t op_hash(std::string_view name);

// Checks the inputs and arguments, and ignores `context.outputs`.
ND4J_EXPORT Shapes infer_shapes(const OpDef& op, const OpContext& context);
// Checks everything, then writes the outputs. Trailing outputs that the caller leaves out are discarded.
ND4J_EXPORT void execute(const OpDef& op, const OpContext& context);

struct OpArguments {
  SmallVector<int64_t, 8> ints;
  SmallVector<double, 4> floats;
  SmallVector<bool, 4> bools;
  SmallVector<DType, 2> dtypes;
  Random* random = nullptr;
};

// call("softmax", {x}, {.ints = {1}})[0]
ND4J_EXPORT std::vector<NDArray> call(std::string_view name, const std::vector<NDArray>& inputs,
                                      const OpArguments& arguments = {});
// The same, into the caller's outputs. Utf8 outputs are replaced.
ND4J_EXPORT void call_into(std::string_view name, const std::vector<NDArray>& inputs, std::span<NDArray> outputs,
                           const OpArguments& arguments = {});

}  // namespace nd4j
