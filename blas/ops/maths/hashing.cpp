// Multiplies each element's bits by a key for its row-major position, and folds the 128-bit product. The sum of these
// wraps, so the order in which threads add them does not matter.

#include "ops/maths/hashing.h"

#include <bit>
#include <cmath>

#include "backend/for_each.h"
#include "backend/loop.h"

namespace nd4j::ops {
namespace {

constexpr int64_t kChunk = 256;
constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;
constexpr uint64_t kMask = 0xbf58476d1ce4e5b9;

template <class T>
struct HashChunk {
  const T* values;
  int64_t size;
  int64_t* sums;

  // Both zeros get one pattern, as do all NaNs.
  ND4J_BODY static uint64_t bits_of(T value) {
    if constexpr (std::is_integral_v<T>) {
      return value;
    } else {
      return std::isnan(value) ? 0x7ff8000000000000 : std::bit_cast<uint64_t>(double{value} + 0.0);
    }
  }

  ND4J_BODY void operator()(int64_t chunk) const {
    const int64_t end = (chunk + 1) * kChunk < size ? (chunk + 1) * kChunk : size;
    uint64_t sum = 0;
    uint64_t key = static_cast<uint64_t>(chunk * kChunk) * kGolden;
    for (int64_t i = chunk * kChunk; i < end; ++i) {
      key += kGolden;
      const __uint128_t product = static_cast<__uint128_t>(bits_of(values[i]) ^ kMask) * key;
      sum += static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
    }
    sums[chunk] = static_cast<int64_t>(sum);
  }
};

template <class T>
void hash_as(const NDArray& x, const NDArray& hash) {
  const NDArray values = x.dtype() == dtype_of<T> ? x.contiguous() : x.astype(dtype_of<T>).contiguous();
  const NDArray sums = View::allocate({backend::divide_up(x.size(), kChunk)}, DType::Int64);
  backend::for_each(sums.size(), kChunk, HashChunk<T>{values.data<T>(), x.size(), sums.data<int64_t>()});
  hash.assign(Reduction::sum(sums));
}

}  // namespace

void hash_values(const NDArray& x, const NDArray& hash) {
  if (!is_float(x.dtype())) return hash_as<uint64_t>(x, hash);
  x.dtype() == DType::Float64 ? hash_as<double>(x, hash) : hash_as<float>(x, hash);
}

}  // namespace nd4j::ops
