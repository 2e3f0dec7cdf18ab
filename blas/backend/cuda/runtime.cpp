#include "backend/cuda/runtime.h"

#include <array>
#include <atomic>
#include <mutex>

#include "core/require.h"
#include "nd4j/device.h"
#include "nd4j/settings.h"

namespace nd4j {
namespace {

constexpr int kLeastArchitecture = 80;

std::atomic<bool> tf32_allowed = false;

int attribute(cudaDeviceAttr which, int id) {
  int value = 0;
  cuda::check(cudaDeviceGetAttribute(&value, which, id), "query the device");
  return value;
}

cuda::Device open_device(int id) {
  cuda::Device device{.id = id,
                      .architecture = 10 * attribute(cudaDevAttrComputeCapabilityMajor, id) +
                                      attribute(cudaDevAttrComputeCapabilityMinor, id),
                      .multiprocessors = attribute(cudaDevAttrMultiProcessorCount, id)};
  require(device.architecture >= kLeastArchitecture,
          "CUDA device {} has compute capability {}.{}, but 8.0 is the least supported", id, device.architecture / 10,
          device.architecture % 10);
  const cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned,
                                    .location = {cudaMemLocationTypeDevice, id}};
  cuda::check(cudaMemPoolCreate(&device.pool, &properties), "create a memory pool");
  size_t free = 0;
  uint64_t kept = 0;
  cuda::check(cudaMemGetInfo(&free, &kept), "query the device");
  kept /= 2;
  cuda::check(cudaMemPoolSetAttribute(device.pool, cudaMemPoolAttrReleaseThreshold, &kept), "set up the memory pool");
  return device;
}

}  // namespace

void cuda::throw_error(cudaError_t status, std::string_view action) {
  cudaGetLastError();  // Or the next launch would report it again.
  if (status == cudaErrorInsufficientDriver) fail("cannot {}: no NVIDIA driver for CUDA 13 is installed", action);
  fail("cannot {}: {}", action, cudaGetErrorString(status));
}

const cuda::Device& cuda::device() {
  static std::array<Device, kMostDevices> devices;
  static std::array<std::atomic<bool>, kMostDevices> is_open;
  static std::mutex mutex;
  const int id = current_device();
  if (!is_open.at(id).load(std::memory_order_acquire)) {
    const std::scoped_lock lock(mutex);
    if (!is_open[id]) devices[id] = open_device(id);
    is_open[id] = true;
  }
  return devices[id];
}

bool cuda::allows_tf32() { return tf32_allowed; }

int device_count() {
  int count = 0;
  cuda::check(cudaGetDeviceCount(&count), "use a GPU");
  return count;
}

int current_device() {
  int id = 0;
  cuda::check(cudaGetDevice(&id), "use a GPU");
  return id;
}

void set_device(int id) {
  require(id >= 0 && id < device_count(), "there is no CUDA device {}: this machine has {}", id, device_count());
  cuda::check(cudaSetDevice(id), "select the device");
}

void set_allow_tf32(bool allowed) { tf32_allowed = allowed; }

std::string_view simd_level() {
  static std::array<std::string, cuda::kMostDevices> names;
  static std::array<std::once_flag, cuda::kMostDevices> named;
  const cuda::Device& device = cuda::device();
  std::call_once(named[device.id], [&] { names[device.id] = "sm_" + std::to_string(device.architecture); });
  return names[device.id];
}

std::vector<std::string_view> available_simd_levels() { return {simd_level()}; }

void set_simd_level(std::string_view level) {
  require(level == simd_level(), "SIMD level '{}' is not available here; the only choice is {}", level, simd_level());
}

}  // namespace nd4j
