#pragma once

// The geometry of a window that slides over images, for any number of spatial axes. Images are
// [batch, channel, spatial...] views with any strides.

#include "backend/convolution.h"
#include "core/function_ref.h"
#include "nd4j/ndarray.h"

namespace nd4j::ops {

// The order of the axes in a caller's images.
struct ImageFormat {
  bool channels_last;

  [[nodiscard]] NDArray channels_first(const NDArray& images) const;
  [[nodiscard]] Dims channels_first(Dims shape) const;
  // The reverse.
  [[nodiscard]] Dims restored(Dims shape) const;
};

struct WindowAxis {
  int64_t extent;  // Of the image.
  int64_t taps;
  int64_t stride;
  int64_t padding;  // Before the image. After it comes as much as the last window needs.
  int64_t dilation;
  int64_t positions = 0;

  // Throws unless the numbers above are in range. They are then small enough for their products to fit 64 bits.
  void check() const;
  // From the first tap to the last.
  [[nodiscard]] int64_t reach() const { return (taps - 1) * dilation + 1; }
  [[nodiscard]] int64_t padded_extent() const;
};

enum class Padding : uint8_t {
  Given,     // On both sides. Windows that would pass it are dropped.
  Same,      // One window for each stride, centred as in TensorFlow.
  SameSize,  // As many windows as with Same, after the given padding.
  Causal,    // As many windows as with Same, with all the padding before the image.
};

class Windows {
 public:
  using AxisList = SmallVector<WindowAxis, 3>;

  // With the positions that the axes state.
  explicit Windows(AxisList axes);
  // From ND4J's usual arguments: every axis's taps, then strides, then paddings, then dilations.
  Windows(const Dims& images, std::span<const int64_t> arguments, Padding padding);

  // The images of a transposed convolution: those whose windows, for such arguments, have the shape `pooled`.
  static Dims images_for(const Dims& pooled, std::span<const int64_t> arguments, Padding padding);

  [[nodiscard]] const AxisList& axes() const { return axes_; }
  [[nodiscard]] int rank() const { return static_cast<int>(axes_.size()); }
  [[nodiscard]] backend::WindowGeometry geometry() const;
  [[nodiscard]] int64_t tap_count() const;
  [[nodiscard]] bool has_padding() const;
  // [batch, channel, positions...] and [batch, channel, taps..., positions...], with the first two taken from `images`.
  [[nodiscard]] Dims pooled_shape(const Dims& images) const;
  [[nodiscard]] Dims columns_shape(const Dims& images) const;

  // The images with `fill` around them: a copy, if there is any padding.
  [[nodiscard]] NDArray padded(const NDArray& images, Scalar fill) const;

  // Every window of padded images, as a view of columns_shape. Elements repeat in it where windows overlap.
  [[nodiscard]] NDArray columns_of(const NDArray& padded_images) const;
  // One tap of every window, as a view of pooled_shape. Taps are numbered in row-major order.
  [[nodiscard]] NDArray tap_of(const NDArray& padded_images, int64_t tap) const;
  // An array of pooled_shape, as a view of columns_shape that has each window's value at all its taps.
  [[nodiscard]] NDArray spread(const NDArray& pooled) const;

  // The maximum or the sum of each window of padded images. `term`, if given, first changes the elements: it gets those
  // of one tap and its number, or those of columns_of and -1.
  using Term = FunctionRef<Expr(const NDArray&, int64_t)>;
  void combine(Reducer reducer, const NDArray& padded_images, const NDArray& pooled) const;
  void combine(Reducer reducer, const NDArray& padded_images, const NDArray& pooled, Term term) const;

  // The reverse of columns_of: each element of `images` becomes the sum of the taps that lie on it.
  void fold(const NDArray& columns, const NDArray& images) const;
  // Each element of `images` becomes the sum of `pooled` over the windows in which `keys` has its first maximum there.
  void fold_at_maxima(const NDArray& keys, const NDArray& pooled, const NDArray& images) const;

 private:
  // Sets `images` to what `add` adds to the windows of zeros of this dtype.
  void accumulate(const NDArray& images, DType dtype, FunctionRef<void(const View&)> add) const;
  // Does the work of the two folds on a GPU.
  void gather(const NDArray& columns, const View* winners, const NDArray& images) const;
  [[nodiscard]] NDArray allocate_padded(const NDArray& images, DType dtype) const;
  [[nodiscard]] NDArray interior(const NDArray& padded_images) const;

  AxisList axes_;
};

}  // namespace nd4j::ops
