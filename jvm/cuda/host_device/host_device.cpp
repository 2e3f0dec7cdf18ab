// For tests: a small "device" made of host memory, on which the CPU backend runs. New blocks hold NaNs, a copy must go
// the way that it says, and the device's name counts what a GPU would have waited for.

#include <fmt/format.h>

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

#include "abi/guard.h"
#include "core/device_memory.h"
#include "core/host_allocator.h"
#include "nd4j/c_api.h"

using namespace nd4j;
using namespace nd4j::abi;

namespace {

constexpr size_t kDeviceBytes = size_t{1} << 30;

struct Blocks {
  std::mutex mutex;
  std::map<const char*, size_t> sizes;
  size_t used = 0;
};

// Never destroyed, because ND4J's threads free arrays while the process exits.
Blocks& blocks = *new Blocks;
std::atomic<int64_t> waits = 0;
std::atomic<int64_t> downloaded_bytes = 0;

bool is_on_device(const void* address, size_t bytes) {
  const auto* first = static_cast<const char*>(address);
  const std::scoped_lock lock(blocks.mutex);
  auto block = blocks.sizes.upper_bound(first);
  if (block == blocks.sizes.begin()) return false;
  --block;
  return first + bytes <= block->first + block->second;
}

void copy(void* to, bool to_device, const void* from, bool from_device, size_t bytes) {
  if (bytes == 0) return;
  require(is_on_device(to, bytes) == to_device && is_on_device(from, bytes) == from_device,
          "a copy of {} bytes has an end on the wrong side, or outside its block", bytes);
  std::memmove(to, from, bytes);
}

}  // namespace

bool device::is_host() { return false; }
const char* device::name() { return "a device of host memory"; }

void* device::allocate(size_t bytes) {
  const std::scoped_lock lock(blocks.mutex);
  require(bytes <= kDeviceBytes - blocks.used, "out of memory: cannot allocate {} bytes on the device", bytes);
  // One more, so that no other memory starts where a block ends.
  void* block = std::memset(host::allocate(bytes + 1), 0xFF, bytes);
  blocks.sizes[static_cast<char*>(block)] = bytes;
  blocks.used += bytes;
  return block;
}

void* device::allocate_zeroed(size_t bytes) { return std::memset(allocate(bytes), 0, bytes); }

void device::release(void* block) noexcept {
  if (block == nullptr) return;
  const std::scoped_lock lock(blocks.mutex);
  blocks.used -= blocks.sizes.extract(static_cast<char*>(block)).mapped();
  host::release(block);
}

void device::upload(void* destination, const void* host, size_t bytes) { copy(destination, true, host, false, bytes); }

void device::download(void* host, const void* source, size_t bytes) {
  copy(host, false, source, true, bytes);
  downloaded_bytes += static_cast<int64_t>(bytes);
  synchronize();
}

void device::synchronize() { ++waits; }

void* mallocDevice(int64_t memorySize, int /*deviceId*/, int /*flags*/) noexcept {
  return nd4j_allocate(memorySize, false);
}

int freeDevice(void* pointer, int /*deviceId*/) noexcept {
  device::release(pointer);
  return 1;
}

// The flags are a cudaMemcpyKind: bit 0 for a target on the device, and bit 1 for a source there.
int memcpyAsync(void* dst, void* src, int64_t size, int flags, void* /*streamPtr*/) noexcept {
  return guarded([&] {
    copy(dst, (flags & 1) != 0, src, (flags & 2) != 0, byte_count(size));
    return 1;
  });
}

int memcpySync(void* dst, void* src, int64_t size, int flags, void* streamPtr) noexcept {
  device::synchronize();
  return memcpyAsync(dst, src, size, flags, streamPtr);
}

int memsetAsync(void* dst, int value, int64_t size, int /*flags*/, void* /*streamPtr*/) noexcept {
  return guarded([&] {
    require(size == 0 || is_on_device(dst, size), "a fill of {} bytes is not within a block of the device", size);
    std::memset(dst, value, size);
    return 1;
  });
}

int streamSynchronize(void* /*stream*/) noexcept {
  device::synchronize();
  return 1;
}

const char* getDeviceName(int /*deviceId*/) noexcept {
  thread_local std::string name;
  name = fmt::format("host memory: {} waits, {} bytes downloaded", waits.load(), downloaded_bytes.load());
  return name.c_str();
}

int getAvailableDevices() noexcept { return 1; }
int getDeviceMajor(int /*deviceId*/) noexcept { return 8; }
int64_t getDeviceTotalMemory(int /*deviceId*/) noexcept { return kDeviceBytes; }
