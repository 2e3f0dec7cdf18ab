#pragma once

#include <span>

#include "nd4j/view.h"

namespace nd4j::backend {

// The loop planner: a nest of loops over several operands at once, with as few levels as their strides allow.
// Level 0 is the innermost. There are always at least two levels; spare ones have extent 1 and strides 0.
class Loop {
 public:
  // Loops over the given axes of `shape`, to which the operands broadcast, in the memory order of operands[guide].
  Loop(const Dims& shape, AxisSet axes, std::span<const View* const> operands, size_t guide);

  [[nodiscard]] size_t levels() const { return extents_.size(); }
  [[nodiscard]] size_t operand_count() const { return operand_count_; }
  [[nodiscard]] int64_t extent(size_t level) const { return extents_[level]; }
  // In elements.
  [[nodiscard]] int64_t stride(size_t level, size_t operand) const {
    return strides_[level * operand_count_ + operand];
  }
  [[nodiscard]] int64_t size() const;

  // The level along which the operand's elements lie closest together, or 0 if it is the same element throughout.
  [[nodiscard]] size_t fastest_level(size_t operand) const;
  // Moves a level to position 1, so that it spans tiles together with level 0.
  void pair_with_innermost(size_t level);

 private:
  size_t operand_count_;
  Dims extents_;
  SmallVector<int64_t, 32> strides_;
};

// Walks a loop in blocks, which span up to `columns` steps of level 0 and `rows` steps of level 1.
class BlockCursor {
 public:
  static int64_t block_count(const Loop& loop, int64_t columns, int64_t rows);

  BlockCursor(const Loop& loop, int64_t columns, int64_t rows, int64_t first_block);

  // Of the current block, which is smaller at an edge.
  [[nodiscard]] int64_t columns() const { return std::min(steps_[0], loop_->extent(0) - position_[0]); }
  [[nodiscard]] int64_t rows() const { return std::min(steps_[1], loop_->extent(1) - position_[1]); }
  // Of the block's first element in each operand.
  [[nodiscard]] std::span<const int64_t> offsets() const { return offsets_; }

  void advance();

 private:
  [[nodiscard]] int64_t step(size_t level) const { return level < 2 ? steps_[level] : 1; }
  void move(size_t level, int64_t distance);

  const Loop* loop_;
  int64_t steps_[2];
  Dims position_;
  SmallVector<int64_t, 8> offsets_;
};

constexpr int64_t divide_up(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

}  // namespace nd4j::backend
