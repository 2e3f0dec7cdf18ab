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
    uint8_t arity;
    uint8_t formula;
    uint8_t width;
    const ChainKernels* chains;  // Null unless the step can be part of a chain.
    uint16_t chain_length;       // In steps, if one starts here.
    uint16_t first_link;
  };

  // uniform_inputs[i] says that input i is one element for a whole tile.
  Steps(const Kernels& kernels, const Program& program, std::span<const DType> output_types,
        std::span<const bool> uniform_inputs);

  // Worthwhile for tiles of some length.
  void link();

  void run(void* const* slots, size_t count) const {
    for (const Step* step = list.begin(); step != list.end();) {
      if (step->chain_length > 0) {
        step += run_chain(*step, slots, count);
        continue;
      }
      step->kernel(slots[step->out], slots[step->args[0]], slots[step->args[1]], slots[step->args[2]],
                   step->is_uniform ? 1 : count, step->uniform_args);
      ++step;
    }
  }

  SmallVector<Step, 32> list;
  SmallVector<Link, 48> links;
  size_t first_register;
  size_t register_count = 0;
  size_t widest = 1;  // Bytes in the widest element.
  double nanoseconds_per_element = 0;

 private:
  // Returns the number of its steps.
  size_t run_chain(const Step& first, void* const* slots, size_t count) const;
};

}  // namespace nd4j::cpu
