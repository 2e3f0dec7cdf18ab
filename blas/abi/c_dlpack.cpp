#include "nd4j/c_dlpack.h"

#include "abi/storage.h"
#include "io/tensors.h"
#include "nd4j/factories.h"

using namespace nd4j;
using namespace nd4j::abi;

DLManagedTensorVersioned* nd4j_to_dlpack(const Nd4jArray* array, void (*release)(void*), void* owner) noexcept {
  DLManagedTensorVersioned* tensor = nullptr;
  attempt_as("nd4j_to_dlpack", [&] {
    const NDArray view = required_array(array, "array");
    // Armed last, so that a failure leaves the memory with the caller.
    const auto armed = std::make_shared<void (*)(void*)>();
    tensor = to_dlpack(wrap(view.data(), view.dtype(), view.shape(), view.strides(), [armed, owner](void* /*data*/) {
      if (*armed != nullptr) (*armed)(owner);
    }));
    *armed = release;
  });
  return tensor;
}

int nd4j_from_dlpack(const DLManagedTensorVersioned* tensor, bool only_reads, int64_t* shape_info,
                     Nd4jArray* array) noexcept {
  return attempt_as("nd4j_from_dlpack", [&] {
    const NDArray view = io::borrow_tensor(tensor, only_reads);
    auto& described = handle<Nd4jArray>(array, "array");
    std::ranges::copy(derive_shape_info(view.shape(), view.strides(), view.dtype(), view.order()),
                      &handle<int64_t>(shape_info, "shape_info"));
    described = {view.data(), shape_info, 0};
  });
}
