#include "core/overlap.h"
#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"

namespace nd4j {
namespace {

// Joins each string's number as one would join numbers, then looks the strings up.
NDArray concatenate_strings(const std::vector<NDArray>& arrays, int64_t axis) {
  std::vector<std::string> pool;
  std::vector<NDArray> numbers;
  for (const NDArray& part : arrays) {
    numbers.emplace_back(positions(part.shape()) + pool.size());
    for (std::string& value : part.to_strings()) pool.push_back(std::move(value));
  }
  const NDArray joined = concatenate(numbers, axis);
  std::vector<std::string> values;
  for (const int64_t number : joined.to_vector<int64_t>()) values.push_back(std::move(pool[number]));
  return strings(values, joined.shape());
}

}  // namespace

Dims concatenated_shape(std::span<const NDArray> arrays, int64_t axis) {
  return named("concatenate", [&] {
    require(!arrays.empty(), "needs at least one array");
    Dims shape = arrays[0].shape();
    const int at = resolve_axis(axis, shape.size());
    int64_t total = 0;
    for (const NDArray& part : arrays) {
      if (part.rank() == arrays[0].rank()) shape[at] = part.shape()[at];
      require(part.shape() == shape, "shapes {} and {} must match on every axis but {}", arrays[0].shape(),
              part.shape(), at);
      require(!__builtin_add_overflow(total, shape[at], &total), "the result's size overflows");
    }
    shape[at] = total;
    return shape;
  });
}

void concatenate(std::span<const NDArray> arrays, int64_t axis, const NDArray& out) {
  named("concatenate", [&] {
    const Dims shape = concatenated_shape(arrays, axis);
    require(out.shape() == shape, "the result has shape {}, but the output has {}", shape, out.shape());
    require_writable(out);
    bool overlaps = false;
    for (const NDArray& part : arrays) {
      require(part.dtype() != DType::Utf8, "strings cannot be written into an existing array");
      overlaps |= may_overlap(part, out);
    }
    const NDArray target = overlaps ? empty_like(out) : out;
    const int64_t step = target.strides()[resolve_axis(axis, shape.size())];
    int64_t start = 0;
    for (const NDArray& part : arrays) {
      NDArray(target.restrided(part.shape(), target.strides(), start * step)).assign(part);
      start += part.shape(axis);
    }
    if (overlaps) out.assign(target);
  });
}

NDArray concatenate(const std::vector<NDArray>& arrays, int64_t axis) {
  return named("concatenate", [&] {
    const Dims shape = concatenated_shape(arrays, axis);
    DType dtype = arrays[0].dtype();
    for (const NDArray& part : arrays) dtype = promote(dtype, part.dtype());
    if (dtype == DType::Utf8) return concatenate_strings(arrays, axis);
    NDArray out = empty(shape, dtype, arrays[0].order());
    concatenate(arrays, axis, out);
    return out;
  });
}

NDArray stack(const std::vector<NDArray>& arrays, int64_t axis) {
  return named("stack", [&] {
    std::vector<NDArray> slices;
    for (const NDArray& part : arrays) {
      require(part.shape() == arrays[0].shape(), "needs one shape, but got {} and {}", arrays[0].shape(), part.shape());
      slices.push_back(part.expand_dims(axis));
    }
    return concatenate(slices, axis);
  });
}

}  // namespace nd4j
