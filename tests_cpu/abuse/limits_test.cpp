// Input past a limit of docs/settings.md is refused before it costs much, and input within them costs in proportion.

#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "abuse/heap.h"
#include "abuse/models.h"
#include "io/files.h"

namespace nd4j::test {
namespace {

// More address space than this, and an allocation fails. More processor time, and the process ends.
class Caps {
 public:
  Caps() {
    constexpr rlim_t kMoreBytes = 256 << 20;
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &memory_);
    const rlimit capped{std::min(pages * sysconf(_SC_PAGESIZE) + kMoreBytes, memory_.rlim_max), memory_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_AS, &capped), 0);
    const itimerval time{.it_value = {.tv_sec = 20}};
    setitimer(ITIMER_PROF, &time, nullptr);
  }
  Caps(const Caps&) = delete;
  Caps& operator=(const Caps&) = delete;
  ~Caps() {
    const itimerval never{};
    setitimer(ITIMER_PROF, &never, nullptr);
    setrlimit(RLIMIT_AS, &memory_);
  }

 private:
  WithThreads serial_{1};
  rlimit memory_{};
};

class HostLimits : public FileTest {
 protected:
  static void expect_refusal(const std::function<void()>& action, std::string_view cause) {
    const Caps caps;
    EXPECT_TRUE(fails_with(action, cause));
  }

  static void expect_refusal(const GraphBuilder& builder, std::string_view cause, const GraphOptions& options = {}) {
    const std::vector<std::byte> bytes = builder.bytes();
    expect_refusal([&] { static_cast<void>(Graph(bytes, options).run({})); }, cause);
  }
};

constexpr int64_t kVast = int64_t{1} << 40;

TEST_F(HostLimits, OnRankAndSize) {
  std::string axes;
  for (int i = 0; i < 33; ++i) axes += "1, ";
  expect_refusal([&] { load_npy(file_with(npy("'|u1'", "False", "(" + axes + ")", "x"))); }, "limit of 32");
  expect_refusal([&] { load_npy(file_with(npy("'|u1'", "False", "(1099511627776,)", "x"))); }, "truncated");
  expect_refusal([&] { call("fill", {ones({33}, DType::Int64), scalar(1)}); }, "limit of 32");
  expect_refusal([&] { call("fill", {array({kVast, kVast}), scalar(1)}); }, "limit of 2^59");
  expect_refusal([&] { call("fill", {scalar(1).broadcast_to({kVast}), scalar(1)}); }, "must be a short list");
  expect_refusal([&] { call("permute", {scalar(1), scalar(0.0).broadcast_to({kVast})}); }, "must be a short list");
  expect_refusal([&] { call("unstack", {empty({kVast, 0})}, {.ints = {0}}); }, "outputs");
}

TEST_F(HostLimits, OnWhatAnArchiveUnpacksTo) {
  save_npz(path(), {{"zeros", zeros({1 << 24}, DType::UInt8)}}, Compression::Deflated);
  set_memory_limit(memory_usage().in_use);
  expect_refusal([&] { load_npz(path(), 1 << 20); }, "unpacks to more than the limit");
  set_memory_limit(SIZE_MAX);
}

TEST_F(HostLimits, OnTheSizeOfAGraph) {
  std::filesystem::resize_file(file_with(""), uint64_t{1} << 31);
  expect_refusal([&] { Graph::load(path()); }, "under 2 GiB");

  // A root table whose field 1, the variables, lists one empty table again and again.
  constexpr uint32_t kCount = (1 << 21) + 1;
  std::vector<uint32_t> words{12, 8 | 8 << 16, 4 << 16, 8, 4, kCount};
  for (uint32_t i = 0; i < kCount; ++i) words.push_back(4 * (kCount - i + 1));
  words.insert(words.end(), {4 | 4 << 16, 4});
  expect_refusal([&] { const Graph graph(std::as_bytes(std::span(words))); }, "limit of 2097152 nodes or values");
}

GraphBuilder nested_loops(int depth) {
  GraphBuilder g;
  const std::string one = g.constant(scalar(1));
  // Each loop makes one pass. Its limit comes from the outer index, so that it stays idle while the outer loop ends.
  const std::function<std::string(int, const std::string&, const std::string&)> nest =
      [&](int level, const std::string& i, const std::string& value) {
        if (level == depth) return g.op("add", {value, value});
        return loop(g, level, g.op("add", {i, one}), value, std::bind_front(nest, level + 1));
      };
  g.add({.name = "y", .op = "identity", .inputs = {nest(0, g.constant(scalar(0)), g.constant(scalar(3)))}});
  return g;
}

TEST_F(HostLimits, OnNesting) {
  EXPECT_EQ(nested_loops(64).build().run({}).at("y").item<int>(), 6);
  expect_refusal(nested_loops(65), "over 64 deep");
  expect_refusal(nested_loops(200), "over 64 deep");
}

TEST_F(HostLimits, OnLoopPasses) {
  const Graph graph = summing_loop().build({.max_loop_passes = 101});
  EXPECT_EQ(graph.run({{"n", scalar(100)}}).at("y").item<int>(), 4950);
  expect_refusal([&] { static_cast<void>(graph.run({{"n", scalar(INT32_MAX)}})); }, "limit of 101 passes");
}

TEST_F(HostLimits, OnLists) {
  GraphBuilder g;
  g.op("size_list", {g.op("unstack_list", {g.constant(empty({kVast, 0}))})});
  expect_refusal(g, "a list cannot have 1099511627776 items");
}

TEST(Names, StayTextInMessages) {
  using namespace std::string_literals;
  GraphBuilder g;
  g.add({.name = "a\0{}%s\n\x1b[2J é"s, .op = "square", .inputs = {g.input("x\0y"s, {})}});
  EXPECT_TRUE(fails_with([&] { static_cast<void>(g.build().run({})); },
                         R"(node 'a\x00{}%s\x0a\x1b[2J é' (square): input 'x\x00y' is missing)"));
  EXPECT_TRUE(fails_with([] { load_npy("no {0}\r%n.npy"); }, R"(load_npy: 'no {0}\x0d%n.npy': )"));
}

// Each grows a graph by a few nodes, given the input, the last result and the step's number.
using Growth = std::string (*)(GraphBuilder&, const std::string&, const std::string&, int);

std::string number(GraphBuilder& g, int value) { return g.constant(scalar(static_cast<float>(value))); }

const std::pair<const char*, Growth> kGrowths[] = {
    {"a fused chain", [](auto& g, auto& /*x*/, auto& last, int i) { return g.op("add", {last, number(g, i)}); }},
    {"a chain of ops", [](auto& g, auto& /*x*/, auto& last, int /*i*/) { return g.op("softmax", {last}); }},
    {"many results", [](auto& g, auto& x, auto& /*last*/, int i) { return g.op("add", {x, number(g, i)}); }},
    {"results between temporaries of many sizes",
     [](auto& g, auto& x, auto& /*last*/, int i) {
       return g.op("reduce_sum", {g.op("tile", {g.op("add", {x, number(g, i)})}, {.ints = {1 + i % 97}})});
     }},
    {"a row of loops",
     [](auto& g, auto& /*x*/, auto& last, int i) {
       return loop(g, i, g.constant(scalar(1)), last, [&](auto& /*i*/, auto& value) { return g.op("tanh", {value}); });
     }},
};

// The bytes asked of operator new stand for both time and memory, and do not vary from run to run.
TEST(GraphCost, GrowsInProportionToTheNodes) {
  for (const auto& [name, grow] : kGrowths) {
    const auto cost = [&](int steps) {
      GraphBuilder g;
      const std::string x = g.input("x", {2});
      std::string last = x;
      for (int i = 0; i < steps; ++i) last = grow(g, x, last, i);
      const std::vector<std::byte> bytes = g.bytes();
      const int64_t before = heap().bytes;
      EXPECT_FALSE(Graph(bytes).run({{"x", ones({2})}}).empty());
      return heap().bytes - before;
    };
    EXPECT_LT(cost(500), 13 * cost(50)) << name;
  }
}

}  // namespace
}  // namespace nd4j::test
