#include "abi/storage.h"

#include <cstring>

#include "core/host_allocator.h"
#include "core/require.h"
#include "nd4j/factories.h"

namespace nd4j::abi {
namespace {

Side other(Side side) { return side == Side::Host ? Side::Device : Side::Host; }
bool exists(Side side) { return side == Side::Host || !device::is_host(); }
Side backend_side() { return device::is_host() ? Side::Host : Side::Device; }

void* allocate_on(Side side, int64_t bytes) {
  return side == Side::Host ? host::allocate_zeroed(bytes) : device::allocate(bytes);
}

// Java writes the table of offsets, so a damaged one must not send reads elsewhere.
View with_text(const View& table, std::string_view name, int64_t room) {
  const int64_t table_bytes = (table.size() + 1) * static_cast<int64_t>(sizeof(int64_t));
  require(table.lowest_offset() == 0 && table.highest_offset() < table.size() && (room < 0 || table_bytes <= room),
          "{} {} does not match its table of strings", name, table);
  const std::span offsets(static_cast<const int64_t*>(table.data()), table.size() + 1);
  require(offsets[0] >= 0 && std::ranges::is_sorted(offsets) && (room < 0 || offsets.back() <= room - table_bytes),
          "the string offsets of {} are out of order or reach past its buffer", name);
  return {table.data(),    DType::Utf8, table.shape(),
          table.strides(), nullptr,     static_cast<char*>(table.data()) + table_bytes};
}

NDArray array_on(Side side, const OpaqueDataBuffer* buffer, const int64_t* shape_info, std::string_view name) {
  if (buffer == nullptr) return borrowed_array(nullptr, shape_info, name);
  Storage& storage = *buffer->storage;
  if (storage.data(side) == nullptr || !storage.is_current(side)) storage.bring_up_to_date(side);
  char* start = storage.data(side);
  return borrowed_array(start == nullptr ? nullptr : start + buffer->offset, shape_info, name, buffer->offset,
                        std::max<int64_t>(storage.bytes() - buffer->offset, 0));
}

}  // namespace

Storage::Storage(DType dtype, int64_t elements)
    : element_bytes_(dtype == DType::Utf8 ? 1 : static_cast<int64_t>(size_of(dtype))), bytes_(bytes_for(elements)) {}

int64_t Storage::bytes_for(int64_t elements) const {
  require(elements >= 0 && elements <= kMaxElements,
          "a buffer cannot have {} elements: the size is negative or overflows", elements);
  return elements * element_bytes_;
}

void Storage::replace(Side side, void* memory, bool is_owned) noexcept {
  Memory& own = at(side);
  if (own.is_owned) side == Side::Host ? host::release(own.data) : device::release(own.data);
  own.data = static_cast<char*>(memory);
  own.is_owned = is_owned;
}

void Storage::allocate_locked(Side side) {
  if (!exists(side) || data(side) != nullptr || bytes_ == 0) return;
  replace(side, allocate_on(side, bytes_), true);
  at(side).is_current = data(other(side)) == nullptr;
  if (!at(side).is_current) mark_read(other(side));
}

void Storage::allocate(Side side) {
  const std::scoped_lock lock(mutex_);
  allocate_locked(side);
}

void Storage::borrow(Side side, void* memory, int64_t elements) {
  if (!exists(side)) return;
  const std::scoped_lock lock(mutex_);
  const int64_t bytes = bytes_for(elements);
  if (memory == data(side) && at(side).is_owned) return;
  // The other side's own memory would be too short for a copy.
  if (bytes > bytes_ && at(other(side)).is_owned) replace(other(side), nullptr, false);
  bytes_ = bytes;
  replace(side, memory, false);
}

void Storage::grow(int64_t bytes) {
  if (bytes <= bytes_) return;
  bring_up_to_date(Side::Host);
  const std::scoped_lock lock(mutex_);
  void* larger = allocate_on(Side::Host, bytes);
  if (bytes_ > 0) std::memcpy(larger, data(Side::Host), bytes_);
  replace(Side::Host, larger, true);
  replace(Side::Device, nullptr, false);
  bytes_ = bytes;
  allocate_locked(Side::Device);
}

void Storage::close() noexcept {
  const std::scoped_lock lock(mutex_);
  replace(Side::Host, nullptr, false);
  replace(Side::Device, nullptr, false);
  bytes_ = 0;
}

void Storage::bring_up_to_date(Side side) {
  if (!exists(side) || (data(side) != nullptr && is_current(side))) return;
  const std::scoped_lock lock(mutex_);
  allocate_locked(side);
  if (!is_current(side) && data(other(side)) != nullptr && bytes_ > 0) {
    (side == Side::Host ? device::download : device::upload)(data(side), data(other(side)), bytes_);
  }
  mark_read(side);
}

void Storage::mark_written(Side side) {
  if (device::is_host()) return;
  mark_read(side);
  at(other(side)).is_current = false;
}

NDArray borrowed_array(void* data, const int64_t* shape_info, std::string_view name, int64_t room_before,
                       int64_t room_after) {
  NDArray array = view_of(data, shape_info, name);
  if (array.size() == 0) return array;
  require(data != nullptr, "{} is {}, but its buffer is null or closed", name, array);
  if (array.dtype() == DType::Utf8) {
    array = with_text(array, name, room_after);
    return array;
  }
  const auto width = static_cast<int64_t>(size_of(array.dtype()));
  require(room_after < 0 ||
              (-array.lowest_offset() * width <= room_before && (array.highest_offset() + 1) * width <= room_after),
          "{} is {} with strides {}, which reaches outside its buffer of {} bytes", name, array, array.strides(),
          room_after);
  require((reinterpret_cast<uintptr_t>(data) & (width - 1)) == 0, "the address of {} is not aligned for {}", name,
          array.dtype());
  return array;
}

NDArray bound_array(const OpaqueDataBuffer* buffer, const int64_t* shape_info, std::string_view name) {
  return array_on(device::is_host() || dtype_in(shape_info, name) == DType::Utf8 ? Side::Host : Side::Device, buffer,
                  shape_info, name);
}

void mark_written(const OpaqueDataBuffer* buffer) {
  if (buffer != nullptr) buffer->storage->mark_written(backend_side());
}

Dims read_axes(const OpaqueDataBuffer* buffer, const int64_t* shape_info) {
  const NDArray given = array_on(Side::Host, buffer, shape_info, "dims");
  require(given.size() == 0 || is_integer(given.dtype()), "dims must hold integers, but is {}", given);
  Dims axes;
  for (int64_t i = 0; i < given.size(); ++i) {
    const int64_t offset = given.rank() == 1 ? i * given.strides()[0] : given.tad_offset(0, i);
    axes.push_back(
        Scalar::load(static_cast<char*>(given.data()) + offset * static_cast<int64_t>(size_of(given.dtype())),
                     given.dtype())
            .as<int64_t>());
  }
  return axes;
}

NDArray uploaded(const View& on_host) {
  const int64_t lowest = on_host.lowest_offset();
  const NDArray span =
      from_host(on_host.restrided({}, {}, lowest).data(), on_host.highest_offset() - lowest + 1, on_host.dtype(), {-1});
  return span.restrided(on_host.shape(), on_host.strides(), -lowest);
}

void store_strings(const OpaqueDataBuffer& buffer, const NDArray& values) {
  // A fresh copy is dense, and its block is in ND4J's layout.
  const NDArray dense = values.copy();
  const auto bytes = static_cast<int64_t>(dense.owner()->bytes());
  Storage& storage = *buffer.storage;
  storage.grow(buffer.offset + bytes);
  storage.bring_up_to_date(Side::Host);
  std::memcpy(storage.data(Side::Host) + buffer.offset, dense.data(), bytes);
  storage.mark_written(Side::Host);
}

}  // namespace nd4j::abi
