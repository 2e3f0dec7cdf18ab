#include "backend/repeated_map.h"

#include "backend/cpu/blocks.h"
#include "backend/primitives.h"

namespace nd4j::backend {
namespace {

// More elements than this hide the planning, and may be worth sharing among threads.
constexpr int64_t kMostElements = 4096;

cpu::BlockOperands operands_of(const Program& program, std::span<const View* const> outputs) {
  cpu::BlockOperands operands;
  const auto add = [&](const View& view) {
    const auto stride = [&](int axis) { return axis < 0 || view.shape()[axis] == 1 ? 0 : view.strides()[axis]; };
    operands.push_back({view.data(), view.dtype(), stride(view.rank() - 2), stride(view.rank() - 1)});
  };
  for (const View* output : outputs) add(*output);
  for (const View& input : program.inputs) add(input);
  return operands;
}

}  // namespace

// All the elements make one block.
struct RepeatedMap::Plan {
  Plan(const Program& program, std::span<const View* const> outputs)
      : rows(outputs[0]->shape(0)),
        columns(outputs[0]->shape(1)),
        operands(operands_of(program, outputs)),
        offsets(operands.size(), 0),
        blocks(cpu::kernels(), program, operands, rows > 1 && columns < cpu::BlockPlan::kShortRow, columns, false) {}

  int64_t rows;
  int64_t columns;
  cpu::BlockOperands operands;
  SmallVector<int64_t, 24> offsets;
  cpu::BlockPlan blocks;
};

RepeatedMap::RepeatedMap(const Program& program, std::span<const View* const> outputs)
    : program_(&program),
      plan_(outputs[0]->size() <= kMostElements && outputs[0]->shape(1) > 1 ? std::make_unique<Plan>(program, outputs)
                                                                            : nullptr) {}

RepeatedMap::~RepeatedMap() = default;

void RepeatedMap::run(std::span<const View* const> outputs) {
  if (!plan_) return map(*program_, outputs);
  size_t next = 0;
  for (const View* output : outputs) plan_->operands[next++].data = output->data();
  for (const View& input : program_->inputs) plan_->operands[next++].data = input.data();
  cpu::BlockRunner(plan_->blocks, plan_->rows * plan_->columns).run(plan_->offsets, plan_->rows, plan_->columns);
}

}  // namespace nd4j::backend
