// What the library exports, and whether the system's own compilers can use it.

#include <regex>
#include <set>

#include "io/files.h"
#include "project/commands.h"

namespace nd4j::test {
namespace {

using Names = std::set<std::string>;

Names captures(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

const Path kCHeaders[] = {"legacy/NativeOps.h", "nd4j/c_api.h", "nd4j/c_dlpack.h", "nd4j/c_graph.h", "nd4j/c_linalg.h"};

class Interface : public FileTest {
 protected:
  void SetUp() override {
    if (kLibrary.extension() != ".so") GTEST_SKIP() << "the library is static";
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer adds symbols, and needs its own compiler's runtime";
#endif
  }

  static Names exported() {
    const Outcome listing = run_shell("nm --dynamic --defined-only --demangle " + shell_word(kLibrary));
    EXPECT_EQ(listing.status, 0) << listing.output;
    return captures(listing.output, "[0-9a-f]+ . (.*)\n");
  }

  static Names c_functions() {
    Names names;
    for (const Path& header : kCHeaders)
      names.merge(captures(read_file(kSourceFolder / "include" / header), R"(ND4J_EXPORT [^(]*?(\w+)\()"));
    return names;
  }

  // Builds a program as docs/cpp-api.md says to, and runs it.
  [[nodiscard]] Outcome build_and_run(const std::string& compiler, const std::string& source) const {
    const std::string folder = shell_word(kLibrary.parent_path());
    return run_shell("cd " + shell_word(kSourceFolder) + " && " + compiler +
                     " -Wall -Wextra -Werror -pedantic-errors -Iinclude " + source + " -L" + folder +
                     " -l:" + shell_word(kLibrary.filename()) + " -Wl,-rpath," + folder + " -o " + shell_word(path()) +
                     " && " + shell_word(path()));
  }
};

TEST_F(Interface, DefinesEveryFunctionOfTheCHeaders) {
  const Names symbols = exported();
  const Names declared = c_functions();
  EXPECT_GT(declared.size(), 200);
  for (const std::string& name : declared) EXPECT_TRUE(symbols.contains(name)) << name << " is not defined";
}

// Programs that are already built depend on these names. Removing one needs a new soname.
TEST_F(Interface, ExportsThePinnedCSymbolsUnderAVersionedSoname) {
  Names pinned = captures(read_file(kSourceFolder / "tests_cpu/project/c_symbols.txt"), "(.+)\n");
  for (const std::string& symbol : exported()) {
    EXPECT_TRUE(symbol.find("::") != std::string::npos || pinned.erase(symbol) == 1)
        << symbol << " is new: add it to tests_cpu/project/c_symbols.txt";
  }
  EXPECT_EQ(pinned, Names()) << "these are no longer exported";
  EXPECT_TRUE(run_shell("readelf --dynamic " + shell_word(kLibrary))
                  .is(0, "soname: [" + kLibrary.filename().string() + ".0.1]"));
}

TEST_F(Interface, ExportsOnlyWhatThePublicHeadersDeclare) {
  const Names in_c = c_functions();
  Names in_cpp;
  for (const auto& header : std::filesystem::directory_iterator(kSourceFolder / "include/nd4j"))
    in_cpp.merge(captures(read_file(header), R"(ND4J_EXPORT (?:[^({:;\n]|::)*?(\w+)(?:\W*\(| [{:]))"));
  const std::regex member(R"(^(?:(?:typeinfo|typeinfo name|vtable) for )?nd4j::(\w+))");
  for (const std::string& symbol : exported()) {
    std::smatch match;
    EXPECT_TRUE(in_c.contains(symbol) || (std::regex_search(symbol, match, member) && in_cpp.contains(match[1])))
        << symbol << " is not public";
  }
}

TEST_F(Interface, ServesC11) {
  if (run_shell("cc --version").status != 0) GTEST_SKIP() << "the system has no C compiler";
  std::string compiler = "cc -std=c11";
  for (const Path& header : kCHeaders) compiler += " -include " + header.string();
  EXPECT_TRUE(build_and_run(compiler, "examples/add_rows.c").is(0, "11 22 33"));
}

TEST_F(Interface, ServesTheSystemsCppCompiler) {
  if (run_shell("echo '#include <span>' | c++ -std=c++20 -E -xc++ -").status != 0)
    GTEST_SKIP() << "the system has no C++20 compiler";
  EXPECT_TRUE(build_and_run("c++ -std=c++20", "examples/quick_start.cpp").is(0, "[22, 76]"));
}

}  // namespace
}  // namespace nd4j::test
