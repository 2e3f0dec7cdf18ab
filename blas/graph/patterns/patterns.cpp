#include "graph/patterns/patterns.h"

#include <ranges>

#include "graph/kernel.h"

namespace nd4j::graph {
namespace {

void drop_bypassed_steps(Draft& draft) {
  std::vector<bool> is_read(draft.slot_bytes.size());
  const auto read = [&](const std::vector<Place>& places) {
    for (const Place& place : places) {
      if (place.slot != kNone) is_read[place.slot] = true;
    }
  };
  read(draft.outputs);
  for (Step& step : draft.steps | std::views::reverse) {
    step.is_bypassed = step.is_bypassed && !is_read[step.outputs[0].slot];
    if (!step.is_bypassed) read(step.inputs);
  }
  std::erase_if(draft.steps, [](const Step& step) { return step.is_bypassed; });
}

}  // namespace

void recognize_layers(Draft& draft) {
  recognize_layer_norms(draft);
  recognize_attention(draft);
  drop_bypassed_steps(draft);
  for (Step& step : draft.steps) {
    if (step.is_map()) recognize_gelus(step);
  }
}

bool is_same_array(const Place& a, const Place& b, const Dims& shape) {
  const auto stride = [&](const View& view, size_t from_end) {
    const size_t rank = view.shape().size();
    return from_end > rank || view.shape()[rank - from_end] == 1 ? 0 : view.strides()[rank - from_end];
  };
  const auto fits = [&](const View& view) {
    return view.shape().size() <= shape.size() &&
           std::equal(view.shape().begin(), view.shape().end(), shape.end() - view.rank(),
                      [](int64_t own, int64_t extent) { return own == 1 || own == extent; });
  };
  bool is_same = a.slot == b.slot && a.offset == b.offset && a.layout.data() == b.layout.data() &&
                 a.layout.dtype() == b.layout.dtype() && fits(a.layout) && fits(b.layout);
  for (size_t i = 1; is_same && i <= shape.size(); ++i) is_same = stride(a.layout, i) == stride(b.layout, i);
  return is_same;
}

MaybePolynomial as_number(const Place& place) {
  if (place.slot != kNone || place.layout.size() != 1 || place.layout.dtype() == DType::Utf8) return std::nullopt;
  return Polynomial(place.layout.item<double>());
}

void rebind_program(Step& step) {
  const Program old = step.program;
  std::vector<bool> is_needed(old.code.size());
  is_needed[old.results[0]] = true;
  for (size_t i = old.code.size(); i-- > 0;) {
    for (size_t arg = 0; is_needed[i] && arg < old.code[i].arity; ++arg) is_needed[old.code[i].args[arg]] = true;
  }
  Program& program = step.program;
  program.code.clear();
  const std::vector<Place> inputs = std::exchange(step.inputs, {});
  std::vector<uint8_t> renumbered(old.code.size());
  for (size_t i = 0; i < old.code.size(); ++i) {
    if (!is_needed[i]) continue;
    Instruction instruction = old.code[i];
    for (size_t arg = 0; arg < instruction.arity; ++arg) instruction.args[arg] = renumbered[instruction.args[arg]];
    if (instruction.opcode == Opcode::Load || instruction.opcode == Opcode::Position) {
      step.inputs.push_back(inputs[instruction.index]);
      instruction.index = static_cast<uint8_t>(step.inputs.size() - 1);
    }
    renumbered[i] = static_cast<uint8_t>(program.code.size());
    program.code.push_back(instruction);
  }
  program.results = {renumbered[old.results[0]]};
  step.bind = program_binder(program, step.reduction);
}

}  // namespace nd4j::graph
