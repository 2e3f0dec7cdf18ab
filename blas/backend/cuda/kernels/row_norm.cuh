#include "backend/cuda/kernels/access.cuh"

// kLanes threads, a power of two, hold one row in registers, kPacks packs each. So memory is read and written once.
template <class P, class Stored, class T, bool kLog, int kLevels, int kLanes, int kPacks>
struct Softmax {
  using Index = typename P::Index;

  Operands<P> operands;
  Nest<P, kLevels> rows;
  Nest<P, 1> row;
  int64 row_count;
  int64 length;

  // Every thread of the block calls this.
  template <class Combine>
  static T across_row(T value, Combine combine, T* per_warp) {
#pragma unroll
    for (int distance = 1; distance < kLanes && distance < 32; distance *= 2)
      value = combine(value, __shfl_xor_sync(~0U, value, distance));
    if (kLanes <= 32) return value;
    if (threadIdx.x % 32 == 0) per_warp[threadIdx.x / 32] = value;
    __syncthreads();
    const T* own = per_warp + threadIdx.x / kLanes * (kLanes / 32);
    value = own[0];
    for (int warp = 1; warp < kLanes / 32; ++warp) value = combine(value, own[warp]);
    return value;
  }

  void run() const {
    __shared__ T per_warp[2][kThreads / 32];
    const Index index = static_cast<Index>(blockIdx.x) * (kThreads / kLanes) + threadIdx.x / kLanes;
    const Index own_length = index < static_cast<Index>(row_count) ? length : 0;
    Index base[P::kOperands] = {};
    if (own_length > 0) rows.locate(index, base);

    const T lowest = __int_as_float(0xFF800000);
    Pack<P> held[kPacks];
#pragma unroll
    for (int u = 0; u < kPacks; ++u) {
      const Index pack = threadIdx.x % kLanes + u * kLanes;
      held[u].count = 0;
      if (pack * P::kPack < own_length) held[u].fetch(operands, row, own_length, pack, base);
    }
    T x[kPacks * P::kPack];
    T largest = lowest;
#pragma unroll
    for (int i = 0; i < kPacks * P::kPack; ++i) {
      const Pack<P>& pack = held[i / P::kPack];
      x[i] = i % P::kPack < pack.count ? convert<T>(from_bits<Stored>(pack.values[i % P::kPack][1])) : lowest;
      largest = fmax(largest, x[i]);  // NaN need not win here: it reaches every output through the sum.
    }
    largest = across_row(largest, [](T a, T b) { return fmax(a, b); }, per_warp[0]);

    T total = 0;
#pragma unroll
    for (T& value : x) {
      const T weight = exp(value - largest);
      value = kLog ? value - largest : weight;
      total += weight;
    }
    total = across_row(total, Add(), per_warp[1]);
    total = kLog ? log(total) : 1 / total;

#pragma unroll
    for (int u = 0; u < kPacks; ++u) {
#pragma unroll
      for (int j = 0; j < P::kPack; ++j) {
        const T value = x[u * P::kPack + j];
        held[u].values[j][0] = to_bits(convert<Stored>(kLog ? value - total : value * total));
      }
      if (held[u].count > 0) held[u].write(operands, row.levels[0].strides);
    }
  }
};
