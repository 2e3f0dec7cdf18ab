#pragma once

// Element-wise work that has been traced but not yet given to a step, and so can still fuse with its reader.

#include "core/function_ref.h"
#include "graph/plan.h"

namespace nd4j::graph {

struct Kernel {
  Program program;  // With one result.
  Dims shape;
  DType dtype;

  explicit Kernel(const Expr& expr) : program(expr.program()), shape(expr.shape()), dtype(expr.dtype()) {}

  // Whether working it out for each of several readers takes less time than storing it.
  [[nodiscard]] bool is_cheap() const;
  // Works `inner` out wherever this loads `stand_in`. Returns false, having changed nothing, if this reads those
  // elements in another arrangement, or if the two together are too long.
  bool absorb(const View& stand_in, const Kernel& inner);
};

// For a step whose inputs are those that the program numbers.
Binder program_binder(const Program& program, const std::optional<StepReduction>& reduction);

// Calls `visit` with each array that the program loads.
void for_each_load(const Program& program, FunctionRef<void(const View&)> visit);

}  // namespace nd4j::graph
