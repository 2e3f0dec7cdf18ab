#include <gtest/gtest.h>

#include "nd4j/nd4j.h"

namespace {

// Skips the tests that do not apply, so that they never count as passed.
class Skipper : public testing::EmptyTestEventListener {
 public:
  Skipper() {
    try {
      nd4j::device_count();
    } catch (const nd4j::Error& error) {
      no_device_ = error.what();
    }
  }

  void OnTestStart(const testing::TestInfo& test) override {
    const std::string_view suite = test.test_suite_name();
    if (suite.starts_with("Host")) GTEST_SKIP() << "arrays are in device memory";
    if (!no_device_.empty() && !suite.starts_with("Offline")) GTEST_SKIP() << no_device_;
  }

 private:
  std::string no_device_;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new Skipper);
  return RUN_ALL_TESTS();
}
