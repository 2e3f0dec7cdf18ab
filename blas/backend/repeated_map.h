#pragma once

#include <memory>
#include <span>

#include "nd4j/program.h"

namespace nd4j::backend {

// `map` over matrices, for a program that runs many times on different memory. Small matrices are planned only once.
class RepeatedMap {
 public:
  // Keeps a reference to the program, and reads no elements.
  RepeatedMap(const Program& program, std::span<const View* const> outputs);
  RepeatedMap(const RepeatedMap&) = delete;
  RepeatedMap& operator=(const RepeatedMap&) = delete;
  ~RepeatedMap();

  // The program's inputs and the outputs may have moved, but must have kept their dtypes and layouts.
  void run(std::span<const View* const> outputs);

 private:
  struct Plan;

  const Program* program_;
  std::unique_ptr<Plan> plan_;  // Null if each run is a call of `map`.
};

}  // namespace nd4j::backend
