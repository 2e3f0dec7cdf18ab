#include "nd4j/ndarray.h"

#include <ranges>

#include "array/evaluate.h"
#include "core/device_memory.h"
#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"

namespace nd4j {
namespace {

void update(const NDArray& target, const Expr& value) {
  const auto kind = [](DType dtype) { return is_float(dtype) ? 2 : is_integer(dtype) ? 1 : 0; };
  require(kind(value.dtype()) <= kind(target.dtype()),
          "cannot store a {} result in place in {}; use assign to convert it", value.dtype(), target);
  target.assign(value);
}

}  // namespace

NDArray NDArray::index(std::span<const Index> indices) const {
  const auto count = [&]<class Kind>(Kind) {
    return std::ranges::count_if(indices, [](const Index& index) { return std::holds_alternative<Kind>(index); });
  };
  const int64_t consumed = count(int64_t{}) + count(Slice{});
  require(consumed <= rank(), "index: {} indices are too many for shape {}", consumed, shape());
  require(count(Ellipsis{}) <= 1, "index: there can be only one ellipsis");

  // From the last to the first, so that each axis still has the number by which the caller knows it.
  View view = *this;
  int64_t axis = count(Ellipsis{}) > 0 ? rank() : consumed;
  for (const Index& index : std::views::reverse(indices)) {
    if (const auto* position = std::get_if<int64_t>(&index)) {
      view = named("index", [&] { return view.selected(--axis, *position); });
    } else if (const auto* range = std::get_if<Slice>(&index)) {
      view = view.sliced(--axis, *range);
    } else if (std::holds_alternative<NewAxis>(index)) {
      view = view.expanded(axis);
    } else {
      axis -= rank() - consumed;
    }
  }
  return view;
}

NDArray NDArray::reshape(const Dims& shape) const {
  if (std::optional<View> view = reshaped(shape)) return std::move(*view);
  return copy().reshape(shape);
}

NDArray NDArray::transpose() const {
  Dims extents = shape();
  Dims steps = strides();
  std::ranges::reverse(extents);
  std::ranges::reverse(steps);
  return restrided(extents, steps);
}

NDArray NDArray::squeeze(const Axes& axes) const {
  const AxisSet candidates = named("squeeze", [&] { return resolve_axes(axes.list, rank()); });
  AxisSet dropped = 0;
  for (int axis = 0; axis < rank(); ++axis) {
    if (!contains(candidates, axis)) continue;
    require(shape(axis) == 1 || axes.list.empty(), "squeeze: axis {} of shape {} does not have extent 1", axis,
            shape());
    if (shape(axis) == 1) dropped |= AxisSet{1} << axis;
  }
  return restrided(reduced_shape(shape(), dropped, false), reduced_shape(strides(), dropped, false));
}

NDArray NDArray::copy(Order order) const {
  if (dtype() == DType::Utf8) return order == Order::C ? strings(to_strings(), shape()) : T().copy().T();
  NDArray result = empty(shape(), dtype(), order);
  result.assign(*this);
  return result;
}

NDArray NDArray::astype(DType dtype) const {
  if (dtype == DType::Utf8 && this->dtype() == dtype) return copy();
  return named("astype", [&] { return evaluate_new(*this, dtype); });
}

const NDArray& NDArray::operator+=(const Operand& value) const {
  update(*this, *this + value);
  return *this;
}
const NDArray& NDArray::operator-=(const Operand& value) const {
  update(*this, *this - value);
  return *this;
}
const NDArray& NDArray::operator*=(const Operand& value) const {
  update(*this, *this * value);
  return *this;
}
const NDArray& NDArray::operator/=(const Operand& value) const {
  update(*this, *this / value);
  return *this;
}

void NDArray::copy_to_host(void* destination, DType dtype) const {
  require(dtype != DType::Utf8, "read strings with to_strings");
  if (size() == 0) return;
  require(destination != nullptr && data() != nullptr, "cannot copy {} through a null address", *this);
  if (dtype == this->dtype() && is_dense()) return device::download(destination, data(), bytes());
  const NDArray dense =
      device::is_host() ? View(destination, dtype, shape(), dense_strides(shape())) : allocate(shape(), dtype);
  dense.assign(*this);
  if (dense.data() != destination) dense.copy_to_host(destination, dtype);
}

void NDArray::copy_from_host(const void* source, DType dtype) const {
  require(dtype != DType::Utf8, "make a utf8 array with strings()");
  if (size() == 0) return;
  require(source != nullptr && data() != nullptr, "cannot fill {} through a null address", *this);
  if (dtype == this->dtype() && is_dense()) return device::upload(data(), source, bytes());
  if (device::is_host()) return assign(View(const_cast<void*>(source), dtype, shape(), dense_strides(shape())));
  assign(from_host(source, size(), dtype, shape()));
}

Scalar NDArray::item() const {
  require(size() == 1 && dtype() != DType::Utf8, "item: needs one number, but the array is {}", *this);
  uint64_t bits = 0;
  copy_to_host(&bits, dtype());
  return Scalar::load(&bits, dtype());
}

std::vector<std::string> NDArray::to_strings() const {
  require(dtype() == DType::Utf8, "to_strings: needs dtype utf8, but the array is {}", *this);
  std::vector<std::string> values;
  values.reserve(size());
  for (int64_t i = 0; i < size(); ++i) {
    const int64_t* bounds = static_cast<const int64_t*>(data()) + tad_offset(0, i);
    values.emplace_back(text() + bounds[0], text() + bounds[1]);
  }
  return values;
}

void* NDArray::checked_data(DType expected) const {
  require(dtype() == expected, "data: asked for {} elements, but the array is {}", expected, *this);
  return data();
}

}  // namespace nd4j
