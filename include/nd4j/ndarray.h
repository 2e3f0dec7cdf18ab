#pragma once

#include <iosfwd>
#include <string>
#include <variant>
#include <vector>

#include "nd4j/expr.h"

namespace nd4j {

struct NewAxis {};
struct Ellipsis {};
inline constexpr NewAxis newaxis;
inline constexpr Ellipsis ellipsis;
// One entry of a NumPy index: a[1, 2:, ..., None] is a(1, Slice{2}, ellipsis, newaxis).
using Index = std::variant<int64_t, Slice, NewAxis, Ellipsis>;

// An n-dimensional array. As in NumPy, copies of the object and views share their elements; copy() makes new ones.
// `const` protects the layout, not the elements.
class ND4J_EXPORT NDArray : public View {
 public:
  using View::View;
  NDArray() = default;
  NDArray(View view) : View(std::move(view)) {}
  NDArray(const Expr& expr) : NDArray(expr.eval()) {}
  NDArray(const NDArray&) = default;
  NDArray(NDArray&&) = default;
  ~NDArray() = default;

  // `a = b` rebinds the name, and `a(0) = b` writes the elements.
  NDArray& operator=(const NDArray&) & = default;
  NDArray& operator=(NDArray&&) & = default;
  void operator=(const Operand& value) const&& { assign(value); }  // NOLINT(misc-unconventional-assign-operator)

  // Views. None copies, except a reshape or flatten that the strides cannot express.
  [[nodiscard]] NDArray index(std::span<const Index> indices) const;
  template <class... Indices>
  NDArray operator()(const Indices&... indices) const {
    return index(std::array<Index, sizeof...(Indices)>{to_index(indices)...});
  }
  NDArray operator[](int64_t position) const { return selected(0, position); }
  NDArray operator[](const Slice& range) const { return sliced(0, range); }
  [[nodiscard]] NDArray slice(int64_t axis, int64_t start, int64_t stop, int64_t step = 1) const {
    return sliced(axis, {start, stop, step});
  }
  [[nodiscard]] NDArray reshape(const Dims& shape) const;
  [[nodiscard]] NDArray flatten() const { return reshape({size()}); }
  [[nodiscard]] NDArray transpose(const Dims& axes) const { return permuted(axes); }
  [[nodiscard]] NDArray transpose() const;
  [[nodiscard]] NDArray T() const { return transpose(); }
  [[nodiscard]] NDArray permute(const Dims& axes) const { return permuted(axes); }
  [[nodiscard]] NDArray swapaxes(int64_t a, int64_t b) const { return swapped(a, b); }
  [[nodiscard]] NDArray broadcast_to(const Dims& shape) const { return broadcast(shape); }
  [[nodiscard]] NDArray expand_dims(int64_t axis) const { return expanded(axis); }
  // Drops the given axes, or by default every axis of extent 1.
  [[nodiscard]] NDArray squeeze(const Axes& axes = {}) const;

  [[nodiscard]] NDArray copy(Order order = Order::C) const;
  // Always a copy. Floats go to integers toward zero.
  [[nodiscard]] NDArray astype(DType dtype) const;
  // This array if it is dense in that order, else a copy.
  [[nodiscard]] NDArray contiguous(Order order = Order::C) const { return is_dense(order) ? *this : copy(order); }

  // Writes `value`, broadcast to this shape and cast to this dtype. It may overlap this array in any way.
  void assign(const Operand& value) const;
  // This array may have the reduced axes as extent 1, or not have them.
  void assign(const Reduction& value) const;

  // In place. A float result for an integer array is refused, as in NumPy.
  const NDArray& operator+=(const Operand& value) const;
  const NDArray& operator-=(const Operand& value) const;
  const NDArray& operator*=(const Operand& value) const;
  const NDArray& operator/=(const Operand& value) const;

  [[nodiscard]] NDArray sum(const Axes& axes = {}, bool keepdims = false) const;
  [[nodiscard]] NDArray mean(const Axes& axes = {}, bool keepdims = false) const;
  [[nodiscard]] NDArray max(const Axes& axes = {}, bool keepdims = false) const;
  [[nodiscard]] NDArray min(const Axes& axes = {}, bool keepdims = false) const;
  [[nodiscard]] NDArray argmax(const Axes& axes = {}, bool keepdims = false) const;
  [[nodiscard]] NDArray argmin(const Axes& axes = {}, bool keepdims = false) const;

  // Host access, in row-major order and converted to the type asked for. These wait for pending work.
  void copy_to_host(void* destination, DType dtype) const;
  void copy_from_host(const void* source, DType dtype) const;
  [[nodiscard]] Scalar item() const;
  template <Element E>
  [[nodiscard]] E item() const {
    return item().as<E>();
  }
  template <Element E>
  [[nodiscard]] std::vector<E> to_vector() const {
    if constexpr (std::same_as<E, bool>) {
      std::vector<uint8_t> flags(size());
      copy_to_host(flags.data(), DType::Bool);
      return {flags.begin(), flags.end()};
    } else {
      std::vector<E> values(size());
      copy_to_host(values.data(), dtype_of<E>);
      return values;
    }
  }
  [[nodiscard]] std::vector<std::string> to_strings() const;

  // The first element's address in the backend's memory. Throws unless E is the array's element type.
  template <Element E>
  [[nodiscard]] E* data() const {
    return static_cast<E*>(checked_data(dtype_of<E>));
  }
  using View::data;

 private:
  template <class I>
  static Index to_index(const I& index) {
    if constexpr (std::integral<I>) {
      return static_cast<int64_t>(index);
    } else {
      return index;
    }
  }
  [[nodiscard]] void* checked_data(DType expected) const;
};

// Evaluates several expressions in one pass, into targets of one shape. All are read before any is written.
ND4J_EXPORT void assign_all(std::span<const NDArray> targets, std::span<const Expr> values);

// NumPy's layout, with long axes elided in arrays of over 1,000 elements.
ND4J_EXPORT std::string to_string(const NDArray& array);
ND4J_EXPORT std::ostream& operator<<(std::ostream& stream, const NDArray& array);
ND4J_EXPORT std::ostream& operator<<(std::ostream& stream, const Expr& expr);

}  // namespace nd4j
