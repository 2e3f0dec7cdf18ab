#include "graph/kernel.h"

#include "backend/primitives.h"
#include "formulas/catalogue.h"

namespace nd4j::graph {
namespace {

constexpr size_t kLongestProgram = 96;
constexpr size_t kMostInputs = 12;

// Builds a program in which nothing appears twice.
class Assembler {
 public:
  uint8_t emit(const Instruction& instruction) { return position_in(program.code, instruction, std::equal_to()); }

  // Copies all of `from`. `replace` may give the value that stands for a load.
  uint8_t copy(const Program& from, FunctionRef<std::optional<uint8_t>(const View&)> replace) {
    std::vector<uint8_t> renumbered;
    for (Instruction instruction : from.code) {
      if (instruction.opcode == Opcode::Constant) {
        instruction.index = position_in(program.constants, from.constants[instruction.index], std::equal_to());
      } else if (instruction.arity == 0) {
        const View& input = from.inputs[instruction.index];
        if (const auto value = instruction.opcode == Opcode::Load ? replace(input) : std::nullopt) {
          renumbered.push_back(*value);
          continue;
        }
        instruction.index = position_in(program.inputs, input, is_same);
      }
      for (size_t i = 0; i < instruction.arity; ++i) instruction.args[i] = renumbered[instruction.args[i]];
      renumbered.push_back(emit(instruction));
    }
    return renumbered[from.results[0]];
  }

  static bool is_same(const View& a, const View& b) {
    return a.data() == b.data() && a.dtype() == b.dtype() && a.shape() == b.shape() && a.strides() == b.strides();
  }

  Program program;

 private:
  template <class List, class Item, class Equal>
  static uint8_t position_in(List& list, const Item& item, Equal equal) {
    const size_t position =
        std::ranges::find_if(list, [&](const Item& known) { return equal(known, item); }) - list.begin();
    if (position == list.size()) list.push_back(item);
    return static_cast<uint8_t>(position);
  }
};

}  // namespace

Binder program_binder(const Program& program, const std::optional<StepReduction>& reduction) {
  return [=](const std::vector<NDArray>& inputs, const std::vector<NDArray>& outputs) -> Action {
    Program bound = program;
    bound.inputs.append(inputs.begin(), inputs.end());
    return [bound, reduction, output = outputs[0]] {
      const View* const targets[] = {&output};
      reduction ? backend::reduce(bound, reduction->extents, reduction->spec, output) : backend::map(bound, targets);
    };
  };
}

void for_each_load(const Program& program, FunctionRef<void(const View&)> visit) {
  for (const Instruction& instruction : program.code) {
    if (instruction.opcode == Opcode::Load) visit(program.inputs[instruction.index]);
  }
}

bool Kernel::is_cheap() const {
  int cost = 0;
  for (const Instruction& instruction : program.code)
    cost += instruction.opcode == Opcode::Formula ? formulas::kCatalogue[instruction.index].cost : 0;
  const auto is_full = [&](const View& input) { return input.size() == element_count(shape); };
  return cost <= 1 && std::ranges::count_if(program.inputs, is_full) <= 1;
}

bool Kernel::absorb(const View& stand_in, const Kernel& inner) {
  // Broadcasting the inner work would repeat it.
  bool fits = element_count(inner.shape) == element_count(shape) &&
              program.code.size() + inner.program.code.size() <= kLongestProgram &&
              program.inputs.size() + inner.program.inputs.size() <= kMostInputs;
  bool is_read = false;
  for_each_load(program, [&](const View& input) {
    is_read |= input.owner() == stand_in.owner();
    fits &= input.owner() != stand_in.owner() || Assembler::is_same(input, stand_in);
  });
  if (!fits || !is_read) return !is_read;

  Assembler fused;
  uint8_t value = fused.copy(inner.program, [](const View&) { return std::optional<uint8_t>(); });
  // It rounds as it would have on its way through memory.
  if (fused.program.code[value].type != inner.dtype) value = fused.emit({Opcode::Cast, inner.dtype, 0, 1, {value}});
  const uint8_t result = fused.copy(program, [&](const View& input) {
    return input.owner() == stand_in.owner() ? std::optional(value) : std::nullopt;
  });
  fused.program.results = {result};
  program = std::move(fused.program);
  return true;
}

}  // namespace nd4j::graph
