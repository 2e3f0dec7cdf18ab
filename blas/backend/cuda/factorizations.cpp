#include "backend/factorizations.h"

#include <memory>
#include <vector>

#include "backend/cuda/libraries.h"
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
  const cuda::Turn turn;
  cuda::check(a.dtype() == DType::Float32 ? single(solver_handle(turn), arguments...)
                                          : twice(solver_handle(turn), arguments...));
}

int status_in(const View& word) {
  int value = 0;
  device::download(&value, word.data(), sizeof value);
  require(value >= 0, "cuSOLVER refused argument {}", -value);
  return value;
}

// A routine's workspace and its status word.
struct Work {
  template <class Single, class Double, class... Arguments>
  Work(Single single_size, Double twice_size, const View& a, Arguments... arguments) {
    call(single_size, twice_size, a, arguments..., &length);
    space = View::allocate({length + 1}, a.dtype());
  }

  [[nodiscard]] int status() const { return status_in(word); }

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
      return factor == nullptr ? View() : View::allocate({columns(*factor), rows(*factor)}, a.dtype(), Order::F);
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
  call(cusolverDnSgesvd, cusolverDnDgesvd, a, svd_job(u), svd_job(vt), rows(a), columns(a), elements(&a), rows(a),
       elements(&values), elements(u), rows(a), elements(vt), columns(a), elements(&work.space), work.length,
       elements(nullptr), elements(&work.word));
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

bool factor_eigen(const View& a, const View& values, const View& vectors) {
  cusolverDnParams_t parameters = nullptr;
  cuda::check(cusolverDnCreateParams(&parameters));
  const std::unique_ptr<cusolverDnParams, decltype(&cusolverDnDestroyParams)> owner(parameters,
                                                                                    cusolverDnDestroyParams);
  const cudaDataType type = a.dtype() == DType::Float32 ? CUDA_R_32F : CUDA_R_64F;
  const auto geev = [&](auto routine, auto... workspace) {
    const cuda::Turn turn;
    cuda::check(routine(solver_handle(turn), parameters, CUSOLVER_EIG_MODE_NOVECTOR, CUSOLVER_EIG_MODE_VECTOR, rows(a),
                        type, a.data(), rows(a), type, values.data(), type, nullptr, rows(a), type, vectors.data(),
                        rows(a), type, workspace...));
  };
  size_t device_bytes = 0;
  size_t host_bytes = 0;
  geev(cusolverDnXgeev_bufferSize, &device_bytes, &host_bytes);
  const View on_device = View::allocate({static_cast<int64_t>(device_bytes) + 1}, DType::UInt8);
  std::vector<char> on_host(host_bytes);
  const View word = View::allocate({}, DType::Int32);
  geev(cusolverDnXgeev, on_device.data(), device_bytes, on_host.data(), host_bytes, static_cast<int*>(word.data()));
  return status_in(word) == 0;
}

void solve_triangular(const View& a, Triangle triangle, bool unit_diagonal, const View& b) {
  const auto solve = [&](auto routine, auto one) {
    const cuda::Turn turn;
    cuda::check(routine(cuda::blas_handle(turn), CUBLAS_SIDE_LEFT, fill(triangle), CUBLAS_OP_N,
                        unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, rows(b), columns(b), &one,
                        elements(&a), rows(a), elements(&b), rows(b)));
  };
  a.dtype() == DType::Float32 ? solve(cublasStrsm, 1.0F) : solve(cublasDtrsm, 1.0);
}

void for_each_matrix(int64_t count, double /*nanoseconds_each*/, FunctionRef<void(int64_t)> job) {
  for (int64_t i = 0; i < count; ++i) job(i);
}

}  // namespace nd4j::backend
