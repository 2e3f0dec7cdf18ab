#pragma once

// ND4J's functions that move or order whole TADs. Each checks everything before it writes anything.

#include <span>

#include "nd4j/sorting.h"

namespace nd4j::legacy {

// An array seen as a list of TADs.
struct Tads {
  NDArray array;
  AxisSet axes;

  // Finds the axes from the extents and strides of one TAD.
  static Tads like(const NDArray& array, const View& tad);
  [[nodiscard]] int64_t count() const { return array.tad_count(axes); }
};

// TAD i of z becomes TAD indices[i] of x.
void pull_rows(const Tads& x, const NDArray& indices, const Tads& z);
// Target i becomes TAD i, converted to its dtype.
void tear(const Tads& x, std::span<const NDArray> targets);
// For r = 0, 1, ..., swaps TAD r of every array with TAD partners[r], unless that is negative.
void shuffle(std::span<const Tads> arrays, std::span<const int32_t> partners);

// TADs that are known only by the first one's layout and by offsets, in elements.
struct PlacedTads {
  NDArray first;
  std::span<const int64_t> offsets;
};
// In order of i, combines target i with update i by: 0 +, 1 -, 2 *, 3 /, 4 reversed -, 5 reversed /, 6 assignment.
void scatter_update(int operation, const PlacedTads& targets, const PlacedTads& updates);

// These sort in place. A whole array is sorted along memory if its elements are evenly spaced.
void sort_whole(const NDArray& x, Direction direction);
void sort_tads(const Tads& x, Direction direction);
// The elements of `carried` move as the keys do.
void sort_tads_by_key(const Tads& keys, const Tads& carried, Direction direction);

}  // namespace nd4j::legacy
