#pragma once

// The SIMD kernels, as plain function pointers. Only the files in simd/ see Highway.

#include <bit>
#include <cstddef>
#include <cstdint>

#include "formulas/catalogue.h"
#include "nd4j/dtype.h"
#include "nd4j/reduce_spec.h"

namespace nd4j::cpu {

// Kernel tables are indexed by dtype code.
inline constexpr size_t kDTypeSlots = static_cast<size_t>(DType::BFloat16) + 1;
constexpr size_t slot(DType t) { return static_cast<size_t>(t); }

// Computes `count` dense elements. If bit i of `uniform` is set, argument i is one element that serves for all.
// The output may be exactly an argument. Conversions have this form too, but take one argument, which is never uniform.
using MapKernel = void (*)(void* out, const void* a, const void* b, const void* c, size_t count, unsigned uniform);

// One stage of a chain, which takes a few vectors through several formulas without leaving the registers.
struct Link {
  using Code = void (*)();  // Its true type depends on the SIMD level.

  Code code;
  uint16_t slots[3];  // A formula's arguments, or where to store.
};

// For one float type. A formula has a form for each choice of where its arguments come from.
struct ChainKernels {
  enum class Source : uint8_t { Tile, Uniform, Held };
  static constexpr size_t forms_of(int arity) { return arity == 1 ? 3 : arity == 2 ? 9 : 27; }
  static constexpr size_t with_source(size_t later_arguments, Source source) {
    return 3 * later_arguments + static_cast<size_t>(source);
  }
  static constexpr Source source_in(size_t form, int argument) {
    return argument == 0 ? static_cast<Source>(form % 3) : source_in(form / 3, argument - 1);
  }

  // Returns how many elements it has done, which is all but those that fill no group of vectors.
  size_t (*run)(const Link* first, void* const* slots, size_t count);
  Link::Code formula[formulas::kCatalogue.size()][27];
  Link::Code store;
  Link::Code last_store;
};

// Rows of elements, with strides in elements.
struct Matrix {
  void* data;
  int64_t row_stride;
  int64_t column_stride;
};

using CopyKernel = void (*)(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns);
// Element (r, c) gets first + r * row_step + c * column_step. Rows of `to` are dense.
using PositionKernel = void (*)(const Matrix& to, int64_t first, int64_t row_step, int64_t column_step, int64_t rows,
                                int64_t columns);

// Running results of a reduction, one for each output, as two arrays of 8-byte words. `value` holds a double for a
// float type and an integer otherwise. `extra` is the reducer's own.
struct Accumulators {
  void* value;
  void* extra;
};

// Elements to fold in. Rows are dense.
struct ReduceBlock {
  const void* data;
  int64_t row_stride;
  int64_t rows;
  int64_t columns;
  int64_t seen;           // How many elements each accumulator has had. With 0, they are uninitialised.
  int64_t position;       // For ArgMax and ArgMin: of the first reduced element,
  int64_t position_step;  // and from one to the next.
};

struct ReduceKernels {
  void (*fold_each_row)(const Accumulators&, const ReduceBlock&);
  void (*fold_each_column)(const Accumulators&, const ReduceBlock&);
  void (*merge)(const Accumulators& into, int64_t seen, const Accumulators& other, int64_t other_seen, int64_t count);
  // Leaves the results in `value`, as `result_type`.
  void (*finish)(const Accumulators&, int64_t count, const ReduceSpec&);
  DType result_type;
};

struct RowNormKernels {
  static constexpr int64_t kColumnBytes = 128;

  // One dense row. `out` may be `x`.
  void (*row)(void* out, const void* x, size_t count);
  // Every column of a dense block, in place. A row of the block is a multiple of kColumnBytes.
  void (*columns)(void* block, size_t rows, size_t stride);
};

// c = alpha * a * b + beta * c. Rows of b and c are dense.
struct Gemm {
  Matrix a;
  Matrix b;
  Matrix c;
  int64_t m;
  int64_t n;
  int64_t k;
  double alpha;
  double beta;
};

// Runs of memory that the next step will read. A kernel asks for a few lines at each tile, and so hides their latency.
struct Lookahead {
  const char* run = nullptr;
  int64_t runs = 0;
  int64_t run_bytes = 0;
  int64_t run_stride = 0;
  int64_t lines_per_tile = 0;
  int64_t offset = 0;
};
using GemmKernel = void (*)(const Gemm&, Lookahead&);

// Entries for which there is no kernel are null.
struct Kernels {
  MapKernel formula[formulas::kCatalogue.size()][kDTypeSlots];
  MapKernel convert[kDTypeSlots][kDTypeSlots];  // [from][to]. conversion.h chains them.
  ChainKernels chains[2];                       // For float32 and float64.
  CopyKernel copy_by_width[4];
  // Copies with stores that bypass the cache. `fence` publishes them to other threads.
  void (*stream)(void* to, const void* from, size_t bytes);
  void (*fence)();
  PositionKernel positions[kDTypeSlots];
  ReduceKernels reduce[static_cast<size_t>(Reducer::Norm) + 1][kDTypeSlots];
  RowNormKernels row_norm[2][kDTypeSlots];
  GemmKernel gemm[kDTypeSlots];

  [[nodiscard]] CopyKernel copy(DType t) const { return copy_by_width[std::countr_zero(size_of(t) | 8)]; }
};

// Those of the current SIMD level.
const Kernels& kernels();

// Each file in simd/ fills its part of the table for one Highway target.
void add_arithmetic_kernels(Kernels&, int64_t target);
void add_real_kernels(Kernels&, int64_t target);
void add_chain_kernels(Kernels&, int64_t target);
void add_conversion_kernels(Kernels&, int64_t target);
void add_copy_kernels(Kernels&, int64_t target);
void add_reduce_kernels(Kernels&, int64_t target);
void add_row_norm_kernels(Kernels&, int64_t target);
void add_gemm_kernels(Kernels&, int64_t target);

}  // namespace nd4j::cpu
