/* LAPACK's factorisations and BLAS's matrix storage, on the arrays of c_api.h and with its rules. Compiles as C11.
 *
 * Matrices have rank 2, any strides, and one dtype: float32 or float64. Vectors have any shape of the right length. */
#ifndef ND4J_C_LINALG_H
#define ND4J_C_LINALG_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this is C. */
#include "nd4j/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/* getrf: `a` [m, n] becomes L and U, which may be singular. Row i was swapped with row pivots[i], counted from 1. */
ND4J_EXPORT int nd4j_lu(const Nd4jArray* a, const Nd4jArray* pivots) ND4J_NOEXCEPT;
/* geqrf and orgqr: `a` [m, n] with m >= n becomes Q. `r` is [n, n], or null. */
ND4J_EXPORT int nd4j_qr(const Nd4jArray* a, const Nd4jArray* r) ND4J_NOEXCEPT;
/* potrf: reads one triangle of `a`, replaces it with the factor, and zeroes the other. */
ND4J_EXPORT int nd4j_cholesky(const Nd4jArray* a, bool lower) ND4J_NOEXCEPT;
/* gesvd: singular values in descending order. `u` is [m, m] or null, and `vt` is [n, n] or null. `a` is kept. */
ND4J_EXPORT int nd4j_svd(const Nd4jArray* a, const Nd4jArray* s, const Nd4jArray* u, const Nd4jArray* vt) ND4J_NOEXCEPT;
/* syev: reads one triangle, and gives ascending eigenvalues. With `vectors`, the columns of `a` become theirs. */
ND4J_EXPORT int nd4j_symmetric_eigen(const Nd4jArray* a, bool lower, bool vectors,
                                     const Nd4jArray* values) ND4J_NOEXCEPT;
/* trsm: reads one triangle of `a` [n, n], and replaces `b` [n, k] with the x for which a * x = b. */
ND4J_EXPORT int nd4j_solve_triangular(const Nd4jArray* a, bool lower, const Nd4jArray* b) ND4J_NOEXCEPT;

/* How a matrix is stored: one of the first three, plus any of the others. It holds the main diagonal, `below` diagonals
 * under that and `above` over it. */
typedef enum Nd4jMatrixForm {
  ND4J_FULL = 0,         /* In the matrix's own shape. */
  ND4J_BAND = 1,         /* Element (i, j) is at (above + i - j, j). */
  ND4J_PACKED = 2,       /* A vector of one triangle's columns: the upper if `below` is 0. */
  ND4J_SYMMETRIC = 4,    /* The elements that are not held mirror those that are. Otherwise they are 0. */
  ND4J_UNIT_DIAGONAL = 8 /* The diagonal is 1, whatever is stored. */
} Nd4jMatrixForm;

/* Writes every element of `dense`. */
ND4J_EXPORT int nd4j_unpack_matrix(const Nd4jArray* stored, int32_t form, int64_t below, int64_t above,
                                   const Nd4jArray* dense) ND4J_NOEXCEPT;
/* Writes only the elements of `stored` that the form holds. */
ND4J_EXPORT int nd4j_pack_matrix(const Nd4jArray* dense, int32_t form, int64_t below, int64_t above,
                                 const Nd4jArray* stored) ND4J_NOEXCEPT;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
