#include "backend/cuda/source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace nd4j::cuda {
namespace {

std::string expression_of(const Instruction& instruction, size_t outputs) {
  const std::string_view type = name_of(instruction.type);
  switch (instruction.opcode) {
    case Opcode::Load:
    case Opcode::Position: return fmt::format("from_bits<{}>(values[{}])", type, outputs + instruction.index);
    case Opcode::Constant: return fmt::format("from_bits<{}>(constants[{}])", type, instruction.index);
    case Opcode::Cast: return fmt::format("convert<{}>(v{})", type, instruction.args[0]);
    case Opcode::Formula: break;
  }
  return fmt::format("formula<{}>(v{})", instruction.index,
                     fmt::join(std::span(instruction.args).first(instruction.arity), ", v"));
}

}  // namespace

std::string source_of(const KernelSpec& spec) {
  const Program& program = spec.program;
  const size_t outputs = spec.output_types.size();
  std::string widths;
  for (const DType type : spec.output_types) widths += std::to_string(size_of(type));
  for (const View& input : program.inputs) widths += std::to_string(size_of(input.dtype()));
  std::string accesses;
  for (const Access access : spec.accesses) accesses += static_cast<char>(access);

  std::string body;
  for (size_t i = 0; i < program.code.size(); ++i)
    body += fmt::format("    const auto v{} = {};\n", i, expression_of(program.code[i], outputs));
  for (size_t i = 0; i < outputs; ++i) {
    body += fmt::format("    values[{}] = to_bits(convert<{}>(v{}));\n", i, name_of(spec.output_types[i]),
                        program.results[i]);
  }
  std::string arguments = "P";
  for (const std::string_view name : spec.names) arguments += fmt::format(", {}", name);

  return fmt::format(R"(#include "backend/cuda/kernels/{}"
struct P {{
  using Index = {};
  static constexpr int kOutputs = {}, kOperands = {}, kConstants = {}, kPack = {};
  static constexpr int width(int i) {{ return "{}"[i] - '0'; }}
  static constexpr char access(int i) {{ return "{}"[i]; }}
  static __forceinline__ void run(uint64* values, const uint64* constants) {{
{}  }}
}};
extern "C" __global__ __launch_bounds__(kThreads) void run(const __grid_constant__ {}<{}, {}> launch) {{ launch.run(); }}
)",
                     spec.header, spec.wide_index ? "int64" : "int32", outputs, widths.size(), program.constants.size(),
                     spec.pack, widths, accesses, body, spec.kernel, arguments, fmt::join(spec.numbers, ", "));
}

}  // namespace nd4j::cuda
