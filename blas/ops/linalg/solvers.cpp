// Linear systems, least squares, inverses and square roots, for each matrix in the last two axes.

#include <cmath>

#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/linalg/batches.h"
#include "ops/linalg/topic.h"

namespace nd4j::ops {
namespace {

using linalg::diagonals;
using linalg::stack_of;
using linalg::Triangle;
using linalg::unstack;

NDArray transposed(const NDArray& x, bool wanted = true) { return wanted ? x.swapaxes(-1, -2) : x; }

NDArray product(const NDArray& a, const NDArray& b) {
  NDArray c = linalg::new_stack(a.shape(0), a.shape(1), b.shape(2), a.dtype());
  matmul(a, b, c);
  return c;
}

double precision_of(DType dtype) { return dtype == DType::Float64 ? 0x1p-52 : 0x1p-23; }

// The batch axes of a and b broadcast.
Shapes solution_shape(const OpContext& op) {
  const NDArray& a = matrices(op.input(0), "a");
  const NDArray& b = matrices(op.input(1), "b");
  require(a.shape(-2) == b.shape(-2), "a {} and b {} need the same number of rows", a, b);
  Dims shape = broadcast_shapes(batch_shape(a), batch_shape(b));
  shape.push_back(a.shape(-1));
  shape.push_back(b.shape(-1));
  return {{shape, promote(a.dtype(), b.dtype())}};
}

Shapes square_solution_shape(const OpContext& op) {
  square_matrices(op.input(0), "a");
  return solution_shape(op);
}

// An operand's matrix for each solution.
NDArray for_solutions(const OpContext& op, const NDArray& x, DType dtype) {
  return stack_of(x.broadcast_to(batch_shape(op.output(0), {x.shape(-2), x.shape(-1)})), compute_type(dtype));
}

void solve(const OpContext& op) {
  const NDArray& out = op.output(0);
  if (out.size() == 0) return;
  const NDArray x = for_solutions(op, op.input(1), out.dtype());
  require(linalg::solve(for_solutions(op, transposed(op.input(0), op.bool_arg_or(0, false)), out.dtype()), x),
          "a is singular");
  unstack(x, out);
}

void triangular_solve(const OpContext& op) {
  const NDArray& out = op.output(0);
  if (out.size() == 0) return;
  const bool adjoint = op.bool_arg_or(1, false);
  const NDArray x = for_solutions(op, op.input(1), out.dtype());
  linalg::solve_triangular(for_solutions(op, transposed(op.input(0), adjoint), out.dtype()),
                           op.bool_arg_or(0, true) != adjoint ? Triangle::Lower : Triangle::Upper, false, x);
  unstack(x, out);
}

void invert(const OpContext& op) {
  if (op.input(0).size() == 0) return;
  const NDArray a = working_stack(op.input(0));
  const NDArray x = linalg::new_stack(a.shape(0), a.shape(1), a.shape(2), a.dtype());
  assign_identity(x);
  require(linalg::solve(a, x), "x is singular");
  unstack(x, op.output(0));
}

// By the normal equations, in whichever of their two forms is the smaller. Gives nothing if they are nearly singular.
std::optional<NDArray> solve_normal_equations(const NDArray& a, const NDArray& b, double l2) {
  constexpr double kLeastPivotRatio = 1e-5;
  const bool is_tall = a.shape(1) >= a.shape(2);
  const NDArray gram = product(transposed(a, is_tall), transposed(a, !is_tall));
  diagonals(gram) += l2;
  const NDArray squares = diagonals(gram).copy();
  if (!linalg::factor_cholesky(gram) || any(diagonals(gram) < kLeastPivotRatio * sqrt(squares)).item<bool>())
    return std::nullopt;
  const NDArray y = is_tall ? product(transposed(a), b) : b;
  linalg::solve_triangular(gram, Triangle::Lower, false, y);
  linalg::solve_triangular(stack_of(transposed(gram), gram.dtype()), Triangle::Upper, false, y);
  return is_tall ? y : product(transposed(a), y);
}

// Singular values within rounding error of 0 count as 0.
NDArray solve_by_svd(const NDArray& a, const NDArray& b, double l2, double precision) {
  require(all(isfinite(a)).item<bool>(), "a holds NaN or infinity");
  const auto [s, u, v] = linalg::factor_svd(a, linalg::Vectors::Thin);
  const Expr noise = s.slice(1, 0, 1) * (precision * static_cast<double>(s.shape(1)));
  const NDArray weights = where(s > noise, 1 / (s + l2 / s), 0);
  const NDArray y = product(transposed(u), b);
  y *= weights.expand_dims(2);
  return product(v, y);
}

void least_squares(const OpContext& op) {
  const NDArray& out = op.output(0);
  if (out.size() == 0 || op.input(0).size() == 0) return out.assign(0);
  // The normal equations square the condition number, which float32 cannot afford.
  const NDArray a = for_solutions(op, op.input(0), DType::Float64);
  const NDArray b = for_solutions(op, op.input(1), DType::Float64);
  const bool fast = op.bool_arg_or(0, true);
  const double l2 = fast ? op.float_arg_or(0, 0) : 0;
  const std::optional<NDArray> x = fast ? solve_normal_equations(a, b, l2) : std::nullopt;
  unstack(x ? *x : solve_by_svd(a, b, l2, precision_of(out.dtype())), out);
}

OpDef solver(std::string name, std::string summary, std::string arguments, Shapes (*shape)(const OpContext&),
             void (*run)(const OpContext&)) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .arguments = std::move(arguments),
          .inputs = {{"a", kFloats}, {"b", kFloats}},
          .outputs = {{"x", kFloats}},
          .listing = {2, 1},
          .shape = shape,
          .run = run};
}

// Meini's cyclic reduction, which needs no Schur form and takes singular matrices. z tends to 4 * sqrt(a), and
// (z / 4)^2 - a is (y / 2)^2 throughout, so y says how far off it is.
void square_root(const OpContext& op) {
  constexpr int kMostSteps = 60;
  constexpr double kConverged = 1e-12;
  if (op.input(0).size() == 0) return;
  const NDArray y = stack_of(op.input(0), DType::Float64);
  const NDArray scale = norm(y, {1, 2}, true);
  require(all(isfinite(scale)).item<bool>(), "x holds NaN or infinity");
  y.assign(where(scale > 0, y / scale, 0));
  const NDArray z = y * 2;
  diagonals(z) += 2;
  y *= -1;
  diagonals(y) += 1;

  // Rounding can turn an eigenvalue of 0 negative, and the steps then stall at about this level.
  const double acceptable = 8 * std::sqrt(precision_of(op.input(0).dtype()));
  double distance = INFINITY;
  for (int step = 0; step < kMostSteps && distance > kConverged; ++step) {
    const NDArray ratio = stack_of(y, y.dtype());
    if (!linalg::solve(stack_of(z, z.dtype()), ratio)) break;
    const NDArray next = product(y, ratio);
    const auto next_distance = norm(next, {1, 2}).max().item<double>();
    if (distance <= acceptable && !(next_distance < distance)) break;
    y.assign(-next);
    z += 2 * y;
    distance = next_distance;
  }
  require(distance <= acceptable, "x holds a matrix with no real principal square root");
  z *= sqrt(scale) / 4;
  unstack(z, op.output(0));
}

}  // namespace

void add_solvers(OpList& ops) {
  ops.push_back(solver("solve", "The x with a * x = b; a singular a is an error",
                       "bools: adjoint = false, which transposes a", square_solution_shape, solve));
  ops.push_back(solver("triangular_solve", "The x with a * x = b, reading only one triangle of a",
                       "bools: lower = true, adjoint = false, which then transposes a", square_solution_shape,
                       triangular_solve));
  for (const char* name : {"solve_ls", "lstsq"}) {
    ops.push_back(solver(name, "The smallest x that minimises norm(a * x - b)^2 + l2 * norm(x)^2",
                         "floats: l2 = 0; bools: fast = true. If not fast, the SVD is used and l2 is ignored",
                         solution_shape, least_squares));
  }
  ops.back().synonyms = {"MatrixSolveLs"};
  ops.push_back({.name = "matrix_inverse",
                 .summary = "The inverse of each matrix in the last two axes; a singular one is an error",
                 .inputs = {{"x", kFloats}},
                 .outputs = {{"z", kFloats}},
                 .listing = {1, 1, true},
                 .shape = like_square_input,
                 .run = invert});
  ops.push_back({.name = "sqrtm",
                 .summary = "The principal square root of each matrix; a negative eigenvalue is an error",
                 .inputs = {{"x", kFloats}},
                 .outputs = {{"z", kFloats}},
                 .listing = {1, 1},
                 .shape = like_square_input,
                 .run = square_root});
}

}  // namespace nd4j::ops
