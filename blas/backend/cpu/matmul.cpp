#include <cmath>
#include <cstdlib>

#include "backend/cpu/blas.h"
#include "backend/cpu/packed.h"
#include "backend/cpu/scratch.h"
#include "backend/cpu/threads.h"
#include "backend/loop.h"
#include "backend/matrices.h"
#include "backend/primitives.h"
#include "core/dtypes.h"

namespace nd4j::cpu {
namespace {

using backend::divide_up;

enum Method : uint8_t { kDirect, kPacked, kBlas };

// The direct kernel works on this much of b at a time, which stays in the L2 cache.
constexpr int64_t kPanelDepth = 256;
constexpr int64_t kPanelBytes = 512;
// So do this many rows of a. Where a must be packed, that is done for a taller slice at once.
constexpr int64_t kBlockRows = 144;
constexpr int64_t kSliceRows = 8 * kBlockRows;
constexpr int64_t kMostLinesPerTile = 24;
// The packed kernel takes a square of b of at most this side at a time.
constexpr int64_t kPackedSide = 384;
constexpr int64_t kMostTurnedRows = 64;

Matrix matrix_of(const View& view) { return {view.data(), view.strides()[view.rank() - 2], view.strides().back()}; }
Matrix transposed(const Matrix& matrix) { return {matrix.data, matrix.column_stride, matrix.row_stride}; }

Matrix moved(Matrix matrix, int64_t elements, int64_t width) {
  matrix.data = static_cast<char*>(matrix.data) + elements * width;
  return matrix;
}

bool blas_takes(const View& view) { return suits_blas(matrix_of(view), view.shape(-2), view.shape(-1)); }

Matrix block_of(const Matrix& matrix, int64_t row, int64_t column, int64_t width) {
  return moved(matrix, row * matrix.row_stride + column * matrix.column_stride, width);
}

Lookahead lookahead_for(const Matrix& block, int64_t rows, int64_t columns, int64_t width, int64_t tiles) {
  if (block.column_stride != 1 && block.row_stride == 1)
    return lookahead_for(transposed(block), columns, rows, width, tiles);
  if (block.column_stride != 1 || columns <= 0) return {};
  const int64_t lines = rows * divide_up(columns * width, 64);
  return {static_cast<const char*>(block.data), rows, columns * width, block.row_stride * width,
          std::min(divide_up(lines, tiles), kMostLinesPerTile)};
}

// One slice of the depth, for which a is ready. Each panel of b is packed once, and meets a block by block.
void multiply_slice(const Kernels& kernels, DType type, const Gemm& slice, const Matrix& next_b, int64_t next_depth) {
  const auto width = static_cast<int64_t>(size_of(type));
  const int64_t panel_columns = std::min(slice.n, kPanelBytes / width);
  // Rows of b that lie far apart crowd into a few cache sets. The panel's padding spreads them.
  const bool packs =
      slice.n > 1 && (slice.b.column_stride != 1 || (slice.m >= 18 && std::abs(slice.b.row_stride) * width >= 1024));
  const int64_t panel_stride = panel_columns + 64 / width;
  const Scratch panel(packs ? slice.k * panel_stride * width : 0);
  for (int64_t column = 0; column < slice.n; column += panel_columns) {
    Gemm part = slice;
    part.n = std::min(panel_columns, slice.n - column);
    part.b = block_of(slice.b, 0, column, width);
    if (packs) {
      const Matrix packed{panel.data(), panel_stride, 1};
      kernels.copy(type)(packed, part.b, part.k, part.n);
      part.b = packed;
    }
    const int64_t tiles = divide_up(slice.m, 8) * divide_up(part.n * width, 64);
    const int64_t rest = slice.n - column - part.n;
    Lookahead ahead = rest > 0 ? lookahead_for(block_of(slice.b, 0, column + part.n, width), slice.k,
                                               std::min(panel_columns, rest), width, tiles)
                               : lookahead_for(next_b, next_depth, panel_columns, width, tiles);
    for (int64_t row = 0; row < slice.m; row += kBlockRows) {
      part.m = std::min(kBlockRows, slice.m - row);
      part.a = block_of(slice.a, row, 0, width);
      part.c = block_of(slice.c, row, column, width);
      kernels.gemm[slot(type)](part, ahead);
    }
  }
}

void direct_gemm(const Kernels& kernels, DType type, const Gemm& gemm) {
  const auto width = static_cast<int64_t>(size_of(type));
  if (gemm.k <= kPanelDepth && gemm.n * width <= kPanelBytes && gemm.m <= kBlockRows && gemm.b.column_stride == 1 &&
      gemm.m * gemm.k <= 4096) {
    Lookahead nothing;
    return kernels.gemm[slot(type)](gemm, nothing);
  }
  const int64_t slice_depth = divide_up(divide_up(gemm.k, divide_up(gemm.k, kPanelDepth)), 8) * 8;
  const bool packs = gemm.n >= 48 && std::abs(gemm.a.column_stride) * width >= 256;
  const int64_t packed_stride = slice_depth + 64 / width;
  const Scratch rows(packs ? std::min(gemm.m, kSliceRows) * packed_stride * width : 0);
  for (int64_t row = 0; row < gemm.m; row += kSliceRows) {
    for (int64_t depth = 0; depth < gemm.k; depth += slice_depth) {
      Gemm slice = gemm;
      slice.m = std::min(kSliceRows, gemm.m - row);
      slice.k = std::min(slice_depth, gemm.k - depth);
      slice.a = block_of(gemm.a, row, depth, width);
      slice.b = block_of(gemm.b, depth, 0, width);
      slice.c = block_of(gemm.c, row, 0, width);
      if (depth > 0) slice.beta = 1;
      if (packs) {
        const Matrix packed{rows.data(), packed_stride, 1};
        kernels.copy(type)(packed, slice.a, slice.m, slice.k);
        slice.a = packed;
      }
      const int64_t next = depth + slice.k;
      multiply_slice(kernels, type, slice, block_of(gemm.b, next, 0, width), std::min(slice_depth, gemm.k - next));
    }
  }
}

// In float32, with alpha 1 and beta 0 or 1.
void packed_gemm(const Kernels& kernels, const Gemm& gemm) {
  constexpr int64_t kWidth = sizeof(float);
  const int64_t slice_depth = even_block(gemm.k, kPackedSide, kPanel);
  const int64_t slice_rows = even_block(gemm.m, kSliceRows, kTileRows);
  const int64_t slice_columns = even_block(gemm.n, kPackedSide, kPanel);
  const bool packs_a = gemm.a.column_stride != 1;
  const int64_t packed_stride = slice_depth + kPanel;
  const int64_t panel_stride = (slice_depth + 1) * kPanel;
  const Scratch rows(packs_a ? slice_rows * packed_stride * kWidth : 0);
  const Scratch panels(panels_for(slice_columns) * panel_stride * kWidth);
  for (int64_t row = 0; row < gemm.m; row += slice_rows) {
    const int64_t m = std::min(slice_rows, gemm.m - row);
    for (int64_t depth = 0; depth < gemm.k; depth += slice_depth) {
      const int64_t k = std::min(slice_depth, gemm.k - depth);
      Matrix a = block_of(gemm.a, row, depth, kWidth);
      if (packs_a) {
        const Matrix packed{rows.data(), packed_stride, 1};
        kernels.copy(DType::Float32)(packed, a, m, k);
        a = packed;
      }
      for (int64_t column = 0; column < gemm.n; column += slice_columns) {
        const int64_t n = std::min(slice_columns, gemm.n - column);
        pack_matrix(block_of(gemm.b, depth, column, kWidth), k, n, panels.data<float>(), panel_stride);
        auto* c = static_cast<float*>(block_of(gemm.c, row, column, kWidth).data);
        multiply_packed({.a = static_cast<const float*>(a.data),
                         .row_stride = a.row_stride,
                         .run_length = k,
                         .b = panels.data<float>(),
                         .panel_stride = panel_stride,
                         .c = c,
                         .c_stride = gemm.c.row_stride,
                         .rows = m,
                         .columns = n,
                         .finish = {.addend = depth > 0 || gemm.beta != 0 ? c : nullptr}});
      }
    }
  }
}

// The kernel needs b's rows dense. Where its columns are and a has few rows, turning a and c round copies far less.
bool is_cheaper_transposed(const Gemm& gemm) {
  return gemm.b.column_stride != 1 && gemm.b.row_stride == 1 && gemm.m >= 8 && gemm.m <= kMostTurnedRows &&
         gemm.m * (gemm.k + (gemm.beta == 0 ? 1 : 2) * gemm.n) < gemm.k * gemm.n;
}

void transposed_gemm(const Kernels& kernels, DType type, const Gemm& gemm) {
  const auto width = static_cast<int64_t>(size_of(type));
  const CopyKernel copy = kernels.copy(type);
  const int64_t stride = gemm.m + (gemm.m * width % 256 == 0 ? 64 / width : 0);
  const Scratch a_memory(gemm.k * stride * width);
  const Scratch c_memory(kBlockRows * stride * width);
  const Matrix a{a_memory.data(), stride, 1};
  const Matrix c{c_memory.data(), stride, 1};
  copy(a, transposed(gemm.a), gemm.k, gemm.m);
  for (int64_t column = 0; column < gemm.n; column += kBlockRows) {
    const int64_t columns = std::min(kBlockRows, gemm.n - column);
    const Matrix target = block_of(gemm.c, 0, column, width);
    if (gemm.beta != 0) copy(c, transposed(target), columns, gemm.m);
    direct_gemm(kernels, type,
                {transposed(block_of(gemm.b, 0, column, width)), a, c, columns, gemm.m, gemm.k, gemm.alpha, gemm.beta});
    copy(target, transposed(c), gemm.m, columns);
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
    if (method == kPacked && alpha == 1 && (beta == 0 || beta == 1)) return packed_gemm(kernels, gemm);
    if (method == kBlas) return blas_gemm(type, gemm);
    is_cheaper_transposed(gemm) ? transposed_gemm(kernels, type, gemm) : direct_gemm(kernels, type, gemm);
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

Method choose_method(const View& a, const View& b, const View& c) {
  if (!is_float(c.dtype())) return kDirect;
  const int64_t m = c.shape(-2);
  const int64_t n = c.shape(-1);
  const int64_t k = a.shape(-1);
  if (std::max({m, n, k}) > INT32_MAX) return kDirect;
  if (std::min(m, n) == 1) return m * n * k > 256 ? kBlas : kDirect;
  // Measured: here our packed kernel is level with oneDNN at its best, which drops by a third or more for some shapes.
  const int64_t least = std::min({m, n, k});
  if (c.dtype() != DType::Float64 && least >= 96 && least <= 512 && m * n >= 256 * 256) return kPacked;
  // Measured: for products of middling size oneDNN packs nothing, and loses 30% if rows crowd into a few cache sets.
  const bool is_transposed = c.strides().back() != 1;
  const int64_t depth_stride = is_transposed ? a.strides().back() : b.strides()[b.rank() - 2];
  if (c.dtype() != DType::Float64 && least <= 512 && depth_stride % 512 == 0) return kDirect;
  // Measured: up to here, packing both operands costs a BLAS more than its kernel gains.
  return least <= 64 || std::max({m, n, k}) <= 256 ? kDirect : kBlas;
}

}  // namespace
}  // namespace nd4j::cpu

namespace nd4j::backend {

Matmul::Matmul(const View& a, const View& b, const View& c) : method_(cpu::choose_method(a, b, c)) {}

void Matmul::run(const View& a, const View& b, const View& c, double alpha, double beta) const {
  const auto method = static_cast<cpu::Method>(method_);
  const DType type = compute_type(c.dtype());
  const auto usable = [&](const View& view) {
    return view.dtype() == type && (method != cpu::kBlas || cpu::blas_takes(view));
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
