// Streams, threads, synchronisation and device memory.

#include <cuda_runtime_api.h>

#include <atomic>
#include <thread>

#include "harness/abi.h"

namespace nd4j::test {
namespace {

TEST(Cuda, OnlyAHostReadWaits) {
  const NDArray x = ones({1000});
  const auto work = [&] { return sum(softmax(x + 1) * x); };
  work();
  std::atomic<bool> is_open = false;
  const auto hold = [](void* gate) { static_cast<std::atomic<bool>*>(gate)->wait(false); };
  // The default stream holds up all of the library's.
  ASSERT_EQ(cudaLaunchHostFunc(cudaStreamLegacy, hold, &is_open), cudaSuccess);
  const NDArray total = work();  // Would never return if it waited for the stream.
  is_open = true;
  is_open.notify_all();
  EXPECT_TRUE(matches(total, single(1)));
}

TEST(Cuda, TheCallersStreamFollowsEarlierWork) {
  cudaStream_t own = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking), cudaSuccess);
  const NDArray x = zeros({1 << 24}, DType::Int32);
  for (int i = 0; i < 50; ++i) {
    set_stream(i % 2 == 0 ? own : nullptr);
    EXPECT_TRUE(i % 2 != 0 || current_stream() == own);
    x += 1;
  }
  EXPECT_EQ(min(x).item<int>(), 50);
  EXPECT_EQ(cudaStreamDestroy(own), cudaSuccess);
}

TEST(Cuda, ArraysPassBetweenThreadsWithNoWait) {
  NDArray x = zeros({1 << 24}, DType::Int32);
  for (int i = 0; i < 20; ++i) std::thread([&] { x = x + 1; }).join();
  EXPECT_EQ(min(x).item<int>(), 20);
}

TEST(Cuda, SoDoesBorrowedMemory) {
  const NDArray owner = zeros({1 << 24}, DType::Int32);
  for (int i = 0; i < 20; ++i) std::thread([&] { wrap(static_cast<int32_t*>(owner.data()), {1 << 24}) += 1; }).join();
  EXPECT_EQ(min(owner).item<int>(), 20);
}

TEST(Cuda, ScansOfLongRowsAreExact) {
  for (const int64_t length : {65, 1024, 1025, 3'000'000}) {
    const NDArray totals = call("cumsum", {ones({2, length})}, {.ints = {0, 0, 1}})[0];
    EXPECT_EQ(max(abs(totals - arange(length) - 1)).item<double>(), 0) << length;
  }
}

TEST(Cuda, MemoryStaysFlat) {
  // The pool's own count, since other processes may share the card.
  const auto reserved_after = [](int calls) {
    for (int i = 0; i < calls; ++i) sum(ones({1 + i % 1000, 512}) * 2, 0);
    synchronize();
    return getCachedMemory(current_device());
  };
  const int64_t warm = reserved_after(1000);
  EXPECT_GT(warm, 0);
  EXPECT_LE(reserved_after(10000), warm);
}

TEST(Cuda, AFullCardOrAMissingOneLeavesTheProcessUsable) {
  EXPECT_TRUE(fails_with([] { zeros({int64_t{1} << 40}); },
                         "out of memory: cannot allocate 4398046511104 bytes on CUDA device"));
  EXPECT_TRUE(fails_with([] { set_device(99); }, "there is no CUDA device 99"));
  EXPECT_TRUE(fails_with([] { take(ones({3}), array({3})); }, "out of range"));
  EXPECT_TRUE(matches(ones({2}) + 1, row({2, 2})));
}

TEST(Cuda, Float32ProductsKeepTheirBitsUnlessTf32IsAllowed) {
  const NDArray x = full({256, 256}, 1 + 0x1p-15);
  EXPECT_EQ(min(matmul(x, eye(256))).item<double>(), 1 + 0x1p-15);
  set_allow_tf32(true);
  EXPECT_EQ(max(matmul(x, eye(256))).item<double>(), 1);
  set_allow_tf32(false);
}

TEST(Cuda, HandlesCopyOnlyToAStaleSide) {
  OpaqueDataBuffer* buffer = allocateDataBuffer(2, ND4J_FLOAT32, true);
  auto* host = static_cast<float*>(dbPrimaryBuffer(buffer));
  host[0] = 3;
  host[1] = -4;
  dbTickHostWrite(buffer);
  EXPECT_EQ(dbLocality(buffer), -1);

  const int64_t info[] = {1, 2, 1, 8192, 1, 99};
  constexpr int kNegate = 3;
  execTransformSame(nullptr, kNegate, buffer, info, nullptr, buffer, info, nullptr, nullptr);
  EXPECT_EQ(dbLocality(buffer), 1);
  EXPECT_EQ(host[0], 3);
  dbSyncToPrimary(buffer);
  EXPECT_EQ(dbLocality(buffer), 0);
  EXPECT_EQ(std::vector(host, host + 2), (std::vector<float>{-3, 4}));
  deleteDataBuffer(buffer);
  EXPECT_EQ(lastErrorCode(), 0);
}

// Last, because from here on all threads share one stream.
TEST(Cuda, RawCopiesAndEventsWork) {
  void* stream = lcExecutionStream(defaultLaunchContext());
  std::thread([&] { EXPECT_EQ(current_stream(), *static_cast<void**>(stream)); }).join();
  auto* pinned = static_cast<char*>(mallocHost(4, 0));
  void* on_device = mallocDevice(4, getDevice(), 0);
  void* event = createEvent();
  EXPECT_EQ(memsetAsync(on_device, 7, 4, 0, stream), 1);
  EXPECT_EQ(memcpyAsync(pinned, on_device, 4, 2, stream), 1);
  EXPECT_EQ(registerEvent(event, stream), 1);
  EXPECT_EQ(eventSynchronize(event), 1);
  EXPECT_EQ(std::string_view(pinned, 4), "\7\7\7\7");
  EXPECT_EQ(destroyEvent(event) + freeDevice(on_device, getDevice()) + freeHost(pinned), 3);
  EXPECT_GE(getDeviceMajor(0), 8);
  EXPECT_GT(getDeviceTotalMemory(0), getDeviceFreeMemory(0));
}

}  // namespace
}  // namespace nd4j::test
