// Buffers, shapeInfos, TAD packs, generators and the error state.

#include <thread>

#include "harness/abi.h"

namespace nd4j::test {
namespace {

using Words = std::vector<int64_t>;

template <class Call>
testing::AssertionResult reports(const Call& call, std::string_view text) {
  return fails_with(
      [&] {
        call();
        throw_last_error();
      },
      text);
}

Words words_of(const int64_t* info) { return {info, info + 2 * info[0] + 4}; }

const int64_t* interned(Words shape, Words strides, int dtype, char order, int64_t ews, bool is_empty = false) {
  OpaqueConstantShapeBuffer* handle =
      shapeBuffer(static_cast<int>(shape.size()), shape.data(), strides.data(), dtype, order, ews, is_empty);
  const auto* info = static_cast<const int64_t*>(getConstantShapeBufferPrimary(handle));
  deleteConstantShapeBuffer(handle);
  return info;
}

TEST(AbiErrors, StayUntilTheMessageIsReadAndBelongToOneThread) {
  EXPECT_EQ(dbPrimaryBuffer(nullptr), nullptr);
  deleteDataBuffer(allocateDataBuffer(1, ND4J_FLOAT32, true));
  EXPECT_NE(lastErrorCode(), 0);
  std::thread([] { EXPECT_EQ(lastErrorCode(), 0); }).join();
  EXPECT_STREQ(lastErrorMessage(), "buffer is null");
  EXPECT_EQ(lastErrorCode(), 0);
}

TEST(AbiErrors, NameTheCause) {
  EXPECT_TRUE(reports([] { allocateDataBuffer(-1, ND4J_FLOAT32, true); }, "-1 elements"));
  EXPECT_TRUE(reports([] { allocateDataBuffer(INT64_MAX, ND4J_FLOAT64, true); }, "overflows"));
  EXPECT_TRUE(reports([] { allocateDataBuffer(int64_t{1} << 55, ND4J_FLOAT64, true); }, "out of memory"));
  EXPECT_TRUE(reports([] { allocateDataBuffer(1, 2, true); }, "dtype code 2"));
  EXPECT_TRUE(reports([] { shapeBuffer(33, nullptr, nullptr, ND4J_FLOAT32, 'c', 1, false); }, "rank 33"));
  EXPECT_TRUE(
      reports([] { shapeBuffer(2, nullptr, nullptr, ND4J_FLOAT32, 'c', 1, false); }, "is null, but has length 2"));
  EXPECT_TRUE(reports([] { tadOnlyShapeInfo(nullptr, nullptr, 0); }, "shapeInfo of x is null"));
  EXPECT_TRUE(reports([] { getRandomGeneratorNextInt(nullptr); }, "generator is null"));
  EXPECT_TRUE(reports([] { getShape(nullptr, 0); }, "no shape 0"));
  EXPECT_TRUE(reports([] { batchExecutor(nullptr, 0, 0, 0, 0, 0, 0, 0, 0, nullptr, 5); }, "not supported"));
}

TEST(HostBuffers, ViewsShareStorageAtAbsoluteOffsets) {
  OpaqueDataBuffer* whole = allocateDataBuffer(8, ND4J_INT32, true);
  auto* elements = static_cast<int32_t*>(dbPrimaryBuffer(whole));
  EXPECT_EQ(std::vector(elements, elements + 8), std::vector<int32_t>(8));
  OpaqueDataBuffer* view = dbCreateView(whole, 16, 8);
  OpaqueDataBuffer* inner = dbCreateView(view, 4, 12);
  EXPECT_EQ(dbPrimaryBuffer(inner), elements + 3);
  EXPECT_EQ(dbUseCount(whole), 3);
  EXPECT_TRUE(reports([&] { dbCreateView(whole, 16, 20); }, "reach past a buffer of 32 bytes"));

  elements[3] = 7;
  dbTickHostWrite(whole);
  dbExpand(whole, 100000);
  deleteDataBuffer(whole);
  EXPECT_EQ(*static_cast<int32_t*>(dbPrimaryBuffer(inner)), 7);
  EXPECT_EQ(dbUseCount(inner), 2);
  dbClose(view);
  EXPECT_EQ(dbPrimaryBuffer(inner), nullptr);
  deleteDataBuffer(view);
  deleteDataBuffer(inner);
  EXPECT_EQ(lastErrorCode(), 0);
}

TEST(HostBuffers, FreeWhatTheyOwnAndNothingElse) {
  const size_t before = memory_usage().in_use;
  double mine[4] = {1, 2, 3, 4};
  OpaqueDataBuffer* buffer = allocateDataBuffer(1000, ND4J_FLOAT64, true);
  EXPECT_EQ(memory_usage().in_use, before + 8000);
  dbSetPrimaryBuffer(buffer, mine, 4);
  EXPECT_EQ(memory_usage().in_use, before);
  EXPECT_EQ(dbPrimaryBuffer(buffer), mine);
  deleteDataBuffer(buffer);
  EXPECT_EQ(mine[3], 4);

  buffer = allocateDataBuffer(0, ND4J_FLOAT32, true);
  EXPECT_EQ(dbPrimaryBuffer(buffer), nullptr);
  deleteDataBuffer(buffer);
  EXPECT_EQ(lastErrorCode(), 0);
}

TEST(HostBuffers, ReusedMemoryReadsAsZero) {
  constexpr int64_t kCount = 1 << 20;
  for (int pass = 0; pass < 2; ++pass) {
    OpaqueDataBuffer* buffer = allocateDataBuffer(kCount, ND4J_INT8, true);
    auto* bytes = static_cast<char*>(dbPrimaryBuffer(buffer));
    EXPECT_EQ(std::count(bytes, bytes + kCount, 0), kCount);
    std::fill_n(bytes, kCount, 1);
    deleteDataBuffer(buffer);
  }
}

TEST(AbiShapes, FollowTheContractAndAreInterned) {
  const int64_t* info = interned({2, 3}, {1, 2}, ND4J_UINT16, 'f', 1);
  EXPECT_EQ(words_of(info), (Words{2, 2, 3, 1, 2, 65536 + 8388608, 1, 102}));
  EXPECT_EQ(interned({2, 3}, {1, 2}, ND4J_UINT16, 'f', 1), info);
  EXPECT_EQ(words_of(interned({}, {}, ND4J_FLOAT32, 'f', 0)), (Words{0, 8192, 1, 99}));
  EXPECT_EQ(words_of(interned({}, {}, ND4J_BFLOAT16, 'c', 1, true)), (Words{0, 2048 + 8, 1, 99}));
  EXPECT_EQ(words_of(interned({0, 3}, {3, 1}, ND4J_BOOL, 'f', 1)), (Words{2, 0, 3, 0, 0, 524288 + 8, 0, 102}));
  EXPECT_EQ(words_of(interned({1}, {1}, ND4J_UTF8, 'c', 1)), (Words{1, 1, 1, 1048576, 1, 99}));
}

TEST(AbiTads, SpanTheListedAxes) {
  const int64_t* parent = interned({2, 3, 4}, {12, 4, 1}, ND4J_FLOAT32, 'c', 1);
  const auto check = [&](std::vector<int> axes, const Words& info, const Words& offsets) {
    OpaqueTadPack* pack = tadOnlyShapeInfo(parent, axes.data(), static_cast<int>(axes.size()));
    EXPECT_EQ(getShapeInfoLength(pack), info.size());
    const int64_t* tad = getPrimaryShapeInfo(pack);
    const std::span starts(getPrimaryOffsets(pack), getNumberOfTads(pack));
    deleteTadPack(pack);
    EXPECT_EQ(words_of(tad), info);
    EXPECT_EQ(Words(starts.begin(), starts.end()), offsets);
  };
  check({1}, {1, 3, 4, 8192, 4, 99}, {0, 1, 2, 3, 12, 13, 14, 15});
  check({-1, 0}, {2, 2, 4, 12, 1, 8192, 0, 99}, {0, 4, 8});
  check({1, 2}, {2, 3, 4, 4, 1, 8192, 1, 99}, {0, 12});
  check({INT32_MAX}, words_of(parent), {0});
  int axis = 3;
  EXPECT_TRUE(reports([&] { tadOnlyShapeInfo(parent, &axis, 1); }, "axis 3 is out of range for rank 3"));
}

// The values are those of ND4J 1.0.0-M2.1 for seed 12345.
TEST(AbiGenerators, GiveTheSeededStream) {
  const int64_t node = 12345 ^ static_cast<int32_t>(0xDEADBEEF);
  OpaqueRandomGenerator* generator = createRandomGenerator(12345, node);
  EXPECT_EQ(getRandomGeneratorNodeState(generator), node);
  EXPECT_FLOAT_EQ(getRandomGeneratorRelativeFloat(generator, 0), 0.67935026F);
  EXPECT_EQ(getRandomGeneratorRelativeInt(generator, 0), 2917787643U % 2147483647);
  EXPECT_EQ(getRandomGeneratorRelativeLong(generator, 1) >> 32, 1525086886);
  EXPECT_EQ(getRandomGeneratorNextInt(generator), 1525086886);
  EXPECT_NE(getRandomGeneratorNodeState(generator), node);
  EXPECT_EQ(getRandomGeneratorRootState(generator), 12345);
  setRandomGeneratorStates(generator, 1, 0);
  EXPECT_EQ(getRandomGeneratorNodeState(generator), 1298567341);
  deleteRandomGenerator(generator);
}

}  // namespace
}  // namespace nd4j::test
