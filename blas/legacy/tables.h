#pragma once

// The tables from op numbers to maths. execute.cpp has checked and arranged the operands that a row receives.

#include <array>
#include <string_view>

#include "array/expr_builder.h"
#include "legacy/params.h"
#include "nd4j/elementwise.h"
#include "nd4j/random.h"

namespace nd4j::legacy {

// x and y broadcast against each other. An op with one operand has it as both.
struct Operands {
  const NDArray& x;
  const NDArray& y;
  Params params;
  // The dtype in which a real-valued formula is worked.
  DType real_dtype;

  [[nodiscard]] DType dtype() const { return x.dtype(); }
  [[nodiscard]] Expr real_x() const { return cast(x, real_dtype); }
  [[nodiscard]] Expr real_y() const { return cast(y, real_dtype); }
};

struct MapOp {
  int number;
  std::string_view name;
  // The result is converted to z's dtype.
  Expr (*value)(const Operands&);
};

// The operands are not empty, and z has their shape with extent 1 on the reduced axes.
struct ReduceOperands : Operands {
  const NDArray& z;
  AxisSet axes;
  bool bias_corrected;
};

struct ReduceOp {
  int number;
  std::string_view name;
  void (*run)(const ReduceOperands&);
  // The result for an empty input. An infinity stands for the limit of z's dtype.
  double of_nothing = 0;
};

// The row-major position of an element of z is its position in the stream. x and y are null if absent.
struct RandomOperands {
  const NDArray* x;
  const NDArray* y;
  const NDArray& z;
  Params params;
  const Random& random;
};

// What a random op takes besides z. Java passes z as y when there is none.
enum class RandomInputs : uint8_t {
  None,
  OptionalX,  // Paired with z, as in the next three.
  X,
  XAndY,
  OptionalY,     // Unlike in those above, its layout does not affect the stream.
  OptionalList,  // y, with a length of its own.
  Lists,         // x and y, with a length of their own.
};

struct RandomOp {
  int number;
  std::string_view name;
  RandomInputs inputs;
  void (*run)(const RandomOperands&);
};

template <class Op>
class Table {
 public:
  static constexpr int kSize = 60;

  constexpr Table(std::initializer_list<Op> ops = {}) {
    for (const Op& op : ops) add(op);
  }
  constexpr void add(const Op& op) { ops_.at(op.number) = op; }

  // Null if there is no such op.
  [[nodiscard]] const Op* find(int number) const {
    return number >= 0 && number < kSize && !ops_[number].name.empty() ? &ops_[number] : nullptr;
  }

 private:
  std::array<Op, kSize> ops_{};
};

extern const Table<MapOp> kTransformSame, kTransformFloat, kTransformStrict, kTransformBool, kTransformAny;
extern const Table<MapOp> kScalar, kPairwise, kBroadcast, kComparisons;
extern const Table<ReduceOp> kReduceFloat, kReduceSame, kReduceBool, kReduceLong, kReduce3, kIndexReduce, kSummaryStats;
extern const Table<RandomOp> kRandom;

}  // namespace nd4j::legacy
