#include "backend/cuda/libraries.h"
#include "backend/loop.h"
#include "backend/matrices.h"
#include "backend/primitives.h"
#include "core/dtypes.h"
#include "formulas/catalogue.h"

namespace nd4j::backend {
namespace {

enum Method : uint8_t { kCublas, kReduction };

cudaDataType_t library_type(DType type) {
  if (is_half(type)) return type == DType::Float16 ? CUDA_R_16F : CUDA_R_16BF;
  return type == DType::Float32 ? CUDA_R_32F : CUDA_R_64F;
}

// cuBLAS has no products of wide integers.
void multiply_by_reduction(const View& a, const View& b, const View& c) {
  const DType type = c.dtype();
  const Program products{.code = {{Opcode::Load, type, 0},
                                  {Opcode::Load, type, 1},
                                  {Opcode::Formula, type, formulas::kTraits<formulas::Multiply>.number, 2, {0, 1}}},
                         .results = {2},
                         .inputs = {a.expanded(-1), b.expanded(-3)}};
  const Dims shape = broadcast_shapes(products.inputs[0].shape(), products.inputs[1].shape());
  reduce(products, shape, {Reducer::Sum, AxisSet{1} << (shape.size() - 2)}, c.expanded(-2));
}

// cuBLAS is column-major, so for a row-major c it computes the transpose, b^T * a^T.
void multiply(const View& a, const View& b, const View& c, double alpha, double beta) {
  const bool flips = !storage_of(c).transposed;
  const View* const operands[] = {&c, flips ? &b : &a, flips ? &a : &b};
  const auto operation = [&](size_t i) {
    return storage_of(*operands[i]).transposed == flips ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  const auto leading = [&](size_t i) { return storage_of(*operands[i]).leading; };

  const bool is_double = c.dtype() == DType::Float64;
  const float narrow[] = {static_cast<float>(alpha), static_cast<float>(beta)};
  const cudaDataType_t type = library_type(c.dtype());
  const cublasComputeType_t compute = is_double                                   ? CUBLAS_COMPUTE_64F
                                      : type == CUDA_R_32F && cuda::allows_tf32() ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                                  : CUBLAS_COMPUTE_32F;
  const Loop batches(c.shape(), all_axes(c.rank() - 2), operands, 0);
  BlockCursor cursor(batches, batches.extent(0), 1, 0);
  const auto data = [&](size_t i) {
    return static_cast<char*>(operands[i]->data()) + cursor.offsets()[i] * static_cast<int64_t>(size_of(c.dtype()));
  };
  const cuda::Turn turn({cuda::touching(a, false), cuda::touching(b, false), cuda::touching(c, true)});
  for (int64_t left = batches.size() / batches.extent(0); left > 0; --left, cursor.advance()) {
    cuda::check(cublasGemmStridedBatchedEx_64(
        cuda::blas_handle(turn), operation(1), operation(2), c.shape(flips ? -1 : -2), c.shape(flips ? -2 : -1),
        a.shape(-1), is_double ? static_cast<const void*>(&alpha) : &narrow[0], data(1), type, leading(1),
        batches.stride(0, 1), data(2), type, leading(2), batches.stride(0, 2),
        is_double ? static_cast<const void*>(&beta) : &narrow[1], data(0), type, leading(0), batches.stride(0, 0),
        batches.extent(0), compute, CUBLAS_GEMM_DEFAULT));
  }
}

// Batches must not interleave or run backwards.
bool cublas_takes(const View& view) {
  const int64_t span = storage_of(view).leading * view.shape(storage_of(view).transposed ? -1 : -2);
  for (int axis = 0; axis < view.rank() - 2; ++axis) {
    if (view.shape()[axis] > 1 && view.strides()[axis] != 0 && view.strides()[axis] < span) return false;
  }
  return span > 0;
}

}  // namespace

Matmul::Matmul(const View& /*a*/, const View& /*b*/, const View& c)
    : method_(is_float(c.dtype()) ? kCublas : kReduction) {}

void Matmul::run(const View& a, const View& b, const View& c, double alpha, double beta) const {
  if (method_ == kReduction) return multiply_by_reduction(a, b, c);
  if (!cublas_takes(a)) return run(dense_operand(a, a.dtype()), b, c, alpha, beta);
  if (!cublas_takes(b)) return run(a, dense_operand(b, b.dtype()), c, alpha, beta);
  if (cublas_takes(c)) return multiply(a, b, c, alpha, beta);
  const View dense = beta == 0 ? View::allocate(c.shape(), c.dtype()) : dense_copy(c, c.dtype());
  multiply(a, b, dense, alpha, beta);
  copy(dense, c);
}

}  // namespace nd4j::backend
