#pragma once

#include <span>

#include "backend/cpu/kernels.h"
#include "nd4j/program.h"

namespace nd4j::cpu {

// A Program as a list of kernel calls over numbered slots, each of which points at one tile of elements. The first
// slots are the outputs, then come the inputs, the constants, and the registers that hold intermediate tiles.
struct Steps {
  struct Step {
    MapKernel kernel;
    uint16_t out;
    uint16_t args[3];
    uint8_t uniform_args;
    bool is_uniform;  // Every argument is, so one element is enough.
  };

  // uniform_inputs[i] says that input i is one element for a whole tile.
  Steps(const Kernels& kernels, const Program& program, std::span<const DType> output_types,
        std::span<const bool> uniform_inputs);

  void run(void* const* slots, size_t count) const {
    for (const Step& step : list) {
      step.kernel(slots[step.out], slots[step.args[0]], slots[step.args[1]], slots[step.args[2]],
                  step.is_uniform ? 1 : count, step.uniform_args);
    }
  }

  SmallVector<Step, 32> list;
  size_t first_register;
  size_t register_count = 0;
  size_t widest = 1;  // Bytes in the widest element.
  double nanoseconds_per_element = 0;
};

}  // namespace nd4j::cpu
