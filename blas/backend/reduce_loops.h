#pragma once

#include "backend/loop.h"
#include "nd4j/program.h"

namespace nd4j::backend {

// A reduction's two loops, over the program's inputs as operands 1 and up. Operand 0 is the output in the kept loop. In
// the reduced loop it is the row-major position, for the reducers that need one.
struct ReduceLoops {
  ReduceLoops(const Program& program, const Dims& shape, const ReduceSpec& spec, const View& output);

  // Whether the largest input's elements lie closer along the reduced axes than along the kept ones.
  [[nodiscard]] bool reduced_is_closer() const;

  SmallVector<const View*, 8> views;  // The output, then the inputs.
  size_t guide;                       // The largest input, whose memory order the loops follow.
  Loop kept;
  Loop reduced;
};

}  // namespace nd4j::backend
