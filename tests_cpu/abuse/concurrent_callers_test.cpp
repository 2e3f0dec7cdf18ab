// Sixteen threads at once. The results are checked here, and races show under `--sanitize thread`.

#include <latch>
#include <mutex>
#include <thread>

#include "abuse/models.h"
#include "abuse/rows.h"
#include "harness/abi.h"

namespace nd4j::test {
namespace {

constexpr int kThreads = 16;

void on_each_thread(const std::function<void(int)>& body) {
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      start.arrive_and_wait();
      body(thread);
    });
  }
}

// Takes one thread's item, and gives it the one that was left before.
template <class Item>
class Exchange {
 public:
  Item trade(Item item) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(item_, std::move(item));
  }

 private:
  std::mutex mutex_;
  Item item_{};
};

TEST(ConcurrentCallers, RunEveryOpOnTheSameInputs) {
  const std::vector<PreparedRow> rows = one_row_of_each_op();
  ASSERT_FALSE(rows.empty());
  on_each_thread([&](int /*thread*/) {
    for (const PreparedRow& row : rows) row.check(row.run());
  });
}

TEST(ConcurrentCallers, ShareModels) {
  const Graph network = small_network().build();
  const Graph counter = summing_loop().build();
  Exchange<NamedArrays> results;
  on_each_thread([&](int thread) {
    for (int pass = 0; pass < 30; ++pass) {
      // There are more shapes than a graph keeps plans.
      const int n = (thread + pass) % 20 + 1;
      NamedArrays scores = network.run({{"x", full({n, 1, 3, 3}, static_cast<float>(thread + 1))}});
      EXPECT_TRUE(matches(scores.at("y"), filled({n, 2}, 72 * (thread + 1) + 1)));
      results.trade(std::move(scores));
      EXPECT_EQ(counter.run({{"n", scalar(n)}}).at("y").item<int>(), n * (n - 1) / 2);
      EXPECT_TRUE(fails_with([&] { static_cast<void>(network.run({})); }, "input 'x' is missing"));
    }
  });
}

TEST(HostConcurrentCallers, FreeEachOthersBuffers) {
  const size_t in_use = memory_usage().in_use;
  {
    Exchange<NDArray> arrays;
    Exchange<std::shared_ptr<OpaqueDataBuffer>> views;
    on_each_thread([&](int thread) {
      Workspace workspace;
      for (int pass = 0; pass < 100; ++pass) {
        // On both sides of the size at which blocks are cached.
        const int64_t length = pass % 2 == 0 ? 100 + thread : 20'000 + 1000 * (pass % 7);
        const Workspace::Scope scope(pass % 3 == 0 ? &workspace : nullptr);
        const NDArray theirs = arrays.trade(full({length}, 2.0F));
        EXPECT_EQ(sum(theirs).item<int64_t>(), 2 * theirs.size());

        OpaqueDataBuffer* whole = allocateDataBuffer(length, ND4J_INT32, false);
        static_cast<int32_t*>(dbPrimaryBuffer(whole))[1] = 7;
        const auto view = views.trade({dbCreateView(whole, 8, 4), deleteDataBuffer});
        deleteDataBuffer(whole);
        EXPECT_TRUE(view == nullptr || *static_cast<int32_t*>(dbPrimaryBuffer(view.get())) == 7);
        if (pass % kThreads == thread) trim_caches();
      }
    });
  }
  EXPECT_EQ(memory_usage().in_use, in_use);
}

TEST(ConcurrentCallers, InternTheSameShapesAndKeepTheirOwnErrors) {
  on_each_thread([&](int thread) {
    for (int64_t rows = 901; rows < 1000; ++rows) {
      int64_t shape[] = {rows, 3};
      int64_t strides[] = {3, 1};
      int axis = 1;
      const void* info = getConstantShapeBufferPrimary(shapeBuffer(2, shape, strides, ND4J_FLOAT32, 'c', 1, false));
      EXPECT_EQ(getPrimaryOffsets(tadOnlyShapeInfo(static_cast<const int64_t*>(info), &axis, 1))[rows - 1],
                3 * rows - 3);
      shapeBuffer(100 + thread, shape, strides, ND4J_FLOAT32, 'c', 1, false);
      EXPECT_TRUE(fails_with(throw_last_error, "rank " + std::to_string(100 + thread)));
    }
  });
}

}  // namespace
}  // namespace nd4j::test
