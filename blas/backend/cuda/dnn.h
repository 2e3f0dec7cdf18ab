#pragma once

// Views and windows as cuDNN takes them.

#include "backend/convolution.h"
#include "backend/cuda/libraries.h"

namespace nd4j::cuda {

template <class Handle, auto kCreate, auto kDestroy>
auto make_descriptor() {
  Handle handle = nullptr;
  check(kCreate(&handle));
  return std::shared_ptr<std::remove_pointer_t<Handle>>(handle, kDestroy);
}

inline std::vector<int> narrowed(const Dims& dims) { return {dims.begin(), dims.end()}; }

inline cudnnDataType_t type_of(DType dtype) {
  if (dtype == DType::Float16) return CUDNN_DATA_HALF;
  if (dtype == DType::BFloat16) return CUDNN_DATA_BFLOAT16;
  return dtype == DType::Float64 ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
}

// cuDNN takes operands that are all dense with their channels first, or all with them last.
struct Packing {
  bool channels_last;

  static Packing of(const View& x) { return {!x.is_dense() && backend::is_dense_with_channels_last(x)}; }

  [[nodiscard]] cudnnTensorFormat_t format() const { return channels_last ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW; }
  [[nodiscard]] bool suits(const View& view) const {
    // Plans do not see addresses, and their kernels may load 16 bytes at once. DL4J's weights start anywhere.
    return reinterpret_cast<uintptr_t>(view.data()) % 16 == 0 &&
           (channels_last ? backend::is_dense_with_channels_last(view) : view.is_dense());
  }
  [[nodiscard]] View allocate(const Dims& shape, DType dtype) const {
    if (!channels_last) return View::allocate(shape, dtype);
    Dims stored = shape;
    std::rotate(stored.begin() + 1, stored.begin() + 2, stored.end());
    Dims strides = dense_strides(stored);
    std::rotate(strides.begin() + 1, strides.end() - 1, strides.end());
    return View::allocate(shape, strides, dtype);
  }
};

inline auto describe_tensor(const Dims& shape, DType dtype, Packing packing) {
  auto tensor = make_descriptor<cudnnTensorDescriptor_t, cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor>();
  check(cudnnSetTensorNdDescriptorEx(tensor.get(), packing.format(), type_of(dtype), static_cast<int>(shape.size()),
                                     narrowed(shape).data()));
  return tensor;
}

// cuDNN pads both sides alike.
inline bool pads_evenly(const backend::WindowGeometry& geometry) {
  for (size_t i = 0; i < geometry.strides.size(); ++i) {
    const int64_t unused = geometry.padding_before[i] - geometry.padding_after[i];
    if (unused < 0 || unused >= geometry.strides[i]) return false;
  }
  return true;
}

// Scales are doubles for float64, and otherwise floats. A double's zero starts with a float's.
inline constexpr double kZeroScale = 0;
inline const void* scale_of_one(DType dtype) {
  static constexpr double kWide = 1;
  static constexpr float kNarrow = 1;
  return dtype == DType::Float64 ? static_cast<const void*>(&kWide) : &kNarrow;
}

}  // namespace nd4j::cuda
