#pragma once

// Factorisations and matrix storage for any layout. nd4j/c_linalg.h says what each does. They check everything, and
// write nothing unless they succeed.

#include "backend/factorizations.h"
#include "nd4j/ndarray.h"

namespace nd4j::linalg {

using backend::Triangle;

void lu(const NDArray& a, const NDArray& pivots);
void qr(const NDArray& a, const NDArray* r);
void cholesky(const NDArray& a, Triangle triangle);
void svd(const NDArray& a, const NDArray& values, const NDArray* u, const NDArray* vt);
void symmetric_eigen(const NDArray& a, Triangle triangle, bool vectors, const NDArray& values);
void solve_triangular(const NDArray& a, Triangle triangle, const NDArray& b);

enum class Storage : uint8_t { Full, Band, Packed };

struct MatrixForm {
  Storage storage = Storage::Full;
  int64_t below = 0;
  int64_t above = 0;
  bool symmetric = false;
  bool unit_diagonal = false;
};

void unpack(const NDArray& stored, const MatrixForm& form, const NDArray& dense);
void pack(const NDArray& dense, const MatrixForm& form, const NDArray& stored);

// Throws unless `a` is a float32 or float64 matrix that LAPACK can index.
void check_matrix(const NDArray& a, std::string_view name);

}  // namespace nd4j::linalg
