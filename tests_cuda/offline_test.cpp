// What can be checked with no GPU: that kernels compile, the disk cache, and the error for a missing device.

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "backend/cuda/disk_cache.h"
#include "backend/cuda/source.h"
#include "core/dtypes.h"
#include "formulas/catalogue.h"
#include "harness/values.h"

namespace nd4j::test {
namespace {

using cuda::Access;
using cuda::KernelSpec;

class Offline : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "kernels-XXXXXX";
    folder_ = mkdtemp(name.data());
    if (const char* given = std::getenv(kVariable)) previous_ = given;
    setenv(kVariable, folder_.c_str(), 1);
  }

  void TearDown() override {
    std::filesystem::remove_all(folder_);
    previous_ ? setenv(kVariable, previous_->c_str(), 1) : unsetenv(kVariable);
  }

  static constexpr const char* kVariable = "ND4J_KERNEL_CACHE";
  std::filesystem::path folder_;
  std::optional<std::string> previous_;
};

Program loading(DType type) {
  return {.code = {{Opcode::Load, type}}, .results = {0}, .inputs = {View(nullptr, type, Dims(), Dims())}};
}

void expect_compiles(KernelSpec spec, Access input = Access::Packed) {
  for (const uint8_t result : spec.program.results) spec.output_types.push_back(spec.program.code[result].type);
  spec.accesses.resize(spec.output_types.size(), Access::Strided);
  spec.accesses.push_back(input);
  EXPECT_TRUE(cuda::compile(cuda::source_of(spec), 80).starts_with("\177ELF"));
}

TEST_F(Offline, EveryFormulaAndCastCompilesForEveryType) {
  using formulas::Domain;
  for (const DType type : kFixedWidthDTypes) {
    SCOPED_TRACE(type);
    Program program = loading(type);
    const auto add_result = [&](const Instruction& instruction) {
      program.results.push_back(program.code.size());
      program.code.push_back(instruction);
    };
    for (const DType other : kFixedWidthDTypes) add_result({Opcode::Cast, other, 0, 1});
    for (const formulas::Traits& formula : formulas::kCatalogue) {
      const bool applies = formula.domain == Domain::Words
                               ? type == DType::UInt32
                               : formula.domain != (is_float(type) ? Domain::Integers : Domain::Reals);
      if (applies && type == compute_type(type)) add_result({Opcode::Formula, type, formula.number, formula.arity});
    }
    KernelSpec spec(program, "map.cuh", "Map", false);
    spec.numbers = {1, 1};
    expect_compiles(spec);
  }
}

TEST_F(Offline, EveryKindOfKernelCompiles) {
  for (const DType type : {DType::Float32, DType::Float64, DType::Int64}) {
    const Program program = loading(type);
    const auto spec_of = [&](const char* header, const char* kernel, SmallVector<std::string_view, 4> names,
                             SmallVector<int, 8> numbers) {
      KernelSpec spec(program, header, kernel, type == DType::Int64);
      spec.names = std::move(names);
      spec.numbers = std::move(numbers);
      return spec;
    };
    expect_compiles(spec_of("map.cuh", "TiledMap", {}, {3, 32, 8448}), Access::Transposed);
    for (const std::string_view reducer :
         {"Sum", "Product", "Max", "Min", "ArgMax", "ArgMin", "SquaredDeviations", "Norm"}) {
      expect_compiles(spec_of("reduce.cuh", "Reduce", {name_of(type), "float16", reducer}, {1, 2, 1, 4}));
    }
    if (is_float(type))
      expect_compiles(spec_of("row_norm.cuh", "Softmax", {name_of(type), name_of(type)}, {0, 1, 64, 2}));
  }
}

TEST_F(Offline, TheDiskCacheForgetsADamagedEntry) {
  using namespace cuda::disk_cache;
  EXPECT_EQ(find("key"), std::nullopt);
  store("key", "value");
  EXPECT_EQ(find("key"), "value");
  const std::filesystem::path entry = *std::filesystem::directory_iterator(folder_);
  std::fstream(entry, std::ios::in | std::ios::out).seekp(-1, std::ios::end).put('?');
  EXPECT_EQ(find("key"), std::nullopt);
  std::filesystem::resize_file(entry, 2);
  EXPECT_EQ(find("key"), std::nullopt);
  store("key", "again");
  EXPECT_EQ(find("key"), "again");
}

TEST_F(Offline, AKernelCompiledOnceIsNotCompiledAgain) {
  const std::string source = "extern \"C\" __global__ void run() {}";
  const std::string cubin = cuda::compile(source, 80);
  // Compiling again would put a new file in place of the entry.
  const std::filesystem::path entry = *std::filesystem::directory_iterator(folder_);
  std::filesystem::create_hard_link(entry, folder_ / "link");
  EXPECT_EQ(cuda::compile(source, 80), cubin);
  EXPECT_EQ(hard_link_count(entry), 2);
  EXPECT_NE(cuda::compile(source, 90), cubin);
}

TEST_F(Offline, WithNoGpuEveryCallNamesTheCause) {
  if (!fails_with(device_count, "cannot use a GPU")) GTEST_SKIP() << "there is a GPU";
  for (int attempt = 0; attempt < 2; ++attempt) EXPECT_TRUE(fails_with([] { ones({4}); }, "cannot use a GPU: no "));
}

}  // namespace
}  // namespace nd4j::test
