#pragma once

#include <variant>
#include <vector>

#include "nd4j/ndarray.h"

namespace nd4j::ops {

// Runs a list of stages for each time step in turn. Stages are written over whole sequences [time, batch, features],
// and step t sees row t of each, so expressions are built and weights laid out only once. A sequence that is broadcast
// along time is a variable that each step overwrites, and an array of lower rank is a constant.
//
// Examples must be independent of each other: a thread takes some of them through all the steps.
class StepLoop {
 public:
  StepLoop(int64_t steps, int64_t batch, bool reversed) : steps_(steps), batch_(batch), reversed_(reversed) {}

  // out = x * weights + beta * out, where beta is 0 or 1.
  void multiply(const NDArray& x, const NDArray& weights, const NDArray& out, double beta);
  // Consecutive assignments make one pass, which reads all its values before it writes any. Their targets have one
  // shape. A value must be short enough for ExprBuilder to leave all of it unevaluated.
  void assign(const NDArray& target, const Expr& value);

  void run() const;

 private:
  struct Product {
    View x;
    View weights;  // A matrix, or a stack of its panels.
    View out;
    double beta;
  };
  struct Pass {
    Program program;
    SmallVector<View, 8> targets;
  };
  class ProductRunner;
  class PassRunner;

  void run_examples(int64_t begin, int64_t end) const;

  int64_t steps_;
  int64_t batch_;
  bool reversed_;
  double nanoseconds_per_example_ = 0;  // For one step.
  std::vector<std::variant<Product, Pass>> stages_;
};

}  // namespace nd4j::ops
