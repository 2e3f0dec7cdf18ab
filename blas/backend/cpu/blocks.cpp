#include "backend/cpu/blocks.h"

#include <cstdlib>

namespace nd4j::cpu {
namespace {

constexpr double kNanosecondsPerStagedElement = 0.15;
// Between buffers, so that they do not all start in the same cache set.
constexpr int64_t kSkew = 64;
constexpr int64_t kLeastChainedRow = 64;

int64_t staging_bytes(int64_t capacity, DType type) {
  return (capacity * static_cast<int64_t>(size_of(type)) + 63) / 64 * 64 + kSkew;
}

}  // namespace

BlockPlan::BlockPlan(const Kernels& kernels, const Program& program, const BlockOperands& operands, bool packed,
                     int64_t row_length, bool stream)
    : kernels_(kernels),
      program_(program),
      operands_(operands),
      packed_(packed),
      accesses_(choose_accesses(row_length, stream)),
      steps_(compile()) {
  if (packed || row_length >= kLeastChainedRow) steps_.link();

  for (size_t i = 0; i < operands.size(); ++i) {
    if (accesses_[i] >= Access::Staged) staged_bytes_per_element_ += static_cast<int64_t>(size_of(operands[i].type));
  }
}

BlockPlan::Accesses BlockPlan::choose_accesses(int64_t row_length, bool stream) const {
  Accesses accesses;
  for (const BlockOperand& operand : operands_) {
    const bool is_output = accesses.size() < program_.results.size();
    const auto steps_by = [&](int64_t step) {
      return (operand.column_stride == step || row_length == 1) &&
             (!packed_ || operand.row_stride == step * row_length);
    };
    if (!is_output && operand.data == nullptr) {
      accesses.push_back(Access::Staged);
    } else if (steps_by(1)) {
      accesses.push_back(is_output && stream ? Access::Streamed : Access::Direct);
    } else {
      accesses.push_back(!is_output && steps_by(0) ? Access::Uniform : Access::Staged);
    }
  }
  return accesses;
}

Steps BlockPlan::compile() const {
  SmallVector<DType, 8> output_types;
  SmallVector<bool, 8> uniform_inputs;
  for (size_t i = 0; i < operands_.size(); ++i) {
    if (i < program_.results.size()) {
      output_types.push_back(operands_[i].type);
    } else {
      uniform_inputs.push_back(accesses_[i] == Access::Uniform);
    }
  }
  return {kernels_, program_, output_types, uniform_inputs};
}

double BlockPlan::nanoseconds_per_element() const {
  const auto staged = std::ranges::count(accesses_, Access::Staged);
  return steps_.nanoseconds_per_element + kNanosecondsPerStagedElement * static_cast<double>(staged);
}

BlockRunner::BlockRunner(const BlockPlan& plan, int64_t capacity)
    : plan_(plan), scratch_([&] {
        int64_t bytes = static_cast<int64_t>(plan.steps_.register_count) * (kTileBytes + kSkew);
        for (size_t i = 0; i < plan.operands_.size(); ++i) {
          if (plan.accesses_[i] >= BlockPlan::Access::Staged) bytes += staging_bytes(capacity, plan.operands_[i].type);
        }
        return bytes;
      }()) {
  char* unused = scratch_.data();
  for (size_t i = 0; i < plan.operands_.size(); ++i) {
    const BlockOperand& operand = plan.operands_[i];
    const auto width = static_cast<int64_t>(size_of(operand.type));
    Lane& lane = lanes_.emplace_back(Lane{.base = static_cast<char*>(operand.data),
                                          .width = width,
                                          .row_step = operand.row_stride * width,
                                          .element_step = width});
    if (plan.accesses_[i] == BlockPlan::Access::Uniform) lane.element_step = 0;
    if (plan.accesses_[i] >= BlockPlan::Access::Staged) {
      lane.staging = std::exchange(unused, unused + staging_bytes(capacity, operand.type));
    }
    slots_.push_back(nullptr);
  }
  // Kernels only read a constant's slot.
  for (const uint64_t& constant : plan.program_.constants) slots_.push_back(const_cast<uint64_t*>(&constant));
  for (size_t i = 0; i < plan.steps_.register_count; ++i) slots_.push_back(unused + i * (kTileBytes + kSkew));
}

void BlockRunner::stage(size_t operand, int64_t offset, int64_t rows, int64_t columns) {
  Lane& lane = lanes_[operand];
  if (lane.staged_offset == offset && lane.staged_rows >= rows && lane.staged_columns == columns) return;
  lane.staged_offset = offset;
  lane.staged_rows = rows;
  lane.staged_columns = columns;

  const BlockOperand& source = plan_.operands_[operand];
  const Matrix buffer{lane.staging, columns, 1};
  if (source.data == nullptr) {
    plan_.kernels_.positions[slot(source.type)](buffer, offset, source.row_stride, source.column_stride, rows, columns);
  } else {
    const Matrix from{lane.base + offset * lane.width, source.row_stride, source.column_stride};
    plan_.kernels_.copy(source.type)(buffer, from, rows, columns);
  }
}

void BlockRunner::unstage(size_t operand, int64_t offset, int64_t rows, int64_t columns) {
  const Lane& lane = lanes_[operand];
  const BlockOperand& target = plan_.operands_[operand];
  char* to = lane.base + offset * lane.width;
  if (plan_.accesses_[operand] == BlockPlan::Access::Staged) {
    plan_.kernels_.copy(target.type)({to, target.row_stride, target.column_stride}, {lane.staging, columns, 1}, rows,
                                     columns);
  } else if (target.row_stride == columns) {
    plan_.kernels_.stream(to, lane.staging, rows * lane.row_step);
  } else {
    for (int64_t row = 0; row < rows; ++row) {
      plan_.kernels_.stream(to + row * target.row_stride * lane.width, lane.staging + row * lane.row_step,
                            lane.row_step);
    }
  }
}

void BlockRunner::run(std::span<const int64_t> offsets, int64_t rows, int64_t columns) {
  const size_t outputs = plan_.program_.results.size();
  const size_t operands = lanes_.size();
  for (size_t i = 0; i < operands; ++i) {
    Lane& lane = lanes_[i];
    if (lane.staging == nullptr) {
      lane.origin = lane.base + offsets[i] * lane.width;
    } else {
      lane.origin = lane.staging;
      lane.row_step = columns * lane.width;
      if (i >= outputs) stage(i, offsets[i], rows, columns);
    }
  }

  const int64_t runs = plan_.packed_ ? 1 : rows;
  const int64_t length = plan_.packed_ ? rows * columns : columns;
  const int64_t tile = plan_.steps_.list.size() == 1 ? length : plan_.tile_length();
  for (int64_t row = 0; row < runs; ++row) {
    for (int64_t first = 0; first < length; first += tile) {
      for (size_t i = 0; i < operands; ++i) {
        slots_[i] = lanes_[i].origin + row * lanes_[i].row_step + first * lanes_[i].element_step;
      }
      plan_.steps_.run(slots_.data(), std::min(tile, length - first));
    }
  }

  for (size_t i = 0; i < outputs; ++i) {
    if (lanes_[i].staging != nullptr) unstage(i, offsets[i], rows, columns);
  }
}

}  // namespace nd4j::cpu
