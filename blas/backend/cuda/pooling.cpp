// Pooling on cuDNN.

#include "backend/pooling.h"

#include "backend/cuda/dnn.h"

bool nd4j::backend::pool(const PoolingSpec& spec, const View& x, const View& y, const View* dx) {
  const WindowGeometry& geometry = spec.geometry;
  // cuDNN does not say which of several maxima gets the gradient.
  if (!is_float(x.dtype()) || x.rank() < 4 || (dx != nullptr && spec.kind == PoolingKind::Max)) return false;
  const cuda::Packing packing = cuda::Packing::of(x);
  if (!packing.suits(x) || !packing.suits(y) || (dx != nullptr && !packing.suits(*dx))) return false;
  if (!cuda::pads_evenly(geometry) || std::max(x.size(), y.size()) > INT32_MAX) return false;
  for (size_t i = 0; i < spec.taps.size(); ++i) {
    if (geometry.dilations[i] != 1 || geometry.padding_before[i] >= spec.taps[i]) return false;
  }

  const auto mode = spec.kind == PoolingKind::Max       ? CUDNN_POOLING_MAX
                    : spec.kind == PoolingKind::Average ? CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING
                                                        : CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING;
  const auto pooling =
      cuda::make_descriptor<cudnnPoolingDescriptor_t, cudnnCreatePoolingDescriptor, cudnnDestroyPoolingDescriptor>();
  cuda::check(cudnnSetPoolingNdDescriptor(
      pooling.get(), mode, CUDNN_PROPAGATE_NAN, x.rank() - 2, cuda::narrowed(spec.taps).data(),
      cuda::narrowed(geometry.padding_before).data(), cuda::narrowed(geometry.strides).data()));
  const auto images = cuda::describe_tensor(x.shape(), x.dtype(), packing);
  const auto pooled = cuda::describe_tensor(y.shape(), y.dtype(), packing);
  const void* one = cuda::scale_of_one(x.dtype());
  const cuda::Turn turn({cuda::touching(x, false), cuda::touching(y, dx == nullptr),
                         dx == nullptr ? cuda::Touch{} : cuda::touching(*dx, true)});
  // The gradient of an average needs no forward result, so the incoming gradient stands in for it.
  const cudnnStatus_t status =
      dx == nullptr
          ? cudnnPoolingForward(cuda::dnn_handle(turn), pooling.get(), one, images.get(), x.data(), &cuda::kZeroScale,
                                pooled.get(), y.data())
          : cudnnPoolingBackward(cuda::dnn_handle(turn), pooling.get(), one, pooled.get(), y.data(), pooled.get(),
                                 y.data(), images.get(), x.data(), &cuda::kZeroScale, images.get(), dx->data());
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) return false;
  cuda::check(status);
  return true;
}
