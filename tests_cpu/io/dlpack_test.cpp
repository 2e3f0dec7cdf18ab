// The codes expected here are those of DLPack's header. examples/exchange_tensors.py tries NumPy and PyTorch.

#include "nd4j/dlpack.h"

#include <dlpack/dlpack.h>

#include "harness/values.h"
#include "nd4j/c_dlpack.h"

namespace nd4j::test {
namespace {

void count_call(void* counter) { ++*static_cast<int*>(counter); }

// Someone else's transposed matrix, which starts one element into its memory.
class DLPack : public testing::Test {
 protected:
  // Not in a constructor, which runs even where the test is skipped for want of a GPU.
  void SetUp() override {
    memory_ = arange(7.0F);
    tensor_.dl_tensor.data = memory_.data();
    DLManagedTensorVersioned* own = to_dlpack(memory_);
    tensor_.dl_tensor.device = own->dl_tensor.device;
    own->deleter(own);
  }

  NDArray memory_;
  int64_t shape_[2] = {2, 3};
  int64_t strides_[2] = {1, 2};
  int deletions_ = 0;
  DLManagedTensorVersioned tensor_{
      .version = {1, 0},
      .manager_ctx = &deletions_,
      .deleter = [](DLManagedTensorVersioned* self) { count_call(self->manager_ctx); },
      .dl_tensor = {nullptr, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape_, strides_, sizeof(float)}};
};

TEST_F(DLPack, AnImportSharesMemoryUntilItsLastViewGoes) {
  {
    const NDArray second_row = from_dlpack(&tensor_)(1);
    second_row *= 10;
    EXPECT_EQ(deletions_, 0);
  }
  EXPECT_EQ(deletions_, 1);
  EXPECT_TRUE(matches(memory_, row({0, 1, 20, 3, 40, 5, 60})));
}

TEST_F(DLPack, NullStridesMeanRowMajor) {
  tensor_.dl_tensor.strides = nullptr;
  tensor_.deleter = nullptr;
  EXPECT_TRUE(matches(from_dlpack(&tensor_), matrix({{1, 2, 3}, {4, 5, 6}})));
}

TEST_F(DLPack, AnExportDescribesAViewAndOutlivesIt) {
  DLManagedTensorVersioned* exported = to_dlpack(arange(6).reshape({2, 3})(Slice{.step = -1}).T());
  EXPECT_EQ(std::vector(exported->dl_tensor.shape, exported->dl_tensor.shape + 2), (std::vector<int64_t>{3, 2}));
  EXPECT_EQ(std::vector(exported->dl_tensor.strides, exported->dl_tensor.strides + 2), (std::vector<int64_t>{1, -3}));
  const NDArray would_reuse_a_freed_block = full({6}, 9, DType::Int64);
  EXPECT_TRUE(matches(from_dlpack(exported), matrix({{3, 0}, {4, 1}, {5, 2}}).as(DType::Int64)));
}

TEST_F(DLPack, EveryDtypeTravelsAsAScalarAndEmpty) {
  const std::tuple<DType, int, int> cases[] = {
      {DType::Bool, kDLBool, 8},      {DType::Int8, kDLInt, 8},         {DType::Int16, kDLInt, 16},
      {DType::Int32, kDLInt, 32},     {DType::Int64, kDLInt, 64},       {DType::UInt8, kDLUInt, 8},
      {DType::UInt16, kDLUInt, 16},   {DType::UInt32, kDLUInt, 32},     {DType::UInt64, kDLUInt, 64},
      {DType::Float16, kDLFloat, 16}, {DType::BFloat16, kDLBfloat, 16}, {DType::Float32, kDLFloat, 32},
      {DType::Float64, kDLFloat, 64}};
  for (const auto& [dtype, code, bits] : cases) {
    for (const Dims& shape : {Dims{}, Dims{2, 0}}) {
      DLManagedTensorVersioned* exported = to_dlpack(ones(shape, dtype));
      EXPECT_EQ(exported->dl_tensor.dtype.code, code) << dtype;
      EXPECT_EQ(exported->dl_tensor.dtype.bits, bits) << dtype;
      const NDArray back = from_dlpack(exported);
      EXPECT_TRUE(back.dtype() == dtype && back.shape() == shape) << dtype;
    }
  }
  EXPECT_TRUE(fails_with([] { to_dlpack(strings({"a"})); }, "DLPack has no strings"));
}

TEST_F(DLPack, ARefusedTensorStaysWithItsOwner) {
  const std::pair<void (*)(DLManagedTensorVersioned&), const char*> cases[] = {
      {[](auto& t) { t.version.major = 2; }, "from_dlpack: the tensor has DLPack version 2"},
      {[](auto& t) { t.flags = DLPACK_FLAG_BITMASK_READ_ONLY; }, "is read-only"},
      {[](auto& t) { t.dl_tensor.device.device_type = kDLMetal; }, "DLPack's type 8"},
      {[](auto& t) { t.dl_tensor.dtype.code = kDLComplex; }, "no dtype has DLPack's code 5"},
      {[](auto& t) { t.dl_tensor.dtype.lanes = 4; }, "4 lanes"},
      {[](auto& t) { t.dl_tensor.ndim = 33; }, "has rank 33"},
      {[](auto& t) { t.dl_tensor.shape = nullptr; }, "shape is null"},
      {[](auto& t) { t.dl_tensor.data = nullptr; }, "is null"},
      {[](auto& t) { t.dl_tensor.byte_offset = 1; }, "not aligned"}};
  for (const auto& [spoil, cause] : cases) {
    DLManagedTensorVersioned spoiled = tensor_;
    spoil(spoiled);
    EXPECT_TRUE(fails_with([&] { from_dlpack(&spoiled); }, cause));
  }
  EXPECT_EQ(deletions_, 0);
  tensor_.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  EXPECT_EQ(sum(from_dlpack(&tensor_, true)).item<int>(), 21);
}

TEST_F(DLPack, CBorrowsOnImportAndReleasesAfterAnExport) {
  int64_t info[ND4J_MAX_SHAPE_INFO_LENGTH];
  Nd4jArray described{};
  EXPECT_NE(nd4j_from_dlpack(nullptr, false, info, &described), 0);
  EXPECT_STREQ(nd4j_last_error(), "nd4j_from_dlpack: the tensor is null");
  int releases = 0;
  EXPECT_EQ(nd4j_to_dlpack(&described, count_call, &releases), nullptr);

  ASSERT_EQ(nd4j_from_dlpack(&tensor_, false, info, &described), 0);
  EXPECT_EQ(described.data, memory_(1).data());
  DLManagedTensorVersioned* exported = nd4j_to_dlpack(&described, count_call, &releases);
  EXPECT_EQ(releases, 0);
  EXPECT_TRUE(matches(from_dlpack(exported), matrix({{1, 3, 5}, {2, 4, 6}})));
  EXPECT_EQ(releases, 1);
  EXPECT_EQ(deletions_, 0);
}

}  // namespace
}  // namespace nd4j::test
