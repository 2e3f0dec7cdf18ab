#pragma once

// Arrays as the C ABI takes them.

#include "harness/values.h"
#include "legacy/NativeOps.h"
#include "nd4j/c_api.h"

namespace nd4j::test {

// A buffer handle and a shapeInfo over an array's own memory, so a call's writes show in the array.
class Handle {
 public:
  explicit Handle(NDArray array);
  // The int32 `dims` argument.
  static Handle axes(const Dims& axes);

  [[nodiscard]] OpaqueDataBuffer* buffer() const { return buffer_.get(); }
  [[nodiscard]] int64_t* shape_info() const { return shape_info_.data(); }
  [[nodiscard]] const NDArray& array() const { return array_; }
  [[nodiscard]] Nd4jArray borrowed() const { return {array_.data(), shape_info(), 0}; }

 private:
  NDArray array_;
  mutable std::vector<int64_t> shape_info_;
  std::shared_ptr<OpaqueDataBuffer> buffer_;
};

// If the last calls set the error code, clears it and throws their message as an Error.
void throw_last_error();

}  // namespace nd4j::test
