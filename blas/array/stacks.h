#pragma once

// Factorisations of many matrices at once. A stack is [count, rows, columns], in float32 or float64, and its matrices
// follow each other in Fortran order. Stacks are not empty, and functions work in place on those that they are given.

#include "backend/factorizations.h"
#include "nd4j/ndarray.h"

namespace nd4j::linalg {

using backend::Triangle;

NDArray new_stack(int64_t count, int64_t rows, int64_t columns, DType dtype);
// A copy of the matrices in x's last two axes.
NDArray stack_of(const NDArray& x, DType dtype);
// Copies them back, to an array of any batch shape, layout and dtype.
void unstack(const NDArray& stack, const NDArray& out);

// A view of the diagonal of each matrix in the last two axes.
NDArray diagonals(const NDArray& x);
// Zeroes the elements more than `below` diagonals under the main one or `above` over it. Either may be negative.
void keep_band(const Operand& x, int64_t below, int64_t above, const NDArray& out);

// LU with row swaps, of square matrices. Returns LAPACK's pivots, [count, rows].
NDArray factor_lu(const NDArray& a);
void swap_rows(const NDArray& pivots, const NDArray& b);
// Reads and replaces the lower triangles. Returns whether all were positive definite.
bool factor_cholesky(const NDArray& a);
// b = inverse(a) * b.
void solve_triangular(const NDArray& a, Triangle triangle, bool unit_diagonal, const NDArray& b);
// The same for any square a, which is destroyed. Returns false if one is singular.
bool solve(const NDArray& a, const NDArray& b);

struct Qr {
  NDArray q;
  NDArray reflector_scales;  // 0 where a step reflects nothing.
};
// Leaves R in a's upper triangles. Q is square if `full`, and else has min(rows, columns) columns.
Qr factor_qr(const NDArray& a, bool full);

enum class Vectors : uint8_t { None, Thin, Full };
// a = u * diag(values) * transpose(v). u and v may have any layout.
struct Svd {
  NDArray values;
  NDArray u;
  NDArray v;
};
// Destroys `a`, which must be finite.
Svd factor_svd(const NDArray& a, Vectors vectors);

}  // namespace nd4j::linalg
