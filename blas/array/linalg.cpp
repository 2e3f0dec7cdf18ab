#include "array/linalg.h"

#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"

namespace nd4j::linalg {
namespace {

void check_square(const NDArray& a) {
  check_matrix(a, "a");
  require(a.shape(0) == a.shape(1), "a {} is not square", a);
}

void check_shape(const NDArray* matrix, std::string_view name, const NDArray& a, const Dims& shape) {
  if (matrix == nullptr) return;
  require(matrix->shape() == shape && matrix->dtype() == a.dtype(), "{} is {}, but a {} needs {} {}", name, *matrix, a,
          a.dtype(), shape);
}

// A dense stand-in for a vector of one value for each element of a's diagonal.
NDArray diagonal_values(const NDArray& target, std::string_view name, const NDArray& a, DType dtype) {
  const int64_t length = std::min(a.shape(0), a.shape(1));
  require(target.size() == length && target.dtype() == dtype, "{} is {}, but a {} needs {} {} values", name, target, a,
          length, dtype);
  return empty({length}, dtype);
}

void store(const NDArray& values, const NDArray& target) { target.assign(values.reshape(target.shape())); }

// The iterative routines cannot converge otherwise.
void check_finite(const NDArray& a) { require(all(isfinite(a)).item<bool>(), "a holds NaN or infinity"); }

NDArray triangle_of(const NDArray& a, Triangle triangle) {
  const Expr row = positions({a.shape(0), 1});
  const Expr column = positions({1, a.shape(1)});
  const NDArray result = empty(a.shape(), a.dtype(), Order::F);
  result.assign(where(triangle == Triangle::Lower ? row >= column : row <= column, a, 0));
  return result;
}

NDArray identity(int64_t n, DType dtype) { return eye(n, dtype).T(); }

}  // namespace

void check_matrix(const NDArray& a, std::string_view name) {
  require(a.rank() == 2 && (a.dtype() == DType::Float32 || a.dtype() == DType::Float64),
          "{} is {}, not a float32 or float64 matrix", name, a);
  require(std::max(a.shape(0), a.shape(1)) <= INT32_MAX, "{} {} has an extent past 32 bits", name, a);
}

void lu(const NDArray& a, const NDArray& pivots) {
  check_matrix(a, "a");
  const NDArray swaps = diagonal_values(pivots, "pivots", a, DType::Int32);
  if (a.size() == 0) return;
  const NDArray work = a.copy(Order::F);
  backend::factor_lu(work, swaps);
  a.assign(work);
  store(swaps, pivots);
}

void qr(const NDArray& a, const NDArray* r) {
  check_matrix(a, "a");
  const int64_t n = a.shape(1);
  require(a.shape(0) >= n, "a {} has fewer rows than columns", a);
  check_shape(r, "r", a, {n, n});
  if (a.size() == 0) return;
  check_finite(a);
  const NDArray work = a.copy(Order::F);
  const NDArray tau = empty({n}, a.dtype());
  backend::factor_qr(work, tau);
  const NDArray upper = triangle_of(work.slice(0, 0, n), Triangle::Upper);
  backend::expand_qr(work, tau);
  a.assign(work);
  if (r != nullptr) r->assign(upper);
}

void cholesky(const NDArray& a, Triangle triangle) {
  check_square(a);
  if (a.size() == 0) return;
  const NDArray work = triangle_of(a, triangle);
  check_finite(work);
  const int64_t minor = backend::factor_cholesky(work, triangle);
  require(minor == 0, "a is not positive definite: its leading minor of order {} is not positive", minor);
  a.assign(work);
}

void svd(const NDArray& a, const NDArray& values, const NDArray* u, const NDArray* vt) {
  check_matrix(a, "a");
  const NDArray found = diagonal_values(values, "s", a, a.dtype());
  check_shape(u, "u", a, {a.shape(0), a.shape(0)});
  check_shape(vt, "vt", a, {a.shape(1), a.shape(1)});
  check_finite(a);
  const NDArray left = identity(u != nullptr ? a.shape(0) : 0, a.dtype());
  const NDArray right = identity(vt != nullptr ? a.shape(1) : 0, a.dtype());
  require(a.size() == 0 || backend::factor_svd(a.copy(Order::F), found, u != nullptr ? &left : nullptr,
                                               vt != nullptr ? &right : nullptr),
          "the singular values did not converge");
  store(found, values);
  if (u != nullptr) u->assign(left);
  if (vt != nullptr) vt->assign(right);
}

void symmetric_eigen(const NDArray& a, Triangle triangle, bool vectors, const NDArray& values) {
  check_square(a);
  const NDArray found = diagonal_values(values, "values", a, a.dtype());
  if (a.size() == 0) return;
  const NDArray work = triangle_of(a, triangle);
  check_finite(work);
  require(backend::factor_symmetric(work, triangle, vectors, found), "the eigenvalues did not converge");
  store(found, values);
  if (vectors) a.assign(work);
}

void solve_triangular(const NDArray& a, Triangle triangle, const NDArray& b) {
  check_square(a);
  check_matrix(b, "b");
  check_shape(&b, "b", a, {a.shape(0), b.shape(1)});
  if (b.size() == 0) return;
  const NDArray work = b.copy(Order::F);
  backend::solve_triangular(a.contiguous(Order::F), triangle, false, work);
  b.assign(work);
}

}  // namespace nd4j::linalg
