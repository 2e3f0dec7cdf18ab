#include "core/device_memory.h"

#include <bit>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "backend/cuda/runtime.h"
#include "core/require.h"

namespace nd4j::device {
namespace {

using cuda::check;

// The driver's pool takes about as long as a kernel launch, so small blocks are kept in front of it.
constexpr size_t kLargestKept = size_t{1} << 20;
constexpr size_t kMostKeptBytes = size_t{256} << 20;
constexpr size_t kSmallestBlock = 256;

struct Block {
  const cuda::Device* device;
  size_t bytes;
};

// Kept blocks belong to the device's shared stream, whose order makes it safe to reuse one at once.
struct Registry {
  std::mutex mutex;
  std::unordered_map<void*, Block> blocks;
  std::vector<void*> kept[cuda::kMostDevices][std::bit_width(kLargestKept) + 1];
  size_t kept_bytes = 0;

  std::vector<void*>& kept_like(const Block& block) { return kept[block.device->id][std::bit_width(block.bytes)]; }
};

// Never destroyed, because other threads may free arrays while the process exits.
Registry& registry() {
  static auto* const kInstance = new Registry;
  return *kInstance;
}

void copy(void* to, const void* from, size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cuda::stream()), "copy between the host and the device");
}

}  // namespace

bool is_host() { return false; }
const char* name() { return "CUDA"; }

void* allocate(size_t bytes) {
  const Block block{&cuda::device(), bytes > kLargestKept ? bytes : std::bit_ceil(std::max(bytes, kSmallestBlock))};
  cudaStream_t stream = cuda::stream();
  Registry& all = registry();
  void* address = nullptr;
  if (block.bytes <= kLargestKept && stream == block.device->stream) {
    const std::scoped_lock lock(all.mutex);
    if (std::vector<void*>& kept = all.kept_like(block); !kept.empty()) {
      address = kept.back();
      kept.pop_back();
      all.kept_bytes -= block.bytes;
      return address;
    }
  }

  cudaError_t status = cudaMallocFromPoolAsync(&address, block.bytes, block.device->pool, stream);
  if (status == cudaErrorMemoryAllocation) {
    trim();
    status = cudaMallocFromPoolAsync(&address, block.bytes, block.device->pool, stream);
    cudaGetLastError();
  }
  require(status != cudaErrorMemoryAllocation, "out of memory: cannot allocate {} bytes on CUDA device {}", bytes,
          block.device->id);
  check(status, "allocate device memory");
  const std::scoped_lock lock(all.mutex);
  all.blocks[address] = block;
  return address;
}

void* allocate_zeroed(size_t bytes) {
  std::unique_ptr<void, decltype(&release)> block(allocate(bytes), release);
  check(cudaMemsetAsync(block.get(), 0, bytes, cuda::stream()), "clear device memory");
  return block.release();
}

void release(void* block) noexcept try {
  if (block == nullptr) return;
  Registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  const Block known = all.blocks.at(block);
  cudaStream_t stream = known.device == &cuda::device() ? cuda::stream() : known.device->stream;
  if (stream == known.device->stream && known.bytes <= kLargestKept && all.kept_bytes < kMostKeptBytes) {
    all.kept_like(known).push_back(block);
    all.kept_bytes += known.bytes;
    return;
  }
  all.blocks.erase(block);
  check(cudaFreeAsync(block, stream), "free device memory");
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  // The runtime is shutting down or has failed for good, and takes the memory with it.
}

void trim() {
  const cuda::Device& device = cuda::device();
  {
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    for (std::vector<void*>& kept : all.kept[device.id]) {
      for (; !kept.empty(); kept.pop_back()) {
        check(cudaFreeAsync(kept.back(), device.stream), "free device memory");
        all.kept_bytes -= all.blocks.extract(kept.back()).mapped().bytes;
      }
    }
  }
  check(cudaStreamSynchronize(device.stream), "finish pending work");
  synchronize();
  check(cudaMemPoolTrimTo(device.pool, 0), "trim the memory pool");
}

void upload(void* destination, const void* host, size_t bytes) {
  copy(destination, host, bytes);
  // The driver stages pageable memory before it returns, but reads any other kind later.
  cudaPointerAttributes source{};
  check(cudaPointerGetAttributes(&source, host), "query an address");
  if (source.type != cudaMemoryTypeUnregistered) synchronize();
}

void download(void* host, const void* source, size_t bytes) {
  copy(host, source, bytes);
  synchronize();
}

void synchronize() { check(cudaStreamSynchronize(cuda::stream()), "finish pending work"); }

}  // namespace nd4j::device
