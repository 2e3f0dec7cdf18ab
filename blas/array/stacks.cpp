#include "array/stacks.h"

#include "array/small_matrices.h"
#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"

namespace nd4j::linalg {
namespace {

// Past these extents LAPACK's blocking wins.
constexpr int64_t kSmall = 20;
constexpr int64_t kSmallForSvd = 12;

bool is_small(const NDArray& a, int64_t limit = kSmall) { return std::max(a.shape(-2), a.shape(-1)) <= limit; }

// Runs `job` for the number of each matrix of `a`.
void for_each_matrix(const NDArray& a, FunctionRef<void(int64_t)> job) {
  const auto elements = static_cast<double>(a.shape(1) * a.shape(2));
  backend::for_each_matrix(a.shape(0),
                           1000 + elements * (2 + 0.02 * static_cast<double>(std::min(a.shape(1), a.shape(2)))), job);
}

Svd small_svd(const NDArray& a, Vectors vectors) {
  if (a.shape(1) < a.shape(2)) {
    const Svd transposed = small_svd(stack_of(a.swapaxes(1, 2), a.dtype()), vectors);
    return {transposed.values, transposed.v, transposed.u};
  }
  const int64_t n = a.shape(2);
  Svd svd{empty({a.shape(0), n}, a.dtype())};
  if (vectors != Vectors::None) svd.v = new_stack(a.shape(0), n, n, a.dtype());
  small::orthogonalize(a, svd.values, vectors != Vectors::None ? &svd.v : nullptr);
  if (vectors == Vectors::None) return svd;
  // QR normalises the columns up to their signs, and completes the basis where they are 0.
  svd.u = factor_qr(a, vectors == Vectors::Full).q;
  svd.v *= where(diagonals(a).expand_dims(1) < 0, cast(-1, a.dtype()), 1);
  return svd;
}

}  // namespace

NDArray new_stack(int64_t count, int64_t rows, int64_t columns, DType dtype) {
  require(std::max(rows, columns) <= INT32_MAX, "a matrix of {} by {} has an extent past 32 bits", rows, columns);
  return View::allocate({count, columns, rows}, dtype).swapped(1, 2);
}

NDArray stack_of(const NDArray& x, DType dtype) {
  const int64_t rows = x.shape(-2);
  const int64_t columns = x.shape(-1);
  NDArray stack = new_stack(x.size() / (rows * columns), rows, columns, dtype);
  if (is_small(x) && x.is_dense() && x.dtype() == dtype) {
    small::transpose(x, rows, columns, stack);
  } else {
    stack.reshape(x.shape()).assign(x);
  }
  return stack;
}

void unstack(const NDArray& stack, const NDArray& out) {
  if (is_small(stack) && out.is_dense() && out.dtype() == stack.dtype() && stack.swapaxes(1, 2).is_dense())
    return small::transpose(stack, stack.shape(2), stack.shape(1), out);
  out.assign(stack.reshape(out.shape()));
}

NDArray diagonals(const NDArray& x) {
  Dims shape(x.shape().begin(), x.shape().end() - 1);
  Dims strides(x.strides().begin(), x.strides().end() - 1);
  shape.back() = std::min(shape.back(), x.shape(-1));
  strides.back() += x.strides().back();
  return x.restrided(shape, strides);
}

void keep_band(const Operand& x, int64_t below, int64_t above, const NDArray& out) {
  if (out.size() == 0) return;
  // Whether an element stays depends on its diagonal alone, so one vector serves as the mask of every row.
  const int64_t rows = out.shape(-2);
  const int64_t columns = out.shape(-1);
  const DType type = is_half(out.dtype()) ? DType::Float32 : out.dtype();
  const int64_t length = rows + columns - 1;
  const int64_t first = rows - 1 - std::clamp(below, -columns, rows - 1);
  const int64_t end = rows + std::clamp(above, -rows, columns - 1);
  const NDArray line = zeros({length}, type);
  line.slice(0, first, end).assign(1);
  const NDArray mask = line.restrided({rows, columns}, {-1, 1}, rows - 1);
  // A dense mask lets the loop join a small matrix's axes.
  out.assign(where(out.size() > rows * columns && is_small(out) ? mask.copy() : mask, x, cast(0, out.dtype())));
}

NDArray factor_lu(const NDArray& a) {
  NDArray pivots = empty({a.shape(0), a.shape(1)}, DType::Int32);
  if (is_small(a)) {
    small::factor_lu(a, pivots);
  } else {
    for_each_matrix(a, [&](int64_t i) { backend::factor_lu(a[i], pivots[i]); });
  }
  return pivots;
}

void swap_rows(const NDArray& pivots, const NDArray& b) { small::swap_rows(pivots, b); }

bool factor_cholesky(const NDArray& a) {
  if (is_small(a)) {
    small::factor_cholesky(a);
  } else {
    for_each_matrix(a, [&](int64_t i) {
      if (backend::factor_cholesky(a[i], Triangle::Lower) != 0) a(i, 0, 0) = 0;
    });
  }
  return all(diagonals(a) > 0).item<bool>();
}

void solve_triangular(const NDArray& a, Triangle triangle, bool unit_diagonal, const NDArray& b) {
  if (is_small(b)) return small::solve_triangular(a, triangle, unit_diagonal, b);
  for_each_matrix(b, [&](int64_t i) { backend::solve_triangular(a[i], triangle, unit_diagonal, b[i]); });
}

bool solve(const NDArray& a, const NDArray& b) {
  const NDArray pivots = factor_lu(a);
  if (any(diagonals(a) == 0).item<bool>()) return false;
  swap_rows(pivots, b);
  solve_triangular(a, Triangle::Lower, true, b);
  solve_triangular(a, Triangle::Upper, false, b);
  return true;
}

Qr factor_qr(const NDArray& a, bool full) {
  const int64_t rows = a.shape(1);
  const int64_t count = std::min(rows, a.shape(2));
  const NDArray tau = empty({a.shape(0), count}, a.dtype());
  const NDArray q = new_stack(a.shape(0), rows, full ? rows : count, a.dtype());
  if (is_small(a)) {
    small::factor_qr(a, tau);
    small::expand_qr(a, tau, q);
  } else {
    for_each_matrix(a, [&](int64_t i) { backend::factor_qr(a[i], tau[i]); });
    q.slice(2, 0, count).assign(a.slice(2, 0, count));
    q.slice(2, count, rows).assign(0);
    for_each_matrix(q, [&](int64_t i) { backend::expand_qr(q[i], tau[i]); });
  }
  return {q, tau};
}

Svd factor_svd(const NDArray& a, Vectors vectors) {
  if (is_small(a, kSmallForSvd)) return small_svd(a, vectors);
  const int64_t m = a.shape(1);
  const int64_t n = a.shape(2);
  const int64_t count = std::min(m, n);
  const bool wanted = vectors != Vectors::None;
  const NDArray values = empty({a.shape(0), count}, a.dtype());
  const NDArray u = new_stack(a.shape(0), m, vectors == Vectors::Full ? m : wanted ? count : 0, a.dtype());
  const NDArray vt = new_stack(a.shape(0), vectors == Vectors::Full ? n : wanted ? count : 0, n, a.dtype());
  for_each_matrix(a, [&](int64_t i) {
    const NDArray left = u[i];
    const NDArray right = vt[i];
    require(backend::factor_svd(a[i], values[i], wanted ? &left : nullptr, wanted ? &right : nullptr),
            "the singular values did not converge");
  });
  return {values, u, vt.swapaxes(1, 2)};
}

}  // namespace nd4j::linalg
