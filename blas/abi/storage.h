#pragma once

// The memory behind ND4J's buffer handles, and the checked way from a handle or an address to an array.

#include <atomic>
#include <mutex>

#include "abi/guard.h"
#include "core/device_memory.h"
#include "core/shape_info.h"
#include "nd4j/c_api.h"
#include "nd4j/device.h"
#include "nd4j/op.h"

namespace nd4j::abi {

enum class Side : uint8_t { Host, Device };

// Bytes on the host, on the device, or on both. The CPU library has only the host side, which is always current.
class Storage {
 public:
  Storage(DType dtype, int64_t elements);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() { close(); }

  [[nodiscard]] int64_t bytes() const { return bytes_; }
  [[nodiscard]] int64_t bytes_for(int64_t elements) const;
  [[nodiscard]] char* data(Side side) const { return at(side).data; }
  [[nodiscard]] bool is_current(Side side) const { return at(side).is_current; }

  // If the side has no memory yet. Host memory is zeroed.
  void allocate(Side side);
  void borrow(Side side, void* memory, int64_t elements);
  // Keeps the contents. The result is owned.
  void grow(int64_t bytes);
  void close() noexcept;

  // Allocates the side and copies to it if need be.
  void bring_up_to_date(Side side);
  void mark_read(Side side) { at(side).is_current = true; }
  void mark_written(Side side);

  std::atomic<int> device_id = current_device();

 private:
  struct Memory {
    char* data = nullptr;
    bool is_owned = false;
    std::atomic<bool> is_current = true;
  };

  Memory& at(Side side) { return sides_[static_cast<int>(side)]; }
  [[nodiscard]] const Memory& at(Side side) const { return sides_[static_cast<int>(side)]; }
  void replace(Side side, void* memory, bool is_owned) noexcept;
  void allocate_locked(Side side);

  int64_t element_bytes_;
  int64_t bytes_;
  Memory sides_[2];
  std::mutex mutex_;
};

}  // namespace nd4j::abi

struct OpaqueDataBuffer {
  std::shared_ptr<nd4j::abi::Storage> storage;
  int64_t offset = 0;  // In bytes.
};

namespace nd4j::abi {

// An array at an address in the backend's memory. Throws if it has elements but no address, or if, with `room_after`
// not negative, it reaches outside [data - room_before, data + room_after).
NDArray borrowed_array(void* data, const int64_t* shape_info, std::string_view name, int64_t room_before = 0,
                       int64_t room_after = -1);
inline NDArray array_of(const Nd4jArray& array, std::string_view name) {
  return borrowed_array(array.data, array.shape_info, name, 0, array.capacity > 0 ? array.capacity : -1);
}
inline NDArray required_array(const Nd4jArray* array, std::string_view name) {
  return array_of(handle<const Nd4jArray>(array, name), name);
}
// An array in a handle's storage, brought up to date in the backend's memory. An empty array needs no handle.
NDArray bound_array(const OpaqueDataBuffer* buffer, const int64_t* shape_info, std::string_view name);
// Call after writing to a bound array. Null is allowed.
void mark_written(const OpaqueDataBuffer* buffer);

// An array of axes, read on the host.
Dims read_axes(const OpaqueDataBuffer* buffer, const int64_t* shape_info);
// A copy in the backend's memory of a view of host memory.
NDArray uploaded(const View& on_host);
// Writes the strings in ND4J's layout, and grows the storage to fit.
void store_strings(const OpaqueDataBuffer& buffer, const NDArray& values);

}  // namespace nd4j::abi
