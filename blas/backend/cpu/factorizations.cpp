#include "backend/factorizations.h"

#include <cblas.h>

#include <complex>
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

#include "backend/cpu/threads.h"
#include "backend/routines.h"
#include "core/require.h"

namespace nd4j::backend {
namespace {

char letter(Triangle triangle) { return triangle == Triangle::Lower ? 'L' : 'U'; }

// Calls the routine for a's dtype on a share of the cores, and returns its status.
template <class Single, class Double, class... Arguments>
int run(Single single, Double twice, const View& a, Arguments... arguments) {
  // OpenBLAS's threads only start to pay at a few hundred rows.
  const double nanoseconds = 1e-3 * static_cast<double>(a.size()) * std::min(rows(a), columns(a));
  const cpu::Team team(nanoseconds, a.size());
  const cpu::LibraryThreads threads(team.size());
  const int status =
      a.dtype() == DType::Float32 ? single(LAPACK_COL_MAJOR, arguments...) : twice(LAPACK_COL_MAJOR, arguments...);
  require(status != LAPACK_WORK_MEMORY_ERROR, "out of memory for LAPACK's workspace");
  require(status >= 0, "LAPACK refused argument {}", -status);
  return status;
}

}  // namespace

// The routines that need no workspace are called in their _work form, which lets NaN propagate.

void factor_lu(const View& a, const View& pivots) {
  run(LAPACKE_sgetrf_work, LAPACKE_dgetrf_work, a, rows(a), columns(a), elements(&a), rows(a), elements(&pivots));
}

void factor_qr(const View& a, const View& tau) {
  run(LAPACKE_sgeqrf, LAPACKE_dgeqrf, a, rows(a), columns(a), elements(&a), rows(a), elements(&tau));
}

void expand_qr(const View& a, const View& tau) {
  run(LAPACKE_sorgqr, LAPACKE_dorgqr, a, rows(a), columns(a), static_cast<int>(tau.size()), elements(&a), rows(a),
      elements(&tau));
}

int64_t factor_cholesky(const View& a, Triangle triangle) {
  return run(LAPACKE_spotrf_work, LAPACKE_dpotrf_work, a, letter(triangle), rows(a), elements(&a), rows(a));
}

bool factor_svd(const View& a, const View& values, const View* u, const View* vt) {
  // Up to this order gesdd has nothing to divide.
  constexpr int64_t kLargestUndivided = 25;
  const int vt_rows = vt != nullptr ? rows(*vt) : 1;
  if (u != nullptr && vt != nullptr && values.size() > kLargestUndivided) {
    return run(LAPACKE_sgesdd, LAPACKE_dgesdd, a, svd_job(u) == svd_job(vt) ? 'A' : 'S', rows(a), columns(a),
               elements(&a), rows(a), elements(&values), elements(u), rows(a), elements(vt), vt_rows) == 0;
  }
  const View unconverged = View::allocate(values.shape(), a.dtype());
  return run(LAPACKE_sgesvd, LAPACKE_dgesvd, a, svd_job(u), svd_job(vt), rows(a), columns(a), elements(&a), rows(a),
             elements(&values), elements(u), rows(a), elements(vt), vt_rows, elements(&unconverged)) == 0;
}

bool factor_eigen(const View& a, const View& values, const View& vectors) {
  const View imaginary = values.selected(0, 1);
  return run(LAPACKE_sgeev, LAPACKE_dgeev, a, 'N', 'V', rows(a), elements(&a), rows(a), elements(&values),
             elements(&imaginary), elements(nullptr), 1, elements(&vectors), rows(a)) == 0;
}

bool factor_symmetric(const View& a, Triangle triangle, bool vectors, const View& values) {
  return run(LAPACKE_ssyev, LAPACKE_dsyev, a, vectors ? 'V' : 'N', letter(triangle), rows(a), elements(&a), rows(a),
             elements(&values)) == 0;
}

void solve_triangular(const View& a, Triangle triangle, bool unit_diagonal, const View& b) {
  const auto solver = [&](auto trsm) {
    return [&, trsm](int /*layout*/) {
      trsm(CblasColMajor, CblasLeft, triangle == Triangle::Lower ? CblasLower : CblasUpper, CblasNoTrans,
           unit_diagonal ? CblasUnit : CblasNonUnit, rows(b), columns(b), 1, elements(&a), rows(a), elements(&b),
           rows(b));
      return 0;
    };
  };
  run(solver(cblas_strsm), solver(cblas_dtrsm), b);
}

void for_each_matrix(int64_t count, double nanoseconds_each, FunctionRef<void(int64_t)> job) {
  if (count == 1) return job(0);
  cpu::parallel_for(count, nanoseconds_each * static_cast<double>(count), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) job(i);
  });
}

}  // namespace nd4j::backend
