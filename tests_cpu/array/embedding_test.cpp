// Memory, threads and ops of one's own.

#include <thread>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

// Until the end of the scope, refuses allocations of more than this many further bytes.
struct WithSpareMemory {
  explicit WithSpareMemory(size_t bytes) { set_memory_limit(memory_usage().in_use + bytes); }
  ~WithSpareMemory() { set_memory_limit(SIZE_MAX); }
};

TEST(HostMemory, WrapsTheCallersWithStridesAndADeleter) {
  float elements[] = {1, 2, 3, 4, 5, 6};
  int deletions = 0;
  {
    const NDArray column =
        wrap(elements, {2, 3}, {1, 2}, [&](void* data) { deletions += data == elements ? 1 : 100; })(ellipsis, 1);
    column *= 10;
    EXPECT_EQ(deletions, 0);
  }
  EXPECT_EQ(deletions, 1);
  EXPECT_EQ(std::vector(elements, elements + 6), (std::vector<float>{1, 2, 30, 40, 5, 6}));
  EXPECT_TRUE(fails_with([] { wrap<float>(nullptr, {2}); }, "wrap: the address of float32 [2] is null"));
}

TEST(HostMemory, ElementwiseOpsAndReductionsNeedNoneForTheirInput) {
  const NDArray x = ones({2000, 2000});
  const NDArray y = ones({2000, 2000}, DType::Float16, Order::F);
  const WithSpareMemory spare(x.bytes() / 8);
  x.assign(tanh(x * y + x[0].copy()) * 0 + 2);
  x(ellipsis, Slice{0, {}, 2}) += x(ellipsis, Slice{1, {}, 2});
  EXPECT_EQ(sum(x * y).item<double>(), 12e6);
  EXPECT_TRUE(matches(var(x + y, 1), filled({2000}, 1)));
  EXPECT_TRUE(matches(argmin(x.T(), 0), filled({2000}, 1)));
}

TEST(HostMemory, AFailedAllocationIsAnErrorAndTheNextWorks) {
  const size_t before = memory_usage().in_use;
  {
    const WithSpareMemory spare(1000);
    EXPECT_TRUE(fails_with([] { zeros({1000}); }, "out of memory: cannot allocate 4000 bytes"));
    EXPECT_TRUE(matches(ones({2}), row({1, 1})));
  }
  EXPECT_TRUE(fails_with([] { zeros({int64_t{1} << 55}); }, "out of memory"));
  EXPECT_EQ(memory_usage().in_use, before);
}

TEST(HostMemory, TheCacheReusesBlocksWithinItsBound) {
  constexpr int64_t kCount = 1 << 20;
  trim_caches();
  EXPECT_EQ(memory_usage().cached, 0);
  empty({kCount});
  EXPECT_GE(memory_usage().cached, 4 * kCount);
  {
    const NDArray reused = empty({kCount + 10});
    EXPECT_EQ(memory_usage().cached, 0);
  }

  set_cache_limit(10 * kCount);
  for (int64_t i = 1; i < 20; ++i) {
    empty({i * kCount / 8});
    EXPECT_LE(memory_usage().cached, 10 * kCount);
  }
  set_cache_limit(size_t{1} << 30);
}

TEST(Workspaces, GrowToFitAndThenReuseOneBlock) {
  Workspace workspace;
  std::vector<const void*> addresses;
  for (int pass = 0; pass < 3; ++pass) {
    const Workspace::Scope scope(workspace);
    const NDArray x = full({1000}, pass);
    const NDArray y = x + 1;
    EXPECT_TRUE(matches(y, filled({1000}, pass + 1)));
    addresses.push_back(x.data());
  }
  EXPECT_GE(workspace.capacity(), 8000);
  EXPECT_EQ(addresses[1], addresses[2]);
}

TEST(Workspaces, AnArrayThatEscapesStaysValid) {
  const auto block = std::make_shared<Buffer>(4096);
  Workspace workspace(block);
  const auto make_inside = [&](int value) {
    const Workspace::Scope scope(workspace);
    return full({4}, value);
  };
  const NDArray first = make_inside(1);
  const NDArray second = make_inside(2);
  EXPECT_EQ(first.data(), block->data());
  EXPECT_TRUE(matches(first, filled({4}, 1)));
  EXPECT_TRUE(matches(second, filled({4}, 2)));
}

TEST(Threads, ShareInputsAndFreeEachOthersArrays) {
  const NDArray shared = ones({300, 300});
  std::vector<NDArray> results(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (size_t i = 0; i < results.size(); ++i) {
      threads.emplace_back([&, i] {
        for (int pass = 0; pass < 10; ++pass) results[i] = sum(matmul(shared * i, shared), 0);
      });
    }
  }
  for (size_t i = 0; i < results.size(); ++i) EXPECT_TRUE(matches(results[i], filled({300}, 90000 * i)));
}

TEST(Settings, RefuseWhatCannotBe) {
  const int initial = thread_count();
  set_thread_count(5);
  EXPECT_NE(build_info().find("5 threads"), std::string::npos);
  set_thread_count(0);
  EXPECT_EQ(thread_count(), initial);
  EXPECT_TRUE(fails_with([] { set_thread_count(-1); }, "thread count"));
  EXPECT_TRUE(fails_with([] { set_simd_level("MMX"); }, "'MMX' is not available"));
}

TEST(OwnOps, AreCallableByNameAndChecked) {
  const OpDef hypot{.name = "test_hypot",
                    .inputs = {{"x", kFloats}, {"y", kFloats}},
                    .outputs = {{"z", kFloats}},
                    .expressions = [](const OpContext& op, Exprs& out) {
                      out.push_back(sqrt(square(op.input(0)) + square(op.input(1))));
                    }};
  register_op(hypot);
  EXPECT_TRUE(matches(call("test_hypot", {array({3.0, 5.0}), array({4.0, 12.0})})[0], row({5, 13})));
  EXPECT_TRUE(fails_with([] { call("test_hypot", {array({3}), array({4.0})}); },
                         "test_hypot: input x must be a float, but has dtype int32"));
  EXPECT_TRUE(fails_with([&] { register_op(hypot); }, "already an op named 'test_hypot'"));
  EXPECT_TRUE(fails_with([] { call("no_such_op", {}); }, "no op named 'no_such_op'"));
}

TEST(OwnOps, BodiesNeverSeeAnOutputThatOverlapsAnInput) {
  register_op({.name = "test_swap_pair",
               .inputs = {{"x"}},
               .outputs = {{"z"}},
               .shape = [](const OpContext& op) { return Shapes{{{2}, op.input(0).dtype()}}; },
               .run =
                   [](const OpContext& op) {
                     op.output(0)[0] = op.input(0)[1];
                     op.output(0)[1] = op.input(0)[0];
                   }});
  NDArray x = array({1, 2});
  call_into("test_swap_pair", {x}, {&x, 1});
  EXPECT_TRUE(matches(x, row({2, 1})));
}

// These need over 8 GiB: run_tests.sh --gtest_also_run_disabled_tests --gtest_filter='DISABLED_Huge.*'
TEST(DISABLED_Huge, SumsAtTheThirtyTwoBitLimit) { EXPECT_EQ(sum(ones({INT32_MAX})).item<double>(), 2147483648.0); }

TEST(DISABLED_Huge, CopiesAndReducesPastIt) {
  const NDArray x = zeros({50'000, 50'000}, DType::Int8);
  x(-1, -2) = 1;
  const NDArray turned = x.T().copy();
  EXPECT_EQ(argmax(turned).item<int64_t>(), 49'998LL * 50'000 + 49'999);
  EXPECT_EQ(sum(max(x + turned, 0)).item<int64_t>(), 2);
}

TEST(DISABLED_Huge, SortsPastIt) {
  constexpr int64_t kLength = (int64_t{1} << 31) + 1000;
  const NDArray x = full({kLength}, 5, DType::Int16);
  x.slice(0, 0, 3).assign(array({9, 7, 8}));
  x.slice(0, kLength - 2, kLength).assign(array({2, 1}));
  EXPECT_EQ(argmin(x).item<int64_t>(), kLength - 1);
  sort(x, 0, Direction::Ascending, x);
  EXPECT_TRUE(matches(x.slice(0, 0, 3), row({1, 2, 5})));
  EXPECT_TRUE(matches(x.slice(0, kLength - 4, kLength), row({5, 7, 8, 9})));
  EXPECT_EQ(argmax(x).item<int64_t>(), kLength - 1);
  EXPECT_EQ(sum(x).item<int64_t>(), 5 * kLength + 2);
}

}  // namespace
}  // namespace nd4j::test
