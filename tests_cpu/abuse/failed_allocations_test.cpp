// Fails each allocation of a call in turn. The call must report it, leak nothing, and work the next time.

#include "abuse/heap.h"
#include "abuse/models.h"
#include "abuse/rows.h"
#include "io/files.h"
#include "nd4j/c_graph.h"

namespace nd4j::test {
namespace {

// Returns whether the action worked.
bool survives(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  } catch (const Error& error) {
    heap().failing_allocation = -1;
    EXPECT_NE(error.cause().find("out of memory"), std::string_view::npos) << error.what();
    return false;
  }
}

// Sets up, gives the work that is to fail to its argument, which says whether it worked, and checks the outcome.
using Attempt = std::function<void(const std::function<bool(const std::function<void()>&)>&)>;

// Returns the number of failures.
int64_t fail_each_allocation(const Attempt& attempt) {
  const WithThreads serial(1);
  // Tables that are made at first use are no leak.
  attempt(survives);
  int64_t failures = 0;
  const auto without_leaks = [&](const auto& run) {
    const size_t bytes = memory_usage().in_use;
    const int64_t blocks = heap().live_blocks;
    attempt(std::ref(run));
    const int64_t leaked_blocks = heap().live_blocks - blocks;
    EXPECT_LE(leaked_blocks, 0) << "at failure " << failures;
    EXPECT_EQ(memory_usage().in_use, bytes) << "at failure " << failures;
  };

  bool is_done = false;
  for (int64_t next = 0; !is_done; ++next) {
    without_leaks([&](const std::function<void()>& work) {
      const int64_t failing = heap().failing_allocation = heap().allocations + next;
      const bool worked = survives(work);
      heap().failing_allocation = -1;
      is_done = heap().allocations <= failing;
      failures += worked ? 0 : 1;
      return worked;
    });
  }
  // Arrays do not come from operator new. Under a rising limit, each that sets a new peak fails once.
  is_done = false;
  for (size_t room = 0; !is_done; room += 4 + room / 16) {
    without_leaks([&](const std::function<void()>& work) {
      set_memory_limit(memory_usage().in_use + room);
      is_done = survives(work);
      set_memory_limit(SIZE_MAX);
      failures += is_done ? 0 : 1;
      return is_done;
    });
  }
  return failures;
}

// For work that gives a result. After a failure, it runs again.
template <class Work, class Check>
Attempt attempt_of(Work work, Check check) {
  return [=](const auto& run) {
    decltype(work()) result;
    if (!run([&] { result = work(); })) result = work();
    check(result);
  };
}

TEST(HostAllocationFailures, InEveryOp) {
  int64_t failures = 0;
  for (const PreparedRow& row : one_row_of_each_op()) {
    SCOPED_TRACE(row.op());
    failures +=
        fail_each_allocation(attempt_of([&] { return row.run(); }, [&](const auto& results) { row.check(results); }));
  }
  EXPECT_GT(failures, 2000);
}

TEST(HostAllocationFailures, InLoadingPlanningAndRunningAGraph) {
  const auto sweep = [](const GraphBuilder& builder, const NamedArrays& inputs, const Values& expected) {
    const std::vector<std::byte> bytes = builder.bytes();
    EXPECT_GT(fail_each_allocation([&](const auto& run) {
                // A graph whose run failed must run again.
                std::optional<Graph> graph;
                const auto work = [&] { return (graph ? *graph : graph.emplace(bytes)).run(inputs); };
                run(work);
                EXPECT_TRUE(matches(work().at("y"), expected));
              }),
              100);
  };
  sweep(small_network(), {{"x", ones({3, 1, 3, 3})}}, filled({3, 2}, 73));
  sweep(summing_loop(), {{"n", scalar(4)}}, single(6));
}

TEST(HostAllocationFailures, AreErrorsInTheCInterface) {
  const std::vector<std::byte> bytes = summing_loop().bytes();
  const NDArray n = scalar(4);
  int64_t shape_info[4];
  ASSERT_EQ(nd4j_make_shape_info(ND4J_INT32, 0, nullptr, nullptr, shape_info), 0);
  const auto work = [&] {
    const Nd4jNamedArray input{"n", {n.data(), shape_info}};
    Nd4jGraph* graph = nd4j_graph_load(bytes.data(), std::ssize(bytes), true);
    Nd4jResults* results = graph != nullptr ? nd4j_graph_run(graph, &input, 1, nullptr, 0) : nullptr;
    nd4j_graph_free(graph);
    if (results == nullptr) throw Error(nd4j_last_error());
    const int32_t total = *static_cast<int32_t*>(nd4j_results_arrays(results)->array.data);
    nd4j_results_free(results);
    return total;
  };
  EXPECT_GT(fail_each_allocation(attempt_of(work, [](int32_t total) { EXPECT_EQ(total, 6); })), 100);
}

using HostFileAllocationFailures = FileTest;

TEST_F(HostFileAllocationFailures, LeaveNoDraft) {
  const NDArray x = make(matrix({{1, 2}, {3, 4}}));
  const std::filesystem::path file = path();
  const auto work = [&] {
    save_npy(file, x);
    save_npz(file, {{"x", load_npy(file)}});
    return load_npz(file).at("x");
  };
  const auto check = [&](const NDArray& loaded) {
    EXPECT_TRUE(array_equal(loaded, x));
    EXPECT_EQ(file_count(), 1);
  };
  EXPECT_GT(fail_each_allocation(attempt_of(work, check)), 20);
}

}  // namespace
}  // namespace nd4j::test
