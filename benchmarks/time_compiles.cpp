// Times NVRTC on one kernel of each kind, which needs no GPU. The first also pays for starting NVRTC. Run it twice with
// the same $ND4J_KERNEL_CACHE to see what a second process pays.

#include <fmt/format.h>

#include <chrono>

#include "backend/cuda/source.h"
#include "formulas/catalogue.h"

namespace {

using namespace nd4j;
using cuda::Access;
constexpr DType kType = DType::Float32;

void time(std::string_view label, const Program& program, const char* header, const char* kernel,
          const SmallVector<std::string_view, 4>& names, const SmallVector<int, 8>& numbers, Access output,
          Access input) {
  cuda::KernelSpec spec(program, header, kernel, false);
  spec.names = names;
  spec.numbers = numbers;
  spec.output_types = {kType};
  spec.accesses = {output};
  spec.accesses.resize(1 + program.inputs.size(), input);
  spec.pack = input == Access::Packed ? 4 : 1;
  const auto start = std::chrono::steady_clock::now();
  cuda::compile(cuda::source_of(spec), 90);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  fmt::print("{:<18}{:7.1f} ms\n", label, taken.count());
}

}  // namespace

int main() try {
  using namespace formulas;
  const View input(nullptr, kType, Dims(), Dims());
  const Program load{.code = {{Opcode::Load, kType}}, .results = {0}, .inputs = {input}};
  const Program chain{.code = {{Opcode::Load, kType, 0},
                               {Opcode::Load, kType, 1},
                               {Opcode::Formula, kType, kTraits<Multiply>.number, 2, {0, 1}},
                               {Opcode::Formula, kType, kTraits<Add>.number, 2, {2, 0}},
                               {Opcode::Formula, kType, kTraits<Tanh>.number, 1, {3}}},
                      .results = {4},
                      .inputs = {input, input}};
  time("tanh(a * b + a)", chain, "map.cuh", "Map", {}, {1, 2}, Access::Packed, Access::Packed);
  time("copy", load, "map.cuh", "Map", {}, {1, 2}, Access::Packed, Access::Packed);
  time("transpose", load, "map.cuh", "TiledMap", {}, {2, 64, 16640}, Access::Strided, Access::Transposed);
  for (const auto& [reducer, unroll] : {std::pair{"Sum", 4}, {"ArgMax", 4}, {"SquaredDeviations", 2}}) {
    time(reducer, load, "reduce.cuh", "Reduce", {"float32", "float32", reducer}, {1, 1, 1, unroll}, Access::Strided,
         Access::Packed);
  }
  time("softmax", load, "row_norm.cuh", "Softmax", {"float32", "float32"}, {0, 1, 64, 4}, Access::Packed,
       Access::Packed);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
