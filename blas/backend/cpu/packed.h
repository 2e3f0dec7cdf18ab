#pragma once

// Float32 products whose right operand is packed into panels, which is what makes constant weights fast.

#include <span>

#include "backend/cpu/kernels.h"
#include "backend/loop.h"
#include "core/function_ref.h"
#include "nd4j/settings.h"

namespace nd4j::cpu {

// A panel holds this many columns, row after row, at every SIMD level. The last one is filled up with zeros.
inline constexpr int64_t kPanel = 16;
// The rows of the result that the kernel holds in registers.
inline constexpr int64_t kTileRows = 6;
// For one multiplication and addition on one core.
inline constexpr double kNanosecondsPerProduct = 0.022;

constexpr int64_t panels_for(int64_t columns) { return backend::divide_up(columns, kPanel); }
inline float* floats(const View& view) { return static_cast<float*>(view.data()); }

// What is done to sums as they are stored.
struct Finish {
  const float* bias = nullptr;    // One for each column.
  const float* addend = nullptr;  // In the layout of the result, which it may be.
  bool rectifies = false;

  // For the part of the result that starts `offset` elements on, in this column.
  [[nodiscard]] Finish at(int64_t offset, int64_t column) const {
    return {bias != nullptr ? bias + column : nullptr, addend != nullptr ? addend + offset : nullptr, rectifies};
  }
};

// c = finish(a * b). A row of a is one or more runs of elements, so that it can be a convolution's window.
struct PackedProduct {
  static constexpr int64_t kOneRun[] = {0};

  const float* a = nullptr;
  int64_t row_stride = 0;
  const int64_t* row_offsets = nullptr;     // If given, these take the place of the stride.
  std::span<const int64_t> runs = kOneRun;  // Where each starts within a row.
  int64_t run_length = 0;
  int64_t step = 1;  // Within a run.
  const float* b = nullptr;
  int64_t panel_stride = 0;
  float* c = nullptr;
  int64_t c_stride = 0;
  int64_t rows = 0;
  int64_t columns = 0;
  Finish finish;
  const float* next_b = nullptr;  // The panel that will be read after these, to be fetched meanwhile.
};

struct PackedKernels {
  // Copies dense rows into whole panels.
  void (*pack)(const float* from, int64_t row_stride, int64_t rows, int64_t panels, float* to, int64_t panel_stride);
  void (*multiply)(const PackedProduct&);
  // Column j of c takes only element j of each run, and b has a row for each run: a depthwise convolution.
  // Runs are read up to a whole number of panels.
  void (*multiply_columnwise)(const PackedProduct&);
};
const PackedKernels& packed_kernels();

// Picks among a function's copies for the Highway targets. Those that were not compiled are null.
template <class Function>
Function* at_simd_level(Function* baseline, std::type_identity_t<Function*> avx2,
                        std::type_identity_t<Function*> avx512) {
  const std::string_view level = simd_level();
  Function* chosen = level == "AVX2" ? avx2 : level == "AVX-512" ? avx512 : nullptr;
  return chosen != nullptr ? chosen : baseline;
}

void pack_matrix(const Matrix& from, int64_t rows, int64_t columns, float* to, int64_t panel_stride);
// One panel of w [height, width, inputs, outputs], whose first three axes make the rows.
void pack_panel(const View& w, int64_t panel, float* to);
// All of them, as [panels, rows, kPanel].
View pack_panels(const View& w);

// On the calling thread, in blocks that suit the caches. The order of each sum depends on the runs alone.
void multiply_packed(const PackedProduct& product);

struct Share {
  int64_t first_row;
  int64_t rows;
  int64_t first_column;  // The first of a panel.
  int64_t columns;
};
// Gives each thread of a team a share of a result. `row_cost` is the time to fetch a row of a, in units of its product
// with one panel.
void share_product(int64_t rows, int64_t columns, double nanoseconds, double row_cost,
                   FunctionRef<void(const Share&)> work);

// The size of the fewest equal blocks that cover `count` and are at most about `most`, as a multiple of `unit`.
constexpr int64_t even_block(int64_t count, int64_t most, int64_t unit) {
  return backend::divide_up(backend::divide_up(count, backend::divide_up(count, most)), unit) * unit;
}

}  // namespace nd4j::cpu
