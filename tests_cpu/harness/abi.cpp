#include "harness/abi.h"

namespace nd4j::test {

Handle::Handle(NDArray array) : array_(std::move(array)), shape_info_(2 * array_.rank() + 4) {
  const auto dtype = static_cast<int>(array_.dtype());
  if (nd4j_make_shape_info(dtype, array_.rank(), array_.shape().data(), array_.strides().data(), shape_info()) != 0)
    throw Error(nd4j_last_error());
  if (array_.size() == 0) return;

  const int64_t lowest = array_.lowest_offset();
  const int64_t highest = array_.highest_offset();
  const auto width = static_cast<int64_t>(size_of(array_.dtype()));
  void* start = static_cast<char*>(array_.data()) + lowest * width;
  const bool is_on_device = getAvailableDevices() > 0;
  OpaqueDataBuffer* whole = dbCreateExternalDataBuffer(highest - lowest + 1, dtype, is_on_device ? nullptr : start,
                                                       is_on_device ? start : nullptr);
  buffer_.reset(dbCreateView(whole, (highest + 1) * width, -lowest * width), deleteDataBuffer);
  deleteDataBuffer(whole);
}

Handle Handle::axes(const Dims& axes) { return Handle(nd4j::array(std::vector<int32_t>(axes.begin(), axes.end()))); }

void throw_last_error() {
  if (lastErrorCode() != 0) throw Error(lastErrorMessage());
}

}  // namespace nd4j::test
