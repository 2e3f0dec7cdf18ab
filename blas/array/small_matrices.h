#pragma once

// Factorisations that give each matrix of a stack to one thread. At these sizes a call of LAPACK or cuSOLVER costs
// more than the arithmetic. Stacks are as in stacks.h and not empty, and results follow backend/factorizations.h.

#include "backend/factorizations.h"

namespace nd4j::linalg::small {

// `from` holds dense row-major matrices of this size, and `to` gets their transposes.
void transpose(const View& from, int64_t rows, int64_t columns, const View& to);
void factor_lu(const View& a, const View& pivots);
// Swaps b's rows as factor_lu did. It suits any size.
void swap_rows(const View& pivots, const View& b);
// Of the lower triangle. A matrix that is not positive definite gets a diagonal element that is not positive.
void factor_cholesky(const View& a);
void solve_triangular(const View& a, backend::Triangle triangle, bool unit_diagonal, const View& b);
void factor_qr(const View& a, const View& tau);
// `q` has a's rows, and at least as many columns as there are reflectors.
void expand_qr(const View& a, const View& tau, const View& q);
// Multiplies `a`, which is not wide, by the orthogonal `v` that makes its columns orthogonal and sorts them by their
// `norms`, largest first. `v` may be null.
void orthogonalize(const View& a, const View& norms, const View* v);

}  // namespace nd4j::linalg::small
