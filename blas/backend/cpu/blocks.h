#pragma once

// Runs a Program over two-dimensional blocks of its operands. Both map and reduce are loops over such blocks.

#include <span>

#include "backend/cpu/scratch.h"
#include "backend/cpu/steps.h"

namespace nd4j::cpu {

// Kernels pass tiles of this many bytes to each other, which keeps a chain of them inside the L1 cache.
inline constexpr int64_t kTileBytes = 2048;

struct BlockOperand {
  void* data;  // Null for positions.
  DType type;
  int64_t row_stride;
  int64_t column_stride;
};
// The outputs, then the program's inputs.
using BlockOperands = SmallVector<BlockOperand, 8>;

// What all threads share: how each operand is reached, and the kernel calls.
class BlockPlan {
 public:
  // Rows shorter than this cost more to run one by one than to pack end to end.
  static constexpr int64_t kShortRow = 48;

  // With `packed`, blocks span whole rows, which run as one. With `stream`, outputs bypass the cache.
  BlockPlan(const Kernels& kernels, const Program& program, const BlockOperands& operands, bool packed,
            int64_t row_length, bool stream);

  [[nodiscard]] bool stages_any() const { return staged_bytes_per_element_ > 0; }
  [[nodiscard]] int64_t staged_bytes_per_element() const { return staged_bytes_per_element_; }
  [[nodiscard]] int64_t tile_length() const { return kTileBytes >> std::countr_zero(steps_.widest); }
  [[nodiscard]] double nanoseconds_per_element() const;

 private:
  friend class BlockRunner;

  enum class Access : uint8_t {
    Direct,    // Dense along a run.
    Uniform,   // One element for a run.
    Staged,    // Copied through a dense buffer.
    Streamed,  // Staged, and written around the cache.
  };
  using Accesses = SmallVector<Access, 8>;

  [[nodiscard]] Accesses choose_accesses(int64_t row_length, bool stream) const;
  [[nodiscard]] Steps compile() const;

  const Kernels& kernels_;
  const Program& program_;
  const BlockOperands& operands_;
  bool packed_;
  Accesses accesses_;
  Steps steps_;
  int64_t staged_bytes_per_element_ = 0;
};

// One thread's registers and staging buffers.
class BlockRunner {
 public:
  // `capacity` is the most elements that a block will have.
  BlockRunner(const BlockPlan& plan, int64_t capacity);

  // Points output 0 at this thread's own memory.
  void redirect_output(void* data) { lanes_[0].base = static_cast<char*>(data); }
  // `offsets` locate the block's first element in each operand.
  void run(std::span<const int64_t> offsets, int64_t rows, int64_t columns);

 private:
  struct Lane {
    char* base;
    char* staging;
    int64_t width;
    // Where the kernels find the block, in bytes.
    char* origin;
    int64_t row_step;
    int64_t element_step;
    // What `staging` holds. A broadcast row is staged once, not for every block.
    int64_t staged_offset;
    int64_t staged_rows;
    int64_t staged_columns;
  };

  void stage(size_t operand, int64_t offset, int64_t rows, int64_t columns);
  void unstage(size_t operand, int64_t offset, int64_t rows, int64_t columns);

  const BlockPlan& plan_;
  Scratch scratch_;
  SmallVector<Lane, 8> lanes_;
  SmallVector<void*, 32> slots_;
};

}  // namespace nd4j::cpu
