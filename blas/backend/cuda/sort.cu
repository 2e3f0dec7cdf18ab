// Every sort is a stable radix sort of (key, position) pairs: by value, and then by row.

#include "backend/sort.h"

#include <bit>
#include <cmath>
#include <cub/device/device_radix_sort.cuh>

#include "backend/for_each.h"
#include "backend/gather.h"
#include "backend/loop.h"
#include "backend/matrices.h"
#include "core/dtypes.h"

namespace nd4j::backend {
namespace {

// Turns an element's bits into an unsigned number with the same order.
struct KeyCoding {
  uint64_t sign;
  uint64_t infinity = 0;  // 0 for integers.
  bool is_signed;
  bool descending;

  KeyCoding(DType type, bool reversed)
      : sign(uint64_t{1} << (8 * size_of(type) - 1)),
        is_signed(is_integer(type) && !is_unsigned(type)),
        descending(reversed) {
    if (is_float(type)) Scalar(INFINITY).store(&infinity, type);
  }

  ND4J_BODY uint64_t operator()(uint64_t bits) const {
    const uint64_t all = sign | (sign - 1);
    const uint64_t magnitude = bits & (sign - 1);
    uint64_t key = is_signed ? bits ^ sign : bits;
    if (infinity != 0) key = (bits & sign) != 0 ? sign - magnitude : sign + magnitude;
    return infinity != 0 && magnitude > infinity ? all : descending ? all - key : key;
  }
};

// `keys` starts with the elements' bits.
struct MakeKey {
  uint64_t* keys;
  int64_t* positions;
  KeyCoding coding;

  ND4J_BODY void operator()(int64_t i) const {
    keys[i] = coding(keys[i]);
    positions[i] = i;
  }
};

// A matrix's rows, cut into groups of neighbours. Places past a row's end have the last key.
struct GroupedRows {
  const uint64_t* bits;
  KeyCoding coding;
  int64_t length;
  int64_t group_size;

  ND4J_BODY uint64_t key(int64_t row, int64_t place) const {
    return place < length ? coding(bits[row * length + place]) : UINT64_MAX;
  }
};

struct BestInGroup {
  GroupedRows rows;
  int64_t groups;
  uint64_t* best;

  ND4J_BODY void operator()(int64_t i) const {
    uint64_t least = UINT64_MAX;
    for (int64_t j = 0; j < rows.group_size; ++j)
      least = std::min(least, rows.key(i / groups, i % groups * rows.group_size + j));
    best[i] = least;
  }
};

// The keys of the k chosen groups of each row, and where in the row they are.
struct CopyGroups {
  GroupedRows rows;
  const int64_t* chosen;
  int64_t k;
  uint64_t* keys;
  int64_t* places;

  ND4J_BODY void operator()(int64_t i) const {
    const int64_t slot = i / rows.group_size;
    places[i] = chosen[slot] * rows.group_size + i % rows.group_size;
    keys[i] = rows.key(slot / k, places[i]);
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

View widened_bits(const View& x) {
  return dense_copy(x.reinterpreted(integer_type(size_of(x.dtype()), false)), DType::UInt64);
}

// Where each sorted element is in `rows`, which is dense, counted from its start or from the row's.
View sorted_positions(const View& rows, bool descending, bool within_row) {
  const DType type = rows.dtype();
  const int64_t count = rows.size();
  const int64_t length = rows.shape(-1);
  const View keys[] = {widened_bits(rows), View::allocate({count}, DType::UInt64)};
  const View places[] = {View::allocate({count}, DType::Int64), View::allocate({count}, DType::Int64)};
  cub::DoubleBuffer key_buffers(static_cast<uint64_t*>(keys[0].data()), static_cast<uint64_t*>(keys[1].data()));
  cub::DoubleBuffer place_buffers(static_cast<int64_t*>(places[0].data()), static_cast<int64_t*>(places[1].data()));
  const auto sort_by_low_bits = [&](int bits) {
    size_t bytes = 0;
    cuda::check(cub::DeviceRadixSort::SortPairs(nullptr, bytes, key_buffers, place_buffers, count, 0, bits), "sort");
    const View scratch = View::allocate({static_cast<int64_t>(bytes)}, DType::UInt8);
    const cuda::Turn turn;
    cuda::check(cub::DeviceRadixSort::SortPairs(scratch.data(), bytes, key_buffers, place_buffers, count, 0, bits,
                                                turn.stream()),
                "sort");
  };

  for_each(count, 0, MakeKey{key_buffers.Current(), place_buffers.Current(), KeyCoding(type, descending)});
  sort_by_low_bits(static_cast<int>(8 * size_of(type)));
  if (count > length) {
    for_each(count, 0, Split{key_buffers.Current(), place_buffers.Current(), length, false});
    sort_by_low_bits(std::bit_width<uint64_t>(count / length));
    if (within_row)
      for_each(count, 0,
               Split{reinterpret_cast<uint64_t*>(place_buffers.Current()), place_buffers.Current(), length, true});
  }
  return places[place_buffers.selector];
}

// The first k sorted positions of each row of a dense matrix, as a dense matrix.
View first_positions(const View& rows, int64_t k, bool descending, bool within_row) {
  return dense_copy(sorted_positions(rows, descending, within_row).reshaped(rows.shape())->sliced(1, {0, k}),
                    DType::Int64);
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

// The best k elements lie in the k groups whose own best come first. So two sorts of about sqrt(k * length) suffice.
void top_positions(const View& x, const View& output) {
  constexpr int64_t kSmallestGroup = 8;
  const int64_t count = x.shape(0);
  const int64_t k = output.shape(1);
  const auto group_size = static_cast<int64_t>(std::sqrt(x.shape(1) / k));
  if (group_size < kSmallestGroup) return copy(first_positions(x, k, true, true), output);

  const View bits = widened_bits(x);
  const GroupedRows rows{static_cast<const uint64_t*>(bits.data()), KeyCoding(x.dtype(), true), x.shape(1), group_size};
  const View best = View::allocate({count, divide_up(x.shape(1), group_size)}, DType::UInt64);
  for_each(best.size(), 0, BestInGroup{rows, best.shape(1), static_cast<uint64_t*>(best.data())});
  // In the row's order, so that equal elements keep theirs.
  const View chosen = first_positions(best, k, false, true);
  sort(chosen, 1, false, chosen);

  const View keys = View::allocate({count, k * group_size}, DType::UInt64);
  const View places = View::allocate({keys.size()}, DType::Int64);
  for_each(keys.size(), 0,
           CopyGroups{rows, static_cast<const int64_t*>(chosen.data()), k, static_cast<uint64_t*>(keys.data()),
                      static_cast<int64_t*>(places.data())});
  gather(places, 0, *first_positions(keys, k, false, false).reshaped({-1}), *output.reshaped({-1}));
}

void nth_elements(const View& x, int64_t n, bool descending, const View& output) {
  const View picks = sorted_positions(x, descending, false).reshaped(x.shape())->selected(1, n);
  gather(*x.reshaped({-1}), 0, dense_copy(picks, DType::Int64), output);
}

}  // namespace nd4j::backend
