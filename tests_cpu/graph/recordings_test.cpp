// How a plan is cut into recordings, against a stand-in for a GPU that notes work as letters.

#include "../../blas/graph/recordings.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace nd4j::test {
namespace {

// Each letter is a step. An 'h' throws while it is recorded, an 's' spoils its recording unseen, and an 'r' is random.
// Returns what a run does, with each recording in brackets.
std::string replayed(const std::string& letters) {
  std::string done;
  bool is_recording = false;
  std::vector<std::function<void()>> steps;
  std::vector<bool> repeatable;
  for (const char letter : letters) {
    repeatable.push_back(letter != 'r');
    steps.emplace_back([&, letter] {
      if (letter == 'h' && is_recording) throw std::runtime_error("needs the host");
      done += letter;
    });
  }
  const auto record = [&](const auto& work) -> std::function<void()> {
    is_recording = true;
    try {
      work();
    } catch (const std::runtime_error&) {
      done = "s";
    }
    is_recording = false;
    const std::string noted = std::exchange(done, "");
    if (noted.find('s') != std::string::npos) return nullptr;
    return [&done, noted] { done += "[" + noted + "]"; };
  };
  for (const auto& action : graph::with_recordings(steps, repeatable, record)) action();
  return done;
}

TEST(Recordings, CoverAllButTheStepsThatCannotBeRecorded) {
  EXPECT_EQ(replayed(""), "");
  EXPECT_EQ(replayed("abc"), "[abc]");
  EXPECT_EQ(replayed("habhhcrdeh"), "h[ab]hh[c]r[de]h");
  EXPECT_EQ(replayed("abcsde"), "[abc]s[de]");
  EXPECT_EQ(replayed("ss"), "ss");
}

}  // namespace
}  // namespace nd4j::test
