// Products with packed panels.

#include <algorithm>

#include "backend/cpu/packed.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/packed_gemm.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd/finish-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {
namespace {

constexpr int kPanelVectors = kPanel / kFloatLanes;
// The registers that hold sums.
constexpr int kSums = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 24 : 12;
constexpr int kMostRows = std::min<int>(kTileRows, kSums / kPanelVectors);

// A tile with few rows spans more panels, or its multiplications would wait for each other.
constexpr int most_panels(int64_t rows) {
  const int64_t fit = kSums / (rows * kPanelVectors);
  return fit >= 4 ? 4 : fit >= 2 ? 2 : 1;
}

// The tiles under one group of panels, from the top down. Between them they fetch the next group.
struct Strip {
  int64_t column;
  int64_t row;
  uintptr_t ahead;
  uintptr_t ahead_step;
};

HWY_INLINE const float* row_of(const PackedProduct& product, int64_t row) {
  return product.a + (product.row_offsets != nullptr ? product.row_offsets[row] : row * product.row_stride);
}

template <int kRows, int kVectors>
HWY_INLINE void store_tile(Floats (&sums)[kRows][kVectors], const PackedProduct& product, int64_t row, int64_t column) {
  const int64_t stride = product.c_stride;
  const Finish finish = product.finish.at(row * stride + column, column);
  float* c = product.c + row * stride + column;
  if (column + kVectors * kFloatLanes <= product.columns) {
    const auto each = [&](auto step) {
#pragma GCC unroll 24
      for (int i = 0; i < kRows * kVectors; ++i)
        step(sums[i / kVectors][i % kVectors], i / kVectors * stride, i % kVectors * kFloatLanes);
    };
    if (finish.bias != nullptr)
      each([&](Floats& sum, int64_t, int64_t j) { sum = sum + Floats::load(finish.bias + j); });
    if (finish.addend != nullptr)
      each([&](Floats& sum, int64_t i, int64_t j) { sum = sum + Floats::load(finish.addend + i + j); });
    if (finish.rectifies) each([](Floats& sum, int64_t, int64_t) { sum = rectified(sum); });
    each([&](Floats& sum, int64_t i, int64_t j) { sum.store(c + i + j); });
    return;
  }
  HWY_ALIGN float spilled[kRows][kVectors * kFloatLanes];
#pragma GCC unroll 24
  for (int i = 0; i < kRows * kVectors; ++i)
    sums[i / kVectors][i % kVectors].store(spilled[i / kVectors] + i % kVectors * kFloatLanes);
  for (int r = 0; r < kRows; ++r)
    store_finished(spilled[r], product.columns - column, finish.at(r * stride, 0), c + r * stride);
}

template <int kRows, int kPanels>
HWY_NOINLINE HWY_FLATTEN void multiply_tiles(const PackedProduct& product, Strip& strip, int64_t tiles) {
  constexpr int kVectors = kPanels * kPanelVectors;
  const int64_t step = product.step;
  const int64_t panel_stride = product.panel_stride;
  const uintptr_t ahead_step = strip.ahead_step;
  uintptr_t ahead = strip.ahead;
  for (; tiles > 0; --tiles, strip.row += kRows) {
    const float* rows[kRows];
    Floats sums[kRows][kVectors];
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
      rows[r] = row_of(product, strip.row + r);
      const int64_t offset = (strip.row + r) * product.c_stride + strip.column;
      __builtin_prefetch(product.c + offset, 1);
      if (product.finish.addend != nullptr) __builtin_prefetch(product.finish.addend + offset);
      for (Floats& sum : sums[r]) sum = Floats(0);
    }
    const float* b = product.b + strip.column / kPanel * panel_stride;
    for (int64_t at : product.runs) {
      const float* const end = b + product.run_length * kPanel;
#pragma GCC unroll 2
      do {
        Floats weights[kVectors];
#pragma GCC unroll 16
        for (int v = 0; v < kVectors; ++v)
          weights[v] = Floats::load(b + v / kPanelVectors * panel_stride + v % kPanelVectors * kFloatLanes);
        // With fewer rows the loads come so fast that the hardware's own prefetching does better.
        if constexpr (kRows >= 4) {
          for (int p = 0; p < kPanels; ++p)
            __builtin_prefetch(reinterpret_cast<const void*>(ahead + p * panel_stride * sizeof(float)), 0, 2);
          ahead += ahead_step;
        }
#pragma GCC unroll 6
        for (int r = 0; r < kRows; ++r) {
          const Floats factor(rows[r][at]);
#pragma GCC unroll 16
          for (int v = 0; v < kVectors; ++v) sums[r][v] = fma(factor, weights[v], sums[r][v]);
        }
        at += step;
        b += kPanel;
      } while (b != end);
    }
    store_tile(sums, product, strip.row, strip.column);
  }
  strip.ahead = ahead;
}

template <int kRows = kMostRows, int kPanels = most_panels(kRows)>
HWY_INLINE void multiply_tiles_of(int64_t rows, int64_t panels, const PackedProduct& product, Strip& strip,
                                  int64_t tiles) {
  if constexpr (kRows > 1 && kPanels == most_panels(kRows)) {
    if (rows < kRows) return multiply_tiles_of<kRows - 1>(rows, panels, product, strip, tiles);
  }
  if constexpr (kPanels > 1) {
    if (panels < kPanels) return multiply_tiles_of<kRows, kPanels / 2>(rows, panels, product, strip, tiles);
  }
  multiply_tiles<kRows, kPanels>(product, strip, tiles);
}

void multiply(const PackedProduct& product) {
  // Tiles differ by at most a row, since a short one leaves the multipliers idle.
  const int64_t tiles = backend::divide_up(product.rows, kMostRows);
  const int64_t rows = backend::divide_up(product.rows, tiles);
  const int64_t short_tiles = tiles * rows - product.rows;
  const auto ahead_step = static_cast<uintptr_t>(backend::divide_up(kPanel * sizeof(float), tiles));
  const int64_t panels = panels_for(product.columns);
  int64_t group = most_panels(rows);
  for (int64_t panel = 0; panel < panels; panel += group) {
    while (panel + group > panels) group /= 2;
    const float* next = panel + group < panels ? product.b + (panel + group) * product.panel_stride : product.next_b;
    Strip strip{panel * kPanel, 0, reinterpret_cast<uintptr_t>(next != nullptr ? next : product.b), ahead_step};
    multiply_tiles_of(rows, group, product, strip, tiles - short_tiles);
    if (short_tiles > 0) multiply_tiles_of(rows - 1, group, product, strip, short_tiles);
  }
}

template <int kRows>
HWY_FLATTEN void multiply_rows_columnwise(const PackedProduct& product, int64_t row) {
  const float* rows[kRows];
  for (int r = 0; r < kRows; ++r) rows[r] = row_of(product, row + r);
  for (int64_t column = 0; column < product.columns; column += kPanel) {
    Floats sums[kRows][kPanelVectors];
    for (auto& line : sums) {
      for (Floats& sum : line) sum = Floats(0);
    }
    const float* b = product.b + column / kPanel * product.panel_stride;
    for (const int64_t run : product.runs) {
#pragma GCC unroll 16
      for (int i = 0; i < kRows * kPanelVectors; ++i) {
        const int64_t lane = i % kPanelVectors * kFloatLanes;
        Floats& sum = sums[i / kPanelVectors][i % kPanelVectors];
        sum = fma(Floats::load(rows[i / kPanelVectors] + run + column + lane), Floats::load(b + lane), sum);
      }
      b += kPanel;
    }
    store_tile(sums, product, row, column);
  }
}

void multiply_columnwise(const PackedProduct& product) {
  constexpr int kRows = std::min(kMostRows, 4);
  int64_t row = 0;
  for (; row + kRows <= product.rows; row += kRows) multiply_rows_columnwise<kRows>(product, row);
  for (; row < product.rows; ++row) multiply_rows_columnwise<1>(product, row);
}

// A few rows at a time, so that both reads and writes go along.
void pack(const float* from, int64_t row_stride, int64_t rows, int64_t panels, float* to, int64_t panel_stride) {
  constexpr int64_t kRows = 8;
  for (int64_t first = 0; first < rows; first += kRows) {
    const int64_t end = std::min(first + kRows, rows);
    for (int64_t panel = 0; panel < panels; ++panel) {
      for (int64_t row = first; row < end; ++row) {
        const float* source = from + row * row_stride + panel * kPanel;
        if (row + kRows < rows) __builtin_prefetch(source + kRows * row_stride, 0, 2);
        for (int64_t i = 0; i < kPanel; i += kFloatLanes)
          Floats::load(source + i).store(to + panel * panel_stride + row * kPanel + i);
      }
    }
  }
}

const PackedKernels& table() {
  static constexpr PackedKernels kTable{pack, multiply, multiply_columnwise};
  return kTable;
}

}  // namespace
}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const nd4j::cpu::PackedKernels& nd4j::cpu::packed_kernels() {
  return at_simd_level(&HWY_STATIC_DISPATCH(table), HWY_CHOOSE_AVX2(table), HWY_CHOOSE_AVX3(table))();
}
#endif
