// Named ops through contexts, raw pointers and the handle-free calls.

#include "harness/abi.h"

namespace nd4j::test {
namespace {

constexpr int64_t kAdd = -5176033361941572836;

struct Context {
  std::shared_ptr<OpaqueContext> owner{createGraphContext(1), deleteGraphContext};

  operator OpaqueContext*() const { return owner.get(); }
  void input(int i, const Handle& x) const {
    setGraphContextInputBuffer(*this, i, x.buffer(), x.shape_info(), nullptr);
  }
  void output(int i, const Handle& x) const {
    setGraphContextOutputBuffer(*this, i, x.buffer(), x.shape_info(), nullptr);
  }
  void run(int64_t hash) const {
    const int status = execCustomOp2(nullptr, hash, owner.get());
    EXPECT_EQ(status != 0, lastErrorCode() != 0);
    throw_last_error();
  }
};

class AbiCalls : public testing::Test {
 protected:
  // Not in the constructor, which runs even for a test that is skipped for want of a GPU.
  void SetUp() override {
    x_ = Handle(make(matrix({{1, 2, 3}, {4, 5, 6}}), DType::Float32, Layout::F));
    y_ = Handle(make(row({10, 20, 30}), DType::Float32, Layout::Reversed));
    z_ = Handle(make(filled({2, 3}, 0), DType::Float32, Layout::Strided));
  }

  Handle x_{NDArray()};
  Handle y_{NDArray()};
  Handle z_{NDArray()};
  const Values sum_ = matrix({{11, 22, 33}, {14, 25, 36}});
};

TEST(AbiRegistry, ListsStockHashes) {
  EXPECT_NE(std::string(getAllOperations()).find(";transform_strict:23:Exp;"), std::string::npos);
  EXPECT_EQ(op_hash("matmul"), -273014250715117663);
  EXPECT_EQ(op_hash("softmax"), -7532944577593734819);
  EXPECT_NE((";" + std::string(getAllCustomOps())).find(";add:-5176033361941572836:2:1:0:0:0:;"), std::string::npos);
}

TEST_F(AbiCalls, AContextRunsAgainAfterARefusal) {
  const Context context;
  context.input(0, x_);
  context.output(0, z_);
  EXPECT_TRUE(fails_with([&] { context.run(kAdd); }, "add: input y is missing"));
  EXPECT_TRUE(fails_with([&] { context.run(42); }, "no op with hash 42"));
  context.input(2, y_);
  EXPECT_TRUE(fails_with([&] { context.run(kAdd); }, "shapeInfo of input is null"));
  EXPECT_TRUE(matches(z_.array(), filled({2, 3}, 0)));

  ctxPurge(context);
  context.input(1, y_);
  context.input(0, x_);
  context.output(0, z_);
  context.run(kAdd);
  EXPECT_TRUE(matches(z_.array(), sum_));
}

TEST_F(AbiCalls, InPlaceWritesTheInput) {
  const Context context;
  context.input(0, x_);
  context.input(1, y_);
  markGraphContextInplace(context, true);
  context.run(kAdd);
  EXPECT_TRUE(matches(x_.array(), sum_));
}

TEST_F(AbiCalls, BuffersThatCannotHoldTheirShapeAreRefused) {
  const Context context;
  context.input(0, x_);
  context.input(1, y_);
  OpaqueDataBuffer* buffer = allocateDataBuffer(5, ND4J_FLOAT32, true);
  setGraphContextOutputBuffer(context, 0, buffer, x_.shape_info(), nullptr);
  EXPECT_EQ(dbUseCount(buffer), 1);
  EXPECT_TRUE(fails_with([&] { context.run(kAdd); }, "reaches outside its buffer of 20 bytes"));
  dbClose(buffer);
  EXPECT_TRUE(fails_with([&] { context.run(kAdd); }, "null or closed"));
  deleteDataBuffer(buffer);
  EXPECT_TRUE(fails_with([&] { context.run(kAdd); }, "was deleted"));
}

TEST_F(AbiCalls, AFailedSetterFailsTheCall) {
  const Context context;
  context.input(0, x_);
  context.input(1, y_);
  int code = 99;
  setGraphContextDArguments(context, &code, 1);
  lastErrorMessage();
  EXPECT_TRUE(fails_with([&] { context.run(kAdd); }, "dtype code 99"));
}

TEST_F(AbiCalls, StringOutputsGrowTheirBuffer) {
  register_op({.name = "test_doubled_text",
               .inputs = {{"x", kAnyType}},
               .outputs = {{"z", kAnyType}},
               .shape = [](const OpContext& op) { return Shapes{{op.input(0).shape(), DType::Utf8}}; },
               .run =
                   [](const OpContext& op) {
                     std::vector<std::string> values = op.input(0).to_strings();
                     for (std::string& value : values) value += value;
                     op.output(0) = strings(values);
                   }});
  struct {
    int64_t offsets[3] = {0, 1, 3};
    char text[8] = "abc";
  } given;
  int64_t info[] = {1, 2, 1, 1048576, 1, 99};
  OpaqueDataBuffer* input = dbCreateExternalDataBuffer(27, ND4J_INT8, &given, nullptr);
  OpaqueDataBuffer* output = allocateDataBuffer(24, ND4J_INT8, true);
  const Context context;
  setGraphContextInputBuffer(context, 0, input, info, nullptr);
  setGraphContextOutputBuffer(context, 0, output, info, nullptr);
  context.run(op_hash("test_doubled_text"));
  const auto* offsets = static_cast<const int64_t*>(dbPrimaryBuffer(output));
  EXPECT_EQ(std::vector(offsets, offsets + 3), (std::vector<int64_t>{0, 2, 6}));
  EXPECT_EQ(std::string_view(reinterpret_cast<const char*>(offsets + 3), 6), "aabcbc");

  given.offsets[2] = 4;
  EXPECT_TRUE(fails_with([&] { context.run(op_hash("test_doubled_text")); }, "reach past its buffer"));
  deleteDataBuffer(input);
  deleteDataBuffer(output);
}

TEST_F(AbiCalls, RawPointersRun) {
  void* inputs[] = {x_.array().data(), y_.array().data(), x_.array().data(), y_.array().data()};
  void* input_shapes[] = {x_.shape_info(), y_.shape_info()};
  void* outputs[] = {z_.array().data(), z_.array().data()};
  void* output_shapes[] = {z_.shape_info()};
  EXPECT_EQ(execCustomOp(nullptr, kAdd, inputs, input_shapes, 2, outputs, output_shapes, 1, nullptr, 0, nullptr, 0,
                         nullptr, 0, false),
            0);
  EXPECT_TRUE(matches(z_.array(), sum_));
}

TEST_F(AbiCalls, ShapeInferenceReadsNoElements) {
  void* shapes[] = {x_.shape_info(), y_.shape_info()};
  OpaqueShapeList* result = calculateOutputShapes(nullptr, kAdd, shapes, 2, nullptr, 0, nullptr, 0);
  ASSERT_EQ(getShapeListSize(result), 1);
  EXPECT_EQ(std::vector(getShape(result, 0), getShape(result, 0) + 8),
            (std::vector<int64_t>{2, 2, 3, 1, 2, 8192, 1, 102}));
  deleteShapeList(result);
  EXPECT_EQ(calculateOutputShapes(nullptr, kAdd, shapes, 1, nullptr, 0, nullptr, 0), nullptr);
  EXPECT_TRUE(fails_with(throw_last_error, "input y is missing"));
}

TEST_F(AbiCalls, OneCallNeedsNoHandles) {
  int64_t hash = 0;
  ASSERT_EQ(nd4j_find_op("add", &hash), 0);
  Nd4jArray inputs[] = {x_.borrowed(), y_.borrowed()};
  const Nd4jArray output = z_.borrowed();
  const Nd4jOpCall call{.inputs = inputs, .input_count = 2, .outputs = &output, .output_count = 1};
  int64_t info[8] = {};
  int64_t length = 0;
  ASSERT_EQ(nd4j_infer_shapes(hash, &call, info, 7, &length), 0);
  EXPECT_EQ(length, 8);
  EXPECT_EQ(info[0], 0);
  ASSERT_EQ(nd4j_infer_shapes(hash, &call, info, 8, &length), 0);
  EXPECT_EQ(info[2], 3);

  inputs[0].capacity = 23;
  EXPECT_NE(nd4j_run_op(hash, &call), 0);
  EXPECT_NE(std::string(nd4j_last_error()).find("buffer of 23 bytes"), std::string::npos);
  EXPECT_EQ(lastErrorCode(), 0);
  inputs[0].capacity = 24;
  EXPECT_EQ(nd4j_run_op(hash, &call), 0);
  EXPECT_TRUE(matches(z_.array(), sum_));
}

TEST_F(AbiCalls, ALegacyOpRunsInOneCall) {
  const int64_t axis = 0;
  const Handle totals(zeros({3}));
  Nd4jLegacyCall call{
      .family = ND4J_REDUCE_SAME, .op = 0, .x = x_.borrowed(), .z = totals.borrowed(), .axes = &axis, .axis_count = 1};
  ASSERT_EQ(nd4j_run_legacy(&call), 0);
  EXPECT_TRUE(matches(totals.array(), row({5, 7, 9})));
  call.family = 99;
  EXPECT_NE(nd4j_run_legacy(&call), 0);
  EXPECT_NE(nd4j_run_legacy(nullptr), 0);
}

TEST(AbiAllocator, GivesAlignedBlocksOrNull) {
  void* block = nd4j_allocate(100, true);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % 64, 0);
  char bytes[4] = {'?', '?', '?', '?'};
  EXPECT_EQ(nd4j_upload(block, "ab", 2), 0);
  EXPECT_EQ(nd4j_download(bytes, block, 3), 0);
  EXPECT_STREQ(bytes, "ab");
  nd4j_release(block);
  EXPECT_EQ(nd4j_allocate(INT64_MAX, false), nullptr);
  EXPECT_NE(std::string(nd4j_last_error()).find("out of memory"), std::string::npos);
}

}  // namespace
}  // namespace nd4j::test
