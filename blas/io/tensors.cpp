#include "io/tensors.h"

#include <dlpack/dlpack.h>

#include "core/device_memory.h"
#include "core/dtypes.h"
#include "core/require.h"
#include "nd4j/device.h"
#include "nd4j/factories.h"

namespace nd4j {
namespace {

DLDataType tensor_type(DType dtype) {
  const DLDataTypeCode code = dtype == DType::Bool       ? kDLBool
                              : dtype == DType::BFloat16 ? kDLBfloat
                              : is_float(dtype)          ? kDLFloat
                              : is_unsigned(dtype)       ? kDLUInt
                                                         : kDLInt;
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * size_of(dtype)), 1};
}

DType dtype_for(DLDataType type) {
  for (const DType dtype : kFixedWidthDTypes) {
    if (tensor_type(dtype).code == type.code && tensor_type(dtype).bits == type.bits && type.lanes == 1) return dtype;
  }
  fail("no dtype has DLPack's code {} with {} bits and {} lanes", type.code, type.bits, type.lanes);
}

void check_device(DLDevice given) {
  const bool is_reachable = device::is_host() ? given.device_type == kDLCPU || given.device_type == kDLCUDAHost
                                              : given.device_type == kDLCUDA && given.device_id == current_device();
  require(is_reachable, "the tensor is on device {} of DLPack's type {}, but arrays are on {} device {}",
          given.device_id, static_cast<int>(given.device_type), device::name(), current_device());
}

struct Exported {
  NDArray array;
  DLManagedTensorVersioned tensor;
};

}  // namespace

NDArray io::borrow_tensor(const DLManagedTensorVersioned* tensor, bool only_reads) {
  require(tensor != nullptr, "the tensor is null");
  require(tensor->version.major == DLPACK_MAJOR_VERSION, "the tensor has DLPack version {}, but {} is needed",
          tensor->version.major, DLPACK_MAJOR_VERSION);
  require(only_reads || (tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY) == 0,
          "the tensor is read-only: pass only_reads, and do not write to the array");
  const DLTensor& given = tensor->dl_tensor;
  check_device(given.device);
  require(given.ndim >= 0 && std::cmp_less_equal(given.ndim, kMaxRank), "the tensor has rank {}, but the limit is {}",
          given.ndim, kMaxRank);
  require(given.shape != nullptr || given.ndim == 0, "the tensor's shape is null");
  return wrap(given.data == nullptr ? nullptr : static_cast<char*>(given.data) + given.byte_offset,
              dtype_for(given.dtype), Dims(given.shape, given.shape + given.ndim),
              given.strides == nullptr ? Dims() : Dims(given.strides, given.strides + given.ndim));
}

DLManagedTensorVersioned* to_dlpack(const NDArray& array) {
  require(array.dtype() != DType::Utf8, "to_dlpack: DLPack has no strings");
  const DLDevice place{device::is_host() ? kDLCPU : kDLCUDA, current_device()};
  auto* exported = new Exported{array, {.dl_tensor = {.device = place}}};
  const NDArray& kept = exported->array;
  exported->tensor = {
      .version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
      .manager_ctx = exported,
      .deleter = [](DLManagedTensorVersioned* self) { delete static_cast<Exported*>(self->manager_ctx); },
      .dl_tensor = {kept.size() == 0 ? nullptr : kept.data(), place, kept.rank(), tensor_type(kept.dtype()),
                    const_cast<int64_t*>(kept.shape().data()), const_cast<int64_t*>(kept.strides().data())}};
  return &exported->tensor;
}

NDArray from_dlpack(DLManagedTensorVersioned* tensor, bool only_reads) {
  return named("from_dlpack", [&] {
    const NDArray view = io::borrow_tensor(tensor, only_reads);
    return wrap(view.data(), view.dtype(), view.shape(), view.strides(), [tensor](void* /*data*/) {
      if (tensor->deleter != nullptr) tensor->deleter(tensor);
    });
  });
}

}  // namespace nd4j
