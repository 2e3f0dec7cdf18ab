#pragma once

// The project's own files and programs, as a user meets them.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

namespace nd4j::test {

using Path = std::filesystem::path;

extern const Path kSourceFolder;
extern const Path kBuildFolder;
extern const Path kLibrary;

std::string read_file(const Path& path);
// As one word for the shell.
std::string shell_word(const std::string& text);

struct Outcome {
  int status;
  std::string output;  // Both streams.

  // Whether the command ended with this status, and printed `text`.
  [[nodiscard]] testing::AssertionResult is(int expected_status, std::string_view text) const;
};
Outcome run_shell(const std::string& command);

}  // namespace nd4j::test
