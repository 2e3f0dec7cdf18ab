// The C entry points for NumPy files.

#include "harness/abi.h"
#include "io/files.h"

namespace nd4j::test {
namespace {

using NpyAbi = FileTest;
using Words = std::vector<int64_t>;

std::vector<int16_t> six_at(void* elements) {
  return {static_cast<int16_t*>(elements), static_cast<int16_t*>(elements) + 6};
}

const std::vector<int16_t> kByColumns{0, 3, 1, 4, 2, 258};

Words shape_info_at(void* info) {
  return {static_cast<int64_t*>(info), static_cast<int64_t*>(info) + lengthForShapeBufferPointer(info)};
}

testing::AssertionResult reports(const std::function<void()>& call, std::string_view text) {
  call();
  return fails_with(throw_last_error, text);
}

TEST_F(NpyAbi, LoadsAFileInTheHostsByteOrder) {
  void* image = numpyFromFile(file_with(kForeignNpy).c_str());
  throw_last_error();
  EXPECT_EQ(shape_info_at(shapeBufferForNumpy(image)), Words({2, 2, 3, 1, 2, 65536, 1, 'f'}));
  EXPECT_EQ(shapeBufferForNumpyHeader(image), shapeBufferForNumpy(image));
  EXPECT_EQ(six_at(dataPointForNumpy(image)), kByColumns);
  EXPECT_EQ(six_at(dataPointForNumpyHeader(image)), kByColumns);
  EXPECT_EQ(elementSizeForNpyArray(image), 2);
  EXPECT_EQ(elementSizeForNpyArrayHeader(image), 2);
  EXPECT_EQ(dataTypeFromNpyHeader(image), 8);
  releaseNumpy(image);
}

TEST_F(NpyAbi, TellsAScalarFromAnEmptyVector) {
  EXPECT_EQ(shape_info_at(shapeBufferForNumpy(npy("'<f4'", "False", "()", "1234").data())), Words({0, 8192, 1, 'c'}));
  EXPECT_EQ(shape_info_at(shapeBufferForNumpy(npy("'<f4'", "False", "(0,)").data())),
            Words({1, 0, 0, 8192 + 8, 0, 'c'}));
}

TEST_F(NpyAbi, AHeaderAndTheRawBufferMakeAFile) {
  for (const Order order : {Order::C, Order::F}) {
    const Handle x(make(kForeignValues).copy(order));
    int64_t size = 0;
    const auto* header = static_cast<char*>(numpyHeaderForNd4j(nullptr, x.shape_info(), 2, &size));
    ASSERT_EQ(size, 129);
    EXPECT_EQ(header[128], 0);
    std::string raw(12, 0);
    NDArray(x.array().restrided({6}, {1})).copy_to_host(raw.data(), DType::Int16);
    EXPECT_TRUE(matches(load_npy(file_with(std::string(header, 128) + raw)), kForeignValues));
  }
}

TEST_F(NpyAbi, MakesAnImageOfAStridedArray) {
  int16_t elements[] = {0, -1, 3, -1, 1, -1, 4, -1, 2, -1, 258};
  int64_t shape_info[] = {1, 6, 2, 65536, 2, 'c'};
  void* image = numpyFromNd4j(elements, shape_info, 2);
  void* parsed = loadNpyFromHeader(image);
  throw_last_error();
  EXPECT_EQ(six_at(dataPointForNumpyStruct(parsed)), kByColumns);
  deleteNPArrayStruct(parsed);
  releaseNumpy(image);
  int64_t size = 0;
  EXPECT_TRUE(reports([&] { numpyHeaderForNd4j(elements, shape_info, 2, &size); }, "is not dense"));
  EXPECT_TRUE(reports([&] { numpyFromNd4j(elements, shape_info, 4); }, "does not have elements of 4 bytes"));
  EXPECT_TRUE(reports([&] { numpyFromNd4j(nullptr, shape_info, 2); }, "is null"));
}

TEST_F(NpyAbi, ListsAnArchiveWhoseArraysOutliveIt) {
  save_npz(path(), {{"a", ones({1})}, {"b", make(kForeignValues).copy(Order::F)}});
  void* map = mapFromNpzFile(path().c_str());
  ASSERT_EQ(getNumNpyArraysInMap(map), 2);
  EXPECT_STREQ(getNpyArrayNameFromMap(map, 1, nullptr), "b");
  EXPECT_TRUE(reports([&] { getNpyArrayFromMap(map, 2); }, "index 2 is out of range for 2 arrays"));
  void* b = getNpyArrayFromMap(map, 1);
  deleteNPArrayMap(map);
  ASSERT_EQ(getNpyArrayRank(b), 2);
  EXPECT_EQ(Words(getNpyArrayShape(b), getNpyArrayShape(b) + 2), Words({2, 3}));
  EXPECT_EQ(getNpyArrayOrder(b), 'f');
  EXPECT_EQ(getNpyArrayElemSize(b), 2);
  EXPECT_EQ(six_at(getNpyArrayData(b)), kByColumns);
  deleteNPArrayStruct(b);
}

TEST_F(NpyAbi, ReportsBadInput) {
  EXPECT_TRUE(reports([&] { numpyFromFile(path("absent").c_str()); }, "absent': cannot open the file"));
  EXPECT_TRUE(reports([&] { numpyFromFile(file_with(kForeignNpy.substr(0, 75)).c_str()); }, "truncated"));
  EXPECT_TRUE(reports([&] { mapFromNpzFile(path().c_str()); }, "not a .npz file"));
  EXPECT_TRUE(reports([] { numpyFromFile(nullptr); }, "the path is null"));
  EXPECT_TRUE(reports([] { dataPointForNumpy(nullptr); }, "is null"));
  EXPECT_TRUE(reports([] { getNpyArrayRank(nullptr); }, "is null"));
  EXPECT_TRUE(reports([] { dataPointForNumpy(std::string(16, 0).data()); }, "not a .npy file"));
  EXPECT_TRUE(reports([] { dataPointForNumpy(std::string(kForeignNpy).data()); }, "not in the host's byte order"));
  releaseNumpy(nullptr);
}

}  // namespace
}  // namespace nd4j::test
