// The device and raw-memory functions of a library that has no devices.

#include "abi/guard.h"
#include "core/host_allocator.h"
#include "nd4j/settings.h"

using namespace nd4j;
using namespace nd4j::abi;

void* mallocHost(int64_t memorySize, int /*flags*/) noexcept {
  // Null is the whole report: ND4J does not read the error code here, and one left set would fail its next call.
  void* block = nullptr;
  attempt([&] { block = host::allocate(byte_count(memorySize)); });
  return block;
}

int freeHost(void* pointer) noexcept {
  host::release(pointer);
  return 1;
}

int64_t getCachedMemory(int /*deviceId*/) noexcept { return static_cast<int64_t>(memory_usage().cached); }

void* mallocDevice(int64_t /*memorySize*/, int /*deviceId*/, int /*flags*/) noexcept { return nullptr; }
int freeDevice(void* /*pointer*/, int /*deviceId*/) noexcept { return 0; }
int memcpySync(void* /*dst*/, void* /*src*/, int64_t /*size*/, int /*flags*/, void* /*streamPtr*/) noexcept {
  return 0;
}
int memcpyAsync(void* /*dst*/, void* /*src*/, int64_t /*size*/, int /*flags*/, void* /*streamPtr*/) noexcept {
  return 0;
}
int memsetSync(void* /*dst*/, int /*value*/, int64_t /*size*/, int /*flags*/, void* /*streamPtr*/) noexcept {
  return 0;
}
int memsetAsync(void* /*dst*/, int /*value*/, int64_t /*size*/, int /*flags*/, void* /*streamPtr*/) noexcept {
  return 0;
}
int memcpyConstantAsync(int64_t /*dst*/, void* /*src*/, int64_t /*size*/, int /*flags*/, void* /*streamPtr*/) noexcept {
  return 0;
}
void* getConstantSpace() noexcept { return nullptr; }
void* createContext() noexcept { return nullptr; }
void* createStream() noexcept { return nullptr; }
void* createEvent() noexcept { return nullptr; }
int registerEvent(void* /*event*/, void* /*stream*/) noexcept { return 0; }
int destroyEvent(void* /*event*/) noexcept { return 0; }
int setDevice(int /*deviceId*/) noexcept { return 0; }
int getDevice() noexcept { return 0; }
int streamSynchronize(void* /*stream*/) noexcept { return 0; }
int eventSynchronize(void* /*event*/) noexcept { return 0; }
int64_t getDeviceFreeMemory(int /*deviceId*/) noexcept { return 0; }
int64_t getDeviceFreeMemoryDefault() noexcept { return 0; }
int64_t getDeviceTotalMemory(int /*deviceId*/) noexcept { return 0; }
int getDeviceMajor(int /*deviceId*/) noexcept { return 0; }
int getDeviceMinor(int /*deviceId*/) noexcept { return 0; }
const char* getDeviceName(int /*deviceId*/) noexcept { return "CPU"; }
int getAvailableDevices() noexcept { return 0; }
void enableP2P(bool /*enable*/) noexcept {}
void checkP2P() noexcept {}
bool isP2PAvailable() noexcept { return true; }
OpaqueLaunchContext* defaultLaunchContext() noexcept { return nullptr; }
void* lcScalarPointer(OpaqueLaunchContext* /*lc*/) noexcept { return nullptr; }
void* lcReductionPointer(OpaqueLaunchContext* /*lc*/) noexcept { return nullptr; }
void* lcAllocationPointer(OpaqueLaunchContext* /*lc*/) noexcept { return nullptr; }
void* lcExecutionStream(OpaqueLaunchContext* /*lc*/) noexcept { return nullptr; }
void* lcCopyStream(OpaqueLaunchContext* /*lc*/) noexcept { return nullptr; }
void* lcBlasHandle(OpaqueLaunchContext* /*lc*/) noexcept { return nullptr; }
void* lcSolverHandle(OpaqueLaunchContext* /*lc*/) noexcept { return nullptr; }
