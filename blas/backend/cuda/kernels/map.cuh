#include "backend/cuda/kernels/access.cuh"

// Each thread issues the loads of kUnroll packs before it uses any, to keep enough of them in flight.
template <class P, int kLevels, int kUnroll>
struct Map {
  using Index = typename P::Index;

  Operands<P> operands;
  Nest<P, kLevels> nest;
  int64 row_length;
  int64 packs;

  void run() const {
    const Index first = static_cast<Index>(blockIdx.x) * (kThreads * kUnroll) + threadIdx.x;
    Pack<P> held[kUnroll];
#pragma unroll
    for (int u = 0; u < kUnroll; ++u) {
      if (first + u * kThreads < static_cast<Index>(packs))
        held[u].fetch(operands, nest, row_length, first + u * kThreads, nullptr);
    }
#pragma unroll
    for (int u = 0; u < kUnroll; ++u) {
      if (first + u * kThreads >= static_cast<Index>(packs)) return;
      held[u].compute(operands);
      held[u].write(operands, nest.levels[0].strides);
    }
  }
};

// A block takes a square of levels 0 and 1. Transposed inputs come in along level 1, and turn in shared memory.
template <class P, int kLevels, int kSide, int kTileBytes>
struct TiledMap {
  using Index = typename P::Index;
  static constexpr int kLinesAtOnce = kThreads / kSide;
  static constexpr int kSteps = kSide / kLinesAtOnce;
  static constexpr int kPitch = kSide + 1;  // Spreads a column over the banks.

  Operands<P> operands;
  Nest<P, kLevels> nest;
  uint64 tiles_across;
  uint64 tiles_down;

  static constexpr int slot_width(int operand) { return P::width(operand) < 4 ? 4 : P::width(operand); }

  static char* slot(char* tiles, int operand, int column, int row) {
#pragma unroll
    for (int i = P::kOperands - 1; i > operand; --i) {
      if (P::access(i) == kTransposed) tiles += (kSide * kPitch * slot_width(i) + 7) / 8 * 8;
    }
    return tiles + (column * kPitch + row) * slot_width(operand);
  }

  void run() const {
    __shared__ __align__(8) char tiles[kTileBytes];
    const uint32 band = blockIdx.x / static_cast<uint32>(tiles_across);
    const Index left = static_cast<Index>(blockIdx.x - band * static_cast<uint32>(tiles_across)) * kSide;
    const Index top = static_cast<Index>(band % static_cast<uint32>(tiles_down)) * kSide;
    const Index columns = static_cast<Index>(nest.levels[0].extent) - left;
    const Index rows = static_cast<Index>(nest.levels[1].extent) - top;
    Index base[P::kOperands] = {};
    nest.template locate<2>(band / static_cast<uint32>(tiles_down), base);
    const auto offset = [&](int i, int column, int row) {
      return base[i] + (left + column) * nest.stride(0, i) + (top + row) * nest.stride(1, i);
    };
    const int lane = threadIdx.x % kSide;
    const int line = threadIdx.x / kSide;

#pragma unroll
    for (int i = P::kOutputs; i < P::kOperands; ++i) {
      if (P::access(i) != kTransposed) continue;
      uint64 held[kSteps];
#pragma unroll
      for (int step = 0; step < kSteps; ++step) {
        const int column = line + step * kLinesAtOnce;
        held[step] = lane < rows && column < columns
                         ? load(Pack<P>::address(operands, i, offset(i, column, lane)), P::width(i))
                         : 0;
      }
#pragma unroll
      for (int step = 0; step < kSteps; ++step)
        store(slot(tiles, i, line + step * kLinesAtOnce, lane), slot_width(i), held[step]);
    }
    __syncthreads();
    if (lane >= columns) return;

    constexpr int kUnroll = 4;
    for (int first = line; first < kSide; first += kUnroll * kLinesAtOnce) {
      Pack<P> held[kUnroll];
#pragma unroll
      for (int u = 0; u < kUnroll; ++u) {
        const int row = first + u * kLinesAtOnce;
        if (row >= rows) break;
        held[u].count = 1;
#pragma unroll
        for (int i = 0; i < P::kOperands; ++i) {
          held[u].offsets[i] = offset(i, lane, row);
          if (P::access(i) == kTransposed) held[u].values[0][i] = load(slot(tiles, i, lane, row), slot_width(i));
        }
        held[u].read(operands, nest.levels[0].strides);
      }
#pragma unroll
      for (int u = 0; u < kUnroll; ++u) {
        if (first + u * kLinesAtOnce >= rows) return;
        held[u].compute(operands);
        held[u].write(operands, nest.levels[0].strides);
      }
    }
  }
};
