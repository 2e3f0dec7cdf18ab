#include "backend/cuda/libraries.h"

#include "core/require.h"

namespace nd4j::cuda {
namespace {

template <class Handle, auto kCreate, auto kSetStream, auto kDestroy>
Handle thread_handle(const Turn& turn) {
  struct Slot {
    Handle handle = nullptr;
    cudaStream_t stream = nullptr;
    ~Slot() {
      if (handle != nullptr) kDestroy(handle);
    }
  };
  thread_local Slot slots[kMostDevices];
  Slot& slot = slots[device().id];
  if (slot.handle == nullptr) check(kCreate(&slot.handle));
  if (slot.stream != turn.stream()) check(kSetStream(slot.handle, turn.stream()));
  slot.stream = turn.stream();
  return slot.handle;
}

cublasStatus_t create_blas(cublasHandle_t* handle) {
  const cublasStatus_t status = cublasCreate(handle);
  // By default, partial sums of half products may be rounded to halves.
  return status != CUBLAS_STATUS_SUCCESS ? status
                                         : cublasSetMathMode(*handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
}

}  // namespace

cublasHandle_t blas_handle(const Turn& turn) {
  return thread_handle<cublasHandle_t, create_blas, cublasSetStream, cublasDestroy>(turn);
}
cusolverDnHandle_t solver_handle(const Turn& turn) {
  return thread_handle<cusolverDnHandle_t, cusolverDnCreate, cusolverDnSetStream, cusolverDnDestroy>(turn);
}

cudnnHandle_t dnn_handle(const Turn& turn) {
  return thread_handle<cudnnHandle_t, cudnnCreate, cudnnSetStream, cudnnDestroy>(turn);
}

void check(cudnnStatus_t status) {
  require(status == CUDNN_STATUS_SUCCESS, "cuDNN failed: {}", cudnnGetErrorString(status));
}
void check(cublasStatus_t status) {
  require(status == CUBLAS_STATUS_SUCCESS, "cuBLAS failed: {}", cublasGetStatusString(status));
}
void check(cusolverStatus_t status) {
  require(status == CUSOLVER_STATUS_SUCCESS, "cuSOLVER failed with status {}", static_cast<int>(status));
}

}  // namespace nd4j::cuda
