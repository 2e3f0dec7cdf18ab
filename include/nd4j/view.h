#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "nd4j/buffer.h"
#include "nd4j/shape.h"

namespace nd4j {

// Python's start:stop:step. `{}` leaves a bound open, and negative bounds count from the end.
struct Slice {
  std::optional<int64_t> start = std::nullopt;
  std::optional<int64_t> stop = std::nullopt;
  int64_t step = 1;
};

// Strided elements in the backend's memory: what the primitives work on. NDArray adds the maths.
// A view with no owner is borrowed, and making or copying it allocates nothing up to rank 6.
class ND4J_EXPORT View {
 public:
  // An empty float32 vector.
  View() : shape_{0}, strides_{1} {}
  // Strides count elements. Throws on an invalid shape, or offsets past 2^59. For Utf8, `data` points into a table of
  // int64 offsets, where an element's entry and the one after it bound the string within `text`; both are in host
  // memory.
  View(void* data, DType dtype, const Dims& shape, const Dims& strides, std::shared_ptr<Buffer> owner = nullptr,
       const char* text = nullptr);
  // Borrowed, from `rank` extents and strides.
  View(void* data, DType dtype, size_t rank, const int64_t* shape, const int64_t* strides);

  // Uninitialised, from the open workspace or the allocator.
  static View allocate(const Dims& shape, DType dtype, Order order = Order::C) {
    return allocate(shape, dense_strides(shape, order), dtype);
  }
  // The strides must be dense in some order of the axes.
  static View allocate(const Dims& shape, const Dims& strides, DType dtype);

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const Dims& shape() const { return shape_; }
  [[nodiscard]] int64_t shape(int64_t axis) const { return shape_[resolve_axis(axis, shape_.size())]; }
  [[nodiscard]] const Dims& strides() const { return strides_; }
  [[nodiscard]] int rank() const { return static_cast<int>(shape_.size()); }
  [[nodiscard]] int64_t size() const { return size_; }
  [[nodiscard]] size_t bytes() const { return static_cast<size_t>(size_) * size_of(dtype_); }
  [[nodiscard]] const std::shared_ptr<Buffer>& owner() const { return owner_; }
  [[nodiscard]] const char* text() const { return text_; }

  // Whether the elements fill one block in this order. Axes of extent 1 do not count.
  [[nodiscard]] bool is_dense(Order order = Order::C) const {
    return order == Order::C ? is_row_major_ : is_column_major();
  }
  // F if the view is dense in that order only, else C.
  [[nodiscard]] Order order() const { return !is_dense(Order::C) && is_dense(Order::F) ? Order::F : Order::C; }

  // The range of the elements' offsets from data(), in elements.
  [[nodiscard]] int64_t lowest_offset() const { return lowest_offset_; }
  [[nodiscard]] int64_t highest_offset() const { return highest_offset_; }

  // The same memory under another layout, starting `offset` elements on. Nothing checks that it stays in bounds.
  [[nodiscard]] View restrided(const Dims& shape, const Dims& strides, int64_t offset = 0) const;
  // The same bytes as another dtype of the same width.
  [[nodiscard]] View reinterpreted(DType dtype) const;
  [[nodiscard]] View sliced(int64_t axis, const Slice& slice) const;
  // Fixes the position on one axis, and drops that axis.
  [[nodiscard]] View selected(int64_t axis, int64_t index) const;
  [[nodiscard]] View permuted(const Dims& axes) const;
  [[nodiscard]] View swapped(int64_t axis_a, int64_t axis_b) const;
  [[nodiscard]] View broadcast(const Dims& shape) const;
  // With a new axis of extent 1 at this position.
  [[nodiscard]] View expanded(int64_t axis) const;
  // The elements in the same row-major order under `shape`, where one extent may be -1. Empty if that needs a copy.
  [[nodiscard]] std::optional<View> reshaped(const Dims& shape) const;

  // A TAD ("tensor along dimension") is the sub-array that spans `axes`. TADs are numbered in row-major order over the
  // remaining axes.
  [[nodiscard]] int64_t tad_count(AxisSet axes) const;
  [[nodiscard]] int64_t tad_offset(AxisSet axes, int64_t index) const;
  [[nodiscard]] View tad(AxisSet axes, int64_t index) const;

 private:
  void measure();
  [[nodiscard]] bool is_column_major() const;

  void* data_ = nullptr;
  DType dtype_ = DType::Float32;
  bool is_row_major_ = true;
  int64_t size_ = 0;
  int64_t lowest_offset_ = 0;
  int64_t highest_offset_ = 0;
  Dims shape_;
  Dims strides_;
  std::shared_ptr<Buffer> owner_;
  const char* text_ = nullptr;
};

// Fills in a -1 so that `shape` holds the elements of `from`. For empty arrays TensorFlow's rule applies: zero extents
// are left out of both products if `shape` has one.
ND4J_EXPORT Dims resolve_shape(const Dims& from, Dims shape);

}  // namespace nd4j
