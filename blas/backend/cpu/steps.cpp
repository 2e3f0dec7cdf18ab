#include "backend/cpu/steps.h"

#include "backend/cpu/conversion.h"
#include "core/dtypes.h"

namespace nd4j::cpu {
namespace {

// An addition in the L1 or L2 cache, for each byte of its result.
constexpr double kNanosecondsPerByte = 0.025;

struct Value {
  uint16_t slot;
  DType type;
  bool is_uniform;
};

class Compiler {
 public:
  Compiler(Steps& steps, const Kernels& kernels) : steps_(steps), kernels_(kernels) {}

  [[nodiscard]] bool is_register(Value value) const { return value.slot >= steps_.first_register; }

  // A register is free again once all the uses announced for it have happened.
  void expect_uses(Value value, int uses) {
    if (is_register(value)) pending_uses_[value.slot - steps_.first_register] += uses;
  }

  // Takes one use of each argument, and announces one of the result. The result never shares an argument's register.
  Value call(MapKernel kernel, DType type, std::span<const Value> args, int cost) {
    const size_t free = std::ranges::find(pending_uses_, 0) - pending_uses_.begin();
    if (free == pending_uses_.size()) pending_uses_.push_back(0);
    pending_uses_[free] = 1;
    steps_.register_count = pending_uses_.size();

    Steps::Step step{.kernel = kernel,
                     .out = static_cast<uint16_t>(steps_.first_register + free),
                     .is_uniform = true,
                     .arity = static_cast<uint8_t>(args.size())};
    for (size_t i = 0; i < args.size(); ++i) {
      step.args[i] = args[i].slot;
      step.uniform_args |= static_cast<int>(args[i].is_uniform) << i;
      step.is_uniform &= args[i].is_uniform;
      expect_uses(args[i], -1);
    }
    steps_.list.push_back(step);
    const size_t width = std::max(size_of(type), size_of(args[0].type));
    steps_.widest = std::max(steps_.widest, width);
    if (!step.is_uniform) steps_.nanoseconds_per_element += kNanosecondsPerByte * cost * static_cast<double>(width);
    return {step.out, type, step.is_uniform};
  }

  Value convert(Value value, DType type) {
    while (value.type != type) {
      const Conversion next = next_conversion(kernels_, value.type, type);
      if (next.kernel != nullptr) value = call(next.kernel, next.result, {&value, 1}, 1);
      value.type = next.result;
    }
    return value;
  }

  // `kernel_type` differs from the type only for a copy, which moves bits.
  Value apply(uint8_t formula, DType type, DType kernel_type, std::span<const Value> args) {
    const Value result =
        call(kernels_.formula[formula][slot(kernel_type)], type, args, formulas::kCatalogue[formula].cost);
    const ChainKernels& chains = kernels_.chains[type == DType::Float64 ? 1 : 0];
    if ((type == DType::Float32 || type == DType::Float64) && chains.formula[formula][0] != nullptr) {
      Steps::Step& step = steps_.list.back();
      step.formula = formula;
      step.width = static_cast<uint8_t>(size_of(type));
      step.chains = &chains;
    }
    return result;
  }

  Value copy(Value value) {
    return apply(formulas::kTraits<formulas::Identity>.number, value.type, integer_type(size_of(value.type), false),
                 {&value, 1});
  }

  void store(Value value, uint16_t output) {
    const bool is_last_use_of_last_step = is_register(value) && steps_.list.back().out == value.slot &&
                                          pending_uses_[value.slot - steps_.first_register] == 1;
    if (!is_last_use_of_last_step || value.is_uniform) value = copy(value);
    expect_uses(value, -1);
    steps_.list.back().out = output;
    steps_.list.back().is_uniform = false;
  }

 private:
  Steps& steps_;
  const Kernels& kernels_;
  SmallVector<int, 16> pending_uses_;
};

}  // namespace

Steps::Steps(const Kernels& kernels, const Program& program, std::span<const DType> output_types,
             std::span<const bool> uniform_inputs)
    : first_register(output_types.size() + program.inputs.size() + program.constants.size()) {
  const size_t first_input = output_types.size();
  const size_t first_constant = first_input + program.inputs.size();
  int uses[Program::kMaxInstructions];
  for (size_t i = 0; i < program.code.size(); ++i) {
    uses[i] = 0;
    for (size_t arg = 0; arg < program.code[i].arity; ++arg) ++uses[program.code[i].args[arg]];
  }
  for (const uint8_t result : program.results) ++uses[result];

  Compiler compiler(*this, kernels);
  Value values[Program::kMaxInstructions];
  for (size_t i = 0; i < program.code.size(); ++i) {
    const Instruction& instruction = program.code[i];
    const uint8_t index = instruction.index;
    switch (instruction.opcode) {
      case Opcode::Load:
      case Opcode::Position:
        values[i] = {static_cast<uint16_t>(first_input + index), instruction.type, uniform_inputs[index]};
        break;
      case Opcode::Constant: values[i] = {static_cast<uint16_t>(first_constant + index), instruction.type, true}; break;
      case Opcode::Cast: values[i] = compiler.convert(values[instruction.args[0]], instruction.type); break;
      case Opcode::Formula: {
        Value args[3];
        for (size_t arg = 0; arg < instruction.arity; ++arg) args[arg] = values[instruction.args[arg]];
        values[i] = compiler.apply(index, instruction.type, instruction.type, {args, instruction.arity});
        break;
      }
    }
    compiler.expect_uses(values[i], uses[i] - 1);
  }

  // An output may be an input, so all reading comes before any writing.
  SmallVector<Value, 4> results;
  for (size_t i = 0; i < output_types.size(); ++i) {
    const Value result = compiler.convert(values[program.results[i]], output_types[i]);
    results.push_back(output_types.size() > 1 && result.slot < first_constant ? compiler.copy(result) : result);
  }
  for (size_t i = results.size(); i-- > 0;) compiler.store(results[i], static_cast<uint16_t>(i));
}

}  // namespace nd4j::cpu
