#pragma once

#include "backend/cpu/kernels.h"

namespace nd4j::cpu {

// Whether a matrix is dense along one axis, with a stride along the other that a BLAS takes.
bool suits_blas(const Matrix& matrix, int64_t rows, int64_t columns);

// A float32 or float64 product on the calling thread alone. All three matrices must suit a BLAS, c with dense rows.
void blas_gemm(DType type, const Gemm& gemm);

}  // namespace nd4j::cpu
