#include <cmath>
#include <cstdlib>

#include "backend/cpu/blas.h"
#include "backend/cpu/scratch.h"
#include "backend/cpu/threads.h"
#include "backend/loop.h"
#include "backend/matrices.h"
#include "backend/primitives.h"
#include "core/dtypes.h"

namespace nd4j::cpu {
namespace {

using backend::divide_up;

enum Method : uint8_t { kDirect, kBlas };

// The direct kernel works on this much of b at a time, which stays in the L2 cache.
constexpr int64_t kPanelDepth = 256;
constexpr int64_t kPanelBytes = 512;

Matrix matrix_of(const View& view) { return {view.data(), view.strides()[view.rank() - 2], view.strides().back()}; }
Matrix transposed(const Matrix& matrix) { return {matrix.data, matrix.column_stride, matrix.row_stride}; }

Matrix moved(Matrix matrix, int64_t elements, int64_t width) {
  matrix.data = static_cast<char*>(matrix.data) + elements * width;
  return matrix;
}

bool blas_takes(const View& view) { return suits_blas(matrix_of(view), view.shape(-2), view.shape(-1)); }

void direct_gemm(const Kernels& kernels, DType type, const Gemm& gemm) {
  const auto width = static_cast<int64_t>(size_of(type));
  const int64_t panel_columns = std::min(gemm.n, kPanelBytes / width);
  // Rows of b that lie far apart crowd into a few cache sets. The panel's padding spreads them.
  const bool packs =
      gemm.n > 1 && (gemm.b.column_stride != 1 || (gemm.m >= 18 && std::abs(gemm.b.row_stride) * width >= 1024));
  const int64_t panel_stride = panel_columns + 64 / width;
  const Scratch panel(packs ? std::min(gemm.k, kPanelDepth) * panel_stride * width : 0);
  for (int64_t column = 0; column < gemm.n; column += panel_columns) {
    for (int64_t depth = 0; depth < gemm.k; depth += kPanelDepth) {
      Gemm part = gemm;
      part.n = std::min(panel_columns, gemm.n - column);
      part.k = std::min(kPanelDepth, gemm.k - depth);
      part.a = moved(gemm.a, depth * gemm.a.column_stride, width);
      part.b = moved(gemm.b, depth * gemm.b.row_stride + column * gemm.b.column_stride, width);
      part.c = moved(gemm.c, column, width);
      if (depth > 0) part.beta = 1;
      if (packs) {
        const Matrix packed{panel.data(), panel_stride, 1};
        kernels.copy(type)(packed, part.b, part.k, part.n);
        part.b = packed;
      }
      kernels.gemm[slot(type)](part);
    }
  }
}

// Cuts c into `parts` pieces as near square as can be, since each piece packs its own rows of a and columns of b.
struct Grid {
  int64_t rows = 1;
  int64_t columns = 1;

  Grid(int64_t parts, int64_t m, int64_t n) {
    for (int64_t across = 1; across <= parts; ++across) {
      const int64_t down = parts / across;
      if (down * across == parts && (across == 1 || m * across + n * down < m * columns + n * rows)) {
        rows = down;
        columns = across;
      }
    }
  }
};

// The start of piece `index`, on a multiple of `unit`.
int64_t cut(int64_t extent, int64_t index, int64_t pieces, int64_t unit) {
  return std::min(divide_up(extent, unit) * index / pieces * unit, extent);
}

void multiply(Method method, const View& a, const View& b, const View& c, double alpha, double beta) {
  const Kernels& kernels = cpu::kernels();
  const DType type = c.dtype();
  const auto width = static_cast<int64_t>(size_of(type));
  Gemm whole{matrix_of(a), matrix_of(b), matrix_of(c), c.shape(-2), c.shape(-1), a.shape(-1), alpha, beta};
  const View* operands[] = {&c, &a, &b};
  if (whole.c.column_stride != 1 && whole.n > 1) {
    whole = {transposed(whole.b), transposed(whole.a), transposed(whole.c), whole.n, whole.m, whole.k, alpha, beta};
    std::swap(operands[1], operands[2]);
  }
  const auto run = [&](const Gemm& gemm) {
    method == kBlas ? blas_gemm(type, gemm) : direct_gemm(kernels, type, gemm);
  };

  // A product with few rows or columns runs at the speed of memory.
  const double padded =
      static_cast<double>(std::max<int64_t>(whole.m, 8)) * static_cast<double>(std::max<int64_t>(whole.n, 8));
  const int64_t batches = c.size() / (whole.m * whole.n);
  const double nanoseconds =
      static_cast<double>(batches) * (20 + padded * static_cast<double>(whole.k * width) * 0.005);
  if (batches == 1 && nanoseconds < 2 * kLeastNanosecondsPerThread) {
    run(whole);
    return;
  }

  const Team team(nanoseconds, c.size());
  const bool batches_suffice = batches % team.size() == 0 || batches >= 8 * int64_t{team.size()};
  const Grid grid(batches_suffice ? 1 : team.size(), whole.m, whole.n);
  const int64_t pieces = grid.rows * grid.columns;
  const backend::Loop loop(c.shape(), all_axes(c.rank() - 2), operands, 0);
  team.run(batches * pieces, [&](int64_t begin, int64_t end) {
    backend::BlockCursor batch(loop, 1, 1, begin / pieces);
    for (int64_t task = begin; task < end; ++task) {
      const int64_t piece = task % pieces;
      const int64_t row = cut(whole.m, piece / grid.columns, grid.rows, 2);
      const int64_t column = cut(whole.n, piece % grid.columns, grid.columns, 16);
      Gemm part = whole;
      part.m = cut(whole.m, piece / grid.columns + 1, grid.rows, 2) - row;
      part.n = cut(whole.n, piece % grid.columns + 1, grid.columns, 16) - column;
      part.c = moved(whole.c, batch.offsets()[0] + row * whole.c.row_stride + column, width);
      part.a = moved(whole.a, batch.offsets()[1] + row * whole.a.row_stride, width);
      part.b = moved(whole.b, batch.offsets()[2] + column * whole.b.column_stride, width);
      if (part.m > 0 && part.n > 0) run(part);
      if (piece == pieces - 1) batch.advance();
    }
  });
}

Method choose_method(const View& a, const View& c) {
  if (!is_float(c.dtype())) return kDirect;
  const int64_t m = c.shape(-2);
  const int64_t n = c.shape(-1);
  const int64_t k = a.shape(-1);
  if (std::max({m, n, k}) > INT32_MAX) return kDirect;
  if (std::min(m, n) == 1) return m * n * k > 256 ? kBlas : kDirect;
  // Measured: up to here, packing both operands costs a BLAS more than its kernel gains.
  return std::min({m, n, k}) <= 64 || std::max({m, n, k}) <= 256 ? kDirect : kBlas;
}

}  // namespace
}  // namespace nd4j::cpu

namespace nd4j::backend {

Matmul::Matmul(const View& a, const View& /*b*/, const View& c) : method_(cpu::choose_method(a, c)) {}

void Matmul::run(const View& a, const View& b, const View& c, double alpha, double beta) const {
  const auto method = static_cast<cpu::Method>(method_);
  const DType type = compute_type(c.dtype());
  const auto usable = [&](const View& view) {
    return view.dtype() == type && (method == cpu::kDirect || cpu::blas_takes(view));
  };
  if (!usable(a)) return run(dense_operand(a, type), b, c, alpha, beta);
  if (!usable(b)) return run(a, dense_operand(b, type), c, alpha, beta);

  const bool has_dense_axis =
      c.shape(-1) == 1 || c.strides().back() == 1 || c.shape(-2) == 1 || c.strides()[c.rank() - 2] == 1;
  if (usable(c) && has_dense_axis) return cpu::multiply(method, a, b, c, alpha, beta);
  const View dense = beta == 0 ? View::allocate(c.shape(), type) : dense_copy(c, type);
  cpu::multiply(method, a, b, dense, alpha, beta);
  copy(dense, c);
}

}  // namespace nd4j::backend
