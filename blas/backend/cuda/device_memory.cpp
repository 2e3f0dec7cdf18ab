#include "core/device_memory.h"

#include <bit>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "backend/cuda/capture.h"
#include "backend/cuda/turn.h"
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
  int lane;  // Of the thread that allocated it.
  size_t bytes;
};

// A kept block can be reused at once, since turns order work by address. It goes back to the lane that it came from,
// where that order costs nothing.
struct Registry {
  std::mutex mutex;
  std::unordered_map<void*, Block> blocks;
  std::vector<void*> kept[cuda::kMostDevices][cuda::kLanes][std::bit_width(kLargestKept) + 1];
  size_t kept_bytes = 0;

  std::vector<void*>& kept_like(const Block& block) {
    return kept[block.device->id][block.lane][std::bit_width(block.bytes)];
  }
};

// Never destroyed, because other threads may free arrays while the process exits.
Registry& registry() {
  static auto* const kInstance = new Registry;
  return *kInstance;
}

cudaError_t allocate_from_pool(void** address, const Block& block) {
  // The block must outlive a graph that is being captured, and so is not one of its nodes.
  cuda::Capture* const capture = std::exchange(cuda::open_capture(), nullptr);
  const std::shared_ptr<void> resume(nullptr, [capture](void*) { cuda::open_capture() = capture; });
  cuda::Turn turn(cuda::Footprint{});
  const cudaError_t status = cudaMallocFromPoolAsync(address, block.bytes, block.device->pool, turn.stream());
  if (status == cudaSuccess) turn.add(cuda::touching(*address, block.bytes, true));
  return status;
}

void copy(void* to, const void* from, size_t bytes, const cuda::Turn& turn) {
  cuda::refuse_if_capturing();
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, turn.stream()), "copy between the host and the device");
}

}  // namespace

bool is_host() { return false; }
const char* name() { return "CUDA"; }

void* allocate(size_t bytes) {
  const cuda::Device& device = cuda::device();
  const Block block{&device, cuda::lane_on(device),
                    bytes > kLargestKept ? bytes : std::bit_ceil(std::max(bytes, kSmallestBlock))};
  if (cuda::Capture* capture = cuda::open_capture()) {
    if (const auto freed = capture->freed.extract(block.bytes)) return freed.mapped();
  }
  Registry& all = registry();
  void* address = nullptr;
  if (block.bytes <= kLargestKept && !cuda::has_callers_stream(device)) {
    const std::scoped_lock lock(all.mutex);
    if (std::vector<void*>& kept = all.kept_like(block); !kept.empty()) {
      address = kept.back();
      kept.pop_back();
      all.kept_bytes -= block.bytes;
      return address;
    }
  }

  cudaError_t status = allocate_from_pool(&address, block);
  if (status == cudaErrorMemoryAllocation) {
    trim();
    status = allocate_from_pool(&address, block);
    cudaGetLastError();
  }
  require(status != cudaErrorMemoryAllocation, "out of memory: cannot allocate {} bytes on CUDA device {}", bytes,
          device.id);
  check(status, "allocate device memory");
  const std::scoped_lock lock(all.mutex);
  all.blocks[address] = block;
  return address;
}

void* allocate_zeroed(size_t bytes) {
  std::unique_ptr<void, decltype(&release)> block(allocate(bytes), release);
  const cuda::Turn turn({cuda::touching(block.get(), bytes, true)});
  check(cudaMemsetAsync(block.get(), 0, bytes, turn.stream()), "clear device memory");
  return block.release();
}

void release(void* block) noexcept try {
  if (block == nullptr) return;
  Registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  const Block known = all.blocks.at(block);
  if (cuda::Capture* capture = cuda::open_capture()) {
    capture->freed.emplace(known.bytes, block);
    return;
  }
  if (!cuda::has_callers_stream(*known.device) && known.bytes <= kLargestKept && all.kept_bytes < kMostKeptBytes) {
    all.kept_like(known).push_back(block);
    all.kept_bytes += known.bytes;
    return;
  }
  all.blocks.erase(block);
  const cuda::Turn turn(*known.device, known.lane, {cuda::touching(block, known.bytes, true)});
  check(cudaFreeAsync(block, turn.stream()), "free device memory");
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  // The runtime is shutting down or has failed for good, and takes the memory with it.
}

void trim() {
  cuda::refuse_if_capturing();
  const cuda::Device& device = cuda::device();
  {
    const std::scoped_lock no_captures(cuda::captures_mutex());
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    // Kept blocks were last used on the lanes, which a stream of the caller's does not follow.
    check(cudaDeviceSynchronize(), "finish pending work");
    const cuda::Turn turn;
    for (auto& of_lane : all.kept[device.id]) {
      for (std::vector<void*>& kept : of_lane) {
        for (; !kept.empty(); kept.pop_back()) {
          check(cudaFreeAsync(kept.back(), turn.stream()), "free device memory");
          all.kept_bytes -= all.blocks.extract(kept.back()).mapped().bytes;
        }
      }
    }
  }
  synchronize();
  check(cudaMemPoolTrimTo(device.pool, 0), "trim the memory pool");
}

void upload(void* destination, const void* host, size_t bytes) {
  cuda::Turn turn({cuda::touching(destination, bytes, true)});
  copy(destination, host, bytes, turn);
  // The driver stages pageable memory before it returns, but reads any other kind later.
  cudaPointerAttributes source{};
  check(cudaPointerGetAttributes(&source, host), "query an address");
  if (source.type != cudaMemoryTypeUnregistered) turn.finish();
}

void download(void* host, const void* source, size_t bytes) {
  cuda::Turn turn({cuda::touching(source, bytes, false)});
  copy(host, source, bytes, turn);
  turn.finish();
}

void synchronize() { cuda::Turn().finish(); }

}  // namespace nd4j::device
