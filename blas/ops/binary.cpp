#include "ops/binary.h"

#include "nd4j/elementwise.h"
#include "ops/gradients.h"

namespace nd4j::ops {
namespace {

OpDef forward_op(const Binary& binary, DTypeSet operands, ResultType result) {
  return {.name = binary.name,
          .synonyms = binary.synonyms,
          .summary = binary.summary,
          .inputs = {{"x", operands}, {"y", operands}},
          .outputs = {{"z"}},
          .listing = {2, 1},
          .expressions = [value = binary.value, result](const OpContext& op, Exprs& out) {
            const NDArray& x = op.input(0);
            const NDArray& y = op.input(1);
            Expr& z = out.build_back([&] { return value(pairwise_type(x.dtype(), y.dtype()), x, y); });
            // A given output takes the value directly: Java makes a float one for integer + float.
            if (z.dtype() != x.dtype() && result == ResultType::OfFirstOperand && op.outputs.empty())
              z = cast(z, x.dtype());
          }};
}

NDArray checked_gradient(const OpContext& op) {
  return incoming_gradient(op.input(2), broadcast_shapes(op.input(0).shape(), op.input(1).shape()));
}

OpDef gradient_op(const Binary& binary) {
  return {.name = binary.name + "_bp",
          .summary = "Gradient of `" + binary.name + "`",
          .inputs = {{"x", kFloats}, {"y", kFloats}, {"dOut", kFloats}},
          .outputs = {{"dX", kFloats}, {"dY", kFloats}},
          .listing = {3, 2},
          .shape = [](const OpContext& op) -> Shapes {
            checked_gradient(op);
            return {shape_like(op.input(0)), shape_like(op.input(1))};
          },
          .run =
              [gradients = std::array{binary.x_gradient, binary.y_gradient}](const OpContext& op) {
                const NDArray g = checked_gradient(op);
                for (size_t i = 0; i < gradients.size(); ++i)
                  assign_unbroadcast(op.output(i), gradients[i](op.input(0), op.input(1), g));
              }};
}

}  // namespace

DType pairwise_type(DType x, DType y) {
  if (x == y) return x;
  if (is_float(x) != is_float(y)) return is_float(x) ? x : y;
  return promote(x, y);
}

void add_binaries(OpList& ops, DTypeSet operands, ResultType result, std::initializer_list<Binary> binaries) {
  for (const Binary& binary : binaries) {
    ops.push_back(forward_op(binary, operands, result));
    if (binary.x_gradient != nullptr) ops.push_back(gradient_op(binary));
  }
}

}  // namespace nd4j::ops
