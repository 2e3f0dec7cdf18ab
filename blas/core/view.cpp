#include "nd4j/view.h"

#include "core/require.h"

namespace nd4j {
namespace {

int axis_for(std::string_view op, int64_t axis, size_t rank) {
  return named(op, [&] { return resolve_axis(axis, rank); });
}

}  // namespace

View::View(void* data, DType dtype, const Dims& shape, const Dims& strides, std::shared_ptr<Buffer> owner,
           const char* text)
    : data_(data), dtype_(dtype), shape_(shape), strides_(strides), owner_(std::move(owner)), text_(text) {
  require(strides_.size() == shape_.size(), "shape {} needs one stride for each axis, but got {}", shape_, strides_);
  measure();
}

View::View(void* data, DType dtype, size_t rank, const int64_t* shape, const int64_t* strides)
    : data_(data), dtype_(dtype) {
  shape_.assign(shape, rank);
  strides_.assign(strides, rank);
  measure();
}

// Every op asks these questions of every operand, so one pass answers them all.
[[gnu::always_inline]] inline void View::measure() {
  int64_t size = 1;
  int64_t lowest = 0;
  int64_t highest = 0;
  bool is_row_major = true;
  bool is_ordinary = shape_.size() <= kMaxRank;
  for (size_t axis = shape_.size(); is_ordinary && axis-- > 0;) {
    const int64_t extent = shape_[axis];
    if (extent == 1) continue;
    is_row_major &= strides_[axis] == size;
    int64_t span = 0;
    is_ordinary = extent > 0 && !__builtin_mul_overflow(size, extent, &size) &&
                  !__builtin_mul_overflow(strides_[axis], extent - 1, &span) && size <= kMaxElements &&
                  span >= -kMaxElements - lowest && span <= kMaxElements - highest;
    if (!is_ordinary) break;
    lowest += std::min<int64_t>(span, 0);
    highest += std::max<int64_t>(span, 0);
  }
  if (!is_ordinary) [[unlikely]] {
    require(element_count(shape_) == 0, "the strides {} of shape {} overflow", strides_, shape_);
    return;
  }
  size_ = size;
  lowest_offset_ = lowest;
  highest_offset_ = highest;
  is_row_major_ = is_row_major;
}

View View::allocate(const Dims& shape, const Dims& strides, DType dtype) {
  require(dtype != DType::Utf8, "a utf8 array is made from its strings, not allocated by shape");
  View view(nullptr, dtype, shape, strides);
  if (view.size_ > 0) {
    Workspace::Allocation memory = Workspace::allocate(view.bytes());
    view.data_ = memory.data;
    view.owner_ = std::move(memory.owner);
  }
  return view;
}

bool View::is_column_major() const {
  int64_t expected = 1;
  for (size_t axis = 0; axis < shape_.size(); ++axis) {
    if (strides_[axis] != expected && shape_[axis] != 1) return size_ == 0;
    expected *= shape_[axis];
  }
  return true;
}

View View::restrided(const Dims& shape, const Dims& strides, int64_t offset) const {
  // Views without memory stand for shapes in shape inference, and stay without.
  void* data = data_ == nullptr ? nullptr : static_cast<char*>(data_) + offset * static_cast<int64_t>(size_of(dtype_));
  return {data, dtype_, shape, strides, owner_, text_};
}

View View::reinterpreted(DType dtype) const {
  require(size_of(dtype) == size_of(dtype_) && dtype != DType::Utf8, "cannot reinterpret {} as {}", dtype_, dtype);
  return {data_, dtype, shape_, strides_, owner_};
}

View View::sliced(int64_t axis, const Slice& slice) const {
  const int at = axis_for("slice", axis, shape_.size());
  const int64_t extent = shape_[at];
  require(slice.step != 0, "a slice's step cannot be 0");
  const int64_t step = std::clamp(slice.step, -extent - 1, extent + 1);
  const int64_t low = step > 0 ? 0 : -1;
  const int64_t high = extent + low;
  const auto bound = [&](std::optional<int64_t> given, int64_t open) {
    return given ? std::clamp(*given < 0 ? *given + extent : *given, low, high) : open;
  };
  const int64_t start = bound(slice.start, step > 0 ? low : high);
  const int64_t stop = bound(slice.stop, step > 0 ? high : low);

  Dims shape = shape_;
  Dims strides = strides_;
  shape[at] = std::max<int64_t>((stop - start + step + (step > 0 ? -1 : 1)) / step, 0);
  if (shape[at] > 1) strides[at] *= step;
  const int64_t offset = shape[at] > 0 ? start * strides_[at] : 0;
  return restrided(shape, strides, offset);
}

View View::selected(int64_t axis, int64_t index) const {
  const int at = axis_for("index", axis, shape_.size());
  const int64_t extent = shape_[at];
  require(index >= -extent && index < extent, "index {} is out of range for axis {} of shape {}", index, at, shape_);
  const AxisSet dropped = AxisSet{1} << at;
  return restrided(reduced_shape(shape_, dropped, false), reduced_shape(strides_, dropped, false),
                   (index < 0 ? index + extent : index) * strides_[at]);
}

View View::permuted(const Dims& axes) const {
  Dims shape;
  Dims strides;
  AxisSet seen = 0;
  for (const int64_t axis : axes) {
    const int at = axis_for("transpose", axis, shape_.size());
    seen |= AxisSet{1} << at;
    shape.push_back(shape_[at]);
    strides.push_back(strides_[at]);
  }
  require(axes.size() == shape_.size() && seen == all_axes(shape_.size()),
          "axes {} are not a permutation of those of shape {}", axes, shape_);
  return restrided(shape, strides);
}

View View::swapped(int64_t axis_a, int64_t axis_b) const {
  const int a = axis_for("swapaxes", axis_a, shape_.size());
  const int b = axis_for("swapaxes", axis_b, shape_.size());
  View result = *this;
  std::swap(result.shape_[a], result.shape_[b]);
  std::swap(result.strides_[a], result.strides_[b]);
  result.measure();
  return result;
}

View View::broadcast(const Dims& shape) const {
  require(shape.size() >= shape_.size(), "shape {} does not broadcast to {}", shape_, shape);
  const size_t added = shape.size() - shape_.size();
  Dims strides(shape.size());
  for (size_t axis = 0; axis < shape_.size(); ++axis) {
    const bool kept = shape_[axis] == shape[added + axis];
    require(kept || shape_[axis] == 1, "shape {} does not broadcast to {}", shape_, shape);
    if (kept) strides[added + axis] = strides_[axis];
  }
  return restrided(shape, strides);
}

View View::expanded(int64_t axis) const {
  const int at = axis_for("expand_dims", axis, shape_.size() + 1);
  Dims shape = shape_;
  Dims strides = strides_;
  shape.insert(shape.begin() + at, 1);
  strides.insert(strides.begin() + at, at < rank() ? shape_[at] * strides_[at] : 1);
  return restrided(shape, strides);
}

Dims resolve_shape(const Dims& from, Dims shape) {
  const Dims asked = shape;
  int64_t* open = std::ranges::find(shape, -1);
  if (open != shape.end()) {
    require(std::ranges::count(shape, -1) == 1, "shape {} has more than one -1", asked);
    *open = 1;
    const auto nonzero_count = [](Dims dims) {
      std::ranges::replace(dims, 0, 1);
      return element_count(dims);
    };
    *open = (element_count(shape) == 0 ? nonzero_count(from) : element_count(from)) / nonzero_count(shape);
  }
  require(element_count(shape) == element_count(from), "cannot reshape {} to {}", from, asked);
  return shape;
}

std::optional<View> View::reshaped(const Dims& shape) const {
  Dims resolved = resolve_shape(shape_, shape);
  Dims strides = dense_strides(resolved);
  if (is_dense()) return restrided(resolved, strides);

  // From the fastest axis on, deal each run of evenly spaced elements out to the new axes.
  size_t old_axis = shape_.size();
  int64_t run = 1;
  int64_t stride = 1;
  for (size_t axis = resolved.size(); axis-- > 0;) {
    while (run % resolved[axis] != 0) {
      --old_axis;
      if (shape_[old_axis] == 1) continue;
      if (run == 1) stride = strides_[old_axis];
      if (strides_[old_axis] != stride * run) return std::nullopt;
      run *= shape_[old_axis];
    }
    strides[axis] = stride;
    stride *= resolved[axis];
    run /= resolved[axis];
  }
  return restrided(resolved, strides);
}

int64_t View::tad_count(AxisSet axes) const { return element_count(reduced_shape(shape_, axes, false)); }

int64_t View::tad_offset(AxisSet axes, int64_t index) const {
  const int64_t count = tad_count(axes);
  require(index >= 0 && index < count, "TAD {} is out of range: shape {} has {}", index, shape_, count);
  int64_t offset = 0;
  for (size_t axis = shape_.size(); axis-- > 0;) {
    if (contains(axes, axis)) continue;
    offset += index % shape_[axis] * strides_[axis];
    index /= shape_[axis];
  }
  return offset;
}

View View::tad(AxisSet axes, int64_t index) const {
  return restrided(reduced_shape(shape_, ~axes, false), reduced_shape(strides_, ~axes, false), tad_offset(axes, index));
}

}  // namespace nd4j
