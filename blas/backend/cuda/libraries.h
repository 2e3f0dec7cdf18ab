#pragma once

#include <cublas_v2.h>
#include <cudnn.h>
#include <cusolverDn.h>

namespace nd4j::cuda {

// The calling thread's handles for its device, bound to its stream.
cublasHandle_t blas_handle();
cusolverDnHandle_t solver_handle();
cudnnHandle_t dnn_handle();

void check(cublasStatus_t status);
void check(cusolverStatus_t status);
void check(cudnnStatus_t status);

}  // namespace nd4j::cuda
