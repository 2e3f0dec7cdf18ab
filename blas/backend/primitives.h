#pragma once

// What a backend provides. Views are in the backend's memory, and a primitive may return before its work is done;
// device::download and device::synchronize wait. Callers have checked shapes and dtypes, outputs are not empty, and
// outputs overlap no input unless a primitive says otherwise.

#include <span>

#include "nd4j/program.h"

namespace nd4j::backend {

// Writes result i of the program to outputs[i], converting to its dtype. The outputs have one shape, to which the
// inputs broadcast. An input may be exactly an output.
void map(const Program& program, std::span<const View* const> outputs);

// Reduces the program's one result over `shape`, which is not empty. `output` has that shape with extent 1 on the
// reduced axes, and any dtype. The result does not depend on the number of threads.
//
// The result's type must be: for Max and Min, any compute type; for Sum and Product, a float or an integer of 32 or 64
// bits, in which it wraps; for ArgMax and ArgMin, the same; for the others, float32 or float64.
void reduce(const Program& program, const Dims& shape, const ReduceSpec& spec, const View& output);

enum class RowNorm : uint8_t { Softmax, LogSoftmax };

// Normalises x along `axis` into `output`, which has x's shape and float dtype and may be exactly x. Returns false,
// having done nothing, if the backend has no kernel for the layout; the caller then composes map and reduce.
bool normalize_rows(RowNorm norm, const View& x, int axis, const View& output);

// c = alpha * a * b + beta * c, for a [..., m, k], b [..., k, n] and c [..., m, n], with any strides and k > 0. All
// three have one batch shape and one dtype: a float, or with alpha 1 and beta 0, int32 or int64. With beta 0, c is not
// read.
class Matmul {
 public:
  // Chooses the method for these layouts. Reads no elements.
  Matmul(const View& a, const View& b, const View& c);
  // The views must have the layouts given to the constructor. Any number of threads may run one plan.
  void run(const View& a, const View& b, const View& c, double alpha, double beta) const;

 private:
  int method_;  // The backend's own numbering.
};

}  // namespace nd4j::backend
