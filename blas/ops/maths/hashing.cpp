// Sums SplitMix64's output for each element, seeded by its bits and advanced by its row-major position. The sum wraps,
// so the order in which threads add the terms does not matter.

#include "ops/maths/hashing.h"

#include <bit>
#include <cmath>

#include "backend/for_each.h"
#include "backend/loop.h"

namespace nd4j::ops {
namespace {

constexpr int64_t kChunk = 64;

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
    for (int64_t i = chunk * kChunk; i < end; ++i) {
      uint64_t state = bits_of(values[i]) + static_cast<uint64_t>(i + 1) * 0x9e3779b97f4a7c15;
      state = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
      state = (state ^ (state >> 27)) * 0x94d049bb133111eb;
      sum += state ^ (state >> 31);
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
