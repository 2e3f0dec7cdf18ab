#include <cstdlib>
#include <cstring>
#include <optional>

#include "backend/cpu/blocks.h"
#include "backend/cpu/conversion.h"
#include "backend/cpu/threads.h"
#include "backend/loop.h"
#include "backend/primitives.h"
#include "backend/reduce_loops.h"

namespace nd4j::cpu {
namespace {

using backend::BlockCursor;
using backend::divide_up;
using backend::Loop;

// Work is cut by shape alone, so that results do not depend on the number of threads.
constexpr int64_t kWantedTasks = 64;
constexpr int64_t kLeastSegmentElements = 32768;
constexpr int64_t kLeastSegmentLength = 128;  // Merging a segment's results costs as much as reducing a few rows.
constexpr int64_t kBlockElements = 4096;
constexpr int64_t kMostOutputsPerTask = 1024;

// Returns where the results are, as `dtype`.
void* finish(const Kernels& kernels, const ReduceKernels& reducer, const ReduceSpec& spec, Accumulators results,
             int64_t count, DType dtype) {
  reducer.finish(results, count, spec);
  for (DType type = reducer.result_type; type != dtype;) {
    const Conversion next = next_conversion(kernels, type, dtype);
    type = next.result;
    if (next.kernel == nullptr) continue;
    next.kernel(results.extra, results.value, nullptr, nullptr, count, 0);
    std::swap(results.value, results.extra);
  }
  return results.value;
}

// All of one small dense array needs no plan.
bool try_single_row(const Program& program, const Dims& shape, const ReduceSpec& spec, const ReduceKernels& reducer,
                    const View& output) {
  if (output.size() != 1 || program.code.size() != 1 || program.code[0].opcode != Opcode::Load) return false;
  const View& x = program.inputs[0];
  if (!x.is_dense() || x.size() > kBlockElements || x.shape() != shape) return false;

  uint64_t words[2];
  const Accumulators result{&words[0], &words[1]};
  reducer.fold_each_row(result, {.data = x.data(), .rows = 1, .columns = x.size(), .position_step = 1});
  std::memcpy(output.data(), finish(kernels(), reducer, spec, result, 1, output.dtype()), size_of(output.dtype()));
  return true;
}

// A task reduces one segment of the reduced loop for one chunk of the kept loop.
class Reduce {
 public:
  Reduce(const Program& program, const backend::ReduceLoops& loops, const ReduceSpec& spec,
         const ReduceKernels& reducer, const View& output)
      : program_(program),
        spec_(spec),
        output_(output),
        type_(program.code[program.results[0]].type),
        reducer_(reducer),
        kept_(loops.kept),
        reduced_(loops.reduced),
        along_rows_(prefers_rows(loops)) {
    const Loop& columns = along_rows_ ? reduced_ : kept_;
    const Loop& rows = along_rows_ ? kept_ : reduced_;
    const bool is_plain = program.code.size() == 1 && program.code[0].opcode == Opcode::Load;
    const bool reads_in_place = is_plain && (columns.stride(0, 1) == 1 || columns.extent(0) == 1);
    gathers_ = is_plain && !reads_in_place;
    // Rows that interleave in memory are read together, so that each cache line is fetched once.
    const int64_t interleaved = std::abs(rows.stride(0, loops.guide)) < std::abs(columns.stride(0, loops.guide))
                                    ? std::min<int64_t>(rows.extent(0), 8)
                                    : 1;
    // Reducing down columns in place reads every row at once, and the prefetcher follows only so many.
    const int64_t most_columns = along_rows_      ? kBlockElements / interleaved
                                 : reads_in_place ? kMostOutputsPerTask
                                                  : 256;
    block_columns_ = std::min(columns.extent(0), most_columns);
    const int64_t elements = reads_in_place ? 4 * kBlockElements : kBlockElements;
    block_rows_ = std::min({rows.extent(0), elements / block_columns_, along_rows_ ? kMostOutputsPerTask : 128});
    if (along_rows_ && block_columns_ < columns.extent(0)) block_rows_ = interleaved;

    if (!is_plain) {
      operands_.push_back({nullptr, type_, block_columns_, 1});
      for (size_t i = 0; i < program.inputs.size(); ++i) {
        const View& input = program.inputs[i];
        operands_.push_back({input.data(), input.dtype(), rows.stride(0, i + 1), columns.stride(0, i + 1)});
      }
      plan_.emplace(kernels_, program, operands_, columns.extent(0) < BlockPlan::kShortRow && rows.extent(0) > 1,
                    columns.extent(0), false);
    }
  }

  void run() const {
    const int64_t chunks = BlockCursor::block_count(kept_, chunk_length(), 1);
    const int64_t blocks = BlockCursor::block_count(reduced_, block_length(), 1);
    const int64_t length = reduced_.size();
    const int64_t affordable = std::min(length * chunk_length() / kLeastSegmentElements, length / kLeastSegmentLength);
    const int64_t segments =
        affordable < 2 ? 1 : std::bit_floor<uint64_t>(std::min({divide_up(kWantedTasks, chunks), affordable, blocks}));
    const int64_t chunk_bytes = 2 * chunk_length() * static_cast<int64_t>(sizeof(int64_t));

    const bool is_simple = spec_.reducer < Reducer::ArgMax;
    const double per_element =
        (is_simple ? 0.015 : 0.04) * static_cast<double>(size_of(type_)) + (plan_ ? plan_->nanoseconds_per_element()
                                                                            : gathers_ ? 0.15
                                                                                       : 0);
    const double nanoseconds = static_cast<double>(kept_.size()) * (static_cast<double>(length) * per_element + 1);

    const Scratch partials(segments > 1 ? segments * chunks * chunk_bytes : 0);
    int64_t seen[2 * kWantedTasks];
    parallel_for(segments * chunks, nanoseconds, [&](int64_t begin, int64_t end) {
      Worker worker(*this);
      const Scratch own(segments > 1 ? 0 : chunk_bytes);
      BlockCursor chunk(kept_, chunk_length(), 1, begin < chunks ? begin : begin % chunks);
      for (int64_t task = begin; task < end; ++task, chunk.advance()) {
        if (segments == 1) {
          worker.fold(accumulators(own.data()), chunk, 0, blocks);
          write(accumulators(own.data()), chunk);
        } else {
          const int64_t segment = task / chunks;
          seen[task] = worker.fold(accumulators(partials.data() + task * chunk_bytes), chunk,
                                   blocks * segment / segments, blocks * (segment + 1) / segments);
        }
      }
    });
    if (segments == 1) return;

    BlockCursor chunk(kept_, chunk_length(), 1, 0);
    for (int64_t first = 0; first < chunks; ++first, chunk.advance()) {
      const Accumulators total = accumulators(partials.data() + first * chunk_bytes);
      for (int64_t task = first + chunks; task < segments * chunks; task += chunks) {
        reducer_.merge(total, seen[first], accumulators(partials.data() + task * chunk_bytes), seen[task],
                       chunk.columns());
        seen[first] += seen[task];
      }
      write(total, chunk);
    }
  }

 private:
  // One thread's means of turning blocks of the operands into dense rows of the reduced type.
  class Worker {
   public:
    explicit Worker(const Reduce& job)
        : job_(job),
          values_(job.plan_ || job.gathers_ ? job.block_rows_ * job.block_columns_ * size_of(job.type_) : 0),
          offsets_(job.kept_.operand_count()) {
      if (!job.plan_) return;
      runner_.emplace(*job.plan_, job.block_rows_ * job.block_columns_);
      runner_->redirect_output(values_.data());
    }

    // Returns how many elements went into each accumulator.
    int64_t fold(const Accumulators& into, const BlockCursor& chunk, int64_t first_block, int64_t end_block) {
      const bool along_rows = job_.along_rows_;
      ReduceBlock block{.position_step = job_.reduced_.stride(0, 0)};
      BlockCursor cursor(job_.reduced_, job_.block_length(), 1, first_block);
      for (; first_block < end_block; ++first_block, cursor.advance()) {
        block.rows = (along_rows ? chunk : cursor).columns();
        block.columns = (along_rows ? cursor : chunk).columns();
        block.position = cursor.offsets()[0];
        for (size_t i = 1; i < offsets_.size(); ++i) offsets_[i] = chunk.offsets()[i] + cursor.offsets()[i];
        load(block);
        (along_rows ? job_.reducer_.fold_each_row : job_.reducer_.fold_each_column)(into, block);
        block.seen += cursor.columns();
      }
      return block.seen;
    }

   private:
    void load(ReduceBlock& block) {
      block.data = values_.data();
      block.row_stride = job_.block_columns_;
      if (runner_) return runner_->run(offsets_, block.rows, block.columns);
      const Matrix input{
          static_cast<char*>(job_.program_.inputs[0].data()) + offsets_[1] * static_cast<int64_t>(size_of(job_.type_)),
          (job_.along_rows_ ? job_.kept_ : job_.reduced_).stride(0, 1),
          (job_.along_rows_ ? job_.reduced_ : job_.kept_).stride(0, 1)};
      if (job_.gathers_)
        return job_.kernels_.copy(job_.type_)({values_.data(), block.row_stride, 1}, input, block.rows, block.columns);
      block.data = input.data;
      block.row_stride = input.row_stride;
    }

    const Reduce& job_;
    Scratch values_;
    std::optional<BlockRunner> runner_;
    SmallVector<int64_t, 8> offsets_;
  };

  // Whether vectors run along the reduced axis. They follow memory, unless that axis is too short to fill them.
  [[nodiscard]] bool prefers_rows(const backend::ReduceLoops& loops) const {
    const int64_t reduced = reduced_.extent(0);
    const int64_t kept = kept_.extent(0);
    if (kept == 1 || reduced == 1) return kept == 1;
    return loops.reduced_is_closer() ? reduced >= 32 || reduced >= kept : kept < 8 && reduced >= 64;
  }

  [[nodiscard]] int64_t chunk_length() const { return along_rows_ ? block_rows_ : block_columns_; }
  [[nodiscard]] int64_t block_length() const { return along_rows_ ? block_columns_ : block_rows_; }
  [[nodiscard]] Accumulators accumulators(char* memory) const {
    return {memory, memory + chunk_length() * sizeof(int64_t)};
  }

  void write(const Accumulators& results, const BlockCursor& chunk) const {
    char* to = static_cast<char*>(output_.data()) + chunk.offsets()[0] * static_cast<int64_t>(size_of(output_.dtype()));
    const Matrix finished{finish(kernels_, reducer_, spec_, results, chunk.columns(), output_.dtype()), 0, 1};
    kernels_.copy(output_.dtype())({to, 0, kept_.stride(0, 0)}, finished, 1, chunk.columns());
  }

  const Kernels& kernels_ = kernels();
  const Program& program_;
  const ReduceSpec& spec_;
  const View& output_;
  DType type_;
  const ReduceKernels& reducer_;
  const Loop& kept_;
  const Loop& reduced_;
  bool along_rows_;
  bool gathers_;  // The input needs no computing, only a copy into dense rows.
  int64_t block_rows_;
  int64_t block_columns_;
  BlockOperands operands_;
  std::optional<BlockPlan> plan_;  // None if the input needs no computing.
};

const ReduceKernels& kernels_for(Reducer reducer, DType type) {
  return kernels().reduce[static_cast<size_t>(reducer)][slot(type)];
}

void reduce_with(const ReduceKernels& reducer, const Program& program, const Dims& shape, const ReduceSpec& spec,
                 const View& output) {
  if (try_single_row(program, shape, spec, reducer, output)) return;
  Reduce(program, backend::ReduceLoops(program, shape, spec, output), spec, reducer, output).run();
}

// Whether it is a float32 array times itself.
bool is_square(const Program& program) {
  if (program.code.size() != 2) return false;
  const Instruction& load = program.code[0];
  const Instruction& root = program.code[1];
  return load.opcode == Opcode::Load && load.type == DType::Float32 && root.opcode == Opcode::Formula &&
         root.index == formulas::kTraits<formulas::Multiply>.number && program.results[0] == 1;
}

}  // namespace
}  // namespace nd4j::cpu

void nd4j::backend::reduce(const Program& program, const Dims& shape, const ReduceSpec& spec, const View& output) {
  const cpu::ReduceKernels& reducer = cpu::kernels_for(spec.reducer, program.code[program.results[0]].type);
  if (spec.reducer != Reducer::Sum || !cpu::is_square(program))
    return cpu::reduce_with(reducer, program, shape, spec, output);
  // Until they finish, the norm's kernels hold the sum of squares, and they read the array where it lies.
  cpu::ReduceKernels squares = cpu::kernels_for(Reducer::Norm, DType::Float32);
  squares.finish = reducer.finish;
  cpu::reduce_with(squares, {.code = {program.code[0]}, .results = {0}, .inputs = program.inputs}, shape, spec, output);
}
