#pragma once

#include <cublas_v2.h>
#include <cudnn.h>
#include <cusolverDn.h>

#include "backend/cuda/turn.h"

namespace nd4j::cuda {

// The calling thread's handles for its device, bound to the turn's stream.
cublasHandle_t blas_handle(const Turn& turn);
cusolverDnHandle_t solver_handle(const Turn& turn);
cudnnHandle_t dnn_handle(const Turn& turn);

void check(cublasStatus_t status);
void check(cusolverStatus_t status);
void check(cudnnStatus_t status);

}  // namespace nd4j::cuda
