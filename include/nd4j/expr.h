#pragma once

#include <span>
#include <vector>

#include "nd4j/program.h"

namespace nd4j {

class Expr;
class NDArray;

// An argument of an element-wise function: an array, an expression or a number. It only refers to the first two, so
// use it for parameters and never store it.
//
// A number is weakly typed, as in NumPy: it takes the other operands' dtype if that can hold its kind and range.
class Operand {
 public:
  Operand(const View& array) : array_(&array) {}
  Operand(const Expr& expr) : expr_(&expr) {}
  Operand(Scalar number) : number_(number) {}
  template <Element T>
  Operand(T number) : number_(number) {}

 private:
  friend class ExprBuilder;
  const View* array_ = nullptr;
  const Expr* expr_ = nullptr;
  Scalar number_ = false;
};

// An element-wise computation that has not run yet. It runs, in one pass, each time it is converted to an NDArray,
// assigned or reduced, and reads its arrays then. It keeps them alive. Shapes and dtypes are checked as it is built.
class ND4J_EXPORT Expr {
 public:
  Expr(const View& array);
  // A number on its own is bool, int64, uint64 or float64.
  explicit Expr(const Operand& value);

  [[nodiscard]] const Dims& shape() const { return shape_; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] int rank() const { return static_cast<int>(shape_.size()); }
  [[nodiscard]] const Program& program() const { return program_; }

  [[nodiscard]] NDArray eval() const;

 private:
  friend class ExprBuilder;
  Expr() noexcept {}  // NOLINT(modernize-use-equals-default): as in SmallVector

  Program program_;
  Dims shape_;
  DType dtype_ = DType::Float32;
};

// A reduction that has not run yet. nd4j::sum and its kin make one and run it; pass one to NDArray::assign to choose
// where the result goes.
class ND4J_EXPORT Reduction {
 public:
  // The result has the dtype given; sums and products of integers wrap to it. Reducing no elements gives 0 for sums,
  // 1 for products, and the dtype's far limit for Max and Min; ArgMax and ArgMin refuse.
  Reduction(const Operand& input, const ReduceSpec& spec, DType dtype, bool keepdims = false);

  static Reduction sum(const Operand& x, const Axes& axes = {}, bool keepdims = false);
  static Reduction prod(const Operand& x, const Axes& axes = {}, bool keepdims = false);
  static Reduction mean(const Operand& x, const Axes& axes = {}, bool keepdims = false);
  static Reduction max(const Operand& x, const Axes& axes = {}, bool keepdims = false);
  static Reduction min(const Operand& x, const Axes& axes = {}, bool keepdims = false);
  static Reduction argmax(const Operand& x, const Axes& axes = {}, bool keepdims = false);
  static Reduction argmin(const Operand& x, const Axes& axes = {}, bool keepdims = false);
  static Reduction any(const Operand& x, const Axes& axes = {}, bool keepdims = false);
  static Reduction all(const Operand& x, const Axes& axes = {}, bool keepdims = false);
  static Reduction norm(const Operand& x, const Axes& axes = {}, bool keepdims = false);
  static Reduction var(const Operand& x, const Axes& axes = {}, bool keepdims = false, int ddof = 0);
  static Reduction stddev(const Operand& x, const Axes& axes = {}, bool keepdims = false, int ddof = 0);

  [[nodiscard]] const Expr& input() const { return input_; }
  [[nodiscard]] const ReduceSpec& spec() const { return spec_; }
  [[nodiscard]] Dims shape() const { return reduced_shape(input_.shape(), spec_.axes, keepdims_); }
  [[nodiscard]] DType dtype() const { return dtype_; }
  // How many elements go into each result.
  [[nodiscard]] int64_t count() const;

  [[nodiscard]] NDArray eval() const;

 private:
  Reduction(const char* name, Reducer reducer, const Operand& x, const Axes& axes, bool keepdims, DType dtype);

  Expr input_;
  ReduceSpec spec_;
  DType dtype_;
  bool keepdims_;
};

}  // namespace nd4j
