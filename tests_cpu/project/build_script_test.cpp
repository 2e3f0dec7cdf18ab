// Runs a copy of the build script against a `cmake` that only prints its arguments.

#include "io/files.h"
#include "project/commands.h"

namespace nd4j::test {
namespace {

class BuildScript : public FileTest {
 protected:
  BuildScript() {
    std::filesystem::copy(kSourceFolder / "buildnativeoperations.sh", path("build.sh"));
    std::ofstream(path("cmake")) << "#!/bin/sh\necho \"$@\" ''\n";
    std::filesystem::permissions(path("cmake"), std::filesystem::perms::owner_all);
  }

  [[nodiscard]] Outcome build(const std::string& flags, const std::string& environment = "") const {
    return run_shell("cd " + shell_word(path("")) + " && PATH=$PWD:$PATH " + environment +
                     " ./build.sh --system-dependencies " + flags);
  }
};

TEST_F(BuildScript, TakesAnEmptyValueAsTheDefault) {
  const Outcome plain = build("");
  EXPECT_TRUE(plain.is(0, "-DND4J_ONEDNN=ON "));
  EXPECT_EQ(
      build("-c '' -v '' -cc '' -o '' -b '' -a '' -e '' -h '' -l '' -sa '' --use_lto '' --name '' -j '' -p ''").output,
      plain.output);
}

TEST_F(BuildScript, PassesEachFlagOn) {
  const std::pair<std::string, std::string> cases[] = {
      {"--helper none", "-DND4J_ONEDNN=OFF "},
      {"--helper cudnn,onednn", "-DND4J_ONEDNN=ON "},
      {"--libtype static", "-DBUILD_SHARED_LIBS=OFF "},
      {"--name other", "-DND4J_LIBRARY_NAME=other "},
      {"--build-type debug", "-DCMAKE_BUILD_TYPE=Debug "},
      {"--chip-extension avx2", "-DND4J_MARCH=x86-64-v3 "},
      {"--sanitize ON", "-DND4J_SANITIZERS=address,undefined "},
      {"--use_lto on", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON "},
      {"--minifier", " minifier "},
      {"-j7", "--parallel 7 "},
      {"--help", "Usage:"},
  };
  for (const auto& [flags, effect] : cases) EXPECT_TRUE(build(flags).is(0, effect)) << flags;
}

TEST_F(BuildScript, HasTheMinifierSelectTheOperations) {
  std::filesystem::create_directories(path("blasbuild/cpu/blas"));
  std::filesystem::copy(kBuildFolder / "blas/minifier", path("blasbuild/cpu/blas"));
  EXPECT_TRUE(build("-op 'mmul;add'").is(0, "-DND4J_OP_SELECTION=" + path("blasbuild/cpu/selected_ops.h").string()));
  EXPECT_NE(read_file(path("blasbuild/cpu/selected_ops.h")).find(";add;matmul;"), std::string::npos);
  EXPECT_TRUE(build("-op 'add;nothing'").is(1, "there is no op named 'nothing'"));
}

TEST_F(BuildScript, RefusesBadFlagsBeforeCleaning) {
  const std::pair<std::string, std::string> cases[] = {
      {"--datatypes float", "unknown flag '--datatypes'"},
      {"--chip", "--chip needs a value"},
      {"--chip aurora", "unsupported chip 'aurora'"},
      {"--helper armcompute", "unsupported helper 'armcompute'"},
      {"--platform windows-x86_64", "cannot build for platform"},
      {"--name --tests", "library name"},
      {"--name ../other", "library name"},
      {"--demo missing", "'missing' is not a folder"},
      {"--operations add --tests", "need all operations"},
      {"-j 0", "job count"},
      {"--packaging rpm", "unsupported packaging 'rpm'"},
      {"--packaging tgz", "the pinned dependencies"},
  };
  std::filesystem::create_directories(path("blasbuild/old"));
  for (const auto& [flags, cause] : cases) EXPECT_TRUE(build("clean " + flags).is(2, cause)) << flags;
  EXPECT_TRUE(exists(path("blasbuild/old")));
  EXPECT_TRUE(build("clean").is(0, "--build"));
  EXPECT_FALSE(exists(path("blasbuild/old")));
}

TEST_F(BuildScript, StartsAfreshOnlyWhenTheCompilerChanges) {
  ASSERT_EQ(build("").status, 0);
  std::filesystem::create_directory(path("blasbuild/cpu/old"));
  ASSERT_EQ(build("--tests").status, 0);
  EXPECT_TRUE(exists(path("blasbuild/cpu/old")));
  ASSERT_EQ(build("", "CXX=another").status, 0);
  EXPECT_FALSE(exists(path("blasbuild/cpu/old")));
}

}  // namespace
}  // namespace nd4j::test
