#include "backend/cpu/packed.h"

#include <algorithm>

#include "backend/cpu/threads.h"

namespace nd4j::cpu {
namespace {

using backend::divide_up;

// A block of a, of at most this depth and size, stays in the L2 cache while the panels pass by.
constexpr int64_t kMostDepth = 512;
constexpr int64_t kBlockElements = 48 << 10;
// Fetching a panel takes about as long as multiplying it by this many rows.
constexpr double kPanelCost = 6;

void multiply_by_row_blocks(const PackedProduct& slice, void (*multiply)(const PackedProduct&)) {
  const int64_t depth = std::max<int64_t>(slice.run_length * std::ssize(slice.runs), 128);
  const int64_t block_rows = even_block(slice.rows, kBlockElements / depth, kTileRows);
  for (int64_t row = 0; row < slice.rows; row += block_rows) {
    PackedProduct block = slice;
    block.rows = std::min(block_rows, slice.rows - row);
    if (slice.row_offsets != nullptr) {
      block.row_offsets += row;
    } else {
      block.a += row * slice.row_stride;
    }
    block.c += row * slice.c_stride;
    block.finish = slice.finish.at(row * slice.c_stride, 0);
    if (row + block_rows < slice.rows) block.next_b = slice.b;
    multiply(block);
  }
}

}  // namespace

void pack_matrix(const Matrix& from, int64_t rows, int64_t columns, float* to, int64_t panel_stride) {
  auto* const source = static_cast<float*>(from.data);
  const int64_t whole = from.column_stride == 1 ? columns / kPanel : 0;
  if (whole > 0) packed_kernels().pack(source, from.row_stride, rows, whole, to, panel_stride);
  for (int64_t panel = whole; panel < panels_for(columns); ++panel) {
    const int64_t count = std::min(kPanel, columns - panel * kPanel);
    if (count < kPanel) std::fill_n(to + panel * panel_stride, rows * kPanel, 0.0F);
    const Matrix part{source + panel * kPanel * from.column_stride, from.row_stride, from.column_stride};
    kernels().copy(DType::Float32)({to + panel * panel_stride, kPanel, 1}, part, rows, count);
  }
}

void pack_panel(const View& w, int64_t panel, float* to) {
  const Dims& strides = w.strides();
  const int64_t columns = std::min(kPanel, w.shape(3) - panel * kPanel);
  for (int64_t i = 0; i < w.shape(0); ++i) {
    for (int64_t j = 0; j < w.shape(1); ++j, to += w.shape(2) * kPanel) {
      float* from = floats(w) + i * strides[0] + j * strides[1] + panel * kPanel * strides[3];
      pack_matrix({from, strides[2], strides[3]}, w.shape(2), columns, to, 0);
    }
  }
}

View pack_panels(const View& w) {
  const int64_t depth = w.size() / w.shape(3);
  View packed = View::allocate({panels_for(w.shape(3)), depth, kPanel}, DType::Float32);
  parallel_for(packed.shape(0), static_cast<double>(packed.size()) * 0.5, [&](int64_t begin, int64_t end) {
    for (int64_t panel = begin; panel < end; ++panel) pack_panel(w, panel, floats(packed) + panel * depth * kPanel);
  });
  return packed;
}

void multiply_packed(const PackedProduct& product) {
  const auto multiply = packed_kernels().multiply;
  // A slice of the depth is several whole runs, or a part of one.
  const int64_t run_count = std::ssize(product.runs);
  const int64_t slice_length = even_block(product.run_length, kMostDepth, kPanel);
  const int64_t slice_runs = even_block(run_count, std::max<int64_t>(kMostDepth / product.run_length, 1), 1);
  PackedProduct slice = product;
  for (int64_t run = 0; run < run_count; run += slice_runs) {
    slice.runs = product.runs.subspan(run, std::min(slice_runs, run_count - run));
    for (int64_t start = 0; start < product.run_length; start += slice_length) {
      slice.a = product.a + start * product.step;
      slice.run_length = std::min(slice_length, product.run_length - start);
      const float* following = slice.b + slice.run_length * std::ssize(slice.runs) * kPanel;
      const bool is_last = run + slice_runs >= run_count && start + slice_length >= product.run_length;
      slice.next_b = is_last ? product.next_b : following;
      slice.finish.rectifies = is_last && product.finish.rectifies;
      multiply_by_row_blocks(slice, multiply);
      slice.b = following;
      slice.finish = {.addend = product.c};
    }
  }
}

void share_product(int64_t rows, int64_t columns, double nanoseconds, double row_cost,
                   FunctionRef<void(const Share&)> work) {
  const int64_t panels = panels_for(columns);
  const Team team(nanoseconds, rows * panels);
  const int64_t parts = team.size();
  const auto cost = [&](int64_t across) {
    return (static_cast<double>(divide_up(rows, parts / across)) + kPanelCost) *
           (static_cast<double>(divide_up(panels, across)) + row_cost);
  };
  int64_t across = 1;
  for (int64_t other = 2; other <= parts; ++other) {
    if (parts % other == 0 && cost(other) < cost(across)) across = other;
  }
  const auto row_at = [&](int64_t index) { return rows * index / (parts / across); };
  const auto column_at = [&](int64_t index) { return std::min(panels * index / across * kPanel, columns); };
  team.run(parts, [&](int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; ++part) {
      const int64_t row = row_at(part / across);
      const int64_t column = column_at(part % across);
      const Share share{row, row_at(part / across + 1) - row, column, column_at(part % across + 1) - column};
      if (share.rows > 0 && share.columns > 0) work(share);
    }
  });
}

}  // namespace nd4j::cpu
