#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "nd4j/ndarray.h"

namespace nd4j {

ND4J_EXPORT NDArray empty(const Dims& shape, DType dtype = DType::Float32, Order order = Order::C);
ND4J_EXPORT NDArray full(const Dims& shape, Scalar value, DType dtype = DType::Float32, Order order = Order::C);
ND4J_EXPORT NDArray zeros(const Dims& shape, DType dtype = DType::Float32, Order order = Order::C);
ND4J_EXPORT NDArray ones(const Dims& shape, DType dtype = DType::Float32, Order order = Order::C);
inline NDArray empty_like(const View& x) { return empty(x.shape(), x.dtype(), x.order()); }
inline NDArray zeros_like(const View& x) { return zeros(x.shape(), x.dtype(), x.order()); }
inline NDArray ones_like(const View& x) { return ones(x.shape(), x.dtype(), x.order()); }
ND4J_EXPORT NDArray eye(int64_t n, DType dtype = DType::Float32);

// With no dtype: int64 if all the arguments are integers, else float32.
ND4J_EXPORT NDArray arange(Scalar start, Scalar stop, Scalar step = 1, std::optional<DType> dtype = std::nullopt);
inline NDArray arange(Scalar stop, std::optional<DType> dtype = std::nullopt) { return arange(0, stop, 1, dtype); }
// Includes both ends.
ND4J_EXPORT NDArray linspace(double start, double stop, int64_t count, DType dtype = DType::Float32);

// Copies `count` row-major elements from host memory. One extent may be -1.
ND4J_EXPORT NDArray from_host(const void* values, size_t count, DType dtype, const Dims& shape);

template <Element T>
NDArray array(const std::vector<T>& values, const Dims& shape = {-1}) {
  if constexpr (std::same_as<T, bool>) {
    const std::vector<uint8_t> flags(values.begin(), values.end());
    return from_host(flags.data(), flags.size(), DType::Bool, shape);
  } else {
    return from_host(values.data(), values.size(), dtype_of<T>, shape);
  }
}

template <Element T>
NDArray array(std::initializer_list<T> values, const Dims& shape = {-1}) {
  return from_host(values.begin(), values.size(), dtype_of<T>, shape);
}

// Throws unless a row has the length of the first.
ND4J_EXPORT void check_row_length(size_t length, size_t first_length);

template <Element T>
NDArray array(std::initializer_list<std::initializer_list<T>> rows) {
  const size_t columns = rows.size() == 0 ? 0 : rows.begin()->size();
  std::vector<T> values;
  for (const auto& row : rows) {
    check_row_length(row.size(), columns);
    values.insert(values.end(), row);
  }
  return array(values, {static_cast<int64_t>(rows.size()), static_cast<int64_t>(columns)});
}

// A rank-0 array.
template <Element T>
NDArray scalar(T value) {
  return from_host(&value, 1, dtype_of<T>, {});
}

// A Utf8 array. Strings stay in host memory, and their bytes are kept as they are.
ND4J_EXPORT NDArray strings(const std::vector<std::string>& values, const Dims& shape = {-1});

// Uses the caller's memory, which must be of the backend's kind, without a copy. Strides count elements and default to
// row-major. `deleter` gets `data` when the last view is gone; if wrap throws, the memory is still the caller's.
ND4J_EXPORT NDArray wrap(void* data, DType dtype, const Dims& shape, const Dims& strides = {},
                         Buffer::Deleter deleter = nullptr);

template <Element T>
NDArray wrap(T* data, const Dims& shape, const Dims& strides = {}, Buffer::Deleter deleter = nullptr) {
  return wrap(data, dtype_of<T>, shape, strides, std::move(deleter));
}

}  // namespace nd4j
