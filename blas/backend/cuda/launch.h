#pragma once

// From a planned loop to a running kernel.

#include "backend/cuda/source.h"
#include "backend/cuda/turn.h"
#include "backend/loop.h"

namespace nd4j::cuda {

inline constexpr int64_t kThreads = 256;

using Views = SmallVector<const View*, 8>;

// The words of a kernel's one parameter, in the order of its fields.
class Parameters {
 public:
  // Starts with the addresses and the program's constants. The views that are not the program's inputs come first, and
  // are written.
  Parameters(const Views& views, const Program& program);

  // The first `levels` levels, with level 0 counted in packs.
  void add(const backend::Loop& loop, size_t levels, int pack = 1);
  void add(std::initializer_list<int64_t> values) { words_.append(values.begin(), values.end()); }
  // The address of further memory that the kernel writes.
  void add_scratch(const View& view);
  [[nodiscard]] SmallVector<int64_t, 64>& words() { return words_; }
  [[nodiscard]] const Footprint& footprint() const { return footprint_; }

 private:
  SmallVector<int64_t, 64> words_;
  Footprint footprint_;
};

// A Loop's levels less its spare one.
inline int used_levels(const backend::Loop& loop) {
  return static_cast<int>(loop.levels()) - (loop.levels() == 2 && loop.extent(1) == 1 ? 1 : 0);
}

// Whether 32-bit arithmetic could overflow in a loop of this many elements.
bool needs_wide_index(const Views& views, int64_t size);

// Sets the spec's accesses along level 0 of `inner`, and the pack that they allow. Operands from `first` on count, and
// `outer`, which may be null, moves them too.
void choose_accesses(KernelSpec& spec, const Views& views, size_t first, const backend::Loop& inner,
                     const backend::Loop* outer);

// Compiles the kernel on first use, and queues it on the thread's stream.
void launch(const KernelSpec& spec, Parameters& parameters, int64_t blocks, int64_t segments = 1);

}  // namespace nd4j::cuda
