#include <cstdlib>

#include "backend/cpu/blocks.h"
#include "backend/cpu/rows.h"
#include "backend/cpu/threads.h"
#include "backend/loop.h"
#include "backend/primitives.h"

namespace nd4j::cpu {
namespace {

using backend::BlockCursor;
using backend::Loop;

// Elements in a block that needs no staging: enough to hide the walk, and few enough to share among threads.
constexpr int64_t kDirectBlock = 4096;
constexpr int64_t kLeastBlock = 128;
constexpr int64_t kStripLength = 128;
constexpr double kNanosecondsPerLine = 8;
constexpr int64_t kPageBytes = 4096;
constexpr int64_t kTransposeBytes = 32 << 10;

// One formula on small dense arrays needs no plan, nor does a conversion of its result, if that fills at most a tile.
bool try_single_call(const Kernels& kernels, const Program& program, const View& output) {
  const Instruction& root = program.code.back();
  const size_t count = output.size();
  if (root.opcode != Opcode::Formula || count * formulas::kCatalogue[root.index].cost > 32768 || !output.is_dense())
    return false;
  const MapKernel convert = kernels.convert[slot(root.type)][slot(output.dtype())];
  if (root.type != output.dtype() && (convert == nullptr || count * size_of(root.type) > kTileBytes)) return false;
  const void* args[3] = {};
  unsigned uniform = 0;
  for (size_t i = 0; i < root.arity; ++i) {
    const Instruction& source = program.code[root.args[i]];
    if (source.opcode == Opcode::Constant) {
      args[i] = &program.constants[source.index];
      uniform |= 1U << i;
      continue;
    }
    if (source.opcode != Opcode::Load) return false;
    const View& input = program.inputs[source.index];
    args[i] = input.data();
    if (input.size() == 1) {
      uniform |= 1U << i;
    } else if (input.size() != output.size() || !input.is_dense()) {
      return false;
    }
  }
  alignas(64) char tile[kTileBytes];
  void* const result = root.type == output.dtype() ? output.data() : tile;
  kernels.formula[root.index][slot(root.type)](result, args[0], args[1], args[2], count, uniform);
  if (result == tile) convert(output.data(), tile, nullptr, nullptr, count, 0);
  return true;
}

// Picks the level that spans blocks together with the innermost. Returns whether an operand is transposed: far apart
// along the innermost level, and close along that one.
bool choose_rows(Loop& loop, std::span<const View* const> operands) {
  for (size_t i = 1; i < operands.size(); ++i) {
    const size_t level = loop.fastest_level(i);
    if (level != 0 && std::abs(loop.stride(0, i)) > 1 && operands[i]->data() != nullptr) {
      loop.pair_with_innermost(level);
      return true;
    }
  }
  if (loop.extent(0) * loop.extent(1) < kLeastBlock) {
    // The nearest level that is long enough, or else the longest. Rows a multiple of 4 KiB apart share a cache set.
    const auto drawbacks = [&](size_t level) {
      bool collides = false;
      for (size_t i = 0; i < operands.size(); ++i) {
        const size_t step = std::abs(loop.stride(level, i)) * size_of(operands[i]->dtype());
        collides |= step != 0 && step % 4096 == 0;
      }
      return std::pair(std::max<int64_t>(kLeastBlock - loop.extent(0) * loop.extent(level), 0), collides);
    };
    size_t best = 1;
    for (size_t level = 2; level < loop.levels(); ++level) {
      if (drawbacks(level) < drawbacks(best)) best = level;
    }
    loop.pair_with_innermost(best);
  }
  return false;
}

struct BlockShape {
  int64_t rows;
  int64_t columns;
};

BlockShape block_shape(const Loop& loop, int64_t elements, int64_t most_columns) {
  const int64_t columns = std::min(loop.extent(0), most_columns);
  return {std::clamp<int64_t>(elements / columns, 1, loop.extent(1)), columns};
}

// Near square, so that both sides of a transposition move whole cache lines.
BlockShape transposing_shape(const Loop& loop, int64_t bytes_per_element) {
  const int64_t elements = std::max<int64_t>(std::bit_floor<uint64_t>(kTransposeBytes / bytes_per_element), 1024);
  return block_shape(loop, elements, std::max<int64_t>(128, elements / std::bit_ceil<uint64_t>(loop.extent(1))));
}

void copy_blocks(const Kernels& kernels, const Loop& loop, bool transposes, const View& to, const View& from) {
  const auto width = static_cast<int64_t>(size_of(to.dtype()));
  BlockShape shape =
      transposes ? transposing_shape(loop, width) : block_shape(loop, 4 * kDirectBlock, 4 * kDirectBlock);
  // A thin strip, such as a border, takes a cache line for each row, and best goes to the threads that wrote the rest.
  const bool is_strip = !transposes && shape.columns * width < 64 && std::abs(loop.stride(1, 0)) * width >= 256;
  const bool is_column = std::abs(loop.stride(0, 0)) * width >= 256;
  if (is_strip) shape.rows = std::min(shape.rows, kStripLength);
  if (is_column && !transposes) shape = block_shape(loop, kStripLength, kStripLength);
  const CopyKernel copy = kernels.copy(to.dtype());
  const bool is_dense = loop.stride(0, 0) == 1 && loop.stride(0, 1) == 1 && shape.columns >= BlockPlan::kShortRow;
  const double each = is_column  ? kNanosecondsPerLine
                      : is_strip ? kNanosecondsPerLine / static_cast<double>(shape.columns)
                      : is_dense ? 0.02 * static_cast<double>(width)
                                 : 0.25;
  const double nanoseconds = static_cast<double>(to.size()) * each;
  parallel_for(BlockCursor::block_count(loop, shape.columns, shape.rows), nanoseconds, [&](int64_t begin, int64_t end) {
    BlockCursor cursor(loop, shape.columns, shape.rows, begin);
    const auto block = [&](const View& view, size_t i) {
      return Matrix{static_cast<char*>(view.data()) + cursor.offsets()[i] * width, loop.stride(1, i),
                    loop.stride(0, i)};
    };
    for (; begin < end; ++begin, cursor.advance()) copy(block(to, 0), block(from, 1), cursor.rows(), cursor.columns());
  });
}

// A large copy of rows that are dense but under a page long, so that the hardware's prefetcher never gets going.
// Returns false, having done nothing, for any other copy.
bool try_streaming_rows(const Kernels& kernels, const Loop& loop, const View& to, const View& from) {
  const auto width = static_cast<int64_t>(size_of(to.dtype()));
  const int64_t length = loop.extent(0) * width;
  const int64_t to_step = loop.stride(1, 0) * width;
  const int64_t from_step = loop.stride(1, 1) * width;
  const bool is_backward = loop.stride(0, 1) == -1;
  if (loop.stride(0, 0) != 1 || (loop.stride(0, 1) != 1 && !is_backward) || length > kPageBytes ||
      loop.extent(1) < 64 || (is_backward && length < 256) || !streams_rows(to.bytes(), to.data(), to_step, length)) {
    return false;
  }
  const int64_t rows = (64 << 10) / length;
  const int64_t ahead = rows_ahead(length) * from_step + (is_backward ? width - length : 0);
  parallel_for(BlockCursor::block_count(loop, loop.extent(0), rows), 0.02 * static_cast<double>(to.bytes()),
               [&](int64_t begin, int64_t end) {
                 alignas(64) char turned[kPageBytes];
                 for (BlockCursor cursor(loop, loop.extent(0), rows, begin); begin < end; ++begin, cursor.advance()) {
                   char* const target = static_cast<char*>(to.data()) + cursor.offsets()[0] * width;
                   char* const source = static_cast<char*>(from.data()) + cursor.offsets()[1] * width;
                   for (int64_t row = 0, count = cursor.rows(); row < count; ++row) {
                     char* const line = source + row * from_step;
                     prefetch_row(line + ahead, length);
                     if (is_backward) kernels.copy(to.dtype())({turned, 0, 1}, {line, 0, -1}, 1, loop.extent(0));
                     kernels.stream(target + row * to_step, is_backward ? turned : line, length);
                   }
                 }
                 kernels.fence();
               });
  return true;
}

void map_blocks(const Kernels& kernels, const Program& program, std::span<const View* const> outputs) {
  const View& output = *outputs[0];
  SmallVector<const View*, 8> views(outputs.begin(), outputs.end());
  bool in_place = false;
  for (const View& input : program.inputs) {
    views.push_back(&input);
    in_place |= input.data() == output.data();
  }
  Loop loop(output.shape(), all_axes(output.rank()), views, 0);
  const bool transposes = choose_rows(loop, views);
  const bool stream = output.bytes() >= kStreamBytes && !in_place;

  const bool is_copy = program.code.size() == 1 && program.code[0].opcode == Opcode::Load && outputs.size() == 1 &&
                       program.code[0].type == output.dtype();
  if (is_copy && (in_place || (stream && try_streaming_rows(kernels, loop, output, program.inputs[0])))) return;
  if (is_copy && (!stream || loop.extent(0) < BlockPlan::kShortRow)) {
    copy_blocks(kernels, loop, transposes, output, program.inputs[0]);
    return;
  }

  BlockOperands operands;
  for (size_t i = 0; i < views.size(); ++i) {
    operands.push_back({views[i]->data(), views[i]->dtype(), loop.stride(1, i), loop.stride(0, i)});
  }
  // A broadcast row is staged only once, so where nothing else needs staging, longer rows pack well too.
  const bool packs_freely = std::ranges::all_of(operands, [&](const BlockOperand& operand) {
    return operand.row_stride == 0 || (operand.column_stride == 1 && operand.row_stride == loop.extent(0));
  });
  const bool packed =
      loop.extent(1) > 1 && loop.extent(0) < (packs_freely && loop.extent(1) >= 256 ? 512 : BlockPlan::kShortRow);
  const BlockPlan plan(kernels, program, operands, packed, loop.extent(0), stream);
  // Even a constant takes time to store.
  const double cost = std::max(plan.nanoseconds_per_element(), 0.01 * static_cast<double>(size_of(output.dtype())));
  // Slow formulas get small blocks, so that a short array still splits among threads.
  const int64_t elements = stream || cost > 2  ? std::max<int64_t>(plan.tile_length(), 512)
                           : plan.stages_any() ? kDirectBlock / 2
                                               : kDirectBlock;
  const BlockShape shape = transposes && !packed
                               ? transposing_shape(loop, std::max<int64_t>(plan.staged_bytes_per_element(), 1))
                               : block_shape(loop, elements, elements);

  const double nanoseconds = static_cast<double>(output.size()) * cost;
  parallel_for(BlockCursor::block_count(loop, shape.columns, shape.rows), nanoseconds, [&](int64_t begin, int64_t end) {
    BlockRunner runner(plan, shape.rows * shape.columns);
    BlockCursor cursor(loop, shape.columns, shape.rows, begin);
    for (; begin < end; ++begin, cursor.advance()) runner.run(cursor.offsets(), cursor.rows(), cursor.columns());
    if (stream) kernels.fence();
  });
}

}  // namespace
}  // namespace nd4j::cpu

void nd4j::backend::map(const Program& program, std::span<const View* const> outputs) {
  const cpu::Kernels& kernels = cpu::kernels();
  if (outputs.size() == 1 && cpu::try_single_call(kernels, program, *outputs[0])) return;
  cpu::map_blocks(kernels, program, outputs);
}
