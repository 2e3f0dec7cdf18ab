#pragma once

// The dense solvers that a backend provides, with LAPACK's meanings. Matrices are dense in Fortran order, not empty,
// and of one dtype, float32 or float64. Their extents fit in 32 bits. Each call waits for its status.

#include "core/function_ref.h"
#include "nd4j/view.h"

namespace nd4j::backend {

enum class Triangle : uint8_t { Lower, Upper };

// getrf. `pivots` is int32.
void factor_lu(const View& a, const View& pivots);
// geqrf: leaves R and the reflectors in `a`, and their scales in `tau`.
void factor_qr(const View& a, const View& tau);
// orgqr: turns the reflectors into Q.
void expand_qr(const View& a, const View& tau);
// potrf. Returns 0, or the order of the first leading minor that is not positive definite.
int64_t factor_cholesky(const View& a, Triangle triangle);
// gesvd, which destroys `a`. `u` and `vt` are square, or both thin, or null. Returns whether it converged.
bool factor_svd(const View& a, const View& values, const View* u, const View* vt);
// syev. `a` becomes the eigenvectors, or is destroyed. Returns whether it converged.
bool factor_symmetric(const View& a, Triangle triangle, bool vectors, const View& values);
// geev, which destroys `a`. The two dense rows of `values` get the real and imaginary parts. A conjugate pair's columns
// of `vectors` get the two parts of its first vector. Returns whether it converged.
bool factor_eigen(const View& a, const View& values, const View& vectors);
// trsm: b = inverse(a) * b.
void solve_triangular(const View& a, Triangle triangle, bool unit_diagonal, const View& b);

// Runs `job`, which may call the routines above, for each number below `count`, on several threads if that helps.
void for_each_matrix(int64_t count, double nanoseconds_each, FunctionRef<void(int64_t)> job);

}  // namespace nd4j::backend
