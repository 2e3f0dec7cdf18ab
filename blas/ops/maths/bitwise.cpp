// Ops on the bits of integers.

#include "nd4j/elementwise.h"
#include "ops/binary.h"
#include "ops/maths/hashing.h"
#include "ops/maths/reducing.h"
#include "ops/maths/topic.h"

namespace nd4j::ops {
namespace {

using namespace formulas;

// Shifts and rotations depend on the width, so a wider y must not widen x.
template <class Formula>
Expr at_width_of_x(DType /*working*/, const View& x, const View& y) {
  return apply_as<Formula>(x.dtype(), x, y);
}

template <class Formula>
Expr shifted(DType /*working*/, const View& x, const View& count) {
  if (size_of(count.dtype()) <= size_of(x.dtype())) return apply_as<Formula>(x.dtype(), x, count);
  // Narrowing could wrap a large count back into range.
  return apply_as<Formula>(x.dtype(), x, where(count < 0, 64, minimum(count, 64)));
}

Expr rotated_right(DType /*working*/, const View& x, const View& count) {
  return apply_as<RotateLeft>(x.dtype(), x, apply_as<Negate>(x.dtype(), count));
}

Reduction hamming_distance(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray& y = op.input(1);
  require(x.shape() == y.shape() && x.dtype() == y.dtype(), "x {} and y {} need one shape and dtype", x, y);
  return {apply<CountOnes>(x ^ y), {Reducer::Sum, all_axes(x.rank())}, DType::Int64};
}

}  // namespace

void add_bitwise(OpList& ops) {
  add_binaries(ops, kIntegers, ResultType::OfFirstOperand,
               {
                   {"bitwise_and", {}, "The bits set in both x and y", at_width_of_x<BitAnd>},
                   {"bitwise_or", {}, "The bits set in x or y", at_width_of_x<BitOr>},
                   {"bitwise_xor", {}, "The bits set in exactly one of x and y", at_width_of_x<BitXor>},
                   {"shift_bits", {}, "x << y; a count outside the width shifts every bit out", shifted<ShiftLeft>},
                   {"rshift_bits", {}, "x >> y, which keeps the sign of a signed x", shifted<ShiftRight>},
                   {"cyclic_shift_bits", {}, "x rotated left by y bits", at_width_of_x<RotateLeft>},
                   {"cyclic_rshift_bits", {}, "x rotated right by y bits", rotated_right},
               });
  ops.push_back({.name = "toggle_bits",
                 .summary = "Each input with every bit inverted",
                 .inputs = {{"x", kIntegers, Presence::Repeated}},
                 .outputs = {{"z", kIntegers, Presence::Repeated}},
                 .listing = {-1, -1, true},
                 .shape = shapes_like_inputs,
                 .run = [](const OpContext& op) {
                   for (size_t i = 0; i < op.inputs.size(); ++i) op.output(i).assign(~op.input(i));
                 }});
  ops.push_back({.name = "bits_hamming_distance",
                 .summary = "How many bits differ between x and y, as an int64 scalar",
                 .inputs = {{"x", kIntegers}, {"y", kIntegers}},
                 .outputs = {{"distance", kIntegers}},
                 .listing = {2, 1, true},
                 .reduction = hamming_distance});
  ops.push_back({.name = "hashcode",
                 .summary = "A hash of the values in row-major order, as an int64 scalar",
                 .inputs = {{"x", kNumbers}},
                 .outputs = {{"hash", kIntegers}},
                 .listing = {1, 1, false},
                 .shape = [](const OpContext&) { return scalar_shape(DType::Int64); },
                 .run = [](const OpContext& op) { hash_values(op.input(0), op.output(0)); }});
}

}  // namespace nd4j::ops
