// Every sort is a stable radix sort of (key, position) pairs: by value, and then by row.

#include "backend/sort.h"

#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "backend/for_each.h"
#include "backend/gather.h"
#include "backend/matrices.h"
#include "core/dtypes.h"

namespace nd4j::backend {
namespace {

// Turns an element's bits, held in `keys`, into an unsigned number with the same order.
struct MakeKey {
  uint64_t* keys;
  int64_t* positions;
  uint64_t sign;
  uint64_t infinity;  // 0 for integers.
  bool is_signed;
  bool descending;

  ND4J_BODY void operator()(int64_t i) const {
    const uint64_t all = sign | (sign - 1);
    const uint64_t magnitude = keys[i] & (sign - 1);
    uint64_t key = is_signed ? keys[i] ^ sign : keys[i];
    if (infinity != 0) key = (keys[i] & sign) != 0 ? sign - magnitude : sign + magnitude;
    keys[i] = infinity != 0 && magnitude > infinity ? all : descending ? all - key : key;
    positions[i] = i;
  }
};

// The row of each position, or with `within_row` its place there.
struct Split {
  uint64_t* results;
  const int64_t* positions;
  int64_t length;
  bool within_row;

  ND4J_BODY void operator()(int64_t i) const {
    results[i] = within_row ? positions[i] % length : positions[i] / length;
  }
};

uint64_t infinity_bits(DType type) {
  uint64_t bits = 0;
  if (is_float(type)) Scalar(INFINITY).store(&bits, type);
  return bits;
}

// Where each sorted element is in `rows`, which is dense, counted from its start or from the row's.
View sorted_positions(const View& rows, bool descending, bool within_row) {
  const DType type = rows.dtype();
  const int64_t count = rows.size();
  const int64_t length = rows.shape(-1);
  const View keys[] = {dense_copy(rows.reinterpreted(integer_type(size_of(type), false)), DType::UInt64),
                       View::allocate({count}, DType::UInt64)};
  const View places[] = {View::allocate({count}, DType::Int64), View::allocate({count}, DType::Int64)};
  cub::DoubleBuffer key_buffers(static_cast<uint64_t*>(keys[0].data()), static_cast<uint64_t*>(keys[1].data()));
  cub::DoubleBuffer place_buffers(static_cast<int64_t*>(places[0].data()), static_cast<int64_t*>(places[1].data()));
  const auto sort_by_low_bits = [&](int bits) {
    size_t bytes = 0;
    cuda::check(
        cub::DeviceRadixSort::SortPairs(nullptr, bytes, key_buffers, place_buffers, count, 0, bits, cuda::stream()),
        "sort");
    const View scratch = View::allocate({static_cast<int64_t>(bytes)}, DType::UInt8);
    cuda::check(cub::DeviceRadixSort::SortPairs(scratch.data(), bytes, key_buffers, place_buffers, count, 0, bits,
                                                cuda::stream()),
                "sort");
  };

  const int bits = static_cast<int>(8 * size_of(type));
  for_each(count, 0,
           MakeKey{key_buffers.Current(), place_buffers.Current(), uint64_t{1} << (bits - 1), infinity_bits(type),
                   is_integer(type) && !is_unsigned(type), descending});
  sort_by_low_bits(bits);
  if (count > length) {
    for_each(count, 0, Split{key_buffers.Current(), place_buffers.Current(), length, false});
    sort_by_low_bits(std::bit_width<uint64_t>(count / length));
    if (within_row)
      for_each(count, 0,
               Split{reinterpret_cast<uint64_t*>(place_buffers.Current()), place_buffers.Current(), length, true});
  }
  return places[place_buffers.selector];
}

}  // namespace

void sort(const View& x, int axis, bool descending, const View& output) {
  const View rows = dense_copy(x.swapped(axis, -1), x.dtype());
  const View sorted = View::allocate({rows.size()}, rows.dtype());
  gather(*rows.reshaped({-1}), 0, sorted_positions(rows, descending, false), sorted);
  copy(*sorted.reshaped(rows.shape()), output.swapped(axis, -1));
}

void argsort(const View& x, int axis, bool descending, const View& output) {
  const View rows = dense_copy(x.swapped(axis, -1), x.dtype());
  copy(*sorted_positions(rows, descending, true).reshaped(rows.shape()), output.swapped(axis, -1));
}

}  // namespace nd4j::backend
