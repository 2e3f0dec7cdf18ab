#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

namespace nd4j::cuda {

// The calling thread's handles for its device, bound to its stream.
cublasHandle_t blas_handle();
cusolverDnHandle_t solver_handle();

void check(cublasStatus_t status);
void check(cusolverStatus_t status);

}  // namespace nd4j::cuda
