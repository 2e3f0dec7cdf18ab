#include "project/commands.h"

#include <sys/wait.h>

#include <cstdio>
#include <fstream>
#include <sstream>

namespace nd4j::test {

const Path kSourceFolder = ND4J_SOURCE_DIR;
const Path kBuildFolder = ND4J_BUILD_DIR;
const Path kLibrary = ND4J_LIBRARY;

std::string read_file(const Path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

testing::AssertionResult Outcome::is(int expected_status, std::string_view text) const {
  if (status == expected_status && output.find(text) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "expected status " << expected_status << " and '" << text << "', but got "
                                     << status << " and:\n"
                                     << output;
}

Outcome run_shell(const std::string& command) {
  std::FILE* pipe = popen(("(" + command + ") 2>&1").c_str(), "r");  // NOLINT(bugprone-command-processor)
  if (pipe == nullptr) return {-1, "cannot start a shell"};
  std::string output;
  for (int letter = std::fgetc(pipe); letter != EOF; letter = std::fgetc(pipe)) output += static_cast<char>(letter);
  const int status = pclose(pipe);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
}

}  // namespace nd4j::test
