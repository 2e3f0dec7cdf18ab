// Factorisations of each matrix in the last two axes, and the determinants that follow from them.

#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/linalg/batches.h"
#include "ops/linalg/topic.h"

namespace nd4j::ops {
namespace {

using linalg::diagonals;
using linalg::keep_band;
using linalg::unstack;

void assign_reshaped(const NDArray& out, const NDArray& values) { out.assign(values.reshape(out.shape())); }

NDArray finite_stack(const NDArray& x) {
  require(all(isfinite(x)).item<bool>(), "x holds NaN or infinity");
  return working_stack(x);
}

NDArray cholesky_factors(const NDArray& x) {
  NDArray a = working_stack(x);
  require(linalg::factor_cholesky(a), "x holds a matrix that is not positive definite");
  return a;
}

// Writes the stack to `out`, with zeros outside a band.
void unstack_band(const NDArray& stack, int64_t below, int64_t above, const NDArray& out) {
  unstack(stack, out);
  keep_band(out, below, above, out);
}

void cholesky(const OpContext& op) {
  if (op.input(0).size() > 0) unstack_band(cholesky_factors(op.input(0)), INT64_MAX, 0, op.output(0));
}

Shapes lu_shapes(const OpContext& op) {
  const NDArray& x = square_matrices(op.input(0));
  const DType index = op.ints.empty() ? op.dtype_arg_or(0, DType::Int32) : dtype_from_code(op.ints[0]);
  require(index == DType::Int32 || index == DType::Int64, "the permutation must be int32 or int64, not {}", index);
  return {shape_like(x), {batch_shape(x, {x.shape(-1)}), index}};
}

void lu(const OpContext& op) {
  if (op.input(0).size() == 0) return;
  const NDArray a = working_stack(op.input(0));
  const NDArray order = linalg::new_stack(a.shape(0), a.shape(1), 1, DType::Float64);
  order.assign(positions({a.shape(1), 1}));
  linalg::swap_rows(linalg::factor_lu(a), order);
  unstack(a, op.output(0));
  assign_reshaped(op.output(1), order);
}

// `value` gets the matrices, which are not empty, and gives a vector.
OpDef determinant(std::string name, std::string summary, double of_nothing, NDArray (*value)(const NDArray&)) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .inputs = {{"x", kFloats}},
          .outputs = {{"z", kFloats}},
          .listing = {1, 1},
          .shape = [](const OpContext& op) -> Shapes {
            return {{batch_shape(square_matrices(op.input(0))), op.input(0).dtype()}};
          },
          .run =
              [of_nothing, value](const OpContext& op) {
                op.input(0).size() == 0 ? op.output(0).assign(of_nothing)
                                        : assign_reshaped(op.output(0), value(op.input(0)));
              }};
}

NDArray signed_determinants(const NDArray& x) {
  const NDArray a = working_stack(x);
  const NDArray pivots = linalg::factor_lu(a);
  // In float64, so that partial products have room.
  const Expr factors = cast(diagonals(a), DType::Float64);
  return prod(where(pivots == positions({a.shape(1)}) + 1, factors, -factors), 1);
}

NDArray log_determinants(const NDArray& x) {
  const NDArray a = working_stack(x);
  linalg::factor_lu(a);
  return sum(log(abs(diagonals(a).copy())), 1);
}

Shapes qr_shapes(const OpContext& op) {
  const NDArray& x = matrices(op.input(0));
  const int64_t inner = op.bool_arg_or(0, false) ? x.shape(-2) : std::min(x.shape(-2), x.shape(-1));
  return {{batch_shape(x, {x.shape(-2), inner}), x.dtype()}, {batch_shape(x, {inner, x.shape(-1)}), x.dtype()}};
}

// ND4J's signs: r's diagonal is positive where x's is, and negative elsewhere. But the last row of x is not reflected:
// there the sign makes q a product of rows - 1 reflections.
void qr(const OpContext& op) {
  if (op.input(0).size() == 0) return assign_identity(op.output(0));
  const NDArray a = working_stack(op.input(0));
  const NDArray wanted = diagonals(a).copy();
  const auto [q, scales] = linalg::factor_qr(a, op.bool_arg_or(0, false));
  const int64_t count = wanted.shape(1);
  const Expr one = cast(1, a.dtype());
  const NDArray signs = where((wanted > 0) == (diagonals(a) > 0), one, -1);
  if (count == a.shape(1)) {
    signs(ellipsis, -1) = prod(where(scales == 0, -signs, signs).eval().slice(1, 0, count - 1), 1);
  }
  const NDArray& q_out = op.output(0);
  const NDArray& r_out = op.output(1);
  unstack(q, q_out);
  unstack_band(a.slice(1, 0, q.shape(2)), 0, INT64_MAX, r_out);
  const NDArray flips = signs.reshape(batch_shape(q_out, {count}));
  q_out.slice(-1, 0, count) *= flips.expand_dims(-2);
  r_out.slice(-2, 0, count) *= flips.expand_dims(-1);
}

linalg::Vectors vectors_of(const OpContext& op) {
  // Some of Java's constructors send the two flags as bools.
  const auto flag = [&](size_t i, std::string_view name) {
    return op.ints.size() < 2 && op.bools.size() >= 2 ? op.bools[i] : op.int_arg(i, name) != 0;
  };
  if (!flag(1, "computeUV")) return linalg::Vectors::None;
  return flag(0, "fullUV") ? linalg::Vectors::Full : linalg::Vectors::Thin;
}

Shapes svd_shapes(const OpContext& op) {
  const NDArray& x = matrices(op.input(0));
  const linalg::Vectors vectors = vectors_of(op);
  const int64_t count = std::min(x.shape(-2), x.shape(-1));
  Shapes shapes{{batch_shape(x, {count}), x.dtype()}};
  if (vectors == linalg::Vectors::None) return shapes;
  for (const int64_t rows : {x.shape(-2), x.shape(-1)})
    shapes.push_back({batch_shape(x, {rows, vectors == linalg::Vectors::Full ? rows : count}), x.dtype()});
  return shapes;
}

void svd(const OpContext& op) {
  if (op.input(0).size() == 0) {
    for (const NDArray& vectors : op.outputs.subspan(1)) assign_identity(vectors);
    return;
  }
  const linalg::Svd found = linalg::factor_svd(finite_stack(op.input(0)), vectors_of(op));
  assign_reshaped(op.output(0), found.values);
  if (op.outputs.size() == 1) return;
  unstack(found.u, op.output(1));
  unstack(found.v, op.output(2));
}

Shapes eig_shapes(const OpContext& op) {
  const NDArray& x = square_matrices(op.input(0));
  const int64_t n = x.shape(-1);
  return {{batch_shape(x, {n, 2}), x.dtype()}, {batch_shape(x, {n, n, 2}), x.dtype()}};
}

void eig(const OpContext& op) {
  if (op.input(0).size() == 0) return;
  const NDArray a = finite_stack(op.input(0));
  const int64_t n = a.shape(1);
  const NDArray values = empty({a.shape(0), 2, n}, a.dtype());
  // A spare column on each side gives every column two neighbours.
  const NDArray padded = linalg::new_stack(a.shape(0), n, n + 2, a.dtype());
  padded.assign(0);
  const auto shifted = [&](int64_t by) { return padded.slice(2, 1 + by, 1 + by + n); };
  const NDArray packed = shifted(0);
  backend::for_each_matrix(a.shape(0), 100 * static_cast<double>(n * n), [&](int64_t i) {
    require(backend::factor_eigen(a[i], values[i], packed[i]), "the eigenvalues did not converge");
  });
  assign_reshaped(op.output(0), values.swapaxes(1, 2));
  const NDArray imaginary = values.slice(1, 1, 2);
  assign_reshaped(op.output(1)(ellipsis, 0), where(imaginary < 0, shifted(-1), packed));
  assign_reshaped(op.output(1)(ellipsis, 1), where(imaginary > 0, shifted(1), where(imaginary < 0, -packed, 0)));
}

}  // namespace

void add_factorizations(OpList& ops) {
  const Port x{"x", kFloats};
  ops.push_back({.name = "cholesky",
                 .summary = "The lower triangular z with z * transpose(z) = x, which must be positive definite. Only "
                            "x's lower triangle is read",
                 .inputs = {x},
                 .outputs = {{"z", kFloats}},
                 .listing = {1, 1, true},
                 .shape = like_square_input,
                 .run = cholesky});
  ops.push_back({.name = "lu",
                 .summary = "L, less its unit diagonal, and U in one matrix; row i of L * U is row permutation[i] of x",
                 .arguments = "ints: the permutation's dtype = int32",
                 .inputs = {x},
                 .outputs = {{"lu", kFloats}, {"permutation", kIntegers}},
                 .listing = {1, 2},
                 .shape = lu_shapes,
                 .run = lu});
  ops.push_back(determinant("matrix_determinant", "The determinant of each matrix", 1, signed_determinants));
  ops.push_back(
      determinant("log_matrix_determinant", "The logarithm of each determinant's magnitude", 0, log_determinants));
  ops.push_back(
      determinant("logdet", "The logarithm of each determinant; x must be positive definite", 0,
                  [](const NDArray& given) { return sum(2 * log(diagonals(cholesky_factors(given)).copy()), 1); }));
  ops.push_back({.name = "qr",
                 .summary = "q with orthonormal columns and upper triangular r, whose product is x",
                 .arguments = "bools: fullMatrices = false, which makes q square",
                 .inputs = {x},
                 .outputs = {{"q", kFloats}, {"r", kFloats}},
                 .listing = {1, 2},
                 .shape = qr_shapes,
                 .run = qr});
  ops.push_back(
      {.name = "svd",
       .summary = "The singular values s, largest first, and on request u and v with x = u * diag(s) * transpose(v)",
       .arguments = "ints: fullUV, which makes u and v square, computeUV",
       .inputs = {x},
       .outputs = {{"s", kFloats}, {"u", kFloats, Presence::Optional}, {"v", kFloats, Presence::Optional}},
       .listing = {1, 1, false, 0, 3},
       .shape = svd_shapes,
       .run = svd});
  ops.push_back(
      {.name = "eig",
       .summary = "The eigenvalues, and unit eigenvectors as columns; a last axis holds the real and imaginary parts",
       .inputs = {x},
       .outputs = {{"values", kFloats}, {"vectors", kFloats}},
       .listing = {1, 2},
       .shape = eig_shapes,
       .run = eig});
}

}  // namespace nd4j::ops
