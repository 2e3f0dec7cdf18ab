#include "ops/convolution/windows.h"

#include "core/device_memory.h"
#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "ops/convolution/window_gathers.h"
#include "ops/convolution/window_scatters.h"

namespace nd4j::ops {
namespace {

constexpr int kFirstSpatial = 2;
// Up to this many taps, combining whole taps element-wise beats reducing each small window.
constexpr int64_t kMostFusedTaps = 16;
// With fewer, building that expression takes longer than running it.
constexpr int64_t kLeastFusedWindows = 64;

void require_in_range(std::string_view name, int64_t value, int64_t least) {
  require(value >= least && value <= INT32_MAX, "{} must be from {} to {}, but is {}", name, least, INT32_MAX, value);
}

void place(WindowAxis& axis, Padding padding) {
  axis.check();
  if (padding == Padding::Given) {
    const int64_t room = axis.extent + 2 * axis.padding;
    require(room >= axis.reach(), "the kernel spans {} elements, but the padded image has only {}", axis.reach(), room);
    axis.positions = (room - axis.reach()) / axis.stride + 1;
    return;
  }
  axis.positions = (axis.extent + axis.stride - 1) / axis.stride;
  if (padding == Padding::Causal) axis.padding = axis.reach() - 1;
  if (padding == Padding::Same) {
    axis.padding = 0;
    axis.padding = (axis.padded_extent() - axis.extent) / 2;
  }
}

NDArray converted(const NDArray& array, DType dtype) { return array.dtype() == dtype ? array : array.astype(dtype); }

}  // namespace

NDArray ImageFormat::channels_first(const NDArray& images) const {
  return channels_last ? NDArray(images.restrided(channels_first(images.shape()), channels_first(images.strides())))
                       : images;
}

Dims ImageFormat::channels_first(Dims shape) const {
  if (channels_last) std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
  return shape;
}

Dims ImageFormat::restored(Dims shape) const {
  if (channels_last) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  return shape;
}

void WindowAxis::check() const {
  require_in_range("an image's extent", extent, 0);
  require_in_range("a kernel's extent", taps, 1);
  require_in_range("a stride", stride, 1);
  require_in_range("padding", padding, 0);
  require_in_range("a dilation", dilation, 1);
  require_in_range("the number of windows along an axis", positions, 0);
}

int64_t WindowAxis::padded_extent() const { return std::max((positions - 1) * stride + reach(), padding + extent); }

Windows::Windows(AxisList axes) : axes_(std::move(axes)) {
  for (const WindowAxis& axis : axes_) axis.check();
}

Windows::Windows(const Dims& images, std::span<const int64_t> arguments, Padding padding) {
  const size_t count = images.size() - kFirstSpatial;
  for (size_t i = 0; i < count; ++i) {
    const auto argument = [&](size_t group) { return arguments[group * count + i]; };
    axes_.push_back({images[kFirstSpatial + i], argument(0), argument(1), argument(2), argument(3)});
    place(axes_.back(), padding);
    axes_.back().check();
  }
}

Dims Windows::images_for(const Dims& pooled, std::span<const int64_t> arguments, Padding padding) {
  const size_t count = pooled.size() - kFirstSpatial;
  Dims images = pooled;
  for (size_t i = 0; i < count; ++i) {
    const auto argument = [&](size_t group) { return arguments[group * count + i]; };
    const WindowAxis axis{0, argument(0), argument(1), argument(2), argument(3), pooled[kFirstSpatial + i]};
    axis.check();
    images[kFirstSpatial + i] = padding == Padding::Given
                                    ? (axis.positions - 1) * axis.stride + axis.reach() - 2 * axis.padding
                                    : axis.positions * axis.stride;
  }
  return images;
}

backend::WindowGeometry Windows::geometry() const {
  backend::WindowGeometry geometry;
  for (const WindowAxis& axis : axes_) {
    geometry.strides.push_back(axis.stride);
    geometry.dilations.push_back(axis.dilation);
    geometry.padding_before.push_back(axis.padding);
    geometry.padding_after.push_back((axis.positions - 1) * axis.stride + axis.reach() - axis.padding - axis.extent);
  }
  return geometry;
}

int64_t Windows::tap_count() const {
  Dims taps;
  for (const WindowAxis& axis : axes_) taps.push_back(axis.taps);
  return element_count(taps);
}

bool Windows::has_padding() const {
  return std::ranges::any_of(axes_, [](const WindowAxis& axis) { return axis.padded_extent() > axis.extent; });
}

Dims Windows::pooled_shape(const Dims& images) const {
  Dims shape{images[0], images[1]};
  for (const WindowAxis& axis : axes_) shape.push_back(axis.positions);
  return shape;
}

Dims Windows::columns_shape(const Dims& images) const {
  Dims shape = pooled_shape(images);
  for (int i = 0; i < rank(); ++i) shape.insert(shape.begin() + kFirstSpatial + i, axes_[i].taps);
  return shape;
}

// Channels stay innermost if they are so in `images`, so that copies between the two move whole rows.
NDArray Windows::allocate_padded(const NDArray& images, DType dtype) const {
  Dims shape{images.shape(0), images.shape(1)};
  for (const WindowAxis& axis : axes_) shape.push_back(axis.padded_extent());
  if (images.shape(1) == 1 || images.strides()[1] != 1) return empty(shape, dtype);
  const ImageFormat format{true};
  element_count(shape);  // Refuses a size whose strides would overflow.
  return View::allocate(shape, format.channels_first(dense_strides(format.restored(shape))), dtype);
}

NDArray Windows::interior(const NDArray& padded_images) const {
  NDArray view = padded_images;
  for (int i = 0; i < rank(); ++i)
    view = view.slice(kFirstSpatial + i, axes_[i].padding, axes_[i].padding + axes_[i].extent);
  return view;
}

NDArray Windows::padded(const NDArray& images, Scalar fill) const {
  if (!has_padding()) return images;
  NDArray result = allocate_padded(images, images.dtype());
  result.assign(fill);
  interior(result).assign(images);
  return result;
}

NDArray Windows::columns_of(const NDArray& padded_images) const {
  const Dims& steps = padded_images.strides();
  Dims strides{steps[0], steps[1]};
  // An axis of one element takes no step, which keeps a huge stride or dilation from overflowing.
  for (int i = 0; i < rank(); ++i)
    strides.push_back(axes_[i].taps > 1 ? steps[kFirstSpatial + i] * axes_[i].dilation : 0);
  for (int i = 0; i < rank(); ++i)
    strides.push_back(axes_[i].positions > 1 ? steps[kFirstSpatial + i] * axes_[i].stride : 0);
  return padded_images.restrided(columns_shape(padded_images.shape()), strides);
}

NDArray Windows::tap_of(const NDArray& padded_images, int64_t tap) const {
  const AxisSet tap_axes = all_axes(rank()) << kFirstSpatial;
  const NDArray columns = columns_of(padded_images);
  return columns.tad(all_axes(columns.rank()) & ~tap_axes, tap);
}

NDArray Windows::spread(const NDArray& pooled) const {
  NDArray view = pooled;
  for (int i = 0; i < rank(); ++i) view = view.expand_dims(kFirstSpatial);
  return view.broadcast(columns_shape(pooled.shape()));
}

void Windows::combine(Reducer reducer, const NDArray& padded_images, const NDArray& pooled) const {
  combine(reducer, padded_images, pooled, [](const NDArray& values, int64_t) { return Expr(values); });
}

void Windows::combine(Reducer reducer, const NDArray& padded_images, const NDArray& pooled, Term term) const {
  if (tap_count() > kMostFusedTaps || pooled.size() < kLeastFusedWindows) {
    const Expr terms = term(columns_of(padded_images), -1);
    return pooled.assign(Reduction(terms, {reducer, all_axes(rank()) << kFirstSpatial}, pooled.dtype()));
  }
  Expr result = term(tap_of(padded_images, 0), 0);
  for (int64_t tap = 1; tap < tap_count(); ++tap) {
    const Expr values = term(tap_of(padded_images, tap), tap);
    result = reducer == Reducer::Max ? maximum(result, values) : result + values;
  }
  pooled.assign(result);
}

void Windows::accumulate(const NDArray& images, DType dtype, FunctionRef<void(const View&)> add) const {
  if (images.size() == 0) return;
  const bool is_direct = !has_padding() && images.dtype() == dtype;
  const NDArray sums = is_direct ? images : allocate_padded(images, dtype);
  sums.assign(0);
  if (const NDArray windows = columns_of(sums); windows.size() > 0) add(windows);
  if (!is_direct) images.assign(interior(sums));
}

void Windows::gather(const NDArray& columns, const View* winners, const NDArray& images) const {
  const NDArray sums = images.dtype() == columns.dtype() ? images : empty(images.shape(), columns.dtype());
  gather_taps(axes_, columns, winners, sums);
  if (sums.dtype() != images.dtype()) images.assign(sums);
}

void Windows::fold(const NDArray& columns, const NDArray& images) const {
  // Wrapping sums of any integers are the low bits of those in uint64.
  const DType dtype = is_float(columns.dtype()) ? compute_type(columns.dtype()) : DType::UInt64;
  if (!device::is_host()) return gather(converted(columns, dtype), nullptr, images);
  accumulate(images, dtype, [&](const View& windows) { add_to_windows(converted(columns, dtype), windows); });
}

void Windows::fold_at_maxima(const NDArray& keys, const NDArray& pooled, const NDArray& images) const {
  const DType dtype = compute_type(keys.dtype());
  if (!device::is_host()) {
    const NDArray winners = empty(pooled.shape(), DType::Int64);
    winners.assign(Reduction(columns_of(padded(keys, lowest_value(keys.dtype()))),
                             {Reducer::ArgMax, all_axes(rank()) << kFirstSpatial}, DType::Int64));
    return gather(spread(converted(pooled, dtype)), &winners, images);
  }
  accumulate(images, dtype, [&](const View& windows) {
    add_at_maxima(columns_of(padded(converted(keys, dtype), lowest_value(dtype))), spread(converted(pooled, dtype)),
                  windows);
  });
}

}  // namespace nd4j::ops
