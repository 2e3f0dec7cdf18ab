#include "backend/loop.h"

#include <cstdlib>

namespace nd4j::backend {
namespace {

int64_t broadcast_stride(const View& view, size_t axis, size_t rank) {
  const size_t added = rank - view.shape().size();
  return axis < added || view.shape()[axis - added] == 1 ? 0 : view.strides()[axis - added];
}

// Smaller for faster axes. An axis that is broadcast counts as the slowest.
uint64_t slowness(int64_t stride) { return static_cast<uint64_t>(std::abs(stride)) - 1; }

}  // namespace

Loop::Loop(const Dims& shape, AxisSet axes, std::span<const View* const> operands, size_t guide)
    : operand_count_(operands.size()) {
  const size_t rank = shape.size();
  const auto key = [&](size_t axis) { return slowness(broadcast_stride(*operands[guide], axis, rank)); };
  size_t order[kMaxRank];
  size_t count = 0;
  for (size_t axis = rank; axis-- > 0;) {
    if (shape[axis] == 1 || !contains(axes, axis)) continue;
    size_t at = count++;
    for (; at > 0 && key(order[at - 1]) > key(axis); --at) order[at] = order[at - 1];
    order[at] = axis;
  }

  for (const size_t axis : std::span(order, count)) {
    bool continues_last = !extents_.empty();
    for (size_t i = 0; continues_last && i < operand_count_; ++i) {
      continues_last = broadcast_stride(*operands[i], axis, rank) == stride(levels() - 1, i) * extents_.back();
    }
    if (continues_last) {
      extents_.back() *= shape[axis];
    } else {
      extents_.push_back(shape[axis]);
      for (const View* operand : operands) strides_.push_back(broadcast_stride(*operand, axis, rank));
    }
  }
  while (levels() < 2) extents_.push_back(1);
  strides_.resize(levels() * operand_count_);
}

int64_t Loop::size() const {
  int64_t size = 1;
  for (const int64_t extent : extents_) size *= extent;
  return size;
}

size_t Loop::fastest_level(size_t operand) const {
  size_t fastest = 0;
  for (size_t level = 1; level < levels(); ++level) {
    if (slowness(stride(level, operand)) < slowness(stride(fastest, operand))) fastest = level;
  }
  return fastest;
}

void Loop::pair_with_innermost(size_t level) {
  std::rotate(&extents_[1], &extents_[level], &extents_[level] + 1);
  int64_t* moved = &strides_[level * operand_count_];
  std::rotate(&strides_[operand_count_], moved, moved + operand_count_);
}

int64_t BlockCursor::block_count(const Loop& loop, int64_t columns, int64_t rows) {
  int64_t count = divide_up(loop.extent(0), columns) * divide_up(loop.extent(1), rows);
  for (size_t level = 2; level < loop.levels(); ++level) count *= loop.extent(level);
  return count;
}

BlockCursor::BlockCursor(const Loop& loop, int64_t columns, int64_t rows, int64_t first_block)
    : loop_(&loop), steps_{columns, rows}, position_(loop.levels()), offsets_(loop.operand_count()) {
  for (size_t level = 0; first_block > 0 && level < loop.levels(); ++level) {
    const int64_t blocks = divide_up(loop.extent(level), step(level));
    move(level, first_block % blocks * step(level));
    first_block /= blocks;
  }
}

void BlockCursor::move(size_t level, int64_t distance) {
  position_[level] += distance;
  for (size_t i = 0; i < offsets_.size(); ++i) offsets_[i] += distance * loop_->stride(level, i);
}

void BlockCursor::advance() {
  for (size_t level = 0; level < position_.size(); ++level) {
    if (position_[level] + step(level) < loop_->extent(level)) {
      move(level, step(level));
      return;
    }
    if (position_[level] != 0) move(level, -position_[level]);
  }
}

}  // namespace nd4j::backend
