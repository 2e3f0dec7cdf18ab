#include "backend/cpu/blas.h"

#include <cblas.h>

#include "backend/cpu/threads.h"
#include "backend/matrices.h"
#include "core/require.h"

#ifdef ND4J_ONEDNN
#include <oneapi/dnnl/dnnl.h>
#endif

namespace nd4j::cpu {
namespace {

using Storage = backend::MatrixStorage;

Storage storage_of(const Matrix& matrix, int64_t rows, int64_t columns) {
  return backend::storage_of(rows, columns, matrix.row_stride, matrix.column_stride);
}

CBLAS_TRANSPOSE flag(bool transposed) { return transposed ? CblasTrans : CblasNoTrans; }

template <class T, class Gemv>
bool try_gemv(Gemv gemv, const Gemm& gemm) {
  // With one row, c^T = b^T * a^T.
  const bool is_row = gemm.m == 1;
  if (!is_row && gemm.n != 1) return false;
  const Matrix matrix = is_row ? Matrix{gemm.b.data, gemm.b.column_stride, gemm.b.row_stride} : gemm.a;
  const int64_t outputs = is_row ? gemm.n : gemm.m;
  const Storage storage = storage_of(matrix, outputs, gemm.k);
  const int64_t x_step = gemm.k == 1 ? 1 : is_row ? gemm.a.column_stride : gemm.b.row_stride;
  gemv(CblasRowMajor, flag(storage.transposed), static_cast<int>(storage.transposed ? gemm.k : outputs),
       static_cast<int>(storage.transposed ? outputs : gemm.k), static_cast<T>(gemm.alpha),
       static_cast<const T*>(matrix.data), static_cast<int>(storage.leading),
       static_cast<const T*>((is_row ? gemm.a : gemm.b).data), static_cast<int>(x_step), static_cast<T>(gemm.beta),
       static_cast<T*>(gemm.c.data), is_row ? 1 : static_cast<int>(gemm.c.row_stride));
  return true;
}

template <class T, class Multiply>
void openblas_gemm(Multiply multiply, const Gemm& gemm) {
  const Storage a = storage_of(gemm.a, gemm.m, gemm.k);
  const Storage b = storage_of(gemm.b, gemm.k, gemm.n);
  multiply(CblasRowMajor, flag(a.transposed), flag(b.transposed), static_cast<int>(gemm.m), static_cast<int>(gemm.n),
           static_cast<int>(gemm.k), static_cast<T>(gemm.alpha), static_cast<const T*>(gemm.a.data),
           static_cast<int>(a.leading), static_cast<const T*>(gemm.b.data), static_cast<int>(b.leading),
           static_cast<T>(gemm.beta), static_cast<T*>(gemm.c.data),
           static_cast<int>(storage_of(gemm.c, gemm.m, gemm.n).leading));
}

void float_gemm(const Gemm& gemm) {
#ifdef ND4J_ONEDNN
  const Storage a = storage_of(gemm.a, gemm.m, gemm.k);
  const Storage b = storage_of(gemm.b, gemm.k, gemm.n);
  const dnnl_status_t status = dnnl_sgemm(
      a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', gemm.m, gemm.n, gemm.k, static_cast<float>(gemm.alpha),
      static_cast<const float*>(gemm.a.data), a.leading, static_cast<const float*>(gemm.b.data), b.leading,
      static_cast<float>(gemm.beta), static_cast<float*>(gemm.c.data), storage_of(gemm.c, gemm.m, gemm.n).leading);
  require(status == dnnl_success, "oneDNN failed with status {}", static_cast<int>(status));
#else
  openblas_gemm<float>(cblas_sgemm, gemm);
#endif
}

}  // namespace

bool suits_blas(const Matrix& matrix, int64_t rows, int64_t columns) {
  const int64_t leading = storage_of(matrix, rows, columns).leading;
  return leading > 0 && std::max({leading, rows, columns}) <= INT32_MAX;
}

void blas_gemm(DType type, const Gemm& gemm) {
  // Matmul splits the work itself: OpenBLAS's threaded driver serves one caller at a time.
  const LibraryThreads serial(1);
  if (type == DType::Float32) {
    if (!try_gemv<float>(cblas_sgemv, gemm)) float_gemm(gemm);
  } else if (!try_gemv<double>(cblas_dgemv, gemm)) {
    openblas_gemm<double>(cblas_dgemm, gemm);
  }
}

}  // namespace nd4j::cpu
