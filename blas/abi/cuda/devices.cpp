// The device and raw-memory functions on CUDA. Those that return int give 1 for success.

#include <map>
#include <mutex>

#include "abi/guard.h"
#include "backend/cuda/libraries.h"
#include "core/device_memory.h"
#include "nd4j/device.h"

using namespace nd4j;
using namespace nd4j::abi;

namespace {

constexpr size_t kConstantSpaceBytes = 49152;

// Makes a device current until the end of the scope.
class OnDevice {
 public:
  explicit OnDevice(int id) { set_device(id); }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { cudaSetDevice(previous_); }

 private:
  int previous_ = current_device();
};

template <class Call>
int succeeds(std::string_view action, const Call& call) noexcept {
  return guarded([&] {
    cuda::check(call(), action);
    return 1;
  });
}

// ND4J passes a pointer to a stream. Null stands for the calling thread's.
template <class Call>
int queue(std::string_view action, void* stream, const cuda::Footprint& footprint, const Call& call) noexcept {
  return succeeds(action, [&] {
    return stream != nullptr ? call(*static_cast<cudaStream_t*>(stream)) : call(cuda::Turn(footprint).stream());
  });
}

cudaEvent_t event_at(void* pointer) { return handle<cudaEvent_t>(pointer, "event"); }

// The address of this thread's copy of a handle.
template <class Handle>
void* address_of(Handle value) {
  thread_local Handle copies[cuda::kMostDevices];
  return static_cast<void*>(&(copies[cuda::device().id] = value));
}

// The caller will queue work of its own through the handle, just as if it had taken the stream.
template <class Handle>
void* lend(Handle (*handle_for)(const cuda::Turn&)) noexcept {
  return guarded([&] {
    current_stream();
    return address_of(handle_for(cuda::Turn()));
  });
}

// A value for each device, made on first use and kept for the life of the process.
template <class Make>
auto& per_device(int id, const Make& make) {
  static auto& values = *new std::map<int, decltype(make())>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!values.contains(id)) values.emplace(id, make());
  return values.at(id);
}

const cudaDeviceProp& properties(int id) {
  return per_device(id, [&] {
    cudaDeviceProp found{};
    cuda::check(cudaGetDeviceProperties(&found, id), "query the device");
    return found;
  });
}

char* constant_space() {
  return per_device(current_device(), [] { return static_cast<char*>(device::allocate(kConstantSpaceBytes)); });
}

int copy(void* to, const void* from, int64_t bytes, void* stream) {
  return queue("copy memory", stream, {cuda::touching(to, bytes, true), cuda::touching(from, bytes, false)},
               [&](cudaStream_t on) { return cudaMemcpyAsync(to, from, byte_count(bytes), cudaMemcpyDefault, on); });
}

// Unlike streamSynchronize, this does not wait for other threads.
int finish(void* stream) { return queue("finish pending work", stream, {}, cudaStreamSynchronize); }

}  // namespace

// Null is the whole report: ND4J does not read the error code here, and one left set would fail its next call.
void* mallocHost(int64_t memorySize, int /*flags*/) noexcept {
  void* block = nullptr;
  attempt([&] {
    cuda::check(cudaHostAlloc(&block, byte_count(memorySize), cudaHostAllocPortable), "allocate pinned memory");
  });
  return block;
}

int freeHost(void* pointer) noexcept {
  return succeeds("free pinned memory", [&] { return cudaFreeHost(pointer); });
}

void* mallocDevice(int64_t memorySize, int deviceId, int /*flags*/) noexcept {
  void* block = nullptr;
  attempt([&] {
    const OnDevice scope(deviceId);
    block = device::allocate(byte_count(memorySize));
  });
  return block;
}

int freeDevice(void* pointer, int /*deviceId*/) noexcept {
  device::release(pointer);
  return 1;
}

int memcpyAsync(void* dst, void* src, int64_t size, int /*flags*/, void* streamPtr) noexcept {
  return copy(dst, src, size, streamPtr);
}

int memcpySync(void* dst, void* src, int64_t size, int /*flags*/, void* streamPtr) noexcept {
  return copy(dst, src, size, streamPtr) != 0 ? finish(streamPtr) : 0;
}

int memsetAsync(void* dst, int value, int64_t size, int /*flags*/, void* streamPtr) noexcept {
  return queue("fill memory", streamPtr, {cuda::touching(dst, size, true)},
               [&](cudaStream_t on) { return cudaMemsetAsync(dst, value, byte_count(size), on); });
}

int memsetSync(void* dst, int value, int64_t size, int flags, void* streamPtr) noexcept {
  return memsetAsync(dst, value, size, flags, streamPtr) != 0 ? finish(streamPtr) : 0;
}

void* getConstantSpace() noexcept {
  return guarded([] { return constant_space(); });
}

int memcpyConstantAsync(int64_t dst, void* src, int64_t size, int /*flags*/, void* streamPtr) noexcept {
  return guarded([&] {
    require(byte_count(dst) + byte_count(size) <= kConstantSpaceBytes,
            "{} bytes at offset {} reach past the constant space", size, dst);
    return copy(constant_space() + dst, src, size, streamPtr);
  });
}

int64_t getCachedMemory(int deviceId) noexcept {
  return guarded([&] {
    const OnDevice scope(deviceId);
    int64_t bytes = 0;
    cuda::check(cudaMemPoolGetAttribute(cuda::device().pool, cudaMemPoolAttrReservedMemCurrent, &bytes),
                "query the memory pool");
    return bytes;
  });
}

void* createStream() noexcept {
  return guarded([] {
    auto stream = std::make_unique<cudaStream_t>();
    cuda::check(cudaStreamCreate(stream.get()), "create a stream");
    return static_cast<void*>(stream.release());
  });
}

int streamSynchronize(void* stream) noexcept {
  return queue("finish pending work", stream, {cuda::kAnyMemory}, cudaStreamSynchronize);
}

void* createEvent() noexcept {
  return guarded([] {
    auto event = std::make_unique<cudaEvent_t>();
    cuda::check(cudaEventCreateWithFlags(event.get(), cudaEventDisableTiming), "create an event");
    return static_cast<void*>(event.release());
  });
}

int registerEvent(void* event, void* stream) noexcept {
  return queue("record an event", stream, {cuda::kAnyMemory},
               [&](cudaStream_t on) { return cudaEventRecord(event_at(event), on); });
}

int eventSynchronize(void* event) noexcept {
  return succeeds("wait for an event", [&] { return cudaEventSynchronize(event_at(event)); });
}

int destroyEvent(void* event) noexcept {
  const std::unique_ptr<cudaEvent_t> owner(static_cast<cudaEvent_t*>(event));
  return succeeds("destroy an event", [&] { return cudaEventDestroy(event_at(event)); });
}

int setDevice(int deviceId) noexcept {
  return guarded([&] {
    set_device(deviceId);
    return 1;
  });
}

int getDevice() noexcept { return guarded(current_device); }
int getAvailableDevices() noexcept { return guarded(device_count); }
int getDeviceMajor(int deviceId) noexcept {
  return guarded([&] { return properties(deviceId).major; });
}
int getDeviceMinor(int deviceId) noexcept {
  return guarded([&] { return properties(deviceId).minor; });
}
const char* getDeviceName(int deviceId) noexcept {
  return guarded([&] { return properties(deviceId).name; });
}
int64_t getDeviceTotalMemory(int deviceId) noexcept {
  return guarded([&] { return static_cast<int64_t>(properties(deviceId).totalGlobalMem); });
}

int64_t getDeviceFreeMemory(int deviceId) noexcept {
  return guarded([&] {
    const OnDevice scope(deviceId);
    size_t free = 0;
    size_t total = 0;
    cuda::check(cudaMemGetInfo(&free, &total), "query the device");
    return static_cast<int64_t>(free);
  });
}

int64_t getDeviceFreeMemoryDefault() noexcept { return getDeviceFreeMemory(getDevice()); }

// Ops never reach another device's memory, so ND4J must move arrays itself.
bool isP2PAvailable() noexcept { return false; }
void enableP2P(bool /*enable*/) noexcept {}
void checkP2P() noexcept {}

// The launch context is the calling thread's state, so its handle only has to be other than null.
OpaqueLaunchContext* defaultLaunchContext() noexcept {
  static char token;
  return reinterpret_cast<OpaqueLaunchContext*>(&token);
}

void* createContext() noexcept { return defaultLaunchContext(); }
void* lcExecutionStream(OpaqueLaunchContext* /*lc*/) noexcept {
  return guarded([] { return address_of(current_stream()); });
}
void* lcCopyStream(OpaqueLaunchContext* lc) noexcept { return lcExecutionStream(lc); }
void* lcBlasHandle(OpaqueLaunchContext* /*lc*/) noexcept { return lend(cuda::blas_handle); }
void* lcSolverHandle(OpaqueLaunchContext* /*lc*/) noexcept { return lend(cuda::solver_handle); }

// ND4J only passes this scratch back, and ops allocate their own.
void* lcScalarPointer(OpaqueLaunchContext* /*lc*/) noexcept { return getConstantSpace(); }
void* lcReductionPointer(OpaqueLaunchContext* /*lc*/) noexcept { return getConstantSpace(); }
void* lcAllocationPointer(OpaqueLaunchContext* /*lc*/) noexcept { return getConstantSpace(); }
