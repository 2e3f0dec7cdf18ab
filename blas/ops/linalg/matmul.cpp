// The matrix product and its gradient. Transposes are views, so they cost nothing.

#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/binary.h"
#include "ops/gradients.h"
#include "ops/linalg/topic.h"

namespace nd4j::ops {
namespace {

// The integer argument that says whether each is transposed.
enum Role : uint8_t { kLeft, kRight, kProduct };

bool is_transposed(const OpContext& op, Role role) { return op.int_arg_or(role, 0) != 0; }

// The array as the plain product sees it. A vector has no transpose.
NDArray oriented(const OpContext& op, Role role, const NDArray& array) {
  return is_transposed(op, role) && array.rank() > 1 ? array.swapaxes(-1, -2) : array;
}

Dims result_shape(const OpContext& op) {
  Dims shape = matmul_shape(oriented(op, kLeft, op.input(0)).shape(), oriented(op, kRight, op.input(1)).shape());
  if (is_transposed(op, kProduct) && shape.size() > 1) std::swap(shape.back(), shape[shape.size() - 2]);
  return shape;
}

double beta_of(const OpContext& op) { return op.float_arg_or(1, op.has_input(2) ? 1 : 0); }

Shapes product_shape(const OpContext& op) {
  const NDArray& a = op.input(0);
  const NDArray& b = op.input(1);
  Dims shape = result_shape(op);
  if (op.has_input(2)) {
    const Dims& addend = op.input(2).shape();
    require(broadcast_shapes(addend, shape) == shape, "c {} does not broadcast to the product's shape {}", addend,
            shape);
  }
  // ND4J's choice of order, except for batches, whose matrices it would interleave.
  const bool by_columns = shape.size() == 2 && (a.order() == Order::F || b.order() == Order::F);
  return {{std::move(shape), pairwise_type(a.dtype(), b.dtype()), by_columns ? Order::F : Order::C}};
}

void multiply(const OpContext& op) {
  const NDArray& out = op.output(0);
  if (op.has_input(2)) out.assign(op.input(2));
  matmul(oriented(op, kLeft, op.input(0)), oriented(op, kRight, op.input(1)), oriented(op, kProduct, out),
         op.float_arg_or(0, 1), beta_of(op));
}

// target = alpha * left * right, summed over the batch axes along which the target was broadcast.
void multiply_and_unbroadcast(const NDArray& left, const NDArray& right, const NDArray& target, double alpha) {
  const Dims shape = matmul_shape(left.shape(), right.shape());
  if (shape == target.shape()) return matmul(left, right, target, alpha);
  if (target.rank() == 2 && left.size() > 0 && right.size() > 0) {
    // Both factors have the whole batch, so it can join the axis that the product sums over.
    return matmul(left.swapaxes(-1, -2).reshape({-1, target.shape(0)}).T(), right.reshape({-1, target.shape(1)}),
                  target, alpha);
  }
  const NDArray products = empty(shape, compute_type(target.dtype()));
  matmul(left, right, products, alpha);
  assign_unbroadcast(target, products);
}

void product_gradients(const OpContext& op) {
  NDArray a = oriented(op, kLeft, op.input(0));
  NDArray b = oriented(op, kRight, op.input(1));
  NDArray a_gradient = oriented(op, kLeft, op.output(0));
  NDArray b_gradient = oriented(op, kRight, op.output(1));
  NDArray g = oriented(op, kProduct, incoming_gradient(op.input(2), result_shape(op)));
  if (b.rank() == 1) {
    for (NDArray* column : {&b, &b_gradient, &g}) *column = column->expand_dims(-1);
  }
  if (a.rank() == 1) {
    for (NDArray* row : {&a, &a_gradient, &g}) *row = row->expand_dims(-2);
  }
  const double alpha = op.float_arg_or(0, 1);
  multiply_and_unbroadcast(g, b.swapaxes(-1, -2), a_gradient, alpha);
  multiply_and_unbroadcast(a.swapaxes(-1, -2), g, b_gradient, alpha);
}

}  // namespace

void add_matmul(OpList& ops) {
  const std::string arguments = "ints: transposeA = 0, transposeB = 0, transposeResult = 0; floats: alpha = 1";
  ops.push_back(
      {.name = "matmul",
       .synonyms = {"mMul", "mmul", "gemm", "gemv", "dot"},
       .summary = "alpha * a * b + beta * c over the last two axes; with no c, the output's old values stand for it",
       .arguments = arguments + ", beta = 1 with c, else 0",
       .inputs = {{"a"}, {"b"}, {"c", kNumbers, Presence::Optional}},
       .outputs = {{"z"}},
       .listing = {2, 1, false, 0, -2},
       .shape = product_shape,
       .run = multiply,
       .reads_outputs = [](const OpContext& op) { return !op.has_input(2) && beta_of(op) != 0; }});
  ops.push_back({.name = "matmul_bp",
                 .summary = "Gradient of `matmul`",
                 .arguments = arguments,
                 .inputs = {{"a", kFloats}, {"b", kFloats}, {"dOut", kFloats}},
                 .outputs = {{"dA", kFloats}, {"dB", kFloats}},
                 .listing = {3, 2, false, 0, -2},
                 .shape = [](const OpContext& op) -> Shapes {
                   incoming_gradient(op.input(2), result_shape(op));
                   return {shape_like(op.input(0)), shape_like(op.input(1))};
                 },
                 .run = product_gradients});
}

}  // namespace nd4j::ops
