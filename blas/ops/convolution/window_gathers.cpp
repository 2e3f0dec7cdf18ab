#include "ops/convolution/window_gathers.h"

#include "backend/for_each.h"

namespace nd4j::ops {
namespace {

constexpr int kAxes = 3;

// Images with fewer axes get some of one element.
struct GatherAxis {
  WindowAxis window{.extent = 1, .taps = 1, .stride = 1, .padding = 0, .dilation = 1, .positions = 1};
  int64_t image_stride = 0;
  int64_t tap_stride = 0;
  int64_t position_stride = 0;

  // Calls `visit(position, tap)` for each window that has a tap on the element at `place`.
  template <class Visit>
  ND4J_BODY void for_taps_on(int64_t place, const Visit& visit) const {
    const int64_t padded = place + window.padding;
    int64_t position = padded / window.stride;
    if (position >= window.positions) position = window.positions - 1;
    for (; position >= 0; --position) {
      const int64_t distance = padded - position * window.stride;
      const int64_t tap = window.dilation == 1 ? distance : distance / window.dilation;
      if (tap >= window.taps) return;
      if (tap * window.dilation == distance) visit(position, tap);
    }
  }
};

template <class T>
struct GatherTaps {
  const T* columns;
  const int64_t* winners;
  T* images;
  int64_t channels;
  bool channels_last;
  int64_t column_strides[2];  // Of the batch and the channel.
  int64_t image_strides[2];
  GatherAxis axes[kAxes];

  // `window` and `tap` are row-major numbers over the axes before kAxis.
  template <int kAxis>
  ND4J_BODY T sum_from(const int64_t* places, const T* from, int64_t window, int64_t tap) const {
    if constexpr (kAxis == kAxes) {
      return winners == nullptr || winners[window] == tap ? *from : 0;
    } else {
      const GatherAxis& axis = axes[kAxis];
      T sum = 0;
      axis.for_taps_on(places[kAxis], [&](int64_t position, int64_t own_tap) {
        sum += sum_from<kAxis + 1>(places, from + position * axis.position_stride + own_tap * axis.tap_stride,
                                   window * axis.window.positions + position, tap * axis.window.taps + own_tap);
      });
      return sum;
    }
  }

  // Neighbouring calls take neighbouring elements.
  ND4J_BODY void operator()(int64_t i) const {
    const auto next = [&](int64_t extent) {
      const int64_t place = i % extent;
      i /= extent;
      return place;
    };
    int64_t channel = channels_last ? next(channels) : 0;
    int64_t places[kAxes];
    T* to = images;
    for (int axis = kAxes - 1; axis >= 0; --axis) {
      places[axis] = next(axes[axis].window.extent);
      to += places[axis] * axes[axis].image_stride;
    }
    if (!channels_last) channel = next(channels);
    to[i * image_strides[0] + channel * image_strides[1]] =
        sum_from<0>(places, columns + i * column_strides[0] + channel * column_strides[1], i * channels + channel, 0);
  }
};

template <class T>
void gather_as(const Windows::AxisList& axes, const View& columns, const View* winners, const View& images) {
  GatherTaps<T> body{static_cast<const T*>(columns.data()),
                     winners == nullptr ? nullptr : static_cast<const int64_t*>(winners->data()),
                     static_cast<T*>(images.data()),
                     images.shape(1),
                     images.strides()[1] == 1,
                     {columns.strides()[0], columns.strides()[1]},
                     {images.strides()[0], images.strides()[1]}};
  const size_t rank = axes.size();
  for (size_t i = 0; i < rank; ++i) {
    body.axes[kAxes - rank + i] = {axes[i], images.strides()[2 + i], columns.strides()[2 + i],
                                   columns.strides()[2 + rank + i]};
  }
  backend::for_each(images.size(), 50, body);
}

}  // namespace

void gather_taps(const Windows::AxisList& axes, const View& columns, const View* winners, const View& images) {
  if (columns.dtype() == DType::Float32) return gather_as<float>(axes, columns, winners, images);
  if (columns.dtype() == DType::Float64) return gather_as<double>(axes, columns, winners, images);
  gather_as<uint64_t>(axes, columns, winners, images);
}

}  // namespace nd4j::ops
