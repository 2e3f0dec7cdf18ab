// CUB scans each tile of a row, from the total of the tiles before it. Its DeviceScan would take one pass less, but
// sums floats in an order that changes from run to run.

#include <cub/block/block_scan.cuh>

#include "backend/cuda/scan_rows.h"
#include "backend/cuda/turn.h"
#include "backend/loop.h"
#include "core/require.h"

namespace nd4j::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kItems = 8;
constexpr int64_t kTile = kThreads * kItems;

template <class T>
struct Rows {
  T* data;
  int64_t row_stride;
  int64_t step;

  explicit Rows(const View& view)
      : data(static_cast<T*>(view.data())), row_stride(view.strides()[0]), step(view.strides()[1]) {}

  __device__ T& at(int64_t row, int64_t position) const { return data[row * row_stride + position * step]; }
};

// With `writes`, scans a tile from its entry in `totals`, if there are any. Without, puts the tile's total there.
template <class T, class Total, bool kMultiplies>
__global__ __launch_bounds__(kThreads) void scan_tile(Rows<const T> source, Rows<T> target, Total* totals,
                                                      int64_t length, unsigned tiles, bool exclusive, bool writes) {
  using Scan = cub::BlockScan<Total, kThreads>;
  __shared__ typename Scan::TempStorage storage;
  const auto join = [](Total a, Total b) { return kMultiplies ? a * b : a + b; };
  const Total identity = kMultiplies;
  const int64_t row = blockIdx.x / tiles;
  const int64_t first = blockIdx.x % tiles * kTile + threadIdx.x * kItems;

  Total values[kItems];
  for (int i = 0; i < kItems; ++i) values[i] = first + i < length ? source.at(row, first + i) : identity;
  Total before[kItems];
  Total total;
  Scan(storage).ExclusiveScan(values, before, writes && tiles > 1 ? totals[blockIdx.x] : identity, join, total);
  if (!writes && threadIdx.x == 0) totals[blockIdx.x] = total;
  for (int i = 0; i < kItems; ++i) {
    if (writes && first + i < length)
      target.at(row, first + i) = static_cast<T>(exclusive ? before[i] : join(before[i], values[i]));
  }
}

template <class T, class Total>
void scan_as(const View& x, const backend::ScanSpec& spec, const View& output) {
  const int64_t tiles = backend::divide_up(x.shape(1), kTile);
  require(x.shape(0) * tiles <= INT32_MAX, "the array is too large for one CUDA launch");
  const View totals = tiles > 1 ? View::allocate({x.shape(0), tiles, 1}, dtype_of<Total>) : View();
  const auto pass = [&](bool writes) {
    const Turn turn({touching(x, false), touching(output, true), touching(totals, true)});
    const auto kernel = spec.multiplies ? scan_tile<T, Total, true> : scan_tile<T, Total, false>;
    kernel<<<x.shape(0) * tiles, kThreads, 0, turn.stream()>>>(Rows<const T>(x), Rows<T>(output),
                                                               static_cast<Total*>(totals.data()), x.shape(1), tiles,
                                                               spec.exclusive, writes);
    check(cudaGetLastError(), "launch a kernel");
  };
  if (tiles > 1) {
    pass(false);
    backend::scan(totals, {.multiplies = spec.multiplies, .exclusive = true}, totals);
  }
  pass(true);
}

}  // namespace

void scan_rows(const View& x, const backend::ScanSpec& spec, const View& output) {
  if (x.dtype() == DType::Float32) return scan_as<float, double>(x, spec, output);
  if (x.dtype() == DType::Float64) return scan_as<double, double>(x, spec, output);
  size_of(x.dtype()) == 4 ? scan_as<uint32_t, uint32_t>(x, spec, output) : scan_as<uint64_t, uint64_t>(x, spec, output);
}

}  // namespace nd4j::cuda
