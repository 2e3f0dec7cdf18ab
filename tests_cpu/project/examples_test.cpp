// The example programs, and the demo on good and damaged files.

#include <sched.h>

#include "io/files.h"
#include "project/commands.h"

namespace nd4j::test {
namespace {

std::string example(const std::string& name) { return shell_word(kBuildFolder / "examples" / name); }

TEST(Examples, QuickStartPrintsWhatItsCommentsSay) {
  EXPECT_EQ(run_shell(example("quick_start")).output, "[[ 5, 17],\n [22, 76]]\n[ 5, 76]\n");
}

TEST(Examples, TheCProgramAddsARow) { EXPECT_TRUE(run_shell(example("add_rows")).is(0, "11 22 33\n14 25 36\n")); }

TEST(Examples, TheDemoLearnsGeneratedData) {
  constexpr std::string_view kLabel = "test accuracy ";
  const Outcome outcome = run_shell(example("train_classifier"));
  ASSERT_TRUE(outcome.is(0, "generated data"));
  ASSERT_TRUE(outcome.is(0, kLabel));
  EXPECT_GT(std::stod(outcome.output.substr(outcome.output.find(kLabel) + kLabel.size())), 80);  // Chance is 10.
}

std::string idx(const Dims& shape, const std::string& elements) {
  std::string bytes{0, 0, 8, static_cast<char>(shape.size())};
  for (const int64_t extent : shape) {
    const std::string reversed = little_endian(extent, 4);
    bytes.append(reversed.rbegin(), reversed.rend());
  }
  return bytes + elements;
}

// Images of two pixels, where the label says which one is lit.
class Demo : public FileTest {
 protected:
  static constexpr int64_t kCount = 1000;

  Demo() {
    std::filesystem::create_directory(data_);
    std::string pixels;
    std::string labels;
    for (int64_t i = 0; i < kCount / 2; ++i) {
      pixels += {'\xFF', 0, 0, '\xFF'};
      labels += {0, 1};
    }
    for (const std::string part : {"train", "t10k"}) {
      write(part + "-images-idx3-ubyte", idx({kCount, 1, 2}, pixels));
      write(part + "-labels-idx1-ubyte", idx({kCount}, labels));
    }
  }

  void write(const std::string& name, const std::string& bytes) const {
    std::ofstream(data_ / name, std::ios::binary) << bytes;
  }
  // Runs `before` in the data's folder, with the demo's command appended.
  [[nodiscard]] Outcome train(const std::string& before = "") const {
    return run_shell("cd " + shell_word(data_) + " && " + before + example("train_classifier") + " " +
                     shell_word(data_));
  }

  const Path data_ = path("the user's data");
};

TEST_F(Demo, ReadsPlainGzippedAndOtherwiseNamedFiles) {
  EXPECT_TRUE(train().is(0, "test accuracy 100.0%"));
  EXPECT_TRUE(train("gzip train-* && mv t10k-images-idx3-ubyte emnist-test-images.idx3-ubyte && "
                    "echo junk > ._train-images-idx3-ubyte && mkdir train-images && ")
                  .is(0, "test accuracy 100.0%"));
}

TEST_F(Demo, NamesTheFileThatIsDamaged) {
  const std::string name = "train-images-idx3-ubyte";
  const std::pair<std::string, std::string> cases[] = {
      {"", ": is truncated"},
      {"<html>Not found</html>", ": is not an IDX file"},
      {idx({kCount, 1, 2}, "short"), ": is truncated"},
      {idx({1 << 30, 1 << 14, 1 << 14}, "short"), ": is truncated"},
      {idx({UINT32_MAX, UINT32_MAX, UINT32_MAX}, ""), ": the size of shape"},
      {idx({1, 1, 2}, "long"), ": is longer than its header says"},
      {idx({0, 1, 2}, ""), ": has no examples"},
  };
  for (const auto& [bytes, cause] : cases) {
    write(name, bytes);
    EXPECT_TRUE(train().is(1, name + cause));
  }
}

TEST_F(Demo, RefusesAGzipFileThatFailsItsChecksum) {
  // Longer than zlib's buffers, so that reading just the elements would not reach the checksum.
  constexpr int64_t kMany = (1 << 16) - 8;
  write("train-images-idx3-ubyte", idx({kMany, 1, 2}, std::string(2 * kMany, 1)));
  write("train-labels-idx1-ubyte", idx({kMany}, std::string(kMany, 1)));
  EXPECT_TRUE(train("gzip train-images* && truncate -s -8 train-images* && printf 12345678 >> "
                    "train-images-idx3-ubyte.gz && ")
                  .is(1, "train-images-idx3-ubyte.gz: is truncated or damaged"));
}

TEST_F(Demo, RefusesFilesThatDoNotBelongTogether) {
  write("t10k-images-idx3-ubyte", idx({kCount, 1, 1}, std::string(kCount, 0)));
  EXPECT_TRUE(train().is(1, "differ in size"));
  write("train-labels-idx1-ubyte", idx({1}, "x"));
  EXPECT_TRUE(train().is(1, "has 1 labels for 1000 images"));
  EXPECT_TRUE(train("rm train-labels* && ").is(1, "has no file named train-labels"));
  EXPECT_TRUE(train("rm -r \"$PWD\" && ").is(1, "is not a folder"));
}

TEST_F(Demo, TakesItsThreadCountFromAffinityOrTheEnvironment) {
  const std::string one_cpu = "taskset -c " + std::to_string(sched_getcpu()) + " ";
  EXPECT_TRUE(train("env -u OMP_NUM_THREADS " + one_cpu).is(0, ", 1 thread\n"));
  EXPECT_TRUE(train("OMP_WAIT_POLICY=passive OMP_NUM_THREADS=3,1 " + one_cpu).is(0, ", 3 threads\n"));
}

}  // namespace
}  // namespace nd4j::test
