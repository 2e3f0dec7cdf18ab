#include "legacy/tads.h"

#include <bit>
#include <numeric>

#include "core/overlap.h"
#include "core/require.h"
#include "legacy/legacy.h"
#include "legacy/pairing.h"
#include "nd4j/elementwise.h"

namespace nd4j::legacy {
namespace {

NDArray in_order(const Tads& tads) { return tads_last(tads.array, tads.axes); }

int64_t tad_length(const Tads& tads) { return element_count(reduced_shape(tads.array.shape(), ~tads.axes, false)); }

// With the TADs' numbers on axis 0. It is a copy if they lie on several axes that do not merge.
NDArray stacked(const Tads& tads) {
  Dims shape = reduced_shape(tads.array.shape(), ~tads.axes, false);
  shape.insert(shape.begin(), tads.count());
  return in_order(tads).reshape(shape);
}

NDArray as_rows(const Tads& tads) { return in_order(tads).reshape({tads.count(), tad_length(tads)}); }

// This costs nothing if `elements` is still a view of the TADs.
void write_back(const Tads& tads, const NDArray& elements) {
  const NDArray target = in_order(tads);
  target.assign(elements.reshape(target.shape()));
}

void require_rewritable(const NDArray& array) {
  require(array.dtype() != DType::Utf8, "needs numbers, but got {}", array);
  require_writable(array);
}

}  // namespace

Tads Tads::like(const NDArray& array, const View& tad) {
  AxisSet axes = 0;
  int axis = 0;
  for (int inner = 0; inner < tad.rank(); ++inner) {
    if (tad.shape()[inner] == 1) continue;
    const auto matches = [&] {
      return array.shape()[axis] == tad.shape()[inner] &&
             (array.strides()[axis] == tad.strides()[inner] || array.size() == 0);
    };
    while (axis < array.rank() && !matches()) ++axis;
    require(axis < array.rank(), "shape {} with strides {} is not a TAD of shape {} with strides {}", tad.shape(),
            tad.strides(), array.shape(), array.strides());
    axes |= AxisSet{1} << axis++;
  }
  return {array, axes};
}

void pull_rows(const Tads& x, const NDArray& indices, const Tads& z) {
  require(z.count() >= indices.size() && tad_length(z) == tad_length(x) && z.array.dtype() == x.array.dtype(),
          "z {} has no room for {} TADs of {} elements from x {}", z.array, indices.size(), tad_length(x), x.array);
  if (indices.size() == 0) return;
  const auto lowest = indices.min().item<int64_t>();
  require(lowest >= 0, "index {} is negative", lowest);
  const NDArray source = stacked(x);
  Dims shape = source.shape();
  shape[0] = indices.size();
  const NDArray target = stacked(z);
  write_as(target.slice(0, 0, indices.size()), shape, [&](const NDArray& rows) { take(source, indices, 0, rows); });
  write_back(z, target);
}

void tear(const Tads& x, std::span<const NDArray> targets) {
  for (const NDArray& target : targets) {
    require_rewritable(target);
    require(target.size() == tad_length(x), "a target is {}, but a TAD has {} elements", target, tad_length(x));
  }
  for (size_t i = 0; i < targets.size(); ++i) {
    targets[i].assign(NDArray(x.array.tad(x.axes, static_cast<int64_t>(i))).reshape(targets[i].shape()));
  }
}

void shuffle(std::span<const Tads> arrays, std::span<const int32_t> partners) {
  std::vector<int64_t> sources(partners.size());
  std::iota(sources.begin(), sources.end(), 0);
  for (size_t i = 0; i < partners.size(); ++i) {
    require(partners[i] < std::ssize(partners), "index {} is out of range for {} TADs", partners[i], partners.size());
    if (partners[i] >= 0) std::swap(sources[i], sources[partners[i]]);
  }
  for (const Tads& tads : arrays) {
    require_rewritable(tads.array);
    require(tads.count() == std::ssize(partners), "{} has {} TADs, but the first array has {}", tads.array,
            tads.count(), partners.size());
  }
  const NDArray order = array(sources);
  for (const Tads& tads : arrays) write_back(tads, take(stacked(tads), order));
}

void scatter_update(int operation, const PlacedTads& targets, const PlacedTads& updates) {
  constexpr int kPairwiseNumbers[] = {0, 6, 3, 2, 5, 11, 1};
  require(operation >= 0 && operation < std::ssize(kPairwiseNumbers), "operation {} is unknown; they are 0 to 6",
          operation);
  require(targets.first.size() == updates.first.size(), "a TAD of x is {}, but an update is {}", targets.first,
          updates.first);
  const auto at = [](const PlacedTads& tads, size_t i) {
    return NDArray(tads.first.restrided(tads.first.shape(), tads.first.strides(), tads.offsets[i]));
  };
  for (size_t i = 0; i < targets.offsets.size(); ++i) {
    const NDArray target = at(targets, i);
    const NDArray update = at(updates, i);
    execute({.family = ND4J_PAIRWISE, .op = kPairwiseNumbers[operation], .x = &target, .y = &update, .z = &target});
  }
}

void sort_whole(const NDArray& x, Direction direction) {
  const bool by_columns = !x.reshaped({x.size()}) && x.T().reshaped({x.size()});
  sort_tads({by_columns ? x.T() : x, all_axes(x.rank())}, direction);
}

void sort_tads(const Tads& x, Direction direction) {
  require_rewritable(x.array);
  if (std::popcount(x.axes) == 1) return sort(x.array, std::countr_zero(x.axes), direction, x.array);
  const NDArray rows = as_rows(x);
  sort(rows, 1, direction, rows);
  write_back(x, rows);
}

void sort_tads_by_key(const Tads& keys, const Tads& carried, Direction direction) {
  require_rewritable(keys.array);
  require_rewritable(carried.array);
  require(keys.count() == carried.count() && tad_length(keys) == tad_length(carried),
          "the keys {} and the values {} need as many TADs, of one length", keys.array, carried.array);
  const NDArray rows = as_rows(keys);
  const NDArray order = argsort(rows, 1, direction) + positions({keys.count(), 1}) * tad_length(keys);
  const NDArray moved = take(as_rows(carried).flatten(), order);
  write_back(keys, take(rows.flatten(), order));
  write_back(carried, moved);
}

}  // namespace nd4j::legacy
