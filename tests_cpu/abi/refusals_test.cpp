// Calls every op with careless arguments. A call may work or be refused, but it must not crash, print, write outside
// its outputs, or write at all if it is refused.

#include <cmath>
#include <deque>

#include "harness/abi.h"
#include "harness/generator.h"

namespace nd4j::test {
namespace {

class CarelessCall {
 public:
  explicit CarelessCall(unsigned seed) : random_(seed), shape_(small_shape()), dtype_(random_.pick(kAllTypes)) {
    if (random_.below(2) == 0) dtype_ = DType::Float32;
    constexpr int64_t kOddInts[] = {-1, -2, 5, 40, INT32_MAX, INT64_MAX, INT64_MIN};
    constexpr double kFloats[] = {0, 0.5, 1, 2, -1, 1e300, NAN, INFINITY};
    for (int64_t i = random_.below(2) == 0 ? random_.below(3) : random_.below(13); i > 0; --i)
      ints.push_back(random_.below(10) == 0 ? kOddInts[random_.below(std::size(kOddInts))] : random_.below(3));
    for (int64_t i = random_.below(6); i > 0; --i) floats.push_back(kFloats[random_.below(std::size(kFloats))]);
  }

  // Mostly alike, so that many calls get past the first checks.
  Nd4jArray add_array() {
    const Dims shape = random_.below(5) == 0 ? small_shape() : shape_;
    const DType dtype = random_.below(8) == 0 ? random_.pick(kAllTypes) : dtype_;
    const Values values = generated(shape, [&](int64_t) { return random_.below(3); });
    text_ += describe(arrays_.emplace_back(values, dtype, kLayouts[random_.below(std::size(kLayouts))]).array());
    return handles_.emplace_back(arrays_.back().array()).borrowed();
  }

  std::vector<Nd4jArray> add_arrays(size_t usual_count) {
    std::vector<Nd4jArray> added(random_.below(4) == 0 ? random_.below(usual_count + 2) : usual_count);
    for (Nd4jArray& array : added) array = add_array();
    return added;
  }

  // Returns whether the call worked.
  bool check(const std::function<int()>& call) const {
    const bool worked = call() == 0;
    const std::string cause = worked ? "worked" : nd4j_last_error();
    EXPECT_FALSE(cause.empty());
    for (const Guarded& array : arrays_)
      EXPECT_TRUE(worked ? array.guards_intact() : array.unchanged()) << text_ << Dims(ints) << ": " << cause;
    return worked;
  }

  std::vector<int64_t> ints;
  std::vector<double> floats;

 private:
  Dims small_shape() {
    Dims shape(random_.below(5));
    for (int64_t& extent : shape) extent = random_.below(16) == 0 ? 0 : random_.below(3) + 1;
    return shape;
  }

  Generator random_;
  Dims shape_;
  DType dtype_;
  std::vector<Guarded> arrays_;
  std::deque<Handle> handles_;
  std::string text_;
};

class CarelessCalls : public testing::Test {
 protected:
  void SetUp() override { testing::internal::CaptureStderr(); }
  void TearDown() override {
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    EXPECT_GT(worked_, seed_ / 50) << "too few calls get as far as an op's body";
  }

  unsigned seed_ = 0;
  unsigned worked_ = 0;
};

TEST_F(CarelessCalls, OfNamedOps) {
  for (const OpDef* op : registered_ops()) {
    if (op->name.starts_with("test_") || op->name.starts_with("print_")) continue;
    SCOPED_TRACE(op->name);
    for (int trial = 0; trial < 200 && !HasFailure(); ++trial) {
      CarelessCall given(++seed_);
      const std::vector<Nd4jArray> inputs = given.add_arrays(op->inputs.size());
      const std::vector<Nd4jArray> outputs = given.add_arrays(op->outputs.size());
      const Nd4jOpCall call{inputs.data(),     std::ssize(inputs),     outputs.data(),      std::ssize(outputs),
                            given.ints.data(), std::ssize(given.ints), given.floats.data(), std::ssize(given.floats)};
      worked_ += given.check([&] { return nd4j_run_op(op_hash(op->name), &call); }) ? 1 : 0;
    }
  }
}

TEST_F(CarelessCalls, OfLegacyOps) {
  for (int family = 0; family <= ND4J_RANDOM; ++family) {
    for (int op = -1; op < 64; ++op) {
      SCOPED_TRACE("family " + std::to_string(family) + ", op " + std::to_string(op));
      for (int trial = 0; trial < 20 && !HasFailure(); ++trial) {
        CarelessCall given(++seed_);
        Nd4jRandomState state{1, 2};
        const Nd4jLegacyCall call{.family = family,
                                  .op = op,
                                  .x = given.add_array(),
                                  .y = trial % 3 == 0 ? Nd4jArray{} : given.add_array(),
                                  .z = given.add_array(),
                                  .axes = given.ints.data(),
                                  .axis_count = std::min<int64_t>(std::ssize(given.ints), 2),
                                  .params = given.floats.data(),
                                  .param_count = std::ssize(given.floats),
                                  .random = &state};
        if (given.check([&] { return nd4j_run_legacy(&call); })) {
          ++worked_;
        } else {
          EXPECT_EQ(state.node, 2);
        }
      }
    }
  }
}

}  // namespace
}  // namespace nd4j::test
