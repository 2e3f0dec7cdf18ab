#include "backend/factorizations.h"

#include "backend/cuda/libraries.h"
#include "backend/cuda/runtime.h"
#include "backend/matrices.h"
#include "backend/routines.h"
#include "core/device_memory.h"
#include "core/require.h"

namespace nd4j::backend {
namespace {

using cuda::solver_handle;

cublasFillMode_t fill(Triangle triangle) {
  return triangle == Triangle::Lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

template <class Single, class Double, class... Arguments>
void call(Single single, Double twice, const View& a, Arguments... arguments) {
  cuda::check(a.dtype() == DType::Float32 ? single(solver_handle(), arguments...)
                                          : twice(solver_handle(), arguments...));
}

// A routine's workspace and its status word.
struct Work {
  template <class Single, class Double, class... Arguments>
  Work(Single single_size, Double twice_size, const View& a, Arguments... arguments) {
    call(single_size, twice_size, a, arguments..., &length);
    space = View::allocate({length + 1}, a.dtype());
  }

  [[nodiscard]] int status() const {
    int value = 0;
    device::download(&value, word.data(), sizeof value);
    require(value >= 0, "cuSOLVER refused argument {}", -value);
    return value;
  }

  int length = 0;
  View space;
  View word = View::allocate({}, DType::Int32);
};

}  // namespace

void factor_lu(const View& a, const View& pivots) {
  const Work work(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize, a, rows(a), columns(a), elements(&a),
                  rows(a));
  call(cusolverDnSgetrf, cusolverDnDgetrf, a, rows(a), columns(a), elements(&a), rows(a), elements(&work.space),
       elements(&pivots), elements(&work.word));
}

void factor_qr(const View& a, const View& tau) {
  const Work work(cusolverDnSgeqrf_bufferSize, cusolverDnDgeqrf_bufferSize, a, rows(a), columns(a), elements(&a),
                  rows(a));
  call(cusolverDnSgeqrf, cusolverDnDgeqrf, a, rows(a), columns(a), elements(&a), rows(a), elements(&tau),
       elements(&work.space), work.length, elements(&work.word));
}

void expand_qr(const View& a, const View& tau) {
  const auto count = static_cast<int>(tau.size());
  const Work work(cusolverDnSorgqr_bufferSize, cusolverDnDorgqr_bufferSize, a, rows(a), columns(a), count, elements(&a),
                  rows(a), elements(&tau));
  call(cusolverDnSorgqr, cusolverDnDorgqr, a, rows(a), columns(a), count, elements(&a), rows(a), elements(&tau),
       elements(&work.space), work.length, elements(&work.word));
}

int64_t factor_cholesky(const View& a, Triangle triangle) {
  const Work work(cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize, a, fill(triangle), rows(a), elements(&a),
                  rows(a));
  call(cusolverDnSpotrf, cusolverDnDpotrf, a, fill(triangle), rows(a), elements(&a), rows(a), elements(&work.space),
       work.length, elements(&work.word));
  return work.status();
}

bool factor_svd(const View& a, const View& values, const View* u, const View* vt) {
  // cuSOLVER takes only tall matrices. The transpose's factors are the transposes of a's, in the other order.
  if (rows(a) < columns(a)) {
    const auto like = [&](const View* factor) {
      return factor == nullptr ? View() : View::allocate(factor->shape(), a.dtype(), Order::F);
    };
    const View left = like(vt);
    const View right = like(u);
    const bool converged = factor_svd(dense_copy(a, a.dtype()).swapped(0, 1), values, vt == nullptr ? nullptr : &left,
                                      u == nullptr ? nullptr : &right);
    if (vt != nullptr) copy(left.swapped(0, 1), *vt);
    if (u != nullptr) copy(right.swapped(0, 1), *u);
    return converged;
  }
  const Work work(cusolverDnSgesvd_bufferSize, cusolverDnDgesvd_bufferSize, a, rows(a), columns(a));
  call(cusolverDnSgesvd, cusolverDnDgesvd, a, u != nullptr ? 'A' : 'N', vt != nullptr ? 'A' : 'N', rows(a), columns(a),
       elements(&a), rows(a), elements(&values), elements(u), rows(a), elements(vt), columns(a), elements(&work.space),
       work.length, elements(nullptr), elements(&work.word));
  return work.status() == 0;
}

bool factor_symmetric(const View& a, Triangle triangle, bool vectors, const View& values) {
  const cusolverEigMode_t mode = vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
  const Work work(cusolverDnSsyevd_bufferSize, cusolverDnDsyevd_bufferSize, a, mode, fill(triangle), rows(a),
                  elements(&a), rows(a), elements(&values));
  call(cusolverDnSsyevd, cusolverDnDsyevd, a, mode, fill(triangle), rows(a), elements(&a), rows(a), elements(&values),
       elements(&work.space), work.length, elements(&work.word));
  return work.status() == 0;
}

void solve_triangular(const View& a, Triangle triangle, const View& b) {
  const auto solve = [&](auto routine, auto one) {
    cuda::check(routine(cuda::blas_handle(), CUBLAS_SIDE_LEFT, fill(triangle), CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
                        rows(b), columns(b), &one, elements(&a), rows(a), elements(&b), rows(b)));
  };
  a.dtype() == DType::Float32 ? solve(cublasStrsm, 1.0F) : solve(cublasDtrsm, 1.0);
}

}  // namespace nd4j::backend
