// Matrix multiplication straight from the operands. It serves products too small to repay a BLAS's packing, and
// integers, which no BLAS has.

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/gemm.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {
namespace {

// Rows of c held in registers, each two vectors wide.
constexpr int kTileRows = HWY_TARGET == HWY_AVX3 ? 8 : 6;

// c's tile of kRows rows and `columns` columns, which need kVectors vectors. If kRagged, the last is partly filled.
template <class T, int kRows, int kVectors, bool kRagged>
void multiply_tile(const Gemm& gemm, const T* a, const T* b, T* c, size_t columns) {
  using V = Vec<T>;
  const size_t rest = columns - (kVectors - 1) * V::kLanes;
  const int64_t a_row = gemm.a.row_stride;
  const int64_t a_step = gemm.a.column_stride;
  const int64_t b_step = gemm.b.row_stride;
  const int64_t c_row = gemm.c.row_stride;
  for (int r = 0; r < kRows; ++r) __builtin_prefetch(c + r * c_row + columns - 1, 1);
  V sums[kRows][kVectors];
  for (auto& row : sums) {
    for (V& sum : row) sum = V(0);
  }
  for (int64_t k = gemm.k; k > 0; --k, a += a_step, b += b_step) {
    V weights[kVectors];
    for (int v = 0; v < kVectors; ++v) {
      const T* from = b + v * V::kLanes;
      weights[v] = kRagged && v == kVectors - 1 ? V::load(from, rest, V(0)) : V::load(from);
    }
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const V factor(a[r * a_row]);
      for (int v = 0; v < kVectors; ++v) sums[r][v] = fma(factor, weights[v], sums[r][v]);
    }
  }

  const V alpha(gemm.alpha);
  const V beta(gemm.beta);
  const bool reads_c = gemm.beta != 0;
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 2
    for (int v = 0; v < kVectors; ++v) {
      T* to = c + r * c_row + v * V::kLanes;
      const V product = alpha * sums[r][v];
      if (kRagged && v == kVectors - 1) {
        (reads_c ? fma(beta, V::load(to, rest, V(0)), product) : product).store(to, rest);
      } else {
        (reads_c ? fma(beta, V::load(to), product) : product).store(to);
      }
    }
  }
}

void prefetch_some(Lookahead& ahead) {
  for (int64_t lines = ahead.lines_per_tile; lines > 0 && ahead.runs > 0; --lines) {
    __builtin_prefetch(ahead.run + ahead.offset, 0, 2);
    ahead.offset += 64;
    if (ahead.offset >= ahead.run_bytes) {
      ahead.offset = 0;
      ahead.run += ahead.run_stride;
      --ahead.runs;
    }
  }
}

template <class T, int kVectors, bool kRagged>
void multiply_panel(const Gemm& gemm, int64_t first_column, size_t columns, Lookahead& ahead) {
  const T* b = static_cast<const T*>(gemm.b.data) + first_column;
  for (int64_t row = 0; row < gemm.m;) {
    const T* a = static_cast<const T*>(gemm.a.data) + row * gemm.a.row_stride;
    T* c = static_cast<T*>(gemm.c.data) + row * gemm.c.row_stride + first_column;
    const int64_t left = gemm.m - row;
    prefetch_some(ahead);
    // Two tiles of four keep the multipliers busier than one of six and one of two.
    if (left >= kTileRows && (left != 8 || kTileRows == 8)) {
      multiply_tile<T, kTileRows, kVectors, kRagged>(gemm, a, b, c, columns);
      row += kTileRows;
    } else if (left >= 4) {
      multiply_tile<T, 4, kVectors, kRagged>(gemm, a, b, c, columns);
      row += 4;
    } else if (left >= 2) {
      multiply_tile<T, 2, kVectors, kRagged>(gemm, a, b, c, columns);
      row += 2;
    } else {
      multiply_tile<T, 1, kVectors, kRagged>(gemm, a, b, c, columns);
      row += 1;
    }
  }
}

template <class T>
void gemm_kernel(const Gemm& gemm, Lookahead& ahead) {
  constexpr auto kLanes = static_cast<int64_t>(Vec<T>::kLanes);
  int64_t column = 0;
  for (; column + 2 * kLanes <= gemm.n; column += 2 * kLanes)
    multiply_panel<T, 2, false>(gemm, column, 2 * kLanes, ahead);
  const int64_t rest = gemm.n - column;
  if (rest > kLanes) {
    multiply_panel<T, 2, true>(gemm, column, rest, ahead);
  } else if (rest == kLanes) {
    multiply_panel<T, 1, false>(gemm, column, rest, ahead);
  } else if (rest > 0) {
    multiply_panel<T, 1, true>(gemm, column, rest, ahead);
  }
}

void add_kernels(Kernels& kernels) {
  kernels.gemm[slot(DType::Float32)] = gemm_kernel<float>;
  kernels.gemm[slot(DType::Float64)] = gemm_kernel<double>;
  kernels.gemm[slot(DType::Int32)] = gemm_kernel<int32_t>;
  kernels.gemm[slot(DType::Int64)] = gemm_kernel<int64_t>;
}

}  // namespace
}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void nd4j::cpu::add_gemm_kernels(Kernels& kernels, int64_t target) { ND4J_FOR_TARGET(target, add_kernels, kernels); }
#endif
