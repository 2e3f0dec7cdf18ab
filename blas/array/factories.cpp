#include "nd4j/factories.h"

#include <cmath>

#include "core/host_allocator.h"
#include "core/require.h"
#include "nd4j/elementwise.h"

namespace nd4j {
namespace {

NDArray filled(const Dims& shape, DType dtype, const Operand& value, Order order = Order::C) {
  NDArray result = empty(shape, dtype, order);
  result.assign(value);
  return result;
}

}  // namespace

NDArray empty(const Dims& shape, DType dtype, Order order) { return View::allocate(shape, dtype, order); }
NDArray full(const Dims& shape, Scalar value, DType dtype, Order order) { return filled(shape, dtype, value, order); }
NDArray zeros(const Dims& shape, DType dtype, Order order) { return full(shape, 0, dtype, order); }
NDArray ones(const Dims& shape, DType dtype, Order order) { return full(shape, 1, dtype, order); }

NDArray eye(int64_t n, DType dtype) { return filled({n, n}, dtype, positions({n, 1}) == positions({n})); }

NDArray arange(Scalar start, Scalar stop, Scalar step, std::optional<DType> dtype) {
  const bool is_real = is_float(start.dtype()) || is_float(stop.dtype()) || is_float(step.dtype());
  // An 80-bit or wider long double holds every 64-bit integer.
  const auto value = [](Scalar x) -> long double {
    if (x.dtype() == DType::Float64) return x.as<double>();
    return x.dtype() == DType::UInt64 ? static_cast<long double>(x.as<uint64_t>())
                                      : static_cast<long double>(x.as<int64_t>());
  };
  const long double steps = is_real ? (stop.as<double>() - start.as<double>()) / step.as<double>()
                                    : (value(stop) - value(start)) / value(step);
  require(step.as<double>() != 0 && steps < 0x1p62, "arange: cannot go from {} to {} in steps of {}",
          start.as<double>(), stop.as<double>(), step.as<double>());
  const Dims shape{static_cast<int64_t>(std::max(std::ceil(steps), 0.0L))};
  if (is_real)
    return filled(shape, dtype.value_or(DType::Float32), positions(shape) * step.as<double>() + start.as<double>());
  return filled(shape, dtype.value_or(DType::Int64), positions(shape) * step.as<int64_t>() + start.as<int64_t>());
}

NDArray linspace(double start, double stop, int64_t count, DType dtype) {
  require(count >= 0, "linspace: the count cannot be negative, but is {}", count);
  if (count < 2) return full({count}, start, dtype);
  const Expr i = positions({count}, DType::Float64);
  return filled({count}, dtype,
                where(i == count - 1, stop, i * ((stop - start) / static_cast<double>(count - 1)) + start));
}

NDArray from_host(const void* values, size_t count, DType dtype, const Dims& shape) {
  NDArray result = empty(resolve_shape({static_cast<int64_t>(count)}, shape), dtype);
  result.copy_from_host(values, dtype);
  return result;
}

void check_row_length(size_t length, size_t first_length) {
  require(length == first_length, "array: a row has {} elements, but the first has {}", length, first_length);
}

NDArray strings(const std::vector<std::string>& values, const Dims& shape) {
  const Dims resolved = resolve_shape({static_cast<int64_t>(values.size())}, shape);
  const size_t table_bytes = (values.size() + 1) * sizeof(int64_t);
  size_t bytes = table_bytes;
  for (const std::string& value : values) bytes += value.size();
  std::unique_ptr<void, decltype(&host::release)> block(host::allocate(bytes), host::release);
  auto buffer = std::make_shared<Buffer>(block.get(), bytes, host::release);

  auto* offsets = static_cast<int64_t*>(block.release());
  char* text = static_cast<char*>(buffer->data()) + table_bytes;
  offsets[0] = 0;
  for (size_t i = 0; i < values.size(); ++i)
    offsets[i + 1] = std::ranges::copy(values[i], text + offsets[i]).out - text;
  return View(offsets, DType::Utf8, resolved, dense_strides(resolved), std::move(buffer), text);
}

NDArray wrap(void* data, DType dtype, const Dims& shape, const Dims& strides, Buffer::Deleter deleter) {
  return named("wrap", [&] {
    require(dtype != DType::Utf8, "strings cannot be wrapped; copy them with strings()");
    const View view(data, dtype, shape, strides.empty() ? dense_strides(shape) : strides);
    require(data != nullptr || view.size() == 0, "the address of {} is null", view);
    require(reinterpret_cast<uintptr_t>(data) % size_of(dtype) == 0, "the address is not aligned for {}", dtype);
    return View(data, dtype, view.shape(), view.strides(),
                std::make_shared<Buffer>(data, view.bytes(), std::move(deleter)));
  });
}

}  // namespace nd4j
